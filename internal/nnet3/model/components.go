package model

import (
	"math"
	"slices"
)

// A recipe returns the operation of one type of component, and the widths of its input and output.
type recipe func(*builder) (op Op, in, out int)

// componentType is a row of the table of types.
type componentType struct {
	name  string // without "Component"
	build recipe
	// trained lists the tags of the parameters that training changes.
	trained []string
	// describe writes its line in a summary.
	describe func(*line)
}

func componentTypes() []componentType {
	weights, params := []string{"LinearParams", "BiasParams"}, []string{"Params"}
	return []componentType{
		{"Affine", affine("LinearParams", true), weights, (*line).affine},
		{"NaturalGradientAffine", affine("LinearParams", true), weights, (*line).naturalAffine},
		{"FixedAffine", affine("LinearParams", true), nil, (*line).fixedAffine},
		{"Linear", affine("Params", false), params, (*line).linear},
		{"Tdnn", tdnn, weights, (*line).tdnn},
		{"BlockAffine", blockAffine, weights, (*line).blockAffine},
		{"RepeatedAffine", repeatedAffine, weights, (*line).repeated},
		{"NaturalGradientRepeatedAffine", repeatedAffine, weights, (*line).repeated},

		{"RectifiedLinear", sameWidth(Activation{Function: ReLU}), nil, (*line).nonlinear},
		{"Sigmoid", sameWidth(Activation{Function: Sigmoid}), nil, (*line).nonlinear},
		{"Tanh", sameWidth(Activation{Function: Tanh}), nil, (*line).nonlinear},
		{"Softmax", sameWidth(Softmax{}), nil, (*line).nonlinear},
		{"LogSoftmax", sameWidth(Softmax{Log: true}), nil, (*line).nonlinear},
		{"BatchNorm", batchNorm, nil, (*line).batchNorm},
		{"Normalize", normalize, nil, (*line).normalize},
		{"Pnorm", blockwise(Pnorm{}), nil, (*line).dims},

		{"NoOp", sameWidth(ScaleOffset{}), nil, (*line).noOp},
		{"Dropout", dropout, nil, (*line).dropout},
		{"GeneralDropout", sameWidth(ScaleOffset{}), nil, (*line).generalDropout},
		{"SpecAugmentTimeMask", sameWidth(ScaleOffset{}), nil, (*line).timeMask},
		{"DropoutMask", dropoutMask, nil, (*line).dropoutMask},
		{"BackpropTruncation", truncation, nil, (*line).truncation},
		{"ClipGradient", sameWidth(ScaleOffset{}), nil, (*line).clip},
		{"FixedScale", scaleBy("Scales"), nil, (*line).fixedScale},
		{"FixedBias", offsetBy("Bias"), nil, (*line).fixedBias},
		{"PerElementScale", scaleBy("Params"), params, (*line).scale},
		{"NaturalGradientPerElementScale", scaleBy("Params"), params, (*line).naturalScale},
		{"PerElementOffset", offsetBy("Offsets"), []string{"Offsets"}, (*line).offset},
		{"ScaleAndOffset", scaleAndOffset, []string{"Scales", "Offsets"}, (*line).scaleAndOffset},
		{"ElementwiseProduct", blockwise(Product{}), nil, (*line).dims},
		{"SumBlock", sumBlock, nil, (*line).sumBlock},
		{"SumGroup", sumGroup, nil, (*line).dims},
		{"Permute", permute, nil, (*line).permute},
		{"Constant", constant(false), []string{"Output"}, (*line).constant},
		{"ConstantFunction", constant(true), []string{"Output"}, (*line).constant},
		{"Composite", composite, nil, (*line).composite},
		{"Distribute", blockwise(Distribute{}), nil, (*line).dims},

		{"LstmNonlinearity", lstm, params, (*line).lstm},
		{"GruNonlinearity", gru, []string{"w_h"}, (*line).gru},
		{"OutputGruNonlinearity", outputGRU, []string{"w_h"}, (*line).outputGRU},

		{"TimeHeightConvolution", convolution, weights, (*line).convolution},
		{"RestrictedAttention", attention, nil, (*line).attention},
		{"Convolution", rowConvolution, []string{"FilterParams", "BiasParams"}, (*line).rowConvolution},
		{"Maxpooling", maxPool, nil, (*line).maxPool},
		{"StatisticsExtraction", statisticsExtraction, nil, (*line).dims},
		{"StatisticsPooling", statisticsPooling, nil, (*line).dims},
	}
}

