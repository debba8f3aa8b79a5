package linalg

import (
	"math"
	"slices"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// TinySide is the most rows of a matrix for TinyEigen.
const TinySide = 4

// TinyEigen emits the operation symeig for a real matrix of n rows, by Jacobi's rotations. Elements and results are
// float64, row by row. It touches no memory, so that the pixels of a loop run side by side.
func TinyEigen(b *ir.Builder, n int, elements []*ir.Value) (vectors, values []*ir.Value) {
	finite, state := b.Bool(true), make([]*ir.Value, 2*n*n)
	for at, x := range elements {
		finite, state[at], state[n*n+at] = b.And(finite, b.Lt(b.Abs(x), b.Float(ir.F64, math.Inf(1)))), x, b.Zero(ir.F64)
		if at/n == at%n {
			state[n*n+at] = b.Float(ir.F64, 1)
		}
	}
	b.Check(finite, []string{errNotFinite.Error()})
	over := func(state []*ir.Value) jacobi { return jacobi{b, n, state[:n*n], state[n*n : 2*n*n]} }
	const mostRounds = 50 // it takes about four
	j := over(b.While(append(state, b.Int(0)),
		func(state []*ir.Value) *ir.Value {
			return b.And(over(state).isCoupled(), b.Lt(state[2*n*n], b.Int(mostRounds)))
		},
		func(state []*ir.Value) []*ir.Value {
			state = slices.Clone(state)
			over(state).eachPair(over(state).rotate)
			state[2*n*n] = b.AddInt(state[2*n*n], 1)
			return state
		}))
	j.eachPair(j.order)
	for i := range n {
		values = append(values, *j.at(i, i))
	}
	return j.vectors, values
}

// jacobi is a symmetric matrix, of which the upper triangle counts, and the basis that it has been turned to.
type jacobi struct {
	*ir.Builder
	n               int
	matrix, vectors []*ir.Value
}

func (j jacobi) at(p, q int) **ir.Value { return &j.matrix[min(p, q)*j.n+max(p, q)] }

func (j jacobi) eachPair(visit func(p, q int)) {
	for p := range j.n {
		for q := p + 1; q < j.n; q++ {
			visit(p, q)
		}
	}
}

func (j jacobi) times(x *ir.Value, factor float64) *ir.Value {
	return j.Mul(x, j.Float(ir.F64, factor))
}

// isCoupled reports whether any element beside the diagonal is more than a rounding of its two on it.
func (j jacobi) isCoupled() *ir.Value {
	coupled := j.Bool(false)
	j.eachPair(func(p, q int) {
		rounding := j.times(j.Greater(j.Abs(*j.at(p, p)), j.Abs(*j.at(q, q))), epsilon)
		coupled = j.Or(coupled, j.Lt(rounding, j.Abs(*j.at(p, q))))
	})
	return coupled
}

// rotate clears one element, by the smaller of the two angles that do.
func (j jacobi) rotate(p, q int) {
	link, zero, one := *j.at(p, q), j.Zero(ir.F64), j.Float(ir.F64, 1)
	ratio := j.Div(j.Sub(j.times(*j.at(q, q), 0.5), j.times(*j.at(p, p), 0.5)), link)
	tan := kernel.CopySign(j.Builder, j.Div(one, j.Add(j.Abs(ratio), j.Sqrt(j.FMA(ratio, ratio, one)))), ratio)
	tan = j.Select(j.Eq(link, zero), zero, tan)
	cos, back := j.Div(one, j.Sqrt(j.FMA(tan, tan, one))), j.Neg(tan)
	turn := func(x, y **ir.Value) { *x, *y = j.Mul(cos, j.FMA(back, *y, *x)), j.Mul(cos, j.FMA(tan, *x, *y)) }
	*j.at(p, p), *j.at(q, q), *j.at(p, q) = j.FMA(back, link, *j.at(p, p)), j.FMA(tan, link, *j.at(q, q)), zero
	for k := range j.n {
		if turn(&j.vectors[k*j.n+p], &j.vectors[k*j.n+q]); k != p && k != q {
			turn(j.at(k, p), j.at(k, q))
		}
	}
}

// order exchanges two values and their vectors if they descend.
func (j jacobi) order(p, q int) {
	descends := j.Lt(*j.at(q, q), *j.at(p, p))
	exchange := func(x, y **ir.Value) { *x, *y = j.Select(descends, *y, *x), j.Select(descends, *x, *y) }
	exchange(j.at(p, p), j.at(q, q))
	for k := range j.n {
		exchange(&j.vectors[k*j.n+p], &j.vectors[k*j.n+q])
	}
}

var tinyPrograms [TinySide + 1]struct {
	sync.Once
	*kernel.Program
}

// tinyEigen evaluates TinyEigen, so that a matrix has the same vectors whether or not the program around it is compiled.
func tinyEigen(w *work, a, vectors, values *array.Array) {
	n := a.Extent(0)
	program := &tinyPrograms[n]
	program.Do(func() {
		program.Program = kernel.NewProgram(func(b *ir.Builder) []*ir.Value {
			elements := make([]*ir.Value, n*n)
			for i := range elements {
				elements[i] = b.Param(ir.F64)
			}
			vectors, values := TinyEigen(b, n, elements)
			return slices.Concat(vectors, values)
		})
	})
	numbers := uninitialised[float64](w, n*n+n)
	a.CopyReals(numbers[:n*n], 0)
	if err := program.Run(reinterpret[ir.Bits](numbers), reinterpret[ir.Bits](numbers)); err != nil {
		w.fail(err)
	}
	vectors.SetReals(0, numbers[:n*n])
	values.SetReals(0, numbers[n*n:])
}
