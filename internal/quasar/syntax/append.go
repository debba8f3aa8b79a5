package syntax

// Appends reports whether an expression makes a variable or a field one item longer: a = [a, x], or a = horzcat(a, x).
func Appends(e Expr) bool {
	assign, ok := e.(*Assign)
	if !ok || assign.Op != NoOp {
		return false
	}
	var parts []Expr
	if literal, ok := assign.Value.(*ArrayLit); ok {
		parts = literal.Elems
	} else if LibraryCallee(assign.Value) == "horzcat" {
		parts = assign.Value.(*Call).Args
	}
	return len(parts) == 2 && isSamePath(assign.Target, parts[0])
}

func isSamePath(x, y Expr) bool {
	switch x := x.(type) {
	case *Name:
		y, ok := y.(*Name)
		return ok && x.Binding == y.Binding
	case *Field:
		y, ok := y.(*Field)
		return ok && x.Name == y.Name && isSamePath(x.X, y.X)
	}
	return false
}
