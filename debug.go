package blazar

import "github.com/blazar-lang/blazar/internal/debug"

// Under returns the program with a debugger in control of its next Run. It serves blazar dap.
func (p *Program) Under(debugger *debug.Debugger) *Program {
	debugger.Load(p.module)
	return &Program{Warnings: p.Warnings, module: p.module, debugger: debugger}
}