// TypeNames lists the types of component that a model may have.
func TypeNames() (names []string) {
	for _, t := range componentTypes() {
		names = append(names, t.name+"Component")
	}
	return names
}

func affine(tag string, biased bool) recipe {
	return func(b *builder) (Op, int, int) {
		op := Affine{Offsets: []int{0}, Weights: b.matrix(tag)}
		if biased {
			op.Bias = b.vectorOf("BiasParams", op.Weights.Rows)
		}
		return op, op.Weights.Cols, op.Weights.Rows
	}
}

func tdnn(b *builder) (Op, int, int) {
	built, width, out := affine("LinearParams", len(b.values("BiasParams")) > 0)(b)
	op := built.(Affine)
	op.Offsets = b.offsets("TimeOffsets")
	return op, b.quotient(width, "the width of <LinearParams>", len(op.Offsets), "the number of <TimeOffsets>"), out
}

func blockAffine(b *builder) (Op, int, int) {
	w, blocks := b.matrix("LinearParams"), b.size("NumBlocks")
	b.quotient(w.Rows, "the height of <LinearParams>", blocks, "<NumBlocks>")
	return BlockAffine{Blocks: blocks, Weights: w, Bias: b.vectorOf("BiasParams", w.Rows)}, blocks * w.Cols, w.Rows
}

func repeatedAffine(b *builder) (Op, int, int) {
	w, blocks := b.matrix("LinearParams"), b.size("NumRepeats")
	op := BlockAffine{Blocks: blocks, Shared: true, Weights: w, Bias: b.vectorOf("BiasParams", w.Rows)}
	return op, blocks * w.Cols, blocks * w.Rows
}

func sameWidth(op Op) recipe {
	return func(b *builder) (Op, int, int) { return op, b.size("Dim"), b.size("Dim") }
}

func blockwise(op Op) recipe {
	return func(b *builder) (Op, int, int) {
		in, out := b.size("InputDim"), b.size("OutputDim")
		b.quotient(in, "<InputDim>", out, "<OutputDim>")
		return op, in, out
	}
}

func sumBlock(b *builder) (Op, int, int) { return blockwise(SumBlock{Scale: b.real("Scale")})(b) }

// tiled repeats a vector to cover a row.
func (b *builder) tiled(v []float32, tag string, dim int) []float32 {
	return slices.Repeat(v, b.quotient(dim, "<Dim>", len(v), "the length of <"+tag+">"))
}

func batchNorm(b *builder) (Op, int, int) {
	dim, block := b.size("Dim"), b.size("BlockDim")
	epsilon, target := float64(b.real("Epsilon")), float64(b.real("TargetRms"))
	mean, variance := make([]float32, block), slices.Repeat([]float32{1}, block)
	if b.real("Count") != 0 {
		mean, variance = b.vectorOf("StatsMean", block), b.vectorOf("StatsVar", block)
	}
	if b.err != nil {
		return nil, dim, dim
	}
	scale, offset := make([]float32, block), make([]float32, block)
	for i := range block {
		s := target / math.Sqrt(float64(max(variance[i], 0))+epsilon)
		scale[i], offset[i] = float32(s), float32(-s*float64(mean[i]))
	}
	return ScaleOffset{Scale: b.tiled(scale, "StatsVar", dim), Offset: b.tiled(offset, "StatsMean", dim)}, dim, dim
}

func normalize(b *builder) (Op, int, int) {
	tag := "InputDim"
	if b.has("Dim") {
		tag = "Dim"
	}
	dim := b.size(tag)
	op := Normalize{BlockDim: b.sizeOr("BlockDim", dim), TargetRMS: float32(b.numberOr("TargetRms", 1)), AddLogStddev: b.flag("AddLogStddev")}
	b.check(op.TargetRMS > 0, "<TargetRms> is not positive")
	if blocks := b.quotient(dim, "<"+tag+">", op.BlockDim, "<BlockDim>"); op.AddLogStddev {
		return op, dim, dim + blocks
	}
	return op, dim, dim
}

