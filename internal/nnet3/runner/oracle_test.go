package runner_test

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
)

// oracle computes the rows of one chunk from the definitions, in double precision. A row that is not computable is nil.
type oracle struct {
	runner.Chunk
	rows map[rowKey][]float64
}

type rowKey struct {
	node *model.Node
	t, x int
}

func wide(v []float32) []float64 {
	y := make([]float64, len(v))
	for i, x := range v {
		y[i] = float64(x)
	}
	return y
}

func mod(x, m int) int { return (x%m + m) % m }

func (o *oracle) node(n *model.Node, t, x int) []float64 {
	key := rowKey{n, t, x}
	if _, known := o.rows[key]; !known && t >= o.First-farthest && t <= o.Last+farthest {
		o.rows[key] = o.derive(n, t, x)
	}
	return o.rows[key]
}

// farthest is beyond the reach of any random network.
const farthest = 150

func (o *oracle) derive(n *model.Node, t, x int) []float64 {
	switch {
	case n.Name == "input" && x == 0 && t >= o.First && t <= o.Last:
		return wide(o.Features[min(max(o.Origin+t, 0)*n.Dim, len(o.Features)-n.Dim):][:n.Dim])
	case n.Name == "ivector" && x == 0 && t == 0:
		return wide(o.IVector)
	case n.Kind == model.InputNode:
		return nil
	case n.Kind == model.DimRangeNode:
		if row := o.node(n.Source, t, x); row != nil {
			return row[n.DimOffset:][:n.Dim]
		}
		return nil
	case n.Kind == model.OutputNode:
		return o.input(n, t, x)
	}
	if _, ok := n.Component.Op.(model.Distribute); ok {
		blocks := n.Component.InputDim / n.Dim
		if row := o.input(n, t, (x-mod(x, blocks))/blocks); row != nil {
			return row[mod(x, blocks)*n.Dim:][:n.Dim]
		}
		return nil
	}
	return overTime(n.Component, t, func(offset int) []float64 { return o.input(n, t+offset, x) })
}

func (o *oracle) input(n *model.Node, t, x int) (row []float64) {
	for _, d := range n.Input {
		part := o.descriptor(d, t, x)
		if part == nil {
			return nil
		}
		row = append(row, part...)
	}
	return row
}

func generate(n int, f func(i int) float64) []float64 {
	y := make([]float64, n)
	for i := range y {
		y[i] = f(i)
	}
	return y
}

func total(n int, f func(i int) float64) (sum float64) {
	for i := range n {
		sum += f(i)
	}
	return sum
}

func (o *oracle) descriptor(d *model.Descriptor, t, x int) []float64 {
	switch d.Kind {
	case model.Ref:
		if row := o.node(d.Node, t, x); row != nil {
			return generate(d.Dim, func(i int) float64 { return row[i] * float64(d.Value) })
		}
		return nil
	case model.Const:
		return slices.Repeat([]float64{float64(d.Value)}, d.Dim)
	case model.Offset:
		return o.descriptor(d.Args[0], t+d.T, x+d.X)
	case model.Switch:
		return o.descriptor(d.Args[mod(t, len(d.Args))], t, x)
	case model.Round:
		return o.descriptor(d.Args[0], t-mod(t, d.T), x)
	case model.ReplaceT:
		return o.descriptor(d.Args[0], d.T, x)
	case model.ReplaceX:
		return o.descriptor(d.Args[0], t, d.X)
	}
	a := o.descriptor(d.Args[0], t, x)
	switch {
	case a == nil && d.Kind == model.IfDefined:
		return make([]float64, d.Dim)
	case a == nil && d.Kind == model.Failover:
		return o.descriptor(d.Args[1], t, x)
	case a != nil && d.Kind == model.Sum:
		if b := o.descriptor(d.Args[1], t, x); b != nil {
			return generate(d.Dim, func(i int) float64 { return a[i] + b[i] })
		}
		return nil
	}
	return a
}

