package syntax

import "github.com/blazar-lang/blazar/internal/source"

// Point is a place at which a debugger can stop: before a statement or the body of a lambda, or at the end of a
// function or of a loop's round.
type Point struct {
	Node  Node // a Stmt or a *Function
	IsEnd bool
}

// Span returns the text that the point stands before.
func (p Point) Span() source.Span {
	at := p.Node.Span()
	if fn, ok := p.Node.(*Function); ok && fn.Result != nil {
		return fn.Result.Span()
	}
	if loop, ok := p.Node.(*Repeat); ok && p.IsEnd {
		return loop.Until.Span()
	}
	if p.IsEnd {
		at.Start = at.End - 1
	}
	return at
}

// Runs reports whether a statement does something at its place, and so has a point before it.
func Runs(s Stmt) bool {
	switch s.(type) {
	case *Declare, *Rule, *Attribute, *FuncDef, *TypeDef, *Import:
		return false
	}
	return true
}

// IsLoop reports whether a node is a For, While or Repeat.
func IsLoop(n Node) bool {
	switch n.(type) {
	case *For, *While, *Repeat:
		return true
	}
	return false
}
