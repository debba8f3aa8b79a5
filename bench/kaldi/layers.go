package main

import (
	"fmt"
	"slices"
	"strings"
)

// layer adds a few nodes to a network, and returns the last.
type layer func(*network) value

// rowLayers work on each frame by itself.
func rowLayers() []layer {
	dense := func(n *network) value { return n.projected(n.width()) }
	return []layer{dense, dense, (*network).blocks, (*network).reduction, (*network).reduction, (*network).constant,
		(*network).composite, (*network).volume, (*network).distributed}
}

// timeLayers read other frames.
func timeLayers() []layer {
	return []layer{(*network).factorised, (*network).convolution, (*network).attention, (*network).window,
		(*network).recurrence, (*network).lstm, (*network).gru, (*network).outputGRU}
}

func (n *network) activation(x value) value {
	kind := pick(n.dice, "RectifiedLinear", "RectifiedLinear", "Tanh", "Tanh", "Sigmoid", "NoOp", "Softmax")
	return n.add(kind, x, x.dim, "dim=%d", x.dim)
}

func (n *network) divisor(of int) int {
	for {
		if d := n.between(1, of); of%d == 0 {
			return d
		}
	}
}

func commas(list []int) string {
	return strings.Join(strings.Fields(strings.Trim(fmt.Sprint(list), "[]")), ",")
}

func (n *network) elementwise(x value) value {
	block := fmt.Sprint("block-dim=", n.divisor(x.dim))
	choice := pick(n.dice, [][2]string{
		{"BatchNorm", "target-rms=0.7 " + block}, {"BatchNorm", ""}, {"RectifiedLinear", ""}, {"LogSoftmax", ""},
		{"Dropout", "dropout-proportion=0.3"}, {"GeneralDropout", "continuous=true time-period=2 " + block},
		{"SpecAugmentTimeMask", ""}, {"BackpropTruncation", "scale=0.8"}, {"ClipGradient", ""}, {"FixedScale", ""},
		{"FixedBias", ""}, {"PerElementScale", ""}, {"NaturalGradientPerElementScale", ""}, {"PerElementOffset", block},
		{"ScaleAndOffset", block},
	}...)
	return n.add(choice[0], x, x.dim, "dim=%d %s", x.dim, choice[1])
}

func (n *network) blocks() value {
	count, in, out := n.between(1, 4), n.between(1, 12), n.between(1, 12)
	kind := pick(n.dice, [2]string{"BlockAffine", "blocks"}, [2]string{"RepeatedAffine", "repeats"}, [2]string{"NaturalGradientRepeatedAffine", "repeats"})
	return n.add(kind[0], n.projected(count*in), count*out, "input-dim=%d output-dim=%d num-%s=%d", count*in, count*out, kind[1], count)
}

func (n *network) reduction() value {
	dim, factor := n.between(2, 20), n.between(2, 3)
	x := n.projected(dim * factor)
	switch n.IntN(6) {
	case 0:
		return n.add("Permute", x, x.dim, "column-map=%s", commas(n.Perm(x.dim)))
	case 1:
		return n.add("SumGroup", x, 3, "sizes=%s", commas([]int{1, x.dim - 3, 2}))
	case 2:
		if n.oneIn(2) {
			return n.add("Normalize", x, x.dim+factor, "dim=%d block-dim=%d add-log-stddev=true", x.dim, dim)
		}
		return n.add("Normalize", x, x.dim, "dim=%d target-rms=0.5", x.dim)
	case 3:
		return n.add("SumBlock", x, dim, "input-dim=%d output-dim=%d scale=0.5", x.dim, dim)
	}
	return n.add(pick(n.dice, "Pnorm", "ElementwiseProduct"), x, dim, "input-dim=%d output-dim=%d", x.dim, dim)
}

func (n *network) constant() value {
	x, dim := n.input(), n.width()
	var constant value
	if options := fmt.Sprintf("output-dim=%d is-updatable=%t", dim, n.oneIn(2)); n.oneIn(2) {
		name := n.newName()
		constant = n.define(name, "Constant", name, dim, "%s", options)
	} else {
		constant = n.add("ConstantFunction", n.offset(n.latest()), dim, "input-dim=%d %s", n.latest().dim, options)
	}
	return n.affine(appended(x, constant), n.width())
}

func (n *network) composite() value {
	x, inner, out := n.input(), 2*n.between(1, 9), 2*n.between(1, 9)
	return n.add("Composite", x, out, "num-components=3 component1='type=AffineComponent input-dim=%d output-dim=%d' "+
		"component2='type=SigmoidComponent dim=%[2]d' component3='type=BlockAffineComponent input-dim=%[2]d output-dim=%d num-blocks=2'", x.dim, inner, out)
}

