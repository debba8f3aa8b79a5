package lower

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

// component returns what a component of the current node makes of a row.
func (g *graph) component(c *model.Component, x row) (y row) {
	switch op := c.Op.(type) {
	case model.Affine:
		x = g.stored(x)
		for _, offset := range op.Offsets {
			y = append(y, g.moved(x, later(offset))...)
		}
		return g.multiply(1, y, op.Weights, op.Bias)
	case model.BlockAffine:
		return g.blockAffine(op, x)
	case model.ScaleOffset:
		return x.scaled(op.Scale, op.Offset)
	case model.Activation:
		return x.each(activation(op.Function))
	case model.Softmax:
		return g.newStage(computed, 1, row{{softmax(g.whole(x), c.InputDim, op.Log), c.OutputDim}}).read()
	case model.Normalize:
		return g.normalize(op, x)
	case model.Product:
		return fold(ir.OpMul, x.blocks(c.OutputDim)...)
	case model.SumBlock:
		return fold(ir.OpAdd, x.blocks(c.OutputDim)...).each(func(x *formula) *formula { return times(x, op.Scale) })
	case model.Pnorm:
		lists := runs(slices.Repeat([]int{c.InputDim / c.OutputDim}, c.OutputDim))
		return g.gathered(x, ir.OpAdd, lists, true).each(func(x *formula) *formula { return apply(ir.OpSqrt, x) })
	case model.SumGroup:
		return g.gathered(x, ir.OpAdd, runs(op.Sizes), false)
	case model.Permute:
		return g.permuted(x, op.Columns)
	case model.MaxPool:
		return g.gathered(x, ir.OpMax, pools(op), false)
	case model.Constant:
		return constantRow(op.Values)
	case model.Composite:
		for _, inner := range op.Parts {
			x = g.stored(g.component(inner, x))
		}
		return x
	case model.Distribute:
		blocks := g.stored(x).blocks(c.OutputDim)
		for k, block := range blocks {
			blocks[k] = g.moved(block, route{{kind: phaseX, a: len(blocks), b: k}, {kind: divideX, a: len(blocks)}})
		}
		return fold(ir.OpAdd, blocks...)
	case model.LSTM:
		return g.lstm(op, x)
	case model.GRU:
		return g.gru(op, x)
	case model.OutputGRU:
		in := x.blocks(len(op.Weights))
		return g.gruOutput(in[0], fold(ir.OpAdd, in[1], in[2].scaled(op.Weights, nil)), in[2])
	case model.Convolution:
		return g.convolution(op, x)
	case model.RowConvolution:
		return g.rowConvolution(op, x)
	case model.Attention:
		return g.attention(op, x)
	case model.StatisticsExtraction:
		return g.sumWindow(op, x, op.Variance).read()
	case model.StatisticsPooling:
		return g.pooling(op, x)
	}
	panic(fmt.Sprintf("lower: no rule for %T", c.Op))
}

func activation(f model.Function) func(*formula) *formula {
	switch f {
	case model.Sigmoid:
		return sigmoid
	case model.Tanh:
		return tanh
	default:
		return func(x *formula) *formula { return floored(x, 0) }
	}
}

func tanh(x *formula) *formula { return call(ir.Tanh, x) }

func softmax(x *formula, width int, log bool) *formula {
	x = sub(x, reduce(ir.OpMax, width, x))
	total := reduce(ir.OpAdd, width, call(ir.Exp, x))
	if log {
		return sub(x, call(ir.Log, total))
	}
	return floored(mul(call(ir.Exp, x), div(constant(1), total)), model.SoftmaxFloor)
}

func (g *graph) normalize(op model.Normalize, r row) row {
	cells := r.width() / op.BlockDim
	x := g.whole(r).inBlocks(cells, op.BlockDim)
	square := times(reduce(ir.OpAdd, op.BlockDim, mul(x, x)), 1/(float32(op.BlockDim)*op.TargetRMS*op.TargetRMS))
	root := apply(ir.OpSqrt, floored(square, model.NormalizeFloor))
	parts := row{{mul(x, div(constant(1), root)), op.BlockDim}}
	if op.AddLogStddev {
		parts = append(parts, part{call(ir.Log, times(root, op.TargetRMS)), 1})
	}
	return g.newStage(computed, cells, parts).read()
}

