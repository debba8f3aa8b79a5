package model

import (
	"fmt"
	"strings"
)

// This file says what Kaldi shows of each type of component. Scripts search these lines, so their oddities stay.

func (l *line) dim() { l.add("dim", l.component.OutputDim) }

func (l *line) dims() {
	l.add("input-dim", l.component.statedInputDim())
	l.add("output-dim", l.component.OutputDim)
}

func (l *line) trainable() {
	l.dims()
	l.add("learning-rate", l.numberOr("LearningRate", 0.001))
	l.showUnless(0, "IsGradient", "L2Regularize")
	l.showUnless(1, "LearningRateFactor")
	l.showUnless(0, "MaxChange")
}

func (l *line) ranks() {
	l.add("rank-in", int(l.get("RankInOut").scalars[0]))
	l.add("rank-out", int(l.get("RankInOut").scalars[1]))
}

func (l *line) affine() {
	l.trainable()
	l.showUnless(0, "OrthonormalConstraint")
	l.norms("linear-params", "LinearParams")
	l.spread("bias", "BiasParams")
}

func (l *line) naturalAffine() {
	l.affine()
	l.show("RankIn", "RankOut", "NumSamplesHistory", "UpdatePeriod", "Alpha")
}

func (l *line) weights() {
	l.rms("linear-params", l.values("LinearParams"))
	l.spread("bias", "BiasParams")
}

func (l *line) fixedAffine() { l.dims(); l.weights() }
func (l *line) blockAffine() { l.trainable(); l.show("NumBlocks"); l.weights() }
func (l *line) repeated()    { l.trainable(); l.show("NumRepeats"); l.weights() }

func (l *line) linear() {
	l.trainable()
	l.norms("params", "Params")
	l.showUnless(0, "OrthonormalConstraint")
	l.show("UseNaturalGradient")
	l.ranks()
	l.show("NumSamplesHistory", "UpdatePeriod", "Alpha")
}

func (l *line) tdnn() {
	l.trainable()
	l.showUnless(0, "OrthonormalConstraint")
	l.add("time-offsets", joined(l.get("TimeOffsets").list, ","))
	if l.norms("linear-params", "LinearParams"); len(l.values("BiasParams")) == 0 {
		l.add("has-bias", false)
	} else {
		l.spread("bias", "BiasParams")
	}
	if !l.flag("UseNaturalGradient") {
		l.show("UseNaturalGradient")
		return
	}
	l.ranks()
	l.show("NumSamplesHistory")
	l.add("update-period", 4)
	l.add("alpha-in", l.numberOr("Alpha", l.get("AlphaInOut").scalars[0]))
	l.add("alpha-out", l.numberOr("Alpha", l.get("AlphaInOut").scalars[1]))
}

// averages adds the statistics that training gathers of a nonlinearity.
func (l *line) averages(repaired float64, values, derivatives []float32) {
	l.add("self-repaired-proportion", repaired)
	if l.add("value-avg", summarise(values)); len(derivatives) > 0 {
		l.add("deriv-avg", summarise(derivatives))
	}
}

func (l *line) count() { l.add("count", digits(l.number("Count"), 3)) }

func (l *line) nonlinear() {
	l.dim()
	l.showUnless(l.number("Dim"), "BlockDim")
	l.showUnless(-1000, "SelfRepairLowerThreshold", "SelfRepairUpperThreshold")
	l.showUnless(0, "SelfRepairScale")
	if l.number("Count") > 0 && len(l.values("ValueAvg")) > 0 {
		l.count()
		l.averages(ratio(l.number("NumDimsSelfRepaired"), l.number("NumDimsProcessed")), l.values("ValueAvg"), l.values("DerivAvg"))
	}
	if l.number("OderivCount") > 0 && len(l.values("OderivRms")) > 0 {
		l.add("oderiv-rms", summarise(l.values("OderivRms")))
		l.show("OderivCount")
	}
}

func (l *line) batchNorm() {
	if l.show("Dim", "BlockDim", "Epsilon", "TargetRms", "Count", "TestMode"); l.number("Count") > 0 {
		l.add("data-mean", summarise(l.values("StatsMean")))
		l.add("data-stddev", summarise(roots(l.values("StatsVar"))))
	}
}

