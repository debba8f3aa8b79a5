package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel/matmul"
)

// emitter builds a step's kernel, whose parameters are what Command.Args gives. Nothing in it depends on the number of
// rows, nor in a product's on any size, so that alike layers share their code.
type emitter struct {
	*ir.Builder
	step *Step
	// The views of the buffers.
	arena, table, target, source, vectors, numbers, weights *ir.Value
	// The command has so many rows of so many columns in the table, from start on. A cell has the width.
	start, rows, columns, width *ir.Value
}

func sizeParam(b *ir.Builder) *ir.Value {
	return b.BoundedParam(ir.I32, ir.Range{Max: array.MaxNumbers})
}

func (s *Step) build() *ir.Module {
	module := &ir.Module{}
	e := &emitter{Builder: ir.NewBuilder(module.NewFunc("step")), step: s}
	view := func(elem array.Elem) *ir.Value { return e.View(e.Param(ir.BufferOf(elem)), sizeParam(e.Builder)) }
	e.arena, e.table = view(array.Float32), view(array.Int32)
	outer := view(array.Float32)
	e.vectors, e.numbers, e.weights = view(array.Float32), view(array.Int32), view(array.Float32)
	e.start, e.rows, e.columns, e.width = sizeParam(e.Builder), sizeParam(e.Builder), e.Int(len(s.sources)), e.Int(s.width)
	if width := sizeParam(e.Builder); s.isAnyWidth() {
		e.width = width
	}
	if e.target, e.source = e.arena, outer; s.WritesOuter() {
		e.target = outer
	}
	if s.kind == product {
		e.product()
	} else {
		e.Each(e.rows, ir.Parallel, map[stageKind]func(row *ir.Value){supplied: e.copyRow, windowed: e.sumRows, computed: e.computeRow, evaluated: e.evaluateRow}[s.kind])
	}
	e.Finish()
	return module
}

func (e *emitter) load(view, at *ir.Value) *ir.Value { return e.Load(e.At(view, ir.Inside, at)) }

func (e *emitter) store(at, x *ir.Value) { e.Store(e.At(e.target, ir.Inside, at), x) }

func (e *emitter) entry(row, column *ir.Value) *ir.Value {
	return e.load(e.table, e.Add(e.Add(e.start, e.Mul(row, e.columns)), column))
}

func (e *emitter) copyRow(row *ir.Value) {
	to, from := e.entry(row, e.Int(0)), e.entry(row, e.Int(1))
	e.eachColumn(e.width, func(j *ir.Value) { e.store(e.Add(to, j), e.load(e.source, e.Add(from, j))) })
}

// eachColumn visits the columns of a stage that only moves numbers about, some of them twice. A last vector that overlaps
// the one before takes far less code than a loop with a remainder.
func (e *emitter) eachColumn(width *ir.Value, visit func(j *ir.Value)) {
	if width.IsConst() {
		e.Each(width, ir.Parallel, visit)
		return
	}
	lanes := e.Int(e.step.machine.Lanes)
	e.Each(lanes, ir.Parallel, func(lane *ir.Value) {
		e.Each(e.CeilDiv(width, lanes), ir.Serial, func(k *ir.Value) { visit(e.Add(e.Min(e.Mul(k, lanes), e.Sub(width, lanes)), lane)) })
	})
}

func (e *emitter) evaluateRow(row *ir.Value) {
	c, filter := e.cellAt(row, 0, e.step.reads), e.step.filter
	width := e.Div(e.width, e.Int(filter.Points()))
	e.eachColumn(width, func(j *ir.Value) {
		inputs := make([]*ir.Value, len(c.starts))
		for k, start := range c.starts {
			inputs[k] = e.load(e.arena, e.Add(start, j))
		}
		for point, x := range filter.EvaluateInputs(e.Builder, inputs) {
			e.store(e.Add(e.Add(c.target, e.MulInt(width, point)), j), x)
		}
	})
}