func (g *graph) blockAffine(op model.BlockAffine, x row) (y row) {
	width := op.Weights.Cols
	if op.Shared {
		return g.multiply(op.Blocks, row{{g.whole(x).inBlocks(op.Blocks, width), width}}, op.Weights, op.Bias)
	}
	rows := op.Weights.Rows / op.Blocks
	for k, block := range g.stored(x).blocks(width) {
		y = append(y, g.multiply(1, block, op.Weights.RowRange(k*rows, (k+1)*rows), cut(op.Bias, k*rows, rows))...)
	}
	return y
}

// gathered returns an operation over each of some lists of columns.
func (g *graph) gathered(r row, op ir.Op, lists [][]int, squares bool) row {
	x := g.whole(r)
	y := &formula{kind: gather, access: x.access, column: x.column, op: op, lists: lists, squares: squares}
	return g.newStage(computed, 1, row{{y, len(lists)}}).read()
}

func (g *graph) permuted(x row, columns []int) row {
	return g.gathered(x, ir.OpAdd, slices.Collect(slices.Chunk(columns, 1)), false)
}

// runs returns lists of neighbouring columns.
func runs(sizes []int) [][]int {
	lists, column := make([][]int, len(sizes)), 0
	for k, size := range sizes {
		for range size {
			lists[k], column = append(lists[k], column), column+1
		}
	}
	return lists
}

// lattice lists the sums of multiples of some steps, each below its count, with the last varying fastest.
func lattice(origin int, counts, steps [3]int) (points []int) {
	for i := range counts[0] {
		for j := range counts[1] {
			for k := range counts[2] {
				points = append(points, origin+i*steps[0]+j*steps[1]+k*steps[2])
			}
		}
	}
	return points
}

func pools(op model.MaxPool) (lists [][]int) {
	pitches := [3]int{op.Input[1] * op.Input[2], op.Input[2], 1}
	var counts, steps [3]int
	for axis, pitch := range pitches {
		counts[axis], steps[axis] = 1+(op.Input[axis]-op.Size[axis])/op.Step[axis], op.Step[axis]*pitch
	}
	for _, corner := range lattice(0, counts, steps) {
		lists = append(lists, lattice(corner, op.Size, pitches))
	}
	return lists
}

func (g *graph) rowConvolution(op model.RowConvolution, r row) row {
	height, depth := op.Input[1], op.Input[2]
	if op.YFastest {
		r = g.permuted(r, lattice(0, op.Input, [3]int{height * depth, 1, height}))
	}
	counts := [3]int{1 + (op.Input[0]-op.Filter[0])/op.Step[0], 1 + (height-op.Filter[1])/op.Step[1], 1}
	corners := lattice(0, counts, [3]int{op.Step[0] * height * depth, op.Step[1] * depth})
	x := g.whole(r).inCells(len(corners), func(cell int) int { return corners[cell] })
	var patch row
	for line := range op.Filter[0] {
		patch = append(patch, part{x.at(line * height * depth), op.Filter[1] * depth})
	}
	return g.multiply(len(corners), patch, op.Weights, op.Bias)
}

// frame returns the current node's input some frames later. One that is not required is zeros unless it is computable.
func (g *graph) frame(x *formula, offset int, isRequired bool) *formula {
	if isRequired {
		return x.via(later(offset))
	}
	return x.via(later(offset).then(move{kind: when, test: g.input(g.current)}))
}

func (g *graph) convolution(op model.Convolution, r row) row {
	x := g.whole(r)
	var patch row
	for _, tap := range op.Taps {
		own := g.frame(x, tap.Time, slices.Contains(op.Required, tap.Time)).inCells(op.HeightOut, func(cell int) int {
			if height := cell*op.Subsample + tap.Height; height >= 0 && height < op.HeightIn {
				return height * op.FiltersIn
			}
			return absent
		})
		patch = append(patch, part{own, op.FiltersIn})
	}
	return g.multiply(op.HeightOut, patch, op.Weights, op.Bias)
}