// volume adds the obsolete convolution or pooling within a row.
func (n *network) volume() value {
	var size, window, step, count [3]int
	for i := range size {
		window[i], count[i] = n.between(1, 3), n.between(1, 3)
		step[i] = n.between(1, window[i])
		size[i] = window[i] + (count[i]-1)*step[i]
	}
	x := n.projected(size[0] * size[1] * size[2])
	shape := fmt.Sprintf("input-x-dim=%d input-y-dim=%d input-z-dim=%d", size[0], size[1], size[2])
	if n.oneIn(2) {
		return n.add("Maxpooling", x, count[0]*count[1]*count[2], "%s pool-x-size=%d pool-y-size=%d pool-z-size=%d pool-x-step=%d pool-y-step=%d pool-z-step=%d",
			shape, window[0], window[1], window[2], step[0], step[1], step[2])
	}
	filters := n.between(1, 5)
	return n.add("Convolution", x, count[0]*count[1]*filters, "%s filt-x-dim=%d filt-y-dim=%d filt-x-step=%d filt-y-step=%d num-filters=%d input-vectorization-order=%s",
		shape, window[0], window[1], step[0], step[1], filters, pick(n.dice, "zyx", "yzx"))
}

func (n *network) distributed() value {
	dim, count := n.between(1, 12), n.between(2, 3)
	spread := n.add("Distribute", n.projected(dim*count), dim, "input-dim=%d output-dim=%d", dim*count, dim)
	each := n.activation(n.affine(spread, n.width()))
	var parts []value
	for x := range count {
		parts = append(parts, call(each.dim, "ReplaceIndex(%s, x, %d)", each, x))
	}
	return n.affine(appended(parts...), n.width())
}

// factorised adds a layer of a TDNN-F, with its bypass.
func (n *network) factorised() value {
	x, narrow, stride := n.latest(), n.between(1, 20), n.between(1, 3)
	down := n.add("Tdnn", x, narrow, "input-dim=%d output-dim=%d use-bias=false time-offsets=%s", x.dim, narrow, pick(n.dice, commas([]int{-stride, 0}), "-2,0,1", "1"))
	up := n.add("Tdnn", down, x.dim, "input-dim=%d output-dim=%d time-offsets=0,%d use-natural-gradient=%t", narrow, x.dim, stride, n.oneIn(2))
	normal := n.add("BatchNorm", n.add("RectifiedLinear", up, x.dim, "dim=%d", x.dim), x.dim, "dim=%d", x.dim)
	return n.add("NoOp", call(x.dim, "Sum(Scale(0.66, %s), %s)", x, normal), x.dim, "dim=%d", x.dim)
}

func (n *network) convolution() value {
	height, filters := n.between(3, 10), pick(n.dice, 1, 2, 5, 8)
	x := n.projected(height * filters)
	for range n.between(1, 2) {
		subsample, next := n.between(1, 2), pick(n.dice, 1, 3, 8, 17)
		times, required := pick(n.dice, "-1,0,1", "-3,0,3", "0", "-2,-1,0"), pick(n.dice, "", "", "required-time-offsets=0")
		out := (height + subsample - 1) / subsample
		x = n.add("TimeHeightConvolution", x, out*next, "num-filters-in=%d num-filters-out=%d height-in=%d height-out=%d height-subsample-out=%d height-offsets=%s time-offsets=%s %s",
			filters, next, height, out, subsample, pick(n.dice, "-1,0,1", "0,1", "-2,-1,0,1"), times, required)
		x = n.add("BatchNorm", n.activation(x), x.dim, "dim=%d block-dim=%d", x.dim, next)
		height, filters = out, next
	}
	return x
}

func (n *network) attention() value {
	heads, key, val := n.between(1, 3), n.between(1, 9), n.between(1, 12)
	left, right, withContext := n.between(1, 4), n.IntN(3), n.oneIn(2)
	frames, out := left+1+right, val
	if withContext {
		out += frames
	}
	return n.add("RestrictedAttention", n.projected(heads*(2*key+val+frames)), heads*out, "num-heads=%d key-dim=%d value-dim=%d time-stride=%d "+
		"num-left-inputs=%d num-right-inputs=%d num-left-inputs-required=%d num-right-inputs-required=%d output-context=%t",
		heads, key, val, n.between(1, 3), left, right, n.IntN(left+1), n.IntN(right+1), withContext)
}