func affine(w model.Matrix, bias []float32, x []float64) []float64 {
	return generate(w.Rows, func(i int) float64 {
		sum := total(w.Cols, func(j int) float64 { return float64(w.Row(i)[j]) * x[j] })
		if bias != nil {
			sum += float64(bias[i])
		}
		return sum
	})
}

func logSoftmax(x []float64) []float64 {
	top := slices.Max(x)
	sum := total(len(x), func(i int) float64 { return math.Exp(x[i] - top) })
	return generate(len(x), func(i int) float64 { return x[i] - top - math.Log(sum) })
}

func softmax(x []float64) []float64 {
	logs := logSoftmax(x)
	return generate(len(x), func(i int) float64 { return math.Exp(logs[i]) })
}

// gatherFrames returns the input at some offsets, with zeros where that is allowed, or nil.
func gatherFrames(c *model.Component, at func(int) []float64, offsets []int, isRequired func(offset int) bool) (rows [][]float64) {
	for _, offset := range offsets {
		row := at(offset)
		if row == nil && isRequired(offset) {
			return nil
		} else if row == nil {
			row = make([]float64, c.InputDim)
		}
		rows = append(rows, row)
	}
	return rows
}

func sumFrames(first, last, step int, at func(int) []float64, f func(row []float64) []float64) (sum []float64) {
	for offset := first; offset <= last; offset += step {
		if row := at(offset); row != nil {
			row = f(row)
			if sum != nil {
				row = generate(len(row), func(i int) float64 { return sum[i] + row[i] })
			}
			sum = row
		}
	}
	return sum
}

func overTime(c *model.Component, t int, at func(offset int) []float64) (y []float64) {
	switch op := c.Op.(type) {
	case model.Affine:
		if rows := gatherFrames(c, at, op.Offsets, func(int) bool { return true }); rows != nil {
			return affine(op.Weights, op.Bias, slices.Concat(rows...))
		}
	case model.Convolution:
		return convolve(c, op, at)
	case model.Attention:
		return attend(c, op, at)
	case model.StatisticsExtraction:
		start := -mod(t, op.OutputPeriod)
		return sumFrames(start, start+op.OutputPeriod-1, op.InputPeriod, at, func(x []float64) []float64 {
			return slices.Concat([]float64{1}, x, generate(len(x), func(i int) float64 { return x[i] * x[i] }))[:c.OutputDim]
		})
	case model.StatisticsPooling:
		if sum := sumFrames(-op.Left, op.Right, op.InputPeriod, at, slices.Clone); sum != nil && mod(t, op.InputPeriod) == 0 {
			y = generate(len(sum)-1, func(i int) float64 { return sum[i+1] / sum[0] })
			for i, half := 0, len(y)/2; op.Stddevs && i < half; i++ {
				y[half+i] = math.Sqrt(max(y[half+i]-y[i]*y[i], float64(op.VarianceFloor)))
			}
			return append(slices.Repeat([]float64{math.Log(sum[0])}, op.LogCounts), y...)
		}
	default:
		if x := at(0); x != nil {
			return withinRow(c, x)
		}
	}
	return nil
}

func convolve(c *model.Component, op model.Convolution, at func(int) []float64) (y []float64) {
	var offsets []int
	for _, tap := range op.Taps {
		offsets = append(offsets, tap.Time)
	}
	rows := gatherFrames(c, at, offsets, func(offset int) bool { return slices.Contains(op.Required, offset) })
	for h := 0; rows != nil && h < op.HeightOut; h++ {
		patch := make([]float64, op.Weights.Cols)
		for k, tap := range op.Taps {
			if from := h*op.Subsample + tap.Height; from >= 0 && from < op.HeightIn {
				copy(patch[k*op.FiltersIn:][:op.FiltersIn], rows[k][from*op.FiltersIn:])
			}
		}
		y = append(y, affine(op.Weights, op.Bias, patch)...)
	}
	return y
}

