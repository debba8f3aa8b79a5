package ground

import (
	"maps"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// domain numbers its constants in the order of their bytes.
type domain struct {
	names []string
	// first is the number of constants in the domains before it.
	first int32
}

func (d *domain) find(name string) (value int32, exists bool) {
	at, exists := slices.BinarySearch(d.names, name)
	return int32(at), exists
}

// mention is a constant where a file names it, with its place in the evidence's list or -1.
type mention struct {
	name  string
	place int32
	// isInFormula says that it is an argument in the model, and so might be a misread variable.
	isInFormula bool
}

// addDomains gathers the constants, and returns the number of each that the evidence lists.
func (b *Base) addDomains(evidence *syntax.Evidence) (values []int32, err error) {
	mentions := b.mentions(evidence)
	if err := b.checkGrammar(mentions); err != nil {
		return nil, err
	}
	values, total := make([]int32, len(evidence.Constants)), 0
	for _, name := range slices.Sorted(maps.Keys(mentions)) {
		d := &domain{first: int32(total), names: make([]string, 0, len(mentions[name]))}
		slices.SortFunc(mentions[name], func(x, y mention) int { return strings.Compare(x.name, y.name) })
		for _, m := range mentions[name] {
			if len(d.names) == 0 || d.names[len(d.names)-1] != m.name {
				d.names = append(d.names, m.name)
			}
			if m.place >= 0 {
				values[m.place] = int32(len(d.names) - 1)
			}
		}
		b.domains[name], total = d, total+len(d.names)
	}
	return values, nil
}

// mentions lists those of each domain, if only none.
func (b *Base) mentions(evidence *syntax.Evidence) map[string][]mention {
	counts, mentions := map[string]int{}, map[string][]mention{}
	for _, c := range evidence.Constants {
		counts[c.Domain]++
	}
	for _, p := range b.model.Predicates {
		for _, name := range p.Domains {
			if mentions[name] == nil {
				mentions[name] = make([]mention, 0, counts[name])
			}
		}
	}
	for place, c := range evidence.Constants {
		mentions[c.Domain] = append(mentions[c.Domain], mention{name: c.Name, place: int32(place)})
	}
	for _, line := range slices.Concat(b.model.Domains, evidence.Domains) {
		own := mentions[line.Domain]
		for _, name := range line.Constants {
			own = append(own, mention{name: name, place: -1})
		}
		mentions[line.Domain] = own
	}
	for _, r := range b.model.Rules {
		eachConstant(r.Formula, func(constant source.Span, domain string) {
			mentions[domain] = append(mentions[domain], mention{constant.Text(), -1, true})
		})
	}
	return mentions
}

// eachConstant visits the constants that are arguments of atoms in a formula.
func eachConstant(formula *syntax.Formula, visit func(constant source.Span, domain string)) {
	formula.Walk(func(f *syntax.Formula) {
		for _, p := range f.Predicates {
			for i, term := range f.Terms {
				if term.Variable == nil {
					visit(term.Span, p.Domains[i])
				}
			}
		}
	})
}

// checkGrammar catches a model in the standard grammar that is being read as prac, where its variables would silently
// pass for constants. The sign is a model without variables, in which a lower-case name that nothing else mentions
// stands for a domain whose other constants are not like it.
func (b *Base) checkGrammar(mentions map[string][]mention) (err error) {
	if b.model.Grammar != syntax.Prac || slices.ContainsFunc(b.model.Rules, func(r *syntax.Rule) bool { return len(r.Variables) > 0 }) {
		return nil
	}
	isGiven, hasGiven, hasLowerCase := map[syntax.Constant]bool{}, map[string]bool{}, map[string]bool{}
	for domain, own := range mentions {
		for _, m := range own {
			if !m.isInFormula {
				isGiven[syntax.Constant{Domain: domain, Name: m.name}], hasGiven[domain] = true, true
				hasLowerCase[domain] = hasLowerCase[domain] || syntax.Standard.IsVariable(m.name)
			}
		}
	}
	for _, r := range b.model.Rules {
		eachConstant(r.Formula, func(constant source.Span, domain string) {
			const format = "%s looks like a variable of the standard grammar, but the prac grammar reads it as a constant"
			const advice = "add --grammar standard; or, if it is a constant, list it in its domain"
			switch name := constant.Text(); {
			case err != nil || isGiven[syntax.Constant{Domain: domain, Name: name}] || !syntax.Standard.IsVariable(name):
			case hasGiven[domain] && !hasLowerCase[domain]:
				err = source.Errorf(constant, format, name).Note(source.Span{}, advice)
			case len(name) == 1 && len(b.Warnings) == 0:
				b.Warnings = append(b.Warnings, source.Warningf(constant, format, name).Note(source.Span{}, advice))
			}
		})
	}
	return err
}