func (l *line) normalize() {
	l.dims()
	l.add("target-rms", l.numberOr("TargetRms", 1))
	l.show("AddLogStddev")
	l.showUnless(float64(l.component.InputDim), "BlockDim")
}

func (l *line) noOp()     { l.dim(); l.showUnless(1, "BackpropScale") }
func (l *line) dropout()  { l.show("Dim", "DropoutProportion", "DropoutPerFrame") }
func (l *line) timeMask() { l.show("Dim", "ZeroedProportion", "TimeMaskMaxFrames") }

func (l *line) generalDropout() {
	l.show("Dim", "BlockDim", "DropoutProportion")
	l.showUnless(0, "Continuous")
	if l.number("SpecAugmentMaxProportion") != 0 {
		l.add("specaugment-max-proportion", l.number("SpecAugmentMaxProportion"))
	}
	if l.numberOr("SpecAugmentMaxRegions", 1) != 1 {
		l.add("specaugment-max-regions", l.number("SpecAugmentMaxRegions"))
	}
	l.showUnless(0, "TimePeriod")
}

func (l *line) dropoutMask() { l.show("OutputDim", "DropoutProportion"); l.showUnless(0, "Continuous") }

func (l *line) clipped() {
	l.show("ClippingThreshold")
	l.add("clipped-proportion", ratio(l.number("NumElementsClipped"), l.number("NumElementsProcessed")))
}

func (l *line) truncation() {
	l.dim()
	l.add("scale", l.numberOr("Scale", 1))
	l.add("count", digits(l.number("NumElementsProcessed"), 3))
	l.show("RecurrenceInterval")
	l.clipped()
	l.show("ZeroingThreshold", "ZeroingInterval")
	l.add("zeroed-proportion", ratio(l.number("NumElementsZeroed"), l.number("NumZeroingBoundaries")))
	l.add("count-zeroing-boundaries", int(l.number("NumZeroingBoundaries")))
}

func (l *line) clip() {
	l.show("Dim", "NormBasedClipping")
	if l.clipped(); l.number("SelfRepairScale") != 0 {
		l.show("SelfRepairClippedProportionThreshold", "SelfRepairTarget", "SelfRepairScale")
	}
}

func (l *line) fixedScale() { l.dims(); l.spread("scales", "Scales") }
func (l *line) fixedBias()  { l.dims(); l.spread("bias", "Bias") }
func (l *line) scale()      { l.trainable(); l.extremes("scales", "Params"); l.spread("scales", "Params") }
func (l *line) naturalScale() {
	l.scale()
	l.show("Rank", "UpdatePeriod", "NumSamplesHistory", "Alpha")
}
func (l *line) sumBlock() { l.dims(); l.show("Scale") }

func (l *line) offset() {
	l.trainable()
	l.extremes("offsets", "Offsets")
	l.add("block-dim", len(l.values("Offsets")))
	l.add("use-natural-gradient", l.numberOr("UseNaturalGradient", 1) != 0)
	l.spread("offsets", "Offsets")
}

func (l *line) scaleAndOffset() {
	l.trainable()
	if l.show("Rank"); len(l.values("Scales")) != l.component.OutputDim {
		l.add("block-size", len(l.values("Scales")))
	}
	l.spread("scales", "Scales")
	l.spread("offsets", "Offsets")
}

func (l *line) permute() {
	const shown = 5
	columns, more := l.get("ColumnMap").list, ""
	if len(columns) > shown {
		columns, more = columns[:shown], "... "
	}
	l.dim()
	l.printf(" , column-map=[ %s %s]", joined(columns, " "), more)
}

func (l *line) constant() {
	l.trainable()
	l.printf(", %s", l.component.Type)
	l.showUnless(0, "InputDim")
	l.add("output-dim", l.component.OutputDim)
	l.show("IsUpdatable", "UseNaturalGradient")
	l.spread("output", "Output")
}

func (l *line) composite() {
	parts := make([]string, len(l.component.parts))
	for i, part := range l.component.parts {
		parts[i] = fmt.Sprintf("sub-component%d = { %s }", i+1, part.summary())
	}
	l.printf(" %s", strings.Join(parts, ", "))
}

