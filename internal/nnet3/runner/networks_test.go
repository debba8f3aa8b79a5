package runner_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/source"
)

// maker builds a seeded random network.
type maker struct {
	*rand.Rand
	seed           uint64
	net            *model.Net
	input, ivector *model.Node
}

func newMaker(seed uint64) *maker {
	m := &maker{seed: seed, Rand: rand.New(rand.NewPCG(seed, 1)), net: &model.Net{Config: source.NewFile("random.raw", "")}}
	m.input = m.add(&model.Node{Kind: model.InputNode, Name: "input", Dim: 3 + m.IntN(20)})
	m.ivector = m.add(&model.Node{Kind: model.InputNode, Name: "ivector", Dim: 1 + m.IntN(10)})
	return m
}

func (m *maker) add(n *model.Node) *model.Node {
	if n.Index = len(m.net.Nodes); n.Name == "" {
		n.Name = fmt.Sprint("n", n.Index)
	}
	m.net.Nodes = append(m.net.Nodes, n)
	return n
}

func (m *maker) finish(input ...*model.Descriptor) *model.Net {
	m.add(&model.Node{Kind: model.OutputNode, Name: "output", Dim: widthOf(input), Input: input})
	return m.net
}

func widthOf(input []*model.Descriptor) (width int) {
	for _, d := range input {
		width += d.Dim
	}
	return width
}

func pick[T any](m *maker, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m *maker) vector(n int, scale float64) []float32 {
	v := make([]float32, n)
	for i := range v {
		v[i] = float32(m.NormFloat64() * scale)
	}
	return v
}

func (m *maker) matrix(rows, columns int) model.Matrix {
	return model.Matrix{Rows: rows, Cols: columns, Data: m.vector(rows*columns, 1/math.Sqrt(float64(columns)))}
}

func ref(n *model.Node) *model.Descriptor {
	return &model.Descriptor{Kind: model.Ref, Node: n, Dim: n.Dim, Value: 1}
}

func wrap(kind model.DescriptorKind, t int, args ...*model.Descriptor) *model.Descriptor {
	return &model.Descriptor{Kind: kind, T: t, Dim: args[0].Dim, Args: args}
}

func offset(n *model.Node, t int) *model.Descriptor { return wrap(model.Offset, t, ref(n)) }

func (m *maker) apply(op model.Op, width int, input ...*model.Descriptor) *model.Node {
	return m.add(&model.Node{Kind: model.ComponentNode, Dim: width, Input: input, Component: &model.Component{InputDim: widthOf(input), OutputDim: width, Op: op}})
}

func (m *maker) tdnn(width int, offsets []int, input ...*model.Descriptor) *model.Node {
	op := model.Affine{Offsets: offsets, Weights: m.matrix(width, len(offsets)*widthOf(input)), Bias: pick(m, nil, m.vector(width, 0.3))}
	return m.apply(op, width, input...)
}

func (m *maker) affine(width int, input ...*model.Descriptor) *model.Node {
	return m.tdnn(width, []int{0}, input...)
}

func (m *maker) columns(n *model.Node, start, width int) *model.Node {
	return m.add(&model.Node{Kind: model.DimRangeNode, Source: n, DimOffset: start, Dim: width})
}

func (m *maker) width() int { return pick(m, 1, 6, 16, 23, 48, 70) }

func (m *maker) activated(x *model.Node) *model.Node {
	return m.apply(model.Activation{Function: model.Function(m.IntN(3))}, x.Dim, ref(x))
}

// normalised is like a batch norm over blocks.
func (m *maker) normalised(x *model.Node, block int) *model.Node {
	op, scale, shift := model.ScaleOffset{}, m.vector(block, 1), m.vector(block, 0.3)
	for range x.Dim / block {
		op.Scale, op.Offset = append(op.Scale, scale...), append(op.Offset, shift...)
	}
	return m.apply(op, x.Dim, ref(x))
}

func (m *maker) factorised(x *model.Node) *model.Node {
	step := pick(m, 1, 3)
	y := m.tdnn(x.Dim, []int{0, step}, ref(m.tdnn(m.width(), []int{-step, 0}, ref(x))))
	bypass := ref(x)
	bypass.Value = 0.66
	return m.normalised(m.apply(model.Activation{}, x.Dim, wrap(model.Sum, 0, bypass, ref(m.normalised(m.activated(y), y.Dim)))), x.Dim)
}

func (m *maker) spliced(x *model.Node) *model.Node {
	input := []*model.Descriptor{offset(x, -1), ref(x), offset(x, 1), wrap(model.ReplaceT, 0, ref(m.ivector))}[:3+m.IntN(2)]
	y := m.affine(pick(m, widthOf(input), 64), input...)
	return m.activated(m.normalised(m.affine(m.width(), ref(y)), 1))
}

func (m *maker) choices(x *model.Node) *model.Node {
	other, fixed := m.activated(x), &model.Descriptor{Kind: model.Const, Value: 0.5, Dim: x.Dim}
	return m.affine(m.width(), ref(x),
		wrap(model.Failover, 0, offset(other, m.IntN(9)-4), pick(m, ref(x), fixed)),
		wrap(model.Sum, 0, wrap(model.IfDefined, 0, offset(x, m.IntN(9)-4)), fixed),
		pick(m, wrap(model.Switch, 0, offset(x, 1), ref(other)), wrap(model.Round, 3, ref(other))))
}

