package model

// Op is what a component computes: one of the struct types below, by value. In their comments x is a row of the
// input and y a row of the output, whose widths the Component has.
type Op interface{ isOp() }

type op struct{}

func (op) isOp() {}

// Affine is y(t) = Weights·[x(t+Offsets[0]); x(t+Offsets[1]); …] + Bias.
type Affine struct {
	op
	Offsets []int // {0} but for a Tdnn component
	Weights Matrix
	Bias    []float32 // or nil
}

// BlockAffine maps each of Blocks equal parts of x to the same part of y.
type BlockAffine struct {
	op
	Blocks int
	// Shared says that Weights and Bias are those of one block and serve all. Otherwise they have all the rows.
	Shared  bool
	Weights Matrix
	Bias    []float32
}

// ScaleOffset is y = Scale⊙x + Offset. Batch norm, dropout and every kind of identity are this.
type ScaleOffset struct {
	op
	// Each has the full width, or is nil for ones and for zeros.
	Scale, Offset []float32
}

// Function is a function of one number.
type Function uint8

// The functions.
const (
	ReLU Function = iota
	Sigmoid
	Tanh
)

// Activation applies a function to each element.
type Activation struct {
	op
	Function Function
}

// Softmax is the softmax of the whole row, floored at SoftmaxFloor, or its logarithm, which has no floor.
type Softmax struct {
	op
	Log bool
}

// The floors of Softmax and Normalize.
const (
	SoftmaxFloor   = 1e-20
	NormalizeFloor = 0x1p-66
)

// Normalize divides each block of x by sqrt(q), where q = max(mean(x²)/TargetRMS², NormalizeFloor).
type Normalize struct {
	op
	BlockDim  int
	TargetRMS float32
	// AddLogStddev puts ln(TargetRMS·sqrt(q)) after each block.
	AddLogStddev bool
}

// Pnorm is the Euclidean norm of each run of InputDim/OutputDim columns.
type Pnorm struct{ op }

// Product multiplies the blocks of x, each as wide as y.
type Product struct{ op }

// SumBlock is Scale times the sum of the blocks of x, each as wide as y.
type SumBlock struct {
	op
	Scale float32
}

// SumGroup sets y[k] to the sum of the next Sizes[k] columns.
type SumGroup struct {
	op
	Sizes []int
}

// Permute is y[k] = x[Columns[k]].
type Permute struct {
	op
	Columns []int
}

// Constant is y = Values.
type Constant struct {
	op
	Values []float32
	// NeedsInput says that y is computable only where x is. Otherwise it is everywhere, and the node's input,
	// which may be the node itself, counts for nothing.
	NeedsInput bool
}

// Composite applies its parts in turn. They work row by row, and none is a Composite.
type Composite struct {
	op
	Parts []*Component
}

// Distribute has B = InputDim/OutputDim blocks. Its row at coordinate x is block x mod B of the input at floor(x/B).
type Distribute struct{ op }

// LSTM is the nonlinearity of a cell of width C. x is ai, af, ac, ao and c′, each C wide, and with Dropout the
// numbers di, df and do, which are otherwise 1. y is c and m:
//
//	c = df·σ(af + wf⊙c′)⊙c′ + di·σ(ai + wi⊙c′)⊙tanh(ac)
//	m = do·σ(ao + wo⊙c)⊙tanh(c)
type LSTM struct {
	op
	Peepholes Matrix // the rows wi, wf and wo
	Dropout   bool
}

// GRU is the nonlinearity of a cell of width C with a recurrence of width R. x is z (C), r (R), a (C), c′ (C) and
// s′ (R); if R = C there is no s′, and c′ serves for it. y is h = tanh(a + Weights·(r⊙s′)) and (1−z)⊙h + z⊙c′.
type GRU struct {
	op
	Weights Matrix // C by R
}

// OutputGRU reads z, a and c′. y is h = tanh(a + Weights⊙c′) and (1−z)⊙h + z⊙c′.
type OutputGRU struct {
	op
	Weights []float32
}

// Tap is an offset in time and height.
type Tap struct{ Time, Height int }

// Convolution runs over time and height. A row is laid out by height, with the filter varying fastest:
//
//	y(t)[h, g] = Bias[g] + Σ Weights[g, k·FiltersIn + f] · x(t+Taps[k].Time)[h·Subsample + Taps[k].Height, f]
//
// A height outside the input is zeros, and so is a frame that is not computable, unless it is Required.
type Convolution struct {
	op
	FiltersIn, FiltersOut          int
	HeightIn, HeightOut, Subsample int
	Taps                           []Tap // sorted
	Required                       []int // time offsets, sorted
	Weights                        Matrix
	Bias                           []float32
}

// Attention looks at the N = Left+1+Right frames tj = t + (j−Left)·Stride. Each head's part of x is key, value,
// query and N positions. With w the softmax over j of KeyScale·query(t)·key(tj) + position(t)[j], the head gives
// Σ w[j]·value(tj), and then w if OutputContext. A frame that is neither required nor computable is zeros.
type Attention struct {
	op
	Heads, KeyDim, ValueDim     int
	Left, Right, Stride         int
	LeftRequired, RightRequired int
	OutputContext               bool
	KeyScale                    float32
}

// RowConvolution takes a row as a volume, and slides filters over its first two axes without padding. The
// columns of Weights are ordered x, y, z, and the output x step, y step, filter.
type RowConvolution struct {
	op
	Input        [3]int // x, y, z
	Filter, Step [2]int
	// YFastest says that the input is ordered x, z, y. Otherwise it is x, y, z.
	YFastest bool
	Weights  Matrix
	Bias     []float32
}

// MaxPool takes a row as a volume ordered x, y, z, and gives the maximum of each pool in that order.
type MaxPool struct {
	op
	Input, Size, Step [3]int
}

// StatisticsExtraction takes the computable frames, of which it needs one, among t0, t0+InputPeriod, … below
// t0+OutputPeriod, where t0 is t rounded down to a multiple of OutputPeriod. y is their count, Σx and, with
// Variance, Σx².
type StatisticsExtraction struct {
	op
	InputPeriod, OutputPeriod int
	Variance                  bool
}

// StatisticsPooling is computable where t is a multiple of InputPeriod. It sums the computable rows, of which it
// needs one, among t−Left, t−Left+InputPeriod, …, t+Right to [n, S]. y is LogCounts copies of ln n, and S/n. With
// Stddevs the second half of S/n becomes sqrt(max(second half − first half², VarianceFloor)).
type StatisticsPooling struct {
	op
	InputPeriod, Left, Right int
	LogCounts                int
	Stddevs                  bool
	VarianceFloor            float32
}
