package region

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Remark says what became of the loops, kernels or array expressions that start on one line of the user's program.
type Remark struct {
	Span source.Span
	Text string
}

// Compiled is a translation of the region that starts at a place.
type Compiled struct {
	Span source.Span
	*compiler.Computation
}

// Compiled lists the translations of a run under the policy EveryLoop, in order.
func (a *Accelerator) Compiled() []Compiled { return a.compiled }

// Remarks merges, line by line, what was decided about each region of a run under the policy EveryLoop.
func (a *Accelerator) Remarks() []Remark {
	var all []Remark
	for _, s := range a.sites {
		all = append(all, s.placedRemarks()...)
	}
	type line struct {
		file   *source.File
		number int
	}
	var remarks []Remark
	lines, texts := map[line]int{}, [][]string{}
	for _, r := range all {
		span := r.Span
		number, _ := span.Position()
		i, seen := lines[line{span.File, number}]
		if !seen {
			i = len(remarks)
			lines[line{span.File, number}], remarks, texts = i, append(remarks, Remark{Span: span}), append(texts, nil)
		}
		if !slices.Contains(texts[i], r.Text) {
			texts[i] = append(texts[i], r.Text)
		}
	}
	for i := range remarks {
		remarks[i].Text = strings.Join(texts[i], "; ")
	}
	slices.SortFunc(remarks, func(x, y Remark) int {
		return cmp.Or(cmp.Compare(x.Span.File.Name, y.Span.File.Name), cmp.Compare(x.Span.Start, y.Span.Start))
	})
	return remarks
}

// placedRemarks returns the remarks of a site, each at the user's line that it concerns.
func (s *site) placedRemarks() []Remark {
	remarks := s.remarks
	if _, isFunction := s.node.(*syntax.Function); s.refusal != nil && len(s.variants) == 0 && !isFunction {
		remarks = []ir.Remark{s.refusalRemark()}
	}
	var placed []Remark
	for _, r := range remarks {
		span, within := usersPlace(r.Site)
		spans := []source.Span{span}
		if span.File == nil {
			spans = s.callers
		}
		for _, span := range spans {
			if span.File != nil {
				placed = append(placed, Remark{span, within + r.Text})
			}
		}
	}
	return placed
}

func (s *site) refusalRemark() ir.Remark {
	text := "interpreted: " + s.refusal.Reason
	if cause, _ := usersPlace(s.refusal.Site); cause.File != nil {
		number, _ := cause.Position()
		if text += fmt.Sprintf(" (line %d", number); cause.File != s.place.Span.File {
			text += " of " + cause.File.Name
		}
		text += ")"
	}
	return ir.Remark{Site: s.place, Text: text}
}

// usersPlace returns the innermost place of a site that is not in the library, and a phrase that names the
// library's function if there is one between.
func usersPlace(site *source.Site) (span source.Span, within string) {
	for ; site != nil; site = site.Caller {
		if site.Span.File == nil || !site.Span.File.Library {
			return site.Span, within
		}
		if !strings.HasPrefix(site.Function, "__") && !strings.HasPrefix(site.Function, "<") {
			within = "in " + site.Function + ": "
		}
	}
	return source.Span{}, within
}
