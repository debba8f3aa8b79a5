package matmul

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// span is a run of rows, columns or terms.
type span struct{ start, length *ir.Value }

// block is the work of one task: some terms of the sums for a rectangle of the result.
type block struct {
	rows, columns, terms span
	// origin is the offset of the matrix that takes these sums.
	origin *ir.Value
}

// method is a way to compute a block.
type method struct {
	// rows and columns are the multiples that suit it, and widest is the most columns that it takes.
	rows, columns int
	widest        *ir.Value
	// lowerOnly, unless nil, is the condition under which it may leave out what lies above the diagonal.
	lowerOnly *ir.Value
	emit      func(c kernel.Flat, k block)
}

// run computes a block, and tells the optimiser how wide it is at most.
func (m method) run(b *ir.Builder, c kernel.Flat, k block) {
	k.columns.length = b.Min(k.columns.length, b.Int(int(m.widest.Range.Max)))
	m.emit(c, k)
}

const (
	// tasksPerWorker evens out cores of unequal speed. More tasks would pack the same part of B more often.
	tasksPerWorker = 4
	// taskWork is the fewest multiplications that are worth a task, and taskRows the fewest rows that repay packing.
	taskWork = 1 << 19
	taskRows = 48
	// A result of at most smallResult elements has too little to share out, so its sums are cut into at
	// most maxSlices slices of about sliceTerms terms or more.
	smallResult = 1 << 14
	maxSlices   = 32
	sliceTerms  = 1 << 10
)

// cut is an extent divided into equal pieces, of which the last may be shorter.
type cut struct{ extent, pieces, length *ir.Value }

// divide cuts an extent into no more than the wanted pieces, whose length is a multiple of a unit. There is always one.
func (e *emitter) divide(extent, wanted *ir.Value, unit int) cut {
	one := e.Int(1)
	units := e.Max(e.CeilDiv(extent, e.Int(unit)), one)
	each := e.Max(e.CeilDiv(units, e.Max(wanted, one)), one)
	return cut{extent, e.Max(e.CeilDiv(units, each), one), e.MulInt(each, unit)}
}

func (e *emitter) piece(c cut, index *ir.Value) span {
	start := e.Mul(index, c.length)
	return span{start, e.Max(e.Min(c.length, e.Sub(c.extent, start)), e.Int(0))}
}

// slices returns into how many parts the sums should be cut.
func (e *emitter) slices() *ir.Value {
	return e.Select(e.Le(e.Mul(e.M, e.N), e.Int(smallResult)), e.Min(e.Div(e.K, e.Int(sliceTerms)), e.Int(maxSlices)), e.Int(1))
}

// inBlocks shares the product among tasks.
func (e *emitter) inBlocks(c kernel.Flat, by method) {
	one, size := e.Int(1), e.Mul(e.M, e.N)
	terms := e.divide(e.K, e.slices(), 1)

	work := e.Mul(e.Convert(ir.F32, size), e.Convert(ir.F32, e.K))
	tasks := e.Min(e.Convert(ir.I32, e.Mul(work, e.Float(ir.F32, 1.0/taskWork))), e.Int(tasksPerWorker*e.machine.Workers))
	tasks = e.CeilDiv(tasks, terms.pieces)
	fewest := e.CeilDiv(e.N, by.widest)
	rows := e.divide(e.M, e.Min(e.CeilDiv(tasks, e.Max(fewest, one)), e.Div(e.M, e.Int(taskRows))), by.rows)
	columns := e.divide(e.N, e.Max(fewest, e.Min(e.CeilDiv(tasks, rows.pieces), e.Int(e.machine.Workers))), by.columns)

	sliced := e.Lt(one, terms.pieces)
	stacked := e.Mul(terms.pieces, e.M)
	sums := e.flat(e.If(sliced,
		func() []*ir.Value { return []*ir.Value{e.allocate(stacked, e.N).Buffer()} },
		func() []*ir.Value { return []*ir.Value{c.Buffer()} })[0], stacked, e.N)
	rectangles := e.Mul(rows.pieces, columns.pieces)
	e.Each(e.Mul(terms.pieces, rectangles), ir.Parallel, func(task *ir.Value) {
		slice, rectangle := e.Div(task, rectangles), e.Rem(task, rectangles)
		k := block{
			rows:    e.piece(rows, e.Rem(rectangle, rows.pieces)),
			columns: e.piece(columns, e.Div(rectangle, rows.pieces)),
			terms:   e.piece(terms, slice),
			origin:  e.Mul(slice, size),
		}
		by.run(e.Builder, sums, k)
	})
	e.When(sliced, func() {
		e.Each(e.Min(size, e.Int(smallResult)), ir.Parallel, func(at *ir.Value) {
			total := e.For(e.upTo(terms.pieces, ir.Serial), e.zeros(e.parts), func(slice *ir.Value, total []*ir.Value) []*ir.Value {
				return kernel.ComplexOf(total...).Plus(e.Builder, sums.Load(e.Builder, e.offset(slice, size, at))).Parts()
			})
			c.Store(e.Builder, at, kernel.ComplexOf(total...))
		})
	})
	if by.lowerOnly != nil {
		e.When(by.lowerOnly, func() { e.mirror(c) })
	}
}
