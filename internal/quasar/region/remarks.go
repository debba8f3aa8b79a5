package region

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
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
	lines := map[line]*lineRemarks{}
	var ordered []*lineRemarks
	add := func(s *site, r ir.Remark, onlyAlone bool) {
		span, within := usersPlace(r.Site)
		spans := []source.Span{span}
		if span.File == nil {
			spans = s.callers
		}
		for _, span := range spans {
			if span.File == nil {
				continue
			}
			number, _ := span.Position()
			if key := (line{span.File, number}); lines[key] == nil {
				lines[key] = &lineRemarks{span: span}
				ordered = append(ordered, lines[key])
			} else if onlyAlone {
				continue
			}
			lines[line{span.File, number}].add(within, note{span, r.Text})
		}
	}
	for _, s := range a.sites {
		for _, r := range s.remarks {
			add(s, r, false)
		}
	}
	for _, s := range a.sites {
		if s.refusal != nil && len(s.variants) == 0 && s.kind != lower.CallRegion && s.kind != lower.RunRegion && !isPlainCall(s.node, s.kind) {
			add(s, refusalRemark("interpreted: ", s.place, s.refusal), s.kind == lower.ExprRegion) // whose operands may have been compiled
		}
	}
	slices.SortStableFunc(ordered, func(x, y *lineRemarks) int {
		return cmp.Or(cmp.Compare(x.span.File.Name, y.span.File.Name), cmp.Compare(x.span.Start, y.span.Start))
	})
	remarks := make([]Remark, len(ordered))
	for i, l := range ordered {
		remarks[i] = Remark{l.span, l.String()}
	}
	return remarks
}

// usefulRemarks keeps, of what the passes said about a translation, what the program's author can act on. Each of
// their own loops gets one reason. The loops that an array expression or the library turns into are summed up.
func usefulRemarks(all []ir.Remark, loops []lower.Loop) []ir.Remark {
	written := map[source.Span]bool{}
	var useful []ir.Remark
	for _, loop := range loops {
		if span := loop.Site.Span; !span.File.Library {
			if written[span] = true; loop.Ordered {
				useful = append(useful, ir.Remark{Site: loop.Site, Text: "serial: the program asks for this order"})
			}
		}
	}
	for _, r := range all {
		if r.Site == nil {
			continue
		}
		switch topic := topicOf(r.Text); {
		case written[r.Site.Span], topic == "parallel", topic == "vectorised":
			useful = append(useful, r)
		case topic == "serial" && r.Site.Span.File != nil && !r.Site.Span.File.Library:
			useful = append(useful, ir.Remark{Site: r.Site, Text: "its stores run in order"})
		}
	}
	return useful
}

// blameDepartures rewords the reason of each loop around an interpreted branch, which the passes take for a break.
func blameDepartures(remarks []ir.Remark, departures []lower.Departure) []ir.Remark {
	for _, d := range departures {
		branch := d.Legs[0].Statements[0].Span()
		number, _ := branch.Position()
		for i, r := range remarks {
			loop := r.Site.Span
			if loop.File == branch.File && loop.Start <= branch.Start && branch.End <= loop.End && strings.HasSuffix(r.Text, "leaves the loop early") {
				remarks[i].Text = fmt.Sprintf("%s: the branch at line %d is interpreted", topicOf(r.Text), number)
			}
		}
	}
	return remarks
}

// topicOf returns a remark without its reason.
func topicOf(text string) string {
	topic, _, _ := strings.Cut(text, ":")
	return topic
}

// isPlainCall reports whether a region only assigns the result of a call, and so is no array statement.
func isPlainCall(node syntax.Node, kind lower.RegionKind) bool {
	assign, ok := node.(*syntax.Assign)
	if !ok || kind != lower.ExprRegion {
		return false
	}
	_, isCall := assign.Value.(*syntax.Call)
	return isCall
}

type line struct {
	file   *source.File
	number int
}

// note is a remark on one loop or expression.
type note struct {
	span source.Span
	text string
}

// lineRemarks holds the remarks on one line, grouped by the library function that they are about.
type lineRemarks struct {
	span   source.Span
	within []string
	notes  [][]note
}

// add keeps the first remark on each topic. A loop that was translated several times may have had several reasons.
func (l *lineRemarks) add(within string, n note) {
	i := slices.Index(l.within, within)
	if i < 0 {
		i, l.within, l.notes = len(l.within), append(l.within, within), append(l.notes, nil)
	}
	if !hasTopic(l.notes[i], n.span, topicOf(n.text)) {
		l.notes[i] = append(l.notes[i], n)
	}
}

func hasTopic(notes []note, span source.Span, topic string) bool {
	return slices.ContainsFunc(notes, func(n note) bool { return n.span == span && topicOf(n.text) == topic })
}

// String gives each group a line.
func (l *lineRemarks) String() string {
	groups := make([]string, len(l.notes))
	for i, notes := range l.notes {
		var texts []string
		for _, n := range notes {
			if !slices.Contains(texts, n.text) && (topicOf(n.text) != "not vectorised" || !hasTopic(notes, n.span, "vectorised")) {
				texts = append(texts, n.text)
			}
		}
		groups[i] = l.within[i] + strings.Join(texts, "; ")
	}
	return strings.Join(groups, "\n")
}

func refusalRemark(verdict string, place *source.Site, refusal *lower.Refusal) ir.Remark {
	text := verdict + refusal.Reason
	if cause, _ := usersPlace(refusal.Site); cause.File != nil {
		number, _ := cause.Position()
		if text += fmt.Sprintf(" (line %d", number); cause.File != place.Span.File {
			text += " of " + cause.File.Name
		}
		text += ")"
	}
	return ir.Remark{Site: place, Text: text}
}

// usersPlace returns the innermost place of a site that is not in the library, and a phrase that names the
// library's function if there is one between.
func usersPlace(site *source.Site) (span source.Span, within string) {
	for ; site != nil; site = site.Caller {
		if site.Span.File == nil || !site.Span.File.Library {
			return site.Span, within
		}
		if site.Function == stdlib.MatrixProduct {
			within = "in the matrix product: "
		} else if !strings.HasPrefix(site.Function, "__") && !strings.HasPrefix(site.Function, "<") {
			within = "in " + site.Function + ": "
		}
	}
	return source.Span{}, within
}
