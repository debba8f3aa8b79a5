// Package emit writes what one GPU thread does as C, which a short prelude turns into CUDA C or OpenCL C.
//
// It translates operation by operation: package mapping has already replaced parallel loops,
// checks, allocations, calls and math functions. The text means exactly what ir.Eval says, and relies on nothing that C
// leaves undefined. No text of the user's program gets into it.
package emit

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

var (
	//go:embed cuda.cu
	cudaPrelude string
	//go:embed opencl.cl
	openCLPrelude string
	//go:embed common.h
	commonPrelude string
)

// Source returns the whole source of a kernel in a dialect.
func Source(dialect driver.Dialect, kernel string) string {
	return [...]string{driver.CUDA: cudaPrelude, driver.OpenCL: openCLPrelude}[dialect] + commonPrelude + kernel
}

// Kernel returns the text of a function without results, for blocks of at most so many threads. Constant lists the
// buffer parameters that nothing changes during a launch.
func Kernel(f *ir.Func, threads int, constant []*ir.Value) string {
	w := writer{constant: constant, depth: 1}
	var params []string
	for _, param := range f.Body.Params {
		switch {
		case slices.Contains(constant, param):
			params = append(params, fmt.Sprintf("%s RESTRICT %s", w.typeOf(param), w.name(param)))
		case param.IsBuffer():
			params = append(params, w.typeOf(param)+" "+w.name(param))
		default:
			word := fmt.Sprint("word", param.ID)
			params = append(params, "i64 "+word)
			w.define(param, fromBits(param.Type, word))
		}
	}
	w.block(f.Body, nil)
	begin := "\tBEGIN;\n"
	if w.exchanges {
		begin += "\tBEGIN_EXCHANGES;\n"
	}
	return fmt.Sprintf("KERNEL(%d) %s(%s SHARED_PARAMETER) {\n%s%s}\n", threads, driver.EntryName, strings.Join(params, ", "), begin, &w.text)
}

type writer struct {
	text      strings.Builder
	depth     int
	constant  []*ir.Value
	exchanges bool
}

func (w *writer) line(format string, args ...any) {
	w.text.WriteString(strings.Repeat("\t", w.depth))
	fmt.Fprintf(&w.text, format, args...)
	w.text.WriteByte('\n')
}

// braces writes a head, and a body within braces.
func (w *writer) braces(head string, body func()) {
	w.line("%s{", head)
	w.depth++
	body()
	w.depth--
	w.line("}")
}

func (w *writer) define(v *ir.Value, expression string) {
	w.line("%s %s = %s;", w.typeOf(v), w.name(v), expression)
}

// declare starts variables from some values, or from zero if there are none.
func (w *writer) declare(variables, initial []*ir.Value) {
	for k, v := range variables {
		if initial == nil {
			w.define(v, "0")
		} else {
			w.define(v, w.name(initial[k]))
		}
	}
}

// assign sets variables all at once.
func (w *writer) assign(variables, values []*ir.Value) {
	names := make([]string, len(variables))
	for k, v := range variables {
		if names[k] = w.name(values[k]); slices.Contains(variables[:k], values[k]) {
			names[k] = "next_" + w.name(v)
			w.line("%s %s = %s;", w.typeOf(v), names[k], w.name(values[k]))
		}
	}
	for k, v := range variables {
		w.line("%s = %s;", w.name(v), names[k])
	}
}

// block writes a block, whose yield goes to some variables.
func (w *writer) block(block *ir.Block, yielded []*ir.Value) {
	for _, v := range block.Values {
		w.statement(v)
	}
	switch end := block.End; end.Op {
	case ir.OpYield:
		w.assign(yielded, end.Args)
	case ir.OpBreak:
		w.assign(end.Owner.Results, end.Args)
		w.line("goto after_%s;", w.name(end.Owner))
	}
}

func (w *writer) statement(v *ir.Value) {
	switch v.Op {
	case ir.OpConst, ir.OpView: // written where they are used
	case ir.OpVar:
		w.define(v, "0")
	case ir.OpGet, ir.OpPin:
		w.define(v, w.name(v.Args[0]))
	case ir.OpSet:
		w.assign(v.Args[:1], v.Args[1:])
	case ir.OpBarrier:
		w.line("BARRIER;")
	case ir.OpExit:
		w.define(v.Results[0], w.intrinsic(v))
	case ir.OpStack, ir.OpLoad, ir.OpStore, ir.OpAtomic:
		w.memory(v)
	case ir.OpIf, ir.OpFor, ir.OpLoop, ir.OpScope:
		w.construct(v)
	default:
		w.define(v, w.expression(v))
	}
}

func (w *writer) construct(v *ir.Value) {
	body := func(block *ir.Block, yielded []*ir.Value) func() { return func() { w.block(block, yielded) } }
	switch v.Op {
	case ir.OpIf:
		w.declare(v.Results, nil)
		w.braces(fmt.Sprintf("if (%s) ", w.name(v.Args[0])), body(v.Blocks[0], v.Results))
		if otherwise := v.Blocks[1]; len(otherwise.Values)+len(v.Results) > 0 || otherwise.End.Op == ir.OpBreak {
			w.braces("else ", body(otherwise, v.Results))
		}
	case ir.OpFor:
		w.declare(v.Carried(), v.Initial())
		if isShort(v) {
			w.line("#pragma unroll")
		}
		w.braces(fmt.Sprintf("for (i32 %s = %s; %[1]s < %[3]s; %[1]s++) ", w.name(v.Index()), w.name(v.Args[0]), w.name(v.Args[1])), body(v.Body(), v.Carried()))
		w.declare(v.Results, v.Carried())
	case ir.OpLoop:
		w.declare(v.Carried(), v.Initial())
		w.braces("for (;;) ", body(v.Body(), v.Carried()))
	default:
		w.declare(v.Results, nil)
		w.braces("", body(v.Body(), v.Results))
		w.line("after_%s:;", w.name(v))
	}
}

// isShort reports whether a loop that carries values is worth spelling out, which the vendors' compilers do only for
// smaller ones. The loads of one step then overlap the arithmetic of another.
func isShort(loop *ir.Value) bool {
	const mostTrips, mostOperations = 16, 2000
	trips, fixed := opt.Trips(loop)
	return fixed && len(loop.Results) > 0 && trips <= mostTrips && int(trips)*loop.Body().Size() <= mostOperations &&
		loop.Body().Find(func(v *ir.Value) bool { return len(v.Blocks) > 0 || v.Op == ir.OpExit || v.Op == ir.OpBarrier }) == nil
}
