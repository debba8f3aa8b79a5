package linalg_test

import (
	"flag"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/kernel/kerneltest"
)

var seed = flag.Uint64("seed", 1, "chooses the random matrices")

// dense is a matrix with the plainest arithmetic.
type dense struct {
	rows, columns int
	at            []complex128
}

func build(rows, columns int, element func(i, j int) complex128) dense {
	a := dense{rows, columns, make([]complex128, rows*columns)}
	for k := range a.at {
		a.at[k] = element(k/columns, k%columns)
	}
	return a
}

func diagonal(values []complex128) dense {
	a := dense{len(values), len(values), make([]complex128, len(values)*len(values))}
	for i, z := range values {
		a.at[i*(a.rows+1)] = z
	}
	return a
}

func identity(i, j int) complex128 {
	if i == j {
		return 1
	}
	return 0
}

func eye(n int) dense { return build(n, n, identity) }

func (a dense) of(i, j int) complex128 { return a.at[i*a.columns+j] }

func (a dense) adjoint() dense {
	return build(a.columns, a.rows, func(i, j int) complex128 { return cmplx.Conj(a.of(j, i)) })
}

func (a dense) minus(b dense) dense {
	return build(a.rows, a.columns, func(i, j int) complex128 { return a.of(i, j) - b.of(i, j) })
}

func (a dense) scaled(factor complex128) dense {
	return build(a.rows, a.columns, func(i, j int) complex128 { return factor * a.of(i, j) })
}

// banded keeps the diagonals from lo to hi.
func (a dense) banded(lo, hi int) dense {
	return build(a.rows, a.columns, func(i, j int) complex128 {
		if j-i < lo || j-i > hi {
			return 0
		}
		return a.of(i, j)
	})
}

func (a dense) upper() dense     { return a.banded(0, a.columns) }
func (a dense) hermitian() dense { return a.minus(a.adjoint().scaled(-1)) }

func (a dense) times(b dense) dense {
	c := dense{a.rows, b.columns, make([]complex128, a.rows*b.columns)}
	for k, factor := range a.at {
		if factor != 0 {
			row := c.at[k/a.columns*b.columns:][:b.columns]
			for j, z := range b.at[k%a.columns*b.columns:][:len(row)] {
				row[j] += factor * z
			}
		}
	}
	return c
}

func (a dense) largest() (size float64) {
	for _, z := range a.at {
		size = max(size, math.Abs(real(z)), math.Abs(imag(z)))
	}
	return size
}

func (a dense) norm() (length float64) {
	for _, z := range a.at {
		length = math.Hypot(length, cmplx.Abs(z))
	}
	return length
}

func (a dense) reals() (x []float64) {
	for _, z := range a.at {
		x = append(x, real(z))
	}
	return x
}

func (a dense) array(elem array.Elem) *array.Array {
	x, err := array.New(elem, a.rows, a.columns)
	if err != nil {
		panic(err)
	}
	var parts []float64
	for _, z := range a.at {
		parts = append(parts, []float64{real(z), imag(z)}[:elem.Size()/elem.Part().Size()]...)
	}
	x.SetReals(0, parts)
	return x
}

func (a dense) rounded(elem array.Elem) dense {
	return dense{a.rows, a.columns, kerneltest.Numbers(a.array(elem))}
}

func (t trial) random(random *rand.Rand, rows, columns int) dense {
	return build(rows, columns, func(_, _ int) complex128 { return complex(2*random.Float64()-1, 2*random.Float64()-1) }).rounded(t.elem)
}

// unitary returns random orthonormal columns, by Gram and Schmidt's method twice over.
func (t trial) unitary(random *rand.Rand, rows, columns int) dense {
	q := t.random(random, columns, rows)
	for i := range 2 * columns {
		done, row := dense{i / 2, rows, q.at[:i/2*rows]}, dense{1, rows, q.at[i/2*rows:][:rows]}
		rest := row.minus(done.times(row.adjoint()).adjoint().times(done))
		copy(row.at, rest.scaled(complex(1/rest.norm(), 0)).at)
	}
	return q.adjoint()
}

type named struct {
	name string
	dense
}

// hardMatrices have values that are equal, close, tiny or huge.
func (t trial) hardMatrices(random *rand.Rand, n int) []named {
	q, noise := t.unitary(random, n, n), t.random(random, n, n)
	formula := func(element func(i, j float64) float64) dense {
		return build(n, n, func(i, j int) complex128 { return complex(element(float64(i), float64(j)), 0) })
	}
	weighted := func(weight func(i, j float64) float64) dense {
		weights := formula(weight)
		return build(n, n, func(i, j int) complex128 { return weights.of(i, j) * noise.of(i, j) })
	}
	spectrum := func(value func(i float64) float64) dense {
		return q.times(formula(func(i, _ float64) float64 { return value(i) }).banded(0, 0)).times(q.adjoint())
	}
	wilkinson := func(i, j float64) float64 {
		if i == j {
			return math.Abs(math.Mod(i, 21) - 10)
		} else if math.Mod(max(i, j), 21) == 0 {
			return 1e-13
		}
		return 1
	}
	ones, wild := formula(func(_, _ float64) float64 { return 1 }), weighted(func(_, _ float64) float64 { return math.Pow(10, -300*math.Pow(random.Float64(), 3)) })
	return []named{
		{"zeros", ones.scaled(0)}, {"ones", ones}, {"unitary", q}, {"huge", noise.scaled(1e300)}, {"tiny", noise.scaled(1e-300)},
		{"equal values", spectrum(func(i float64) float64 { return math.Mod(i, 3) })},
		{"close values", spectrum(func(i float64) float64 { return 1 + i*1e-15 })},
		{"clusters", spectrum(func(i float64) float64 { return math.Mod(i, 2) + i*1e-10 })},
		{"falling values", spectrum(func(i float64) float64 { return math.Pow(0.1, i) })},
		{"Hilbert", formula(func(i, j float64) float64 { return 1 / (i + j + 1) })},
		{"glued Wilkinson", formula(wilkinson).banded(-1, 1)},
		{"shift", ones.banded(-1, -1)}, {"Jordan", ones.banded(0, 1)}, {"Toeplitz", ones.banded(-1, 1)},
		{"cycle", ones.banded(-1, -1).minus(ones.banded(n-1, n).scaled(-1))},
		{"graded", weighted(func(i, j float64) float64 { return math.Pow(1e-7, i+j) })},
		{"graded band", weighted(func(i, j float64) float64 { return math.Pow(1e-4, 2*float64(n-1)-i-j) }).banded(-1, 0)},
		{"sparse", weighted(func(_, _ float64) float64 { return float64(random.IntN(n) / (n - 1)) })},
		{"wild band", wild.banded(-1, 0)},
	}
}
