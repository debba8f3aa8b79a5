package model

import (
	"fmt"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
)

// fieldKind says what follows a tag.
type fieldKind uint8

const (
	unknownField fieldKind = iota
	noValue
	oneInt
	twoInts
	oneReal
	twoReals
	flag // T or F, or nothing for true
	intList
	pairList
	numbers // a vector or a matrix
)

// kindOf is the table of tags. Each has the same kind in every type of component, but for the exceptions that come first.
func kindOf(componentType, tag string) fieldKind {
	switch {
	case tag == "Offsets" && componentType == "TimeHeightConvolution":
		return pairList
	case (tag == "NumElementsClipped" || tag == "NumElementsProcessed") && componentType == "ClipGradient":
		return oneInt
	}
	switch tag {
	case "Model", "ConvolutionModel", "/ConvolutionModel":
		return noValue
	case "BlockDim", "CellDim", "Dim", "FiltXDim", "FiltXStep", "FiltYDim", "FiltYStep", "HeightIn", "HeightOut",
		"HeightSubsampleOut", "InputDim", "InputPeriod", "InputVectorization", "InputXDim", "InputYDim", "InputZDim",
		"KeyDim", "LeftContext", "MaxRowsProcess", "NumBackpropped", "NumBlocks", "NumComponents", "NumFiltersIn",
		"NumFiltersOut", "NumHeads", "NumLeftInputs", "NumLeftInputsRequired", "NumLogCountFeatures", "NumRepeats",
		"NumRightInputs", "NumRightInputsRequired", "NumSelfRepaired", "OutputDim", "OutputPeriod", "PoolXSize",
		"PoolXStep", "PoolYSize", "PoolYStep", "PoolZSize", "PoolZStep", "Rank", "RankIn", "RankOut", "RecurrenceInterval",
		"RecurrentDim", "RightContext", "SpecAugmentMaxRegions", "TimeMaskMaxFrames", "TimePeriod", "TimeStride",
		"UpdatePeriod", "ValueDim", "ZeroingInterval":
		return oneInt
	case "RankInOut":
		return twoInts
	case "ActiveScalingCount", "Alpha", "BackpropScale", "ClippingThreshold", "Count", "DropoutProportion", "Epsilon",
		"KeyScale", "L2Regularize", "LearningRate", "LearningRateFactor", "MaxChange", "MaxChangePerMinibatch",
		"MaxChangePerSample", "MaxChangeScaleStats", "MaxMemoryMb", "NumDimsProcessed", "NumDimsSelfRepaired",
		"NumElementsClipped", "NumElementsProcessed", "NumElementsZeroed", "NumMinibatchesHistory", "NumSamplesHistory",
		"NumZeroingBoundaries", "OderivCount", "OrthonormalConstraint", "Scale", "SelfRepairClippedProportionThreshold",
		"SelfRepairLowerThreshold", "SelfRepairScale", "SelfRepairTarget", "SelfRepairThreshold", "SelfRepairTotal",
		"SelfRepairUpperThreshold", "SpecAugmentMaxProportion", "StatsCount", "TargetRms", "UpdateCount", "VarianceFloor",
		"ZeroedProportion", "ZeroingThreshold":
		return oneReal
	case "AlphaInOut":
		return twoReals
	case "AddLogStddev", "Continuous", "DropoutPerFrame", "IncludeVarinance", "IsGradient", "IsUpdatable",
		"NormBasedClipping", "OutputContext", "OutputStddevs", "TestMode", "UseDropout", "UseNaturalGradient":
		return flag
	case "ColumnMap", "RequiredTimeOffsets", "Sizes", "TimeOffsets":
		return intList
	case "Bias", "BiasParams", "DerivAvg", "EntropyStats", "FilterParams", "LinearParams", "OderivRms", "Offsets",
		"Output", "Params", "PosteriorStats", "Scales", "SelfRepairConfig", "SelfRepairProb", "StatsMean", "StatsVar",
		"ValueAvg", "w_h":
		return numbers
	}
	return unknownField
}

// field is a tag and what follows it.
type field struct {
	tag     string
	scalars [2]float64 // a flag is 0 or 1
	list    []int
	matrix  Matrix
}