// statistics has a high floor under the variance, which Kaldi computes with few good digits near 0.
func (n *network) statistics(x value, period, left, right int) value {
	variance, counts, sums := !n.oneIn(3), n.IntN(3), x.dim
	if variance {
		sums *= 2
	}
	extracted := n.add("StatisticsExtraction", x, 1+sums, "input-dim=%d input-period=1 output-period=%d include-variance=%t", x.dim, period, variance)
	return n.add("StatisticsPooling", extracted, counts+sums, "input-dim=%d input-period=%d left-context=%d right-context=%d num-log-count-features=%d output-stddevs=%t variance-floor=0.01",
		1+sums, period, left, right, counts, variance && !n.oneIn(4))
}

func (n *network) window() value {
	period := n.between(1, 3)
	pooled := n.statistics(n.latest(), period, period*n.between(1, 8), period*n.IntN(8))
	return n.affine(appended(n.latest(), call(pooled.dim, "Round(%s, %d)", pooled, period)), n.width())
}

// state returns a node that is yet to be defined, and the descriptor of its value some frames away.
func (n *network) state(dim, delay int) (name string, earlier value) {
	name = n.newName()
	return name, call(dim, "IfDefined(Offset(%s, %d))", name, delay)
}

func (n *network) delay() int { return pick(n.dice, -1, -1, -2, -3, -3, 1, 3) }

func (n *network) gate(kind string, dim int, inputs ...value) value {
	return n.add(kind, n.affine(appended(inputs...), dim), dim, "dim=%d", dim)
}

func (n *network) keep(name string, x value) value {
	return n.define(name, "BackpropTruncation", x, x.dim, "dim=%d scale=0.85", x.dim)
}

// recurrence spells a gated cell out of plain parts, as older recipes do.
func (n *network) recurrence() value {
	x, dim := n.input(), n.width()
	name, earlier := n.state(dim, n.delay())
	gated := n.add("ElementwiseProduct", appended(n.gate("Sigmoid", dim, x, earlier), earlier), dim, "input-dim=%d output-dim=%d", 2*dim, dim)
	return n.keep(name, call(dim, "Sum(%s, %s)", gated, n.gate("Tanh", dim, x, earlier)))
}

func (n *network) lstm() value {
	x, cell, projection, delay, dropout := n.input(), n.width(), n.between(1, 12), n.delay(), n.oneIn(2)
	cellName, cellBefore := n.state(cell, delay)
	outName, outBefore := n.state(projection, delay)
	inputs := []value{n.affine(appended(x, outBefore), 4*cell), cellBefore}
	if dropout {
		name := n.newName()
		inputs = append(inputs, n.define(name, "DropoutMask", name, 3, "output-dim=3 dropout-proportion=0.2 continuous=%t", n.oneIn(2)))
	}
	both := n.add("LstmNonlinearity", appended(inputs...), 2*cell, "cell-dim=%d use-dropout=%t", cell, dropout)
	n.keep(cellName, n.columns(both, 0, cell))
	out := n.add("Affine", n.columns(both, cell, cell), 2*projection, "input-dim=%d output-dim=%d", cell, 2*projection)
	n.keep(outName, n.columns(out, 0, projection))
	return out
}

func (n *network) gru() value {
	x, cell, delay := n.input(), n.between(2, 30), n.delay()
	recurrent := pick(n.dice, cell, n.between(1, cell-1))
	cellName, cellBefore := n.state(cell, delay)
	shortName, before, states := "", cellBefore, []value{cellBefore}
	if recurrent < cell {
		shortName, before = n.state(recurrent, delay)
		states = append(states, before)
	}
	gates := []value{n.gate("Sigmoid", cell, x, before), n.gate("Sigmoid", recurrent, x, before), n.affine(x, cell)}
	both := n.add("GruNonlinearity", appended(slices.Concat(gates, states)...), 2*cell, "cell-dim=%d recurrent-dim=%d", cell, recurrent)
	out := n.keep(cellName, n.columns(both, cell, cell))
	if recurrent < cell {
		n.keep(shortName, n.affine(out, recurrent))
	}
	return out
}

func (n *network) outputGRU() value {
	x, cell := n.input(), n.width()
	name, before := n.state(cell, n.delay())
	both := n.add("OutputGruNonlinearity", appended(n.gate("Sigmoid", cell, x, before), n.affine(x, cell), before), 2*cell, "cell-dim=%d", cell)
	return n.keep(name, n.columns(both, cell, cell))
}
