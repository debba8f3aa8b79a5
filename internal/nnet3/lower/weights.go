package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/kernel/matmul"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

// Weights are those of one or more products. They must be packed before a command runs.
type Weights struct {
	matrix  model.Matrix
	scales  []float32 // of its rows, or nil
	machine kernel.Machine
	packed  *array.Storage
}

// Size returns how many numbers they are once packed.
func (w *Weights) Size() int { return matmul.PackedSize(w.machine, w.matrix.Rows, w.matrix.Cols) }

// Pack copies the weights into memory of their Size, which they keep. Run calls the kernel of a request.
func (w *Weights) Pack(into []float32, run func(compiler.Request, []device.Value) error) error {
	request := compiler.Request{Key: "nnet3 pack", Build: func() (*ir.Module, any, error) {
		module, floats := &ir.Module{}, ir.BufferOf(array.Float32)
		b := ir.NewBuilder(module.NewFunc("pack"))
		matmul.Pack(b, w.machine, b.Param(floats), b.Param(floats), b.Param(floats), sizeParam(b), sizeParam(b))
		b.Finish()
		return module, nil, nil
	}}
	scales := w.scales
	if scales == nil {
		scales = slices.Repeat([]float32{1}, w.matrix.Rows)
	}
	w.packed = storageOf(into)
	defer w.matrix.Evict()
	return run(request, []device.Value{
		{Storage: w.packed}, {Storage: storageOf(w.matrix.Data)}, {Storage: storageOf(scales)},
		{Bits: ir.Bits(w.matrix.Rows)}, {Bits: ir.Bits(w.matrix.Cols)},
	})
}