func (g *graph) attention(op model.Attention, r row) row {
	count := op.Left + 1 + op.Right
	x := g.whole(r).inBlocks(op.Heads, r.width()/op.Heads)
	query, seen := x.at(op.KeyDim+op.ValueDim), make([]*formula, count)
	var scores row
	for j := range seen {
		seen[j] = g.frame(x, (j-op.Left)*op.Stride, j >= op.Left-op.LeftRequired && j <= op.Left+op.RightRequired)
		likeness := reduce(ir.OpAdd, op.KeyDim, mul(query, seen[j]))
		scores = append(scores, part{add(times(likeness, op.KeyScale), query.spread(op.KeyDim+j)), 1})
	}
	byHead := func(parts row) *formula {
		return g.newStage(computed, op.Heads, parts).read()[0].inBlocks(op.Heads, count)
	}
	weights := byHead(row{{softmax(byHead(scores), count, false), count}})
	terms := make([]row, count)
	for j, frame := range seen {
		terms[j] = row{{mul(weights.spread(j), frame.at(op.KeyDim)), op.ValueDim}}
	}
	parts := fold(ir.OpAdd, terms...)
	if op.OutputContext {
		parts = append(parts, part{weights, count})
	}
	return g.newStage(computed, op.Heads, parts).read()
}

func (g *graph) lstm(op model.LSTM, x row) row {
	width := op.Peepholes.Cols
	kept := func(gate *formula, _ int) *formula { return gate }
	if op.Dropout {
		masks := g.whole(x.slice(5*width, 3))
		kept = func(gate *formula, k int) *formula { return mul(gate, masks.spread(k)) }
	}
	gate := func(k int, a, cell *formula, own columnsOf) *formula {
		return kept(sigmoid(add(a, scaled(cell, own(op.Peepholes.Row(k)), nil))), k)
	}
	in := x.slice(0, 5*width).blocks(width)
	c := zip(func(x []*formula, own columnsOf) *formula {
		return add(mul(gate(1, x[1], x[4], own), x[4]), mul(gate(0, x[0], x[4], own), tanh(x[2])))
	}, in...)
	m := zip(func(x []*formula, own columnsOf) *formula { return mul(gate(2, x[0], x[1], own), tanh(x[1])) }, in[3], c)
	return slices.Concat(c, m)
}

func (g *graph) gru(op model.GRU, x row) row {
	cell, recurrent := op.Weights.Rows, op.Weights.Cols
	z, r, a, previous := x.slice(0, cell), x.slice(cell, recurrent), x.slice(cell+recurrent, cell), x.slice(2*cell+recurrent, cell)
	state := previous
	if x.width() > 3*cell+recurrent {
		state = x.slice(3*cell+recurrent, recurrent)
	}
	return g.gruOutput(z, fold(ir.OpAdd, a, g.multiply(1, g.stored(fold(ir.OpMul, r, state)), op.Weights, nil)), previous)
}

func (g *graph) gruOutput(z, a, previous row) row {
	h := a.each(tanh)
	return slices.Concat(h, zip(func(x []*formula, _ columnsOf) *formula {
		return add(mul(sub(constant(1), x[0]), x[1]), mul(x[0], x[2]))
	}, z, h, previous))
}

// sumWindow returns the stage that sums the computable rows of the current node's input in a component's window.
func (g *graph) sumWindow(op model.Op, x row, squares bool) *stage {
	s := &stage{kind: windowed, node: g.current, cells: 1, within: g.input(g.current)}
	s.window, _ = windowOf(op)
	s.sum(part{g.whole(x).via(route{}.then(move{kind: when, test: s.within})), x.width()}, squares)
	return s
}

func (s *stage) sum(x part, squares bool) {
	if s.pieces, s.squares, s.width = []piece{{part: x}}, squares, 1+x.columns; squares {
		s.width += x.columns
	}
}

func (g *graph) pooling(op model.StatisticsPooling, x row) (y row) {
	s := g.sumWindow(op, x, false)
	totals := s.read()[0].at(1)
	if own := s.pieces[0]; own.access.from.kind == windowed && own.access.from.window.count == 1 && own.columns == own.access.from.width {
		// The statistics of single frames are never stored.
		inner := own.access.from
		s.sum(part{inner.pieces[0].via(own.access.route.then(inner.window.start...)), inner.pieces[0].columns}, inner.squares)
		totals = s.read()[0].formula
	}
	if op.LogCounts > 0 {
		y = row{{call(ir.Log, totals.spread(0)), op.LogCounts}}
	}
	mean := func(column int) *formula { return mul(totals.at(1+column), div(constant(1), totals.spread(0))) }
	if !op.Stddevs {
		return append(y, part{mean(0), x.width() - 1})
	}
	width, first := (x.width()-1)/2, mean(0)
	return append(y, part{first, width}, part{apply(ir.OpSqrt, floored(sub(mean(width), mul(first, first)), op.VarianceFloor)), width})
}
