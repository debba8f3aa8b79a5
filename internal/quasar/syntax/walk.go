package syntax

import "slices"

// Walk calls visit for n and, where visit returns true, for the statements, expressions and
// functions below it in the order of the text. It does not enter types or rules.
func Walk(n Node, visit func(Node) bool) {
	if !visit(n) {
		return
	}
	switch n := n.(type) {
	case *Lambda:
		Walk(n.Func, visit)
	case Expr:
		Operands(n, func(operand *Expr) { Walk(*operand, visit) })
	case *Function:
		for _, p := range n.Params {
			if p.Default != nil {
				Walk(p.Default, visit)
			}
		}
		walkAll(n.Body, visit)
		if n.Result != nil {
			Walk(n.Result, visit)
		}
	case Stmt:
		walkStmt(n, visit)
	}
}

func walkAll[N Node](nodes []N, visit func(Node) bool) {
	for _, n := range nodes {
		Walk(n, visit)
	}
}

func walkStmt(s Stmt, visit func(Node) bool) {
	switch s := s.(type) {
	case *ExprStmt:
		Walk(s.X, visit)
	case *FuncDef:
		Walk(s.Name, visit)
		Walk(s.Func, visit)
	case *If:
		for _, b := range s.Branches {
			Walk(b.Cond, visit)
			walkAll(b.Body, visit)
		}
		walkAll(s.Else, visit)
	case *For:
		Walk(s.Var, visit)
		Walk(s.Over, visit)
		walkAll(s.Body, visit)
	case *While:
		Walk(s.Cond, visit)
		walkAll(s.Body, visit)
	case *Repeat:
		walkAll(s.Body, visit)
		Walk(s.Until, visit)
	case *Match:
		Walk(s.Subject, visit)
		for _, arm := range s.Arms {
			walkAll(arm.Values, visit)
			walkAll(arm.Body, visit)
		}
	case *Try:
		walkAll(s.Body, visit)
		if s.Var != nil {
			Walk(s.Var, visit)
		}
		walkAll(s.Handler, visit)
	}
}

// Operands calls f with the place of each expression directly below e. A lambda has none.
func Operands(e Expr, f func(*Expr)) {
	list := func(exprs []Expr) {
		for i := range exprs {
			f(&exprs[i])
		}
	}
	switch e := e.(type) {
	case *Interpolation:
		list(e.Parts)
	case *ArrayLit:
		list(e.Elems)
	case *CellLit:
		list(e.Elems)
	case *Sequence:
		list(e.Exprs)
	case *Unary:
		f(&e.X)
	case *Binary:
		f(&e.X)
		f(&e.Y)
	case *Range:
		f(&e.First)
		if e.Step != nil {
			f(&e.Step)
		}
		f(&e.Last)
	case *Conditional:
		f(&e.Cond)
		f(&e.Then)
		f(&e.Else)
	case *Assign:
		f(&e.Target)
		f(&e.Value)
	case *Annotated:
		f(&e.X)
	case *Call:
		f(&e.Func)
		list(e.Args)
	case *NamedArg:
		f(&e.Value)
	case *Spread:
		f(&e.X)
	case *Index:
		f(&e.X)
		list(e.Indices)
	case *Field:
		f(&e.X)
	case *TypeTest:
		f(&e.X)
	}
}

// OnlyLoop returns the for loop that is all of some statements, apart from attributes, or nil.
func OnlyLoop(body []Stmt) *For {
	body = slices.DeleteFunc(slices.Clone(body), func(s Stmt) bool { _, ok := s.(*Attribute); return ok })
	if len(body) != 1 {
		return nil
	}
	loop, _ := body[0].(*For)
	return loop
}

// Imports lists the imports of a resolved module that have found a file, in the order of the text.
func Imports(m *Module) (list []*Import) {
	Walk(m.Top, func(n Node) bool {
		if s, ok := n.(*Import); ok && s.Module != nil {
			list = append(list, s)
		}
		return true
	})
	return list
}

// WithImports lists a resolved module and all that it imports, the nearest first.
func WithImports(main *Module) []*Module {
	modules := []*Module{main}
	for i := 0; i < len(modules); i++ {
		for _, s := range Imports(modules[i]) {
			if !slices.Contains(modules, s.Module) {
				modules = append(modules, s.Module)
			}
		}
	}
	return modules
}
