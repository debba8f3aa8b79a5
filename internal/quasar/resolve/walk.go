package resolve

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// walker visits one function in the order of its text.
type walker struct {
	*resolver
	module *module
	scope  *scope
	loops  int
}

func (r *resolver) function(fn *syntax.Function, parent *scope, m *module) *scope {
	w := &walker{resolver: r, module: m, scope: newScope(fn, parent)}
	r.scopes = append(r.scopes, w.scope)
	fn.Device = fn.Kind != syntax.HostFunc || parent != nil && parent.fn.Device

	signature := slices.Concat(fn.Params, fn.Outputs)
	for _, p := range signature {
		w.scope.define(p.Name)
	}
	for _, name := range fn.TypeParams {
		w.scope.define(name)
	}
	for _, p := range signature {
		if _, isInputToo := w.scope.declared[p.Name.Text]; !isInputToo || p.Type != nil {
			w.declare(p.Name, p.Type)
		}
		if p.Default != nil {
			w.root(&p.Default)
		}
	}
	fn.Body = w.statements(fn.Body)
	if fn.Result != nil {
		w.expr(fn.Result) // rewritten with the expression around it
	}
	return w.scope
}

func (w *walker) nested(fn *syntax.Function) {
	rules := w.module.rules
	w.function(fn, w.scope, w.module)
	w.module.rules = slices.Clip(rules)
}

// statements drops the rules from a list, and puts a Fault in place of each statement that has a mistake.
func (w *walker) statements(list []syntax.Stmt) []syntax.Stmt {
	outer, kept := w.problem, list[:0]
	for _, s := range list {
		w.problem = nil
		w.statement(s)
		if w.problem != nil {
			s = (&syntax.Fault{Located: syntax.Located{At: s.Span()}, Problem: w.problem}).Statement()
		}
		if _, isRule := s.(*syntax.Rule); !isRule {
			kept = append(kept, s)
		}
	}
	w.problem = outer
	return kept
}

func (w *walker) block(list *[]syntax.Stmt) {
	w.scope.maybe(func() { *list = w.statements(*list) })
}

func (w *walker) loop(list *[]syntax.Stmt) {
	w.loops++
	w.block(list)
	w.loops--
}

func (w *walker) statement(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		w.root(&s.X)
	case *syntax.Declare:
		w.declare(s.Name, s.Type)
		s.Name.Binding = w.scope.local(s.Name.Text)
	case *syntax.Import:
		w.importStmt(s)
	case *syntax.FuncDef:
		w.scope.define(s.Name)
		w.nested(s.Func)
	case *syntax.TypeDef:
		w.typeDef(s)
	case *syntax.Rule:
		w.addRule(s)
	case *syntax.Barrier:
		w.scope.fn.HasBarrier = true
	case *syntax.Break, *syntax.Continue:
		if w.loops == 0 {
			w.faultf(s.Span(), "`%s` is outside a loop", s.Span().Text())
		}
	default:
		w.control(s)
	}
}

func (w *walker) control(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.If:
		for _, b := range s.Branches {
			w.scope.maybe(func() {
				w.root(&b.Cond)
				w.block(&b.Body)
			})
		}
		w.block(&s.Else)
	case *syntax.For:
		w.root(&s.Over)
		w.scope.maybe(func() {
			w.store(s.Var, modes{})
			w.loop(&s.Body)
		})
	case *syntax.While:
		w.root(&s.Cond)
		w.loop(&s.Body)
	case *syntax.Repeat:
		w.loop(&s.Body)
		w.scope.maybe(func() { w.root(&s.Until) })
	case *syntax.Match:
		w.root(&s.Subject)
		for _, arm := range s.Arms {
			for i := range arm.Values {
				w.scope.maybe(func() { w.root(&arm.Values[i]) })
			}
			w.block(&arm.Body)
		}
	case *syntax.Try:
		w.block(&s.Body)
		w.scope.maybe(func() {
			if s.Var != nil {
				w.store(s.Var, modes{})
			}
			w.block(&s.Handler)
		})
	}
}

// root resolves an expression that is not part of another.
func (w *walker) root(place *syntax.Expr) {
	if len(w.module.rules) > 0 && w.rewrites <= maxRewrites {
		w.rewrites = 0
		w.rewrite(place, nil)
	}
	w.expr(*place)
}

