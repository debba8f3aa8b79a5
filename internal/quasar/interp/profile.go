package interp

import (
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// hasLines reports whether a profile shows a function. The time of any other goes to its caller's line.
func (code *function) hasLines() bool {
	return !code.At.File.Library && code.At.File.Name != evaluatedText
}

// enterProfile counts the call whose frame is on top.
func (t *thread) enterProfile(f *frame) {
	cursor, code := t.options.Cursor, f.code
	if f.line = cursor.Root(); f.caller != nil {
		f.line = f.caller.line
	}
	if code.hasLines() {
		if code.profiled == nil {
			code.profiled = ProfiledFunction(cursor, code.Function)
		}
		f.line = f.line.Call(code.profiled)
	}
	cursor.Move(f.line)
}

// leaveProfile goes back to the line of the frame on top.
func (t *thread) leaveProfile() {
	if cursor := t.options.Cursor; t.top == nil {
		cursor.Move(cursor.Root())
	} else {
		cursor.Move(t.top.line)
	}
}

// ProfiledFunction returns what a profile knows a function as.
func ProfiledFunction(cursor *record.Cursor, fn *syntax.Function) *record.Function {
	return cursor.Function(fn, fn.Name, fn.At)
}

// reach puts the cursor on the line of a node, if the code has lines in a profile.
func (c *compiler) reach(node syntax.Node) {
	cursor := c.options.Cursor
	if cursor == nil || !c.hasLines() {
		return
	}
	number, _ := node.Span().Position()
	c.do(func(f *frame) {
		f.line = f.line.Sibling(number)
		cursor.Move(f.line)
	})
}
