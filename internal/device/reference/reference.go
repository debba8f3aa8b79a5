// Package reference is the device that defines the meaning of the IR. Every other device is tested
// against it, and it runs programs on processors that have no native target.
//
// A function is flattened to instructions over registers, and a plain loop runs them on one goroutine, every
// `for` in order. Pure operations mean what ir.Eval says and elementary functions what package kernel says.
// It runs variables too, so a module needs no pass first; it does not run machine-level operations.
//
// It is strict where other devices trust their input: an access outside its view, or a view larger than
// its buffer, panics, and memory that was not asked to be zeroed holds a poison pattern.
package reference

import (
	"context"
	"fmt"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// Device is the reference device.
type Device struct{}

// New returns the reference device.
func New() Device { return Device{} }

// Name returns "reference".
func (Device) Name() string { return "reference" }

// Describe says what the device runs on.
func (Device) Describe() string { return "portable interpreter of the IR, on one thread" }

// Machine returns kernel.Typical.
func (Device) Machine() kernel.Machine { return kernel.Typical }

// Compile flattens a module, optimised or not.
func (Device) Compile(m *ir.Module, options device.Options) (device.Executable, error) {
	procedures := map[*ir.Func]*procedure{}
	for _, f := range m.Funcs {
		if v := f.Body.Find(isMachineLevel); v != nil {
			return nil, fmt.Errorf("function %s: %s is a machine-level operation or works on vectors", f.Name, v.Op)
		}
		if f.Body.Find(isMath) != nil {
			kernel.ExpandAll(f)
		}
		procedures[f] = &procedure{source: f}
	}
	if options.Verify {
		if err := ir.Check(m); err != nil {
			return nil, err
		}
	}
	for _, f := range m.Funcs {
		newFlattener(procedures[f], procedures).function(f)
	}
	return executable{procedures[m.Funcs[0]]}, nil
}

func isMachineLevel(v *ir.Value) bool { return v.Op.IsMachineLevel() || v.Type.IsVector() }

func isMath(v *ir.Value) bool { return v.Op == ir.OpMath }

type executable struct {
	entry *procedure
}

func (e executable) Run(ctx context.Context, call *device.Call) ([]device.Value, error) {
	f := e.entry.source
	if len(call.Args) != len(f.Body.Params) {
		panic(fmt.Sprintf("reference: %s takes %d arguments, but got %d", f.Name, len(f.Body.Params), len(call.Args)))
	}
	t := thread{run: &run{ctx: ctx, call: call}}
	registers, err := t.push(e.entry)
	if err != nil {
		return nil, err
	}
	for k, param := range f.Body.Params {
		bits := call.Args[k].Bits.Canonical(param.Type)
		if n := int64(bits); param.Type.IsInt() && (n < param.Range.Min || n > param.Range.Max) {
			panic(fmt.Sprintf("reference: argument %d of %s is %d, outside its range %v", k, f.Name, n, param.Range))
		}
		registers[e.entry.params[k]] = device.Value{Bits: bits, Storage: call.Args[k].Storage}
	}
	if err := t.resume(); err != nil {
		return nil, err
	}
	if !t.finished() {
		panic("reference: a barrier outside any threads loop")
	}
	return t.results, nil
}

func (executable) Remarks() []ir.Remark { return nil }

func (executable) Assembly() string { return "" }