func readField(r *kaldiio.Reader, tag string, kind fieldKind) field {
	f := field{tag: tag}
	switch kind {
	case oneInt:
		f.scalars[0] = float64(r.Int())
	case twoInts:
		f.scalars = [2]float64{float64(r.Int()), float64(r.Int())}
	case oneReal:
		f.scalars[0] = r.Real()
	case twoReals:
		f.scalars = [2]float64{r.Real(), r.Real()}
	case flag:
		if next, _ := r.Peek(); next == '<' || r.Bool() {
			f.scalars[0] = 1
		}
	case intList:
		if r.HasInts() {
			f.list = r.Ints(1)
			break
		}
		for _, x := range r.Vector() { // very old files
			f.list = append(f.list, int(x+0.5))
		}
	case pairList:
		f.list = r.Ints(2)
	case numbers:
		f.matrix = r.Array().Matrix
	}
	return f
}

// fields is all that a file says of a component.
type fields []field

// get returns the field with a tag, whose values are zero if the file has none.
func (fs fields) get(tag string) field {
	for _, f := range fs {
		if f.tag == tag {
			return f
		}
	}
	return field{}
}

func (fs fields) has(tag string) bool         { return fs.get(tag).tag != "" }
func (fs fields) flag(tag string) bool        { return fs.get(tag).scalars[0] != 0 }
func (fs fields) number(tag string) float64   { return fs.get(tag).scalars[0] }
func (fs fields) values(tag string) []float32 { return fs.get(tag).matrix.Data }

func (fs fields) numberOr(tag string, otherwise float64) float64 {
	if fs.has(tag) {
		return fs.number(tag)
	}
	return otherwise
}

// builder turns fields into an operation. It keeps its first complaint, and meanwhile hands out values that are
// safe to compute with.
type builder struct {
	fields
	parts []*Component
	err   error
}

func (b *builder) check(holds bool, format string, args ...any) {
	if !holds && b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

func (b *builder) required(tag string) field {
	b.check(b.has(tag), "<%s> is missing", tag)
	return b.get(tag)
}

func (b *builder) real(tag string) float32 { return float32(b.required(tag).scalars[0]) }

func (b *builder) within(tag string, low, high int) int {
	n := int(b.required(tag).scalars[0])
	b.check(low <= n && n <= high, "<%s> is %d, which is not from %d to %d", tag, n, low, high)
	return min(max(n, low), high)
}

// size returns a field that counts columns or the like.
func (b *builder) size(tag string) int { return b.within(tag, 1, MaxDim) }

func (b *builder) sizeOr(tag string, otherwise int) int {
	if b.has(tag) {
		return b.size(tag)
	}
	return otherwise
}

func (b *builder) offsets(tag string) []int {
	list := b.required(tag).list
	for _, n := range list {
		b.check(-MaxOffset <= n && n <= MaxOffset, "<%s> has %d, which is beyond ±%d", tag, n, MaxOffset)
	}
	return list
}

func (b *builder) matrix(tag string) Matrix {
	m := b.required(tag).matrix
	if b.check(m.Rows > 0, "<%s> is empty", tag); m.Rows == 0 {
		return Matrix{Rows: 1, Cols: 1, Data: []float32{0}}
	}
	return m
}

func (b *builder) vector(tag string) []float32 {
	m := b.matrix(tag)
	b.check(m.Rows == 1, "<%s> is a matrix, not a vector", tag)
	return m.Data
}

func (b *builder) vectorOf(tag string, length int) []float32 {
	v := b.vector(tag)
	b.check(len(v) == length, "<%s> has %d numbers, not %d", tag, len(v), length)
	return v
}

// quotient divides two sizes, which must come out even.
func (b *builder) quotient(whole int, wholeName string, part int, partName string) int {
	b.check(part > 0 && whole%part == 0, "%s (%d) is not a multiple of %s (%d)", wholeName, whole, partName, part)
	return max(whole/max(part, 1), 1)
}

// product multiplies sizes without overflow.
func (b *builder) product(sizes ...int) int {
	n := 1
	for _, size := range sizes {
		b.check(n*size <= MaxDim, "it has more than %d columns", MaxDim)
		n = min(n*size, MaxDim)
	}
	return n
}
