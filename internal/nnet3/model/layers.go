package model

import (
	"cmp"
	"slices"
)

// This file has the recipes of recurrent cells, convolutions, attention and statistics.

func lstm(b *builder) (Op, int, int) {
	op := LSTM{Peepholes: b.matrix("Params"), Dropout: b.flag("UseDropout")}
	b.check(op.Peepholes.Rows == 3, "<Params> has %d rows, not 3", op.Peepholes.Rows)
	cell := op.Peepholes.Cols
	if op.Dropout {
		return op, 5*cell + 3, 2 * cell
	}
	return op, 5 * cell, 2 * cell
}

func gru(b *builder) (Op, int, int) {
	cell, recurrent, w := b.size("CellDim"), b.size("RecurrentDim"), b.matrix("w_h")
	b.check(w.Rows == cell && w.Cols == recurrent, "<w_h> is %dx%d, not %dx%d", w.Rows, w.Cols, cell, recurrent)
	if recurrent == cell {
		return GRU{Weights: w}, 4 * cell, 2 * cell
	}
	return GRU{Weights: w}, 3*cell + 2*recurrent, 2 * cell
}

func outputGRU(b *builder) (Op, int, int) {
	cell := b.size("CellDim")
	return OutputGRU{Weights: b.vectorOf("w_h", cell)}, 3 * cell, 2 * cell
}

func convolution(b *builder) (Op, int, int) {
	op := Convolution{
		FiltersIn: b.size("NumFiltersIn"), FiltersOut: b.size("NumFiltersOut"),
		HeightIn: b.size("HeightIn"), HeightOut: b.size("HeightOut"), Subsample: b.size("HeightSubsampleOut"),
		Required: slices.Compact(slices.Sorted(slices.Values(b.offsets("RequiredTimeOffsets")))),
		Weights:  b.matrix("LinearParams"),
	}
	op.Bias = b.vectorOf("BiasParams", op.FiltersOut)
	for pair := range slices.Chunk(b.offsets("Offsets"), 2) {
		op.Taps = append(op.Taps, Tap{pair[0], pair[1]})
	}
	b.check(slices.IsSortedFunc(op.Taps, func(p, q Tap) int { return cmp.Or(p.Time-q.Time, p.Height-q.Height) }), "<Offsets> is not sorted")
	b.check(len(op.Required) > 0, "<RequiredTimeOffsets> is empty")
	for _, time := range op.Required {
		_, found := slices.BinarySearchFunc(op.Taps, time, func(tap Tap, time int) int { return tap.Time - time })
		b.check(found, "the required time offset %d is not among <Offsets>", time)
	}
	b.checkShape("LinearParams", op.FiltersOut, len(op.Taps)*op.FiltersIn)
	b.product(op.HeightOut, op.Subsample)
	return op, op.HeightIn * op.FiltersIn, op.HeightOut * op.FiltersOut
}

func (b *builder) checkShape(tag string, rows, cols int) {
	m := b.matrix(tag)
	b.check(m.Rows == rows && m.Cols == cols, "<%s> is %dx%d, not %dx%d", tag, m.Rows, m.Cols, rows, cols)
}

func attention(b *builder) (Op, int, int) {
	op := Attention{
		Heads: b.size("NumHeads"), KeyDim: b.size("KeyDim"), ValueDim: b.size("ValueDim"),
		Left: b.within("NumLeftInputs", 0, MaxOffset), Right: b.within("NumRightInputs", 0, MaxOffset),
		Stride: b.within("TimeStride", 1, MaxOffset), OutputContext: b.flag("OutputContext"), KeyScale: b.real("KeyScale"),
	}
	op.LeftRequired = b.within("NumLeftInputsRequired", 0, op.Left)
	op.RightRequired = b.within("NumRightInputsRequired", 0, op.Right)
	b.check(max(op.Left, op.Right)*op.Stride <= MaxOffset, "it looks more than %d frames away", MaxOffset)
	frames, out := op.Left+1+op.Right, op.ValueDim
	if op.OutputContext {
		out += frames
	}
	return op, op.Heads * (2*op.KeyDim + op.ValueDim + frames), op.Heads * out
}

// steps returns how many places a window has along an axis.
func (b *builder) steps(length, window, step int) int {
	b.check(window <= length, "a window of %d does not fit in %d", window, length)
	return 1 + max(length-window, 0)/step
}

func rowConvolution(b *builder) (Op, int, int) {
	op := RowConvolution{
		Input:  [3]int{b.size("InputXDim"), b.size("InputYDim"), b.size("InputZDim")},
		Filter: [2]int{b.size("FiltXDim"), b.size("FiltYDim")}, Step: [2]int{b.size("FiltXStep"), b.size("FiltYStep")},
		YFastest: b.within("InputVectorization", 0, 1) == 0, Weights: b.matrix("FilterParams"),
	}
	op.Bias = b.vectorOf("BiasParams", op.Weights.Rows)
	b.checkShape("FilterParams", op.Weights.Rows, b.product(op.Filter[0], op.Filter[1], op.Input[2]))
	out := op.Weights.Rows
	for axis := range 2 {
		out = b.product(out, b.steps(op.Input[axis], op.Filter[axis], op.Step[axis]))
	}
	return op, b.product(op.Input[:]...), out
}

func maxPool(b *builder) (Op, int, int) {
	var op MaxPool
	out := 1
	for i, axis := range []string{"X", "Y", "Z"} {
		op.Input[i], op.Size[i], op.Step[i] = b.size("Input"+axis+"Dim"), b.size("Pool"+axis+"Size"), b.size("Pool"+axis+"Step")
		out = b.product(out, b.steps(op.Input[i], op.Size[i], op.Step[i]))
	}
	return op, b.product(op.Input[:]...), out
}

func statisticsExtraction(b *builder) (Op, int, int) {
	dim := b.size("InputDim")
	op := StatisticsExtraction{
		InputPeriod: b.within("InputPeriod", 1, MaxOffset), OutputPeriod: b.within("OutputPeriod", 1, MaxOffset),
		Variance: b.flag("IncludeVarinance"),
	}
	b.quotient(op.OutputPeriod, "<OutputPeriod>", op.InputPeriod, "<InputPeriod>")
	if op.Variance {
		return op, dim, 1 + 2*dim
	}
	return op, dim, 1 + dim
}

func statisticsPooling(b *builder) (Op, int, int) {
	const farthest = 1 << 30 // recipes write a large number for "all frames"
	dim := b.within("InputDim", 2, MaxDim)
	op := StatisticsPooling{
		InputPeriod: b.within("InputPeriod", 1, MaxOffset),
		Left:        b.within("LeftContext", 0, farthest), Right: b.within("RightContext", 0, farthest),
		LogCounts: b.within("NumLogCountFeatures", 0, MaxDim), Stddevs: b.flag("OutputStddevs"), VarianceFloor: b.real("VarianceFloor"),
	}
	b.quotient(op.Left, "<LeftContext>", op.InputPeriod, "<InputPeriod>")
	b.quotient(op.Right, "<RightContext>", op.InputPeriod, "<InputPeriod>")
	b.check(!op.Stddevs || dim%2 == 1, "<InputDim> is %d, which is not a count and two equal halves", dim)
	return op, dim, dim - 1 + op.LogCounts
}