// recurrent builds a cell around two nodes that it has yet to define.
func (m *maker) recurrent(x *model.Node) *model.Node {
	width, delay := m.width(), pick(m, -1, -3, 2)
	state, output := &model.Node{Dim: width}, &model.Node{Dim: width}
	earlier := func(n *model.Node) *model.Descriptor { return wrap(model.IfDefined, 0, offset(n, delay)) }
	var cell *model.Node
	if m.IntN(2) == 0 {
		cell = m.apply(model.LSTM{Peepholes: m.matrix(3, width)}, 2*width, ref(m.affine(4*width, ref(x), earlier(output))), earlier(state))
		*state = *m.columns(cell, 0, width)
	} else {
		gates := m.apply(model.Activation{Function: model.Sigmoid}, 2*width, ref(m.affine(2*width, ref(x), earlier(output))))
		cell = m.apply(model.GRU{Weights: m.matrix(width, width)}, 2*width, ref(gates), ref(m.affine(width, ref(x))), earlier(state))
		*state = *m.columns(cell, width, width)
	}
	*output = *m.affine(width, ref(m.columns(cell, width, width)))
	return output
}

func (m *maker) convolved(x *model.Node) *model.Node {
	op := model.Convolution{FiltersIn: pick(m, 2, 24), FiltersOut: pick(m, 3, 40), HeightIn: pick(m, 4, 9), Subsample: pick(m, 1, 1, 2)}
	op.HeightOut, op.Required = (op.HeightIn+1)/2*(3-op.Subsample)-m.IntN(2), pick(m, []int{-1, 0, 1}, []int{0})
	for k := range 9 {
		op.Taps = append(op.Taps, model.Tap{Time: k/3 - 1, Height: k%3 - 1})
	}
	op.Weights, op.Bias = m.matrix(op.FiltersOut, 9*op.FiltersIn), m.vector(op.FiltersOut, 0.3)
	y := m.apply(op, op.HeightOut*op.FiltersOut, ref(m.affine(op.HeightIn*op.FiltersIn, ref(x))))
	y = m.normalised(m.activated(y), pick(m, op.FiltersOut, y.Dim))
	return m.affine(m.width(), wrap(model.Sum, 0, ref(y), ref(m.affine(y.Dim, ref(x)))))
}

func (m *maker) attending(x *model.Node) *model.Node {
	op := model.Attention{Heads: 2, KeyDim: pick(m, 3, 12), ValueDim: 9, Left: 2, Right: 1, Stride: pick(m, 1, 3), LeftRequired: m.IntN(3), KeyScale: 0.4}
	op.OutputContext = m.IntN(2) == 0
	return m.apply(op, 2*(9+map[bool]int{true: 4}[op.OutputContext]), ref(m.affine(2*(2*op.KeyDim+9+4), ref(x))))
}

func (m *maker) pooled(x *model.Node) *model.Node {
	period := pick(m, 1, 3)
	statistics := m.apply(model.StatisticsExtraction{InputPeriod: 1, OutputPeriod: period, Variance: true}, 1+2*x.Dim, ref(x))
	op := model.StatisticsPooling{InputPeriod: period, Left: 3 * period, Right: 2 * period, LogCounts: m.IntN(2), Stddevs: m.IntN(2) == 0, VarianceFloor: 0.01}
	return m.affine(m.width(), ref(x), wrap(model.Round, period, ref(m.apply(op, op.LogCounts+2*x.Dim, ref(statistics)))))
}

func (m *maker) rearranged(x *model.Node) *model.Node {
	half := 3 + m.IntN(18)
	y := ref(m.tdnn(2*half, []int{-2, 0, 2}, ref(x)))
	switch m.IntN(8) {
	case 0:
		return m.apply(model.Softmax{Log: m.IntN(2) == 0}, y.Dim, y)
	case 1:
		return m.apply(model.Normalize{BlockDim: half, TargetRMS: 0.5, AddLogStddev: true}, y.Dim+2, y)
	case 2:
		return m.apply(model.Pnorm{}, half, y)
	case 3:
		return m.apply(model.Product{}, half, y)
	case 4:
		return m.apply(model.Permute{Columns: m.Perm(y.Dim + x.Dim)}, y.Dim+x.Dim, y, ref(x))
	case 5:
		return m.apply(model.BlockAffine{Blocks: 2, Weights: m.matrix(10, half), Bias: m.vector(10, 1)}, 10, y)
	case 6:
		return m.apply(model.BlockAffine{Blocks: 2, Shared: true, Weights: m.matrix(17, half), Bias: m.vector(17, 1)}, 34, y)
	}
	blocks := m.apply(model.Distribute{}, half, y)
	return m.affine(m.width(), ref(blocks), &model.Descriptor{Kind: model.ReplaceX, X: 1, Dim: half, Args: []*model.Descriptor{ref(blocks)}})
}

// network stacks some layers, the first of which goes through all kinds as the seed counts up.
func network(seed uint64) *maker {
	m := newMaker(seed)
	layers := []func(*model.Node) *model.Node{m.factorised, m.spliced, m.choices, m.recurrent, m.convolved, m.attending, m.pooled, m.rearranged}
	x := layers[seed%uint64(len(layers))](m.affine(pick(m, 9, 64), ref(m.input)))
	for range m.IntN(3) {
		x = pick(m, layers...)(x)
	}
	m.finish(offset(x, pick(m, 0, 0, 2)))
	return m
}