func (w *walker) expr(e syntax.Expr) {
	operands := func() { syntax.Operands(e, func(operand *syntax.Expr) { w.expr(*operand) }) }
	switch e := e.(type) {
	case *syntax.Name:
		if w.optional[e] {
			w.scope.read(e, asOptional)
		} else {
			w.scope.read(e, asValue)
		}
	case *syntax.Blank:
		w.faultf(e.At, "`_` discards a value and cannot be read")
	case *syntax.Fault:
		w.faults = append(w.faults, e)
	case *syntax.Lambda:
		w.nested(e.Func)
	case *syntax.Assign:
		w.assignment(e)
	case *syntax.Conditional, *syntax.Binary: // some operands may not be evaluated
		syntax.Operands(e, func(operand *syntax.Expr) { w.scope.maybe(func() { w.expr(*operand) }) })
	case *syntax.Call:
		if field, ok := e.Func.(*syntax.Field); ok {
			field.Method = &syntax.Name{Located: field.Located, Text: field.Name}
			w.scope.read(field.Method, asOptional)
		}
		operands()
	case *syntax.Annotated:
		w.typ(e.Type)
		operands()
	case *syntax.TypeTest:
		w.typ(e.Type)
		operands()
	case *syntax.TypeLit:
		w.typ(e.Type)
	default:
		operands()
	}
}

func (w *walker) assignment(e *syntax.Assign) {
	w.expr(e.Value)
	w.scope.assigns = append(w.scope.assigns, e)
	inherited := modesOfValue(e.Value)
	if name, ok := e.Target.(*syntax.Name); ok && e.Op != syntax.NoOp {
		w.expr(name)
		inherited = modesOfValue(name)
	}
	w.target(e.Target, inherited)
}

func (w *walker) target(e syntax.Expr, inherited modes) {
	switch e := e.(type) {
	case *syntax.Blank:
	case *syntax.Name:
		w.store(e, inherited)
	case *syntax.ArrayLit:
		for _, elem := range e.Elems {
			w.target(elem, modes{})
		}
	case *syntax.Annotated:
		if name, ok := e.X.(*syntax.Name); ok {
			w.declare(name, e.Type)
			w.scope.define(name)
		} else {
			w.expr(e)
		}
	default:
		w.expr(e)
	}
}

// store records an assignment to a variable, which takes the inherited modes unless it is declared.
func (w *walker) store(name *syntax.Name, inherited modes) {
	d := w.scope.declared[name.Text]
	if d.typ == nil {
		d.modes = inherited
		w.scope.declared[name.Text] = d
	}
	d.mark(name)
	w.scope.define(name)
}

func (w *walker) declare(name *syntax.Name, t *syntax.Type) {
	d := declaration{typ: t}
	if t != nil {
		w.typ(t)
		d.modes = modesOfType(t)
	}
	d.mark(name)
	w.scope.declared[name.Text] = d
}

// typeParts calls f for t and every type inside it.
func typeParts(t *syntax.Type, f func(*syntax.Type)) {
	f(t)
	parts := t.Args
	if t.Pointee != nil {
		parts = []*syntax.Type{t.Pointee}
	} else if t.Signature != nil {
		parts = slices.Concat(t.Signature.Params, t.Signature.Results)
	}
	for _, part := range parts {
		typeParts(part, f)
	}
}

func (w *walker) typ(t *syntax.Type) {
	typeParts(t, func(t *syntax.Type) {
		if t.Name != nil && !namesBuiltinType(t.Name) {
			w.scope.read(t.Name, asType)
		}
	})
}

func (w *walker) typeDef(def *syntax.TypeDef) {
	w.scope.define(def.Name)
	markParams := func(t *syntax.Type) {
		if i := slices.IndexFunc(def.TypeParams, func(p *syntax.Name) bool { return t.Name != nil && p.Text == t.Name.Text }); i >= 0 {
			if t.Name = nil; def.Alias == nil { // in an alias it is just ??
				t.Param = i + 1
			}
		}
	}
	if def.Alias != nil {
		typeParts(def.Alias, markParams)
		w.typ(def.Alias)
		w.scope.declared[def.Name.Text] = declaration{modes: modesOfType(def.Alias)}
	}
	for _, field := range def.Fields {
		typeParts(field.Type, markParams)
		w.typ(field.Type)
	}
}