func (b *builder) uniformScale(scale float32) (Op, int, int) {
	dim := b.size("Dim")
	if scale == 1 {
		return ScaleOffset{}, dim, dim
	}
	return ScaleOffset{Scale: slices.Repeat([]float32{scale}, dim)}, dim, dim
}

func dropout(b *builder) (Op, int, int) { return b.uniformScale(1 - b.real("DropoutProportion")) }

func truncation(b *builder) (Op, int, int) { return b.uniformScale(float32(b.numberOr("Scale", 1))) }

func dropoutMask(b *builder) (Op, int, int) {
	dim, kept := b.size("OutputDim"), 1-b.real("DropoutProportion")
	if b.flag("Continuous") {
		kept = 1
	}
	return Constant{Values: slices.Repeat([]float32{kept}, dim)}, 0, dim
}

func scaleBy(tag string) recipe {
	return func(b *builder) (Op, int, int) {
		scale := b.vector(tag)
		return ScaleOffset{Scale: scale}, len(scale), len(scale)
	}
}

func offsetBy(tag string) recipe {
	return func(b *builder) (Op, int, int) {
		offset := b.vector(tag)
		dim := b.sizeOr("Dim", len(offset))
		return ScaleOffset{Offset: b.tiled(offset, tag, dim)}, dim, dim
	}
}

func scaleAndOffset(b *builder) (Op, int, int) {
	const least = 1e-4
	dim, scale := b.size("Dim"), slices.Clone(b.vector("Scales"))
	for i, s := range scale {
		if s < 0 {
			scale[i] = min(s, -least)
		} else {
			scale[i] = max(s, least)
		}
	}
	offset := b.vectorOf("Offsets", len(scale))
	return ScaleOffset{Scale: b.tiled(scale, "Scales", dim), Offset: b.tiled(offset, "Offsets", dim)}, dim, dim
}

func sumGroup(b *builder) (Op, int, int) {
	sizes, total := b.required("Sizes").list, 0
	for _, size := range sizes {
		b.check(size > 0, "<Sizes> has %d, which is not positive", size)
		total += size
	}
	return SumGroup{Sizes: sizes}, total, len(sizes)
}

func permute(b *builder) (Op, int, int) {
	columns := b.required("ColumnMap").list
	for i, column := range slices.Sorted(slices.Values(columns)) {
		b.check(column == i, "<ColumnMap> is not a permutation")
	}
	return Permute{Columns: columns}, len(columns), len(columns)
}

func constant(needsInput bool) recipe {
	return func(b *builder) (Op, int, int) {
		op, in := Constant{Values: b.vector("Output"), NeedsInput: needsInput}, 0
		if needsInput {
			in = b.size("InputDim")
		}
		return op, in, len(op.Values)
	}
}

func composite(b *builder) (Op, int, int) {
	if b.check(len(b.parts) > 0, "it has no parts"); b.err != nil {
		return nil, 0, 0
	}
	var op Composite
	width := b.parts[0].InputDim
	for i, part := range b.parts {
		b.check(part.isRowWise(), "part %d is a %s, which does not work row by row", i+1, part.Type)
		b.check(part.InputDim == width, "part %d takes %d columns, but is given %d", i+1, part.InputDim, width)
		if inner, nested := part.Op.(Composite); nested {
			op.Parts = append(op.Parts, inner.Parts...)
		} else {
			op.Parts = append(op.Parts, part)
		}
		width = part.OutputDim
	}
	return op, b.parts[0].InputDim, width
}

func (c *Component) isRowWise() bool {
	switch op := c.Op.(type) {
	case Affine:
		return slices.Equal(op.Offsets, []int{0})
	case Constant:
		return op.NeedsInput
	case Convolution, Attention, Distribute, StatisticsExtraction, StatisticsPooling:
		return false
	}
	return true
}
