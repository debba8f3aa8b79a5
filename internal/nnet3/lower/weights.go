package lower

import (
	"context"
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
	matrix model.Matrix
	// before, unless nil, is applied first: the weights are the product of the two matrices.
	before  *model.Matrix
	scales  []float32 // of its rows, or nil
	machine kernel.Machine
	packed  *array.Storage

	pack, merge Kernel
}

func (w *Weights) terms() int {
	if w.before != nil {
		return w.before.Cols
	}
	return w.matrix.Cols
}

func (w *Weights) equal(other *Weights) bool {
	return keyOf(w.matrix.Data) == keyOf(other.matrix.Data) && w.before == other.before && slices.Equal(w.scales, other.scales)
}

// times returns the matrix times a vector. Nil stands for zeros.
func (w *Weights) times(vector []float32) []float32 {
	if vector == nil {
		return nil
	}
	result := make([]float32, w.matrix.Rows)
	for i := range result {
		sum := 0.0
		for j, weight := range w.matrix.Row(i) {
			sum += float64(weight) * float64(vector[j])
		}
		result[i] = float32(sum)
	}
	return result
}

// Size returns how many numbers they are once packed.
func (w *Weights) Size() int { return matmul.PackedSize(w.machine, w.matrix.Rows, w.terms()) }

// prepare returns the kernels that packing needs.
func (w *Weights) prepare() []*Kernel {
	floats := ir.BufferOf(array.Float32)
	w.pack = newKernel("pack", nil, func(b *ir.Builder) []*ir.Value {
		matmul.Pack(b, w.machine, b.Param(floats), b.Param(floats), b.Param(floats), sizeParam(b), sizeParam(b))
		return nil
	})
	if w.before == nil {
		return []*Kernel{&w.pack}
	}
	w.merge = newKernel("merge", []ir.Type{floats}, func(b *ir.Builder) []*ir.Value {
		p := matmul.Product{Elem: array.Float32, A: b.Param(floats), B: b.Param(floats), M: sizeParam(b), K: sizeParam(b), N: sizeParam(b)}
		return []*ir.Value{p.Emit(b, w.machine)}
	})
	return []*Kernel{&w.merge, &w.pack}
}

// Pack copies the weights into memory of their Size, which they keep.
func (w *Weights) Pack(into []float32) error {
	defer w.Evict()
	source, scales := bufferValue(w.matrix.Data), w.scales
	if w.before != nil {
		results, err := w.merge.call(source, bufferValue(w.before.Data), sizeValue(w.matrix.Rows), sizeValue(w.matrix.Cols), sizeValue(w.terms()))
		if err != nil {
			return err
		}
		source = results[0]
	}
	if scales == nil {
		scales = slices.Repeat([]float32{1}, w.matrix.Rows)
	}
	w.packed = storageOf(into)
	_, err := w.pack.call(device.Value{Storage: w.packed}, source, bufferValue(scales), sizeValue(w.matrix.Rows), sizeValue(w.terms()))
	return err
}

// Reads reports whether packing reads any of a matrix.
func (w *Weights) Reads(m model.Matrix) bool {
	return m.Contains(w.matrix) || w.before != nil && m.Contains(*w.before)
}

// Evict says that the model's own copy is no longer needed.
func (w *Weights) Evict() {
	if w.matrix.Evict(); w.before != nil {
		w.before.Evict()
	}
}

func newKernel(name string, results []ir.Type, body func(b *ir.Builder) []*ir.Value) Kernel {
	return Kernel{Request: compiler.Request{Key: "nnet3 " + name, Build: func() (*ir.Module, any, error) {
		module := &ir.Module{}
		b := ir.NewBuilder(module.NewFunc(name, results...))
		b.Finish(body(b)...)
		return module, nil, nil
	}}}
}

// call runs the kernel on this thread alone.
func (k *Kernel) call(args ...device.Value) ([]device.Value, error) {
	return k.Code.Run(context.Background(), &device.Call{Args: args, Alone: true})
}

func bufferValue(data []float32) device.Value { return device.Value{Storage: storageOf(data)} }

func sizeValue(size int) device.Value { return device.Value{Bits: ir.Bits(size)} }