func (l *line) lstm() {
	peepholes := l.get("Params").matrix
	l.trainable()
	l.add("cell-dim", peepholes.Cols)
	l.show("UseDropout")
	for i, name := range []string{"w_ic", "w_fc", "w_oc"} {
		l.rms(name, peepholes.Row(i))
	}
	gates := []string{"i_t_sigmoid", "f_t_sigmoid", "c_t_tanh", "o_t_sigmoid", "m_t_tanh"}
	config, repaired := l.values("SelfRepairConfig"), l.values("SelfRepairProb")
	values, derivatives := l.get("ValueAvg").matrix, l.get("DerivAvg").matrix
	if len(config) != 2*len(gates) {
		return
	}
	trained := l.number("Count") > 0 && min(len(repaired), values.Rows, derivatives.Rows) == len(gates)
	if trained {
		l.count()
	}
	for i, gate := range gates {
		l.printf(", %s={ self-repair-lower-threshold=%s", gate, digits(float64(config[i]), 6))
		if l.add("self-repair-scale", float64(config[len(gates)+i])); trained {
			l.averages(float64(repaired[i]), values.Row(i), derivatives.Row(i))
		}
		l.printf(" }")
	}
}

func (l *line) gate(sizes ...string) {
	l.trainable()
	l.show(sizes...)
	l.rms("w_h", l.values("w_h"))
	if l.show("SelfRepairThreshold", "SelfRepairScale"); l.number("Count") > 0 {
		l.count()
		l.averages(l.number("SelfRepairTotal")/(l.number("Count")*l.number("CellDim")), l.values("ValueAvg"), l.values("DerivAvg"))
	}
	l.show("Alpha")
}

func (l *line) gru()       { l.gate("CellDim", "RecurrentDim"); l.ranks(); l.show("UpdatePeriod") }
func (l *line) outputGRU() { l.gate("CellDim"); l.show("Rank", "UpdatePeriod") }

func (l *line) convolution() {
	op := l.component.Op.(Convolution)
	taps := make([]string, len(op.Taps))
	for i, tap := range op.Taps {
		taps[i] = fmt.Sprintf("%d,%d", tap.Time, tap.Height)
	}
	l.trainable()
	l.printf(" num-filters-in=%d", op.FiltersIn)
	l.show("NumFiltersOut", "HeightIn", "HeightOut", "HeightSubsampleOut")
	l.add("{time,height}-offsets", taps)
	l.add("required-time-offsets", "["+joined(op.Required, ",")+"]")
	l.dims()
	l.rms("filter-params", op.Weights.Data)
	l.spread("bias-params", "BiasParams")
	l.add("num-params", len(op.Weights.Data)+len(op.Bias))
	l.show("MaxMemoryMb")
	if l.add("use-natural-gradient", l.number("UseNaturalGradient")); l.flag("UseNaturalGradient") {
		l.show("NumMinibatchesHistory")
		l.ranks()
		l.add("alpha", l.number("AlphaInOut"))
	}
}

func (l *line) attention() {
	const shownHeads = 5
	op := l.component.Op.(Attention)
	l.dims()
	l.show("NumHeads", "TimeStride", "KeyDim", "ValueDim", "NumLeftInputs", "NumRightInputs")
	l.add("context-dim", op.Left+1+op.Right)
	l.show("NumLeftInputsRequired", "NumRightInputsRequired", "OutputContext", "KeyScale")
	count, posteriors := l.number("StatsCount"), l.get("PosteriorStats").matrix
	if count == 0 {
		return
	}
	averages := func(sums []float32) (text string) {
		for _, sum := range sums {
			text += digits(float64(sum)/count, 6) + ","
		}
		return text
	}
	l.add("entropy", averages(l.values("EntropyStats")))
	for head := range min(posteriors.Rows, shownHeads) {
		l.printf(" posterior-stats[%d]=%s", head, averages(posteriors.Row(head)))
	}
	l.printf(" stats-count=%s", digits(count, 6))
}

func (l *line) rowConvolution() {
	l.trainable()
	l.show("InputXDim", "InputYDim", "InputZDim", "FiltXDim", "FiltYDim", "FiltXStep", "FiltYStep", "InputVectorization")
	l.add("num-filters", l.get("FilterParams").matrix.Rows)
	l.rms("filter-params", l.values("FilterParams"))
	l.spread("bias-params", "BiasParams")
}

func (l *line) maxPool() {
	l.show("InputXDim", "InputYDim", "InputZDim", "PoolXSize", "PoolYSize", "PoolZSize", "PoolXStep", "PoolYStep", "PoolZStep")
}
