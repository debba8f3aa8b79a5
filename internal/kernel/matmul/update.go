package matmul

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// Window is a part of a larger row-major matrix. It starts where its buffer does.
type Window struct{ Buffer, RowStep *ir.Value }

// Flat views the elements from the first of a window to its last. It has at least one row.
func (w Window) Flat(b *ir.Builder, rows, columns *ir.Value, parts int) kernel.Flat {
	return kernel.NewFlat(b, w.Buffer, b.Add(b.Mul(b.AddInt(rows, -1), w.RowStep), columns), parts)
}

// Update adds Scale * A * B to C, on one thread and without allocating. A has M rows and K columns, C has N columns,
// and none of these is 0. C shares no element with a factor.
type Update struct {
	Elem    array.Elem
	A, B, C Window
	M, K, N *ir.Value
	// AdjointB says that the window holds the conjugate transpose of B.
	AdjointB bool
	// Scale is real. If Overwrites holds, C counts as zero.
	Scale, Overwrites *ir.Value
	// Scratch is a buffer of UpdateScratch bytes.
	Scratch *ir.Value
}

// UpdateScratch returns the bytes that an Update needs for its copy of B.
func UpdateScratch(machine kernel.Machine) int {
	return machine.FarCache/2 + stripBytes + 4*machine.Lanes*depthBytes
}

// Emit computes the update.
func (u Update) Emit(b *ir.Builder, machine kernel.Machine) {
	e := emitter{Builder: b, machine: machine, parts: u.Elem.Size() / u.Elem.Part().Size(), update: &u}
	e.Product = Product{Elem: u.Elem, M: u.M, K: u.K, N: u.N, TransposedB: u.AdjointB}
	e.a = factor{u.A.Flat(b, u.M, u.K, e.parts), u.A.RowStep, b.Int(1)}
	if u.AdjointB {
		e.b = factor{u.B.Flat(b, u.N, u.K, e.parts), b.Int(1), u.B.RowStep}
	} else {
		e.b = factor{u.B.Flat(b, u.K, u.N, e.parts), u.B.RowStep, b.Int(1)}
	}
	by, zero := e.packing(), b.Int(0)
	columns := e.divide(u.N, b.CeilDiv(u.N, by.widest), by.columns)
	b.Each(columns.pieces, ir.Serial, func(index *ir.Value) {
		by.run(b, u.C.Flat(b, u.M, u.N, e.parts), block{rows: span{zero, u.M}, columns: e.piece(columns, index), terms: span{zero, u.K}, origin: zero})
	})
}

// adjusted returns an element of B as it is packed, which is where an update is scaled and conjugated.
func (e *emitter) adjusted(z kernel.Complex) kernel.Complex {
	if e.update == nil {
		return z
	}
	if e.update.AdjointB {
		z = z.Conjugate(e.Builder)
	}
	return z.Times(e.Builder, kernel.ComplexOf(e.update.Scale))
}
