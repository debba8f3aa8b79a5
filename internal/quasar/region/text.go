package region

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// workPerTextService is what it costs compiled code to leave for an operation on strings, beyond the operation.
const workPerTextService = 60

// textRefusal returns why a translation would be slower than the interpreter, or nil: in every round of some loop,
// or in every call, it leaves so often to join or compare strings that this outweighs the rest of the work.
func textRefusal(r *lower.Region, services []lower.Service) (refusal *lower.Refusal) {
	var sites []*source.Site
	for _, s := range services {
		if site := s.Site; s.Text {
			for site.Caller != nil {
				site = site.Caller
			}
			sites = append(sites, site)
		}
	}
	if sites == nil {
		return nil
	}
	syntax.Walk(r.Node, func(n syntax.Node) bool {
		body := bodyOf(n)
		certain := slices.DeleteFunc(slices.Clone(sites), func(site *source.Site) bool {
			return !slices.ContainsFunc(body, func(s syntax.Stmt) bool { return alwaysReaches(s, site.Span) })
		})
		e := estimator{slots: r.Frame.Slots, countsRounds: true}
		for _, s := range body {
			e.node(s)
		}
		if float64(len(certain)*workPerTextService) > e.work {
			refusal = &lower.Refusal{Site: certain[0], Reason: "it works mostly on strings"}
		}
		return refusal == nil
	})
	return refusal
}

// bodyOf returns the statements of a loop or function, and nil for any other node.
func bodyOf(n syntax.Node) []syntax.Stmt {
	switch n := n.(type) {
	case *syntax.For:
		return n.Body
	case *syntax.While:
		return n.Body
	case *syntax.Repeat:
		return n.Body
	case *syntax.Function:
		return n.Body
	}
	return nil
}

// alwaysReaches reports whether a place lies in the part of a statement that runs whenever the statement does.
func alwaysReaches(s syntax.Stmt, place source.Span) bool {
	whole := s.Span()
	switch s := s.(type) {
	case *syntax.ExprStmt:
	case *syntax.If:
		whole = s.Branches[0].Cond.Span()
	case *syntax.Match:
		return place == whole
	default:
		return false
	}
	return place.File == whole.File && place.Start >= whole.Start && place.End <= whole.End
}