// sumRows adds in order and in single precision, as Kaldi does: what its variances lose to rounding is part of its results.
func (e *emitter) sumRows(row *ir.Value) {
	to, list := e.entry(row, e.Int(0)), ir.Counter{Lo: e.entry(row, e.Int(1)), Hi: e.entry(row, e.Int(2)), Schedule: ir.Serial}
	width, initial := e.step.pieces[0].columns, []*ir.Value{e.Zero(ir.F32)}
	if e.step.squares {
		initial = append(initial, initial[0])
	}
	e.store(to, e.Convert(ir.F32, e.Sub(list.Hi, list.Lo)))
	e.Each(e.Int(width), ir.Parallel, func(j *ir.Value) {
		totals := e.For(list, initial, func(at *ir.Value, totals []*ir.Value) []*ir.Value {
			x := e.load(e.arena, e.Add(e.load(e.table, at), j))
			for k, term := range []*ir.Value{x, e.Mul(x, x)}[:len(totals)] {
				totals[k] = e.Add(totals[k], term)
			}
			return totals
		})
		for k, total := range totals {
			e.store(e.Add(to, e.AddInt(j, 1+k*width)), total)
		}
	})
}

func (e *emitter) product() {
	s := e.step
	e.columns = sizeParam(e.Builder)
	scratch := e.View(e.Param(ir.BufferOf(array.Float32)), sizeParam(e.Builder))
	p := matmul.Spliced{Scratch: scratch, Pieces: e.arena, Weights: e.weights, Table: e.numbers, Filter: s.filtering(), IsNarrow: s.schedule.IsNarrow()}
	for i := range p.Sizes {
		p.Sizes[i] = sizeParam(e.Builder)
	}
	operands := s.operands()
	own := 1 + len(operands)
	p.Start = func(row, piece *ir.Value) *ir.Value { return e.entry(row, e.AddInt(piece, p.Filter.Outputs*own)) }
	p.Touched = func(row *ir.Value) (starts []*ir.Value) {
		for column := range p.Filter.Outputs * own {
			starts = append(starts, e.entry(row, e.Int(column)))
		}
		return starts
	}
	p.Deliver = func(row *ir.Value) func(*ir.Value, []*ir.Value) {
		cells := make([]*cell, p.Filter.Outputs)
		for i := range cells {
			cells[i] = e.cellAt(row, i*own, operands)
		}
		return func(column *ir.Value, sums []*ir.Value) {
			results, vectors := make([]*ir.Value, len(cells)), map[int]*ir.Value{}
			for i, c := range cells {
				at := c.column(column)
				at.sums, at.vectors = sums[i], vectors
				results[i] = at.value(s.parts[0].formula)
			}
			for i, c := range cells {
				e.store(e.Add(c.target, column), results[i])
			}
		}
	}
	p.Emit(e.Builder, s.machine)
}

// cell is what the columns of one row of the table have in common.
type cell struct {
	*emitter
	target   *ir.Value
	operands []*access
	starts   []*ir.Value
	// uniform has the values of broadcasts and reductions.
	uniform map[*formula]*ir.Value
}

func (e *emitter) cellAt(row *ir.Value, column int, operands []*access) *cell {
	c := &cell{emitter: e, target: e.entry(row, e.Int(column)), operands: operands, uniform: map[*formula]*ir.Value{}}
	for k := range operands {
		c.starts = append(c.starts, e.entry(row, e.Int(column+1+k)))
	}
	return c
}

func (c *cell) startOf(f *formula) *ir.Value {
	return c.AddInt(c.starts[slices.IndexFunc(c.operands, f.access.equal)], f.column)
}

func (e *emitter) computeRow(at *ir.Value) {
	c, parts := e.cellAt(at, 0, e.step.reads), e.step.parts
	var pending []*formula // reductions that share a loop
	for _, f := range parts.nodes() {
		switch f.kind {
		case broadcast:
			c.uniform[f] = e.load(e.arena, c.startOf(f))
		case reduction:
			isPending := func(inner *formula) bool { return slices.Contains(pending, inner) }
			if len(pending) > 0 && (f.width != pending[0].width || slices.ContainsFunc(row{{formula: f}}.nodes(), isPending)) {
				c.reduce(pending)
				pending = nil
			}
			pending = append(pending, f)
		}
	}
	c.reduce(pending)
	for start := 0; len(parts) > 0; {
		// Equally wide neighbours share a loop, and so what they have in common.
		width, count := parts[0].columns, 1
		for count < len(parts) && parts[count].columns == width {
			count++
		}
		e.Each(e.Int(width), ir.Parallel, func(j *ir.Value) {
			own, results := c.column(j), make([]*ir.Value, count)
			for k := range results {
				results[k] = own.value(parts[k].formula)
			}
			for k, result := range results {
				e.store(e.Add(c.target, e.AddInt(j, start+k*width)), result)
			}
		})
		start, parts = start+count*width, parts[count:]
	}
}