func attend(c *model.Component, op model.Attention, at func(int) []float64) (y []float64) {
	var offsets []int
	for j := -op.Left; j <= op.Right; j++ {
		offsets = append(offsets, j*op.Stride)
	}
	rows := gatherFrames(c, at, offsets, func(offset int) bool {
		return offset >= -op.LeftRequired*op.Stride && offset <= op.RightRequired*op.Stride
	})
	for head := 0; rows != nil && head < c.InputDim; head += c.InputDim / op.Heads {
		query := rows[op.Left][head+op.KeyDim+op.ValueDim:]
		w := softmax(generate(len(rows), func(j int) float64 {
			return float64(op.KeyScale)*total(op.KeyDim, func(i int) float64 { return query[i] * rows[j][head+i] }) + query[op.KeyDim+j]
		}))
		y = append(y, generate(op.ValueDim, func(i int) float64 {
			return total(len(w), func(j int) float64 { return w[j] * rows[j][head+op.KeyDim+i] })
		})...)
		if op.OutputContext {
			y = append(y, w...)
		}
	}
	return y
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func withinRow(c *model.Component, x []float64) (y []float64) {
	n := c.OutputDim
	switch op := c.Op.(type) {
	case model.ScaleOffset:
		return generate(n, func(i int) float64 { return x[i]*float64(op.Scale[i]) + float64(op.Offset[i]) })
	case model.Activation:
		return generate(n, func(i int) float64 { return [...]float64{max(x[i], 0), sigmoid(x[i]), math.Tanh(x[i])}[op.Function] })
	case model.Softmax:
		if y = softmax(x); op.Log {
			return logSoftmax(x)
		}
	case model.Normalize:
		for block := range slices.Chunk(x, op.BlockDim) {
			rms := math.Sqrt(total(len(block), func(i int) float64 { return block[i] * block[i] }) / float64(len(block)))
			y = append(y, generate(len(block), func(i int) float64 { return block[i] / rms * float64(op.TargetRMS) })...)
			if op.AddLogStddev {
				y = append(y, math.Log(rms))
			}
		}
	case model.Pnorm:
		size := len(x) / n
		return generate(n, func(i int) float64 {
			return math.Sqrt(total(size, func(j int) float64 { return x[i*size+j] * x[i*size+j] }))
		})
	case model.Product:
		return generate(n, func(i int) float64 { return x[i] * x[n+i] })
	case model.Permute:
		return generate(n, func(i int) float64 { return x[op.Columns[i]] })
	case model.BlockAffine:
		for k, block := range slices.Collect(slices.Chunk(x, op.Weights.Cols)) {
			if all := affine(op.Weights, op.Bias, block); op.Shared {
				y = append(y, all...)
			} else {
				y = append(y, all[k*n/op.Blocks:][:n/op.Blocks]...)
			}
		}
	case model.LSTM:
		n /= 2
		gate := func(k, part, i int, cell float64) float64 {
			return sigmoid(x[part*n+i] + float64(op.Peepholes.Row(k)[i])*cell)
		}
		y = generate(n, func(i int) float64 {
			return gate(1, 1, i, x[4*n+i])*x[4*n+i] + gate(0, 0, i, x[4*n+i])*math.Tanh(x[2*n+i])
		})
		return append(y, generate(n, func(i int) float64 { return gate(2, 3, i, y[i]) * math.Tanh(y[i]) })...)
	case model.GRU:
		n /= 2
		mixed := affine(op.Weights, nil, generate(n, func(i int) float64 { return x[n+i] * x[3*n+i] }))
		y = generate(n, func(i int) float64 { return math.Tanh(x[2*n+i] + mixed[i]) })
		return append(y, generate(n, func(i int) float64 { return (1-x[i])*y[i] + x[i]*x[3*n+i] })...)
	}
	return y
}
