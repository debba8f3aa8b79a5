package resolve

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// walker visits one function in the order of its text.
type walker struct {
	*resolver
	module  *module
	scope   *scope
	loops   int
	assigns []*syntax.Assign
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
	if fn.Device {
		widen(w.assigns)
	}
	return w.scope
}

func (w *walker) nested(fn *syntax.Function) {
	w.scope.fn.HasClosures = true
	rules := w.module.rules
	w.function(fn, w.scope, w.module)
	w.module.rules = slices.Clip(rules)
}

func (w *walker) statements(list []syntax.Stmt) []syntax.Stmt {
	return slices.DeleteFunc(list, func(s syntax.Stmt) bool {
		w.statement(s)
		_, isRule := s.(*syntax.Rule)
		return isRule
	})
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
			w.errorf(s.Span(), "`%s` is outside a loop", s.Span().Text())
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
			w.store(s.Var, syntax.DefaultMode)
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
				w.store(s.Var, syntax.DefaultMode)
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
		w.errorf(e.At, "`_` discards a value and cannot be read")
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
	w.assigns = append(w.assigns, e)
	mode := syntax.DefaultMode
	if name, ok := e.Value.(*syntax.Name); ok {
		mode = name.Mode
	}
	if name, ok := e.Target.(*syntax.Name); ok && e.Op != syntax.NoOp {
		w.expr(name)
		mode = name.Mode
	}
	w.target(e.Target, mode)
}

func (w *walker) target(e syntax.Expr, inherited syntax.Mode) {
	switch e := e.(type) {
	case *syntax.Blank:
	case *syntax.Name:
		w.store(e, inherited)
	case *syntax.ArrayLit:
		for _, elem := range e.Elems {
			w.target(elem, syntax.DefaultMode)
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

// store records an assignment to a variable, which takes the inherited mode unless it is declared.
func (w *walker) store(name *syntax.Name, inherited syntax.Mode) {
	d := w.scope.declared[name.Text]
	if d.typ == nil {
		d.mode = inherited
		w.scope.declared[name.Text] = d
	}
	name.Declared, name.Mode = d.typ, d.mode
	w.scope.define(name)
}

func (w *walker) declare(name *syntax.Name, t *syntax.Type) {
	name.Declared = t
	if t != nil {
		w.typ(t)
		if name.Mode = t.Mode; t.Mode == syntax.DefaultMode && t.Name != nil {
			name.Mode = t.Name.Mode // of an alias
		}
	}
	w.scope.declared[name.Text] = declaration{t, name.Mode}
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
		if t.Name != nil && value.BuiltinType(t.Name.Text, array.Float32) == nil {
			w.scope.read(t.Name, asType)
		}
	})
}

func (w *walker) typeDef(def *syntax.TypeDef) {
	w.scope.fn.HasClosures = true
	w.scope.define(def.Name)
	eraseParams := func(t *syntax.Type) {
		if t.Name != nil && slices.ContainsFunc(def.TypeParams, func(p *syntax.Name) bool { return p.Text == t.Name.Text }) {
			t.Name = nil
		}
	}
	if def.Alias != nil {
		typeParts(def.Alias, eraseParams)
		w.typ(def.Alias)
		w.scope.declared[def.Name.Text] = declaration{mode: def.Alias.Mode}
	}
	for _, field := range def.Fields {
		typeParts(field.Type, eraseParams)
		w.typ(field.Type)
	}
}