func (c *cell) reduce(reductions []*formula) {
	if len(reductions) == 0 {
		return
	}
	counter := ir.Counter{Lo: c.Int(0), Hi: c.Int(reductions[0].width), Schedule: ir.Parallel}
	var initial []*ir.Value
	for _, f := range reductions {
		counter.Reductions, initial = append(counter.Reductions, f.op), append(initial, c.Const(ir.F32, ir.Identity(f.op, ir.F32)))
	}
	totals := c.For(counter, initial, func(j *ir.Value, totals []*ir.Value) []*ir.Value {
		own := c.column(j)
		for k, f := range reductions {
			totals[k] = c.Binary(f.op, totals[k], own.value(f.args[0]))
		}
		return totals
	})
	for k, f := range reductions {
		c.uniform[f] = totals[k]
	}
}

// element evaluates formulas at one column of a cell.
type element struct {
	*cell
	j, sums *ir.Value
	values  map[*formula]*ir.Value
	loaded  map[*ir.Value]*ir.Value // by place
	vectors map[int]*ir.Value
}

func (c *cell) column(j *ir.Value) *element {
	return &element{cell: c, j: j, values: map[*formula]*ir.Value{}, loaded: map[*ir.Value]*ir.Value{}, vectors: map[int]*ir.Value{}}
}

func (e *element) value(f *formula) *ir.Value {
	if e.values[f] == nil {
		e.values[f] = e.derive(f)
	}
	return e.values[f]
}

func (e *element) derive(f *formula) *ir.Value {
	switch f.kind {
	case number:
		return e.Float(ir.F32, float64(f.value))
	case read:
		at := e.Add(e.startOf(f), e.j)
		if e.loaded[at] == nil {
			e.loaded[at] = e.load(e.arena, at)
		}
		return e.loaded[at]
	case broadcast, reduction:
		return e.uniform[f]
	case gather:
		return e.gather(f)
	case sums:
		return e.sums
	}
	x := e.value(f.args[0])
	switch {
	case f.kind == function:
		return e.Math(f.math, x)
	case f.kind == operation && len(f.args) == 1:
		return e.Unary(f.op, x)
	case f.kind == operation:
		return e.Binary(f.op, x, e.value(f.args[1]))
	}
	if f.scale != nil {
		x = e.Mul(x, e.vector(f.scale))
	}
	if f.offset != nil {
		x = e.Add(x, e.vector(f.offset))
	}
	return x
}

func (e *element) vector(vector []float32) *ir.Value {
	number := e.step.vectorAt[keyOf(vector)]
	if e.vectors[number] == nil {
		e.vectors[number] = e.load(e.emitter.vectors, e.Add(e.MulInt(e.width, number), e.j))
	}
	return e.vectors[number]
}

func (e *element) gather(f *formula) *ir.Value {
	at := e.AddInt(e.j, e.step.listsAt[f])
	list := ir.Counter{Lo: e.load(e.numbers, at), Hi: e.load(e.numbers, e.AddInt(at, 1)), Schedule: ir.Serial}
	return e.For(list, []*ir.Value{e.Const(ir.F32, ir.Identity(f.op, ir.F32))}, func(k *ir.Value, total []*ir.Value) []*ir.Value {
		x := e.load(e.arena, e.Add(e.startOf(f), e.load(e.numbers, k)))
		if f.squares {
			x = e.Mul(x, x)
		}
		return []*ir.Value{e.Binary(f.op, total[0], x)}
	})[0]
}
