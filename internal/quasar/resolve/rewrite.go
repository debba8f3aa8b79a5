package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// maxRewrites stops rules whose results multiply. It counts for each statement.
const maxRewrites = 10_000

// rewriter is the state of rule application.
type rewriter struct {
	rewrites    int
	temporaries int
	// resume holds the rules that were barred where an operand was written. They, and not those
	// barred in the replacement it has moved into, are what apply to it.
	resume map[syntax.Expr][]*syntax.Rule
	// optional holds the function names that rules match, which need no other definition.
	optional map[*syntax.Name]bool
}

func isTemporary(name string) bool { return strings.HasPrefix(name, "$") }

func (w *walker) addRule(rule *syntax.Rule) {
	if paramIndex(rule, rule.Pattern) >= 0 {
		w.faultf(rule.Pattern.Span(), "a rule cannot match every expression")
		return
	}
	for i, p := range rule.Params {
		if occurrences(rule, i, rule.Pattern) == 0 {
			w.faultf(p.Name.At, "`%s` does not occur on the left side of the rule", p.Name.Text)
			return
		}
	}
	if w.resume == nil {
		w.resume, w.optional = map[syntax.Expr][]*syntax.Rule{}, map[*syntax.Name]bool{}
	}
	w.module.rules = append(w.module.rules, rule)
}

// rewrite applies the rules that are not barred to an expression, outermost first.
func (w *walker) rewrite(place *syntax.Expr, barred []*syntax.Rule) {
	if original, ok := w.resume[*place]; ok {
		delete(w.resume, *place)
		barred = original
	}
	w.rewriteRoot(place, barred, barred)
}

// rewriteRoot bars one set of rules for the expression itself and another for its operands.
func (w *walker) rewriteRoot(place *syntax.Expr, barred, barredBelow []*syntax.Rule) {
	for _, rule := range w.module.rules {
		m := &match{rule: rule, places: make([][]*syntax.Expr, len(rule.Params))}
		if w.rewrites > maxRewrites || slices.Contains(barred, rule) || !m.matches(rule.Pattern, place) {
			continue
		}
		if w.rewrites++; w.rewrites > maxRewrites {
			w.fault(source.Errorf((*place).Span(), "the rules have rewritten more than %d expressions here", maxRewrites).
				Note(rule.At, "the last was this one"))
			return
		}
		w.apply(m, place, append(slices.Clip(barred), rule), barredBelow)
		return
	}
	if update, ok := (*place).(*syntax.Assign); ok && w.hasClassOperator(update.Op) && canBeReadTwice(update.Target) {
		*place = w.expandUpdate(update, barredBelow)
		return
	}
	w.rewriteOperands(*place, barredBelow)
}

// hasClassOperator reports whether a rule defines a binary operator for a type of the program's own.
func (w *walker) hasClassOperator(op syntax.Op) bool {
	return w.rewrites <= maxRewrites && slices.ContainsFunc(w.module.rules, func(rule *syntax.Rule) bool {
		pattern, ok := rule.Pattern.(*syntax.Binary)
		return ok && pattern.Op == op && slices.ContainsFunc(rule.Params, func(p *syntax.Param) bool {
			return p.Type != nil && (p.Type.Pointee != nil || p.Type.Name != nil && !namesBuiltinType(p.Type.Name))
		})
	})
}

// canBeReadTwice reports whether a target is one element or field, found without side effects.
func canBeReadTwice(target syntax.Expr) bool {
	plain := true
	syntax.Walk(target, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.Call, *syntax.Assign, *syntax.Colon, *syntax.Range:
			plain = false
		}
		return plain
	})
	return plain
}

// expandUpdate turns `a += b` into `a is an object ? a = a + b : a += b`, so that rules see the operator,
// while numbers and arrays are still updated in place and atomically.
func (w *walker) expandUpdate(update *syntax.Assign, barred []*syntax.Rule) syntax.Expr {
	here := update.Located
	object := &syntax.Type{Located: here, Name: &syntax.Name{Located: here, Text: "object"}}
	test := &syntax.TypeTest{Located: here, X: clone(update.Target), Type: object}
	expanded := &syntax.Assign{Located: here, Target: clone(update.Target),
		Value: &syntax.Binary{Located: here, Op: update.Op, X: clone(update.Target), Y: clone(update.Value)}}
	w.rewriteOperands(expanded, barred)
	w.rewriteOperands(update, barred)
	return &syntax.Conditional{Located: here, Cond: test, Then: expanded, Else: update}
}

func (w *walker) rewriteOperands(e syntax.Expr, barred []*syntax.Rule) {
	assign, _ := e.(*syntax.Assign)
	parts(e, func(operand *syntax.Expr) {
		if assign != nil && operand == &assign.Target {
			w.rewriteOperands(*operand, barred)
		} else {
			w.rewrite(operand, barred)
		}
	})
}

// apply replaces a matched expression by `(temporaries; tests && guard ? replacement : original)`,
// leaving out the parts that the rule does not need.
func (w *walker) apply(m *match, place *syntax.Expr, barred, barredBelow []*syntax.Rule) {
	rule, original := m.rule, *place
	here := syntax.Located{At: original.Span()}
	conditional := rule.Guard != nil || slices.ContainsFunc(rule.Params, func(p *syntax.Param) bool { return p.Type != nil })

	var steps []syntax.Expr
	for i, places := range m.places {
		operand := *places[0]
		if !isTrivial(operand) && (conditional || occurrences(rule, i, rule.Replacement) > 1) {
			w.temporaries++
			temporary := &syntax.Name{Located: syntax.Located{At: operand.Span()}, Text: fmt.Sprint("$", w.temporaries)}
			w.rewrite(&operand, barredBelow)
			steps = append(steps, &syntax.Assign{Located: temporary.Located, Target: temporary, Value: operand})
			for _, p := range places {
				*p = clone(syntax.Expr(temporary))
			}
		} else if _, moved := w.resume[operand]; !moved {
			w.resume[operand] = barredBelow
		}
	}

	result := m.instantiate(rule.Replacement)
	w.rewrite(&result, barred)
	if conditional {
		var cond syntax.Expr
		and := func(test syntax.Expr) {
			if cond != nil {
				test = &syntax.Binary{Located: here, Op: syntax.And, X: cond, Y: test}
			}
			cond = test
		}
		for i, p := range rule.Params {
			if p.Type != nil {
				and(&syntax.TypeTest{Located: here, X: clone(*m.places[i][0]), Type: clone(p.Type)})
			}
		}
		if rule.Guard != nil {
			guard := m.instantiate(rule.Guard)
			w.rewrite(&guard, barred)
			and(guard)
		}
		for _, name := range m.names {
			w.optional[name] = true
		}
		w.rewriteRoot(&original, barred, barredBelow)
		result = &syntax.Conditional{Located: here, Cond: cond, Then: result, Else: original}
	}
	if steps != nil {
		result = &syntax.Sequence{Located: here, Exprs: append(steps, result)}
	}
	*place = result
}

func isTrivial(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Name, *syntax.IntLit, *syntax.FloatLit, *syntax.StringLit, *syntax.Null, *syntax.Colon:
		return true
	}
	return false
}
