package linalg_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/kernel/kerneltest"
	"github.com/blazar-lang/blazar/internal/linalg"
)

func kernelsOn(threads int) *linalg.Kernels {
	host, err := cpu.New(cpu.Options{Threads: threads})
	if err != nil {
		return nil
	}
	return linalg.NewKernels(host.(device.Host), nil)
}

var kernels = sync.OnceValue(func() *linalg.Kernels { return kernelsOn(3) })

func operation(name string) *linalg.Operation {
	all := linalg.Operations()
	return &all[slices.IndexFunc(all, func(op linalg.Operation) bool { return op.Name == name })]
}

// trial factorises in one way, and checks the results.
type trial struct {
	*testing.T
	name   string
	elem   array.Elem
	solver *linalg.Solver
}

func (t trial) attempt(name string, operands ...dense) ([]dense, error) {
	arrays := make([]*array.Array, len(operands))
	for i, a := range operands {
		arrays[i] = a.array(t.elem)
	}
	results, err := t.solver.Run(t.Context(), operation(name), t.elem.Part(), arrays...)
	var all []dense
	for _, a := range results {
		all = append(all, dense{a.Extent(0), a.Extent(1), kerneltest.Numbers(a)})
	}
	return all, err
}

func (t trial) run(name string, operands ...dense) []dense {
	t.Helper()
	results, err := t.attempt(name, operands...)
	if err != nil {
		t.Fatalf("%s, %s: %v", t.name, name, err)
	}
	return results
}

// near fails unless two matrices agree to the rounding of numbers of some size.
func (t trial) near(what string, got, want dense, size float64) {
	t.Helper()
	tolerance := 0x1p-52 * (16 + 4*math.Sqrt(float64(max(want.rows, want.columns))))
	if t.elem.Part() == array.Float32 {
		tolerance = 0x1p-21
	}
	if distance := got.minus(want).largest(); !(distance <= tolerance*size) {
		t.Errorf("%s: %s is off by %.3g times the tolerance", t.name, what, distance/size/tolerance)
	}
}

func (t trial) orthonormal(what string, q dense) {
	t.Helper()
	t.near(what+"ᴴ "+what, q.adjoint().times(q), eye(q.columns), 1+math.Sqrt(float64(q.rows))/16)
}

func (t trial) checkSVD(a dense) {
	r := t.run("svd", a)
	values := r[1].reals()
	t.near("U S Vᴴ", r[0].times(diagonal(r[1].at)).times(r[2].adjoint()), a, values[0])
	t.orthonormal("U", r[0])
	t.orthonormal("V", r[2])
	t.near("the values alone", t.run("singular_values", a)[0], r[1], 3*values[0])
	if slices.Reverse(values); !slices.IsSorted(values) || values[0] < 0 {
		t.Errorf("%s: the singular values are %v", t.name, r[1].at)
	}
}

func (t trial) checkQR(a dense) {
	r := t.run("qr", a)
	t.near("Q R", r[0].times(r[1]), a, a.norm())
	t.orthonormal("Q", r[0])
	t.near("R", r[1], r[1].upper(), 0)
}

func (t trial) checkLU(a dense) {
	r := t.run("lu", a)
	order := r[2].reals()
	t.near("L U", r[0].times(r[1]), build(a.rows, a.columns, func(i, j int) complex128 { return a.of(int(order[i]), j) }), r[1].norm())
	t.near("U", r[1], r[1].upper(), 0)
	t.near("L", r[0].upper(), build(a.rows, r[0].columns, identity), 0)
	if r[0].largest() > 1.5 {
		t.Errorf("%s: a multiplier is %g", t.name, r[0].largest())
	}
}

func (t trial) checkHermitian(a dense) {
	r := t.run("symeig", a.upper())
	t.near("V D Vᴴ", r[0].times(diagonal(r[1].at)).times(r[0].adjoint()), a, r[1].largest())
	t.orthonormal("V", r[0])
	if !slices.IsSorted(r[1].reals()) {
		t.Errorf("%s: the eigenvalues are %v", t.name, r[1].at)
	}
}

func (t trial) checkEigen(a dense) {
	r := t.run("eig", a)
	t.near("A V", a.times(r[0]), r[0].times(diagonal(r[1].at)), 4*a.norm())
	var trace complex128
	for j := range a.rows {
		trace += a.of(j, j) - r[1].at[j]
		t.near("a length", eye(1).scaled(complex(build(a.rows, 1, func(i, _ int) complex128 { return r[0].of(i, j) }).norm(), 0)), eye(1), 3)
	}
	t.near("the sum of the eigenvalues", eye(1).scaled(trace), eye(1).scaled(0), 4*a.norm())
}

func (t trial) checkSystems(a, b dense) {
	x := t.run("solve", a, b)[0]
	t.near("A X", a.times(x), b, a.norm()*x.largest())
	x = t.run("inverse", a)[0]
	t.near("A A⁻¹", a.times(x), eye(a.rows), a.norm()*x.largest())
	positive := a.adjoint().times(a).minus(eye(a.rows).scaled(-1)).rounded(t.elem)
	root := t.run("cholesky", positive.upper())[0]
	t.near("Rᴴ R", root.adjoint().times(root), positive, positive.largest())
	t.near("the root", root, root.upper(), 0)
	var logarithm complex128
	for i := range a.rows {
		logarithm += 2 * cmplx.Log(root.of(i, i))
	}
	t.near("the logarithm of the determinant", t.run("determinant", positive)[1], eye(1).scaled(logarithm), 8*positive.norm())
}

// checkLeastSquares compares with the pseudo-inverse of a matrix that is made from its factors.
func (t trial) checkLeastSquares(random *rand.Rand, m, n, rank int) {
	u, v, b := t.unitary(random, m, rank), t.unitary(random, n, rank), t.random(random, m, 1+random.IntN(3))
	values, reciprocals := make([]complex128, rank), make([]complex128, rank)
	for i := range values {
		values[i] = complex(1+random.Float64(), 0)
		reciprocals[i] = 1 / values[i]
	}
	a := u.times(diagonal(values)).times(v.adjoint())
	t.near("X", t.run("least_squares", a, b)[0], v.times(diagonal(reciprocals)).times(u.adjoint().times(b)), 2*b.norm())
	if got := t.run("singular_values", a)[1].reals()[0]; got != float64(rank) {
		t.Errorf("%s: the rank is %v, want %d", t.name, got, rank)
	}
}

// inEachWay runs a test for each element type, with and without compiled kernels.
func inEachWay(t *testing.T, elems []array.Elem, test func(t trial, random *rand.Rand)) {
	for _, elem := range elems {
		for _, solver := range []*linalg.Solver{{}, {Kernels: kernels(), Eager: true}} {
			test(trial{t, fmt.Sprintf("%v, compiled %v", elem, solver.Eager), elem, solver}, rand.New(rand.NewPCG(*seed, uint64(elem))))
		}
	}
}

func (t trial) about(format string, args ...any) trial {
	t.name += ", " + fmt.Sprintf(format, args...)
	return t
}

func TestRandomMatrices(t *testing.T) {
	inEachWay(t, kerneltest.Elems, func(t trial, random *rand.Rand) {
		shapes := [][2]int{{1, 1}, {1, 7}, {7, 1}, {2, 2}, {3, 3}, {66 + random.IntN(40), 66 + random.IntN(9)}, {12_000 + random.IntN(99), 3}, {2, 17_000}}
		for range 10 {
			shapes = append(shapes, [2]int{1 + random.IntN(45), 1 + random.IntN(45)})
		}
		if t.solver.Eager && t.elem.Part() == array.Float64 {
			shapes = append(shapes, [2]int{230, 229}, [2]int{1000, 35})
		}
		for _, shape := range shapes {
			m, n := shape[0], shape[1]
			t, k := t.about("%dx%d", m, n), min(m, n)
			a, square := t.random(random, m, n), t.random(random, k, k)
			t.checkSVD(a)
			t.checkQR(a)
			t.checkLU(a)
			t.checkHermitian(square.hermitian().rounded(t.elem))
			t.checkSystems(square, t.random(random, k, []int{1, 5, 70}[random.IntN(3)]))
			t.checkLeastSquares(random, m, n, []int{k, (k + 1) / 2}[random.IntN(2)])
			if !t.elem.IsComplex() {
				t.checkEigen(square)
			}
		}
	})
}

func TestHardMatrices(t *testing.T) {
	inEachWay(t, []array.Elem{array.Float64, array.Complex128}, func(t trial, random *rand.Rand) {
		for _, n := range []int{2, 3, 4, 5, 21, 42 + random.IntN(9)} {
			for _, hard := range t.hardMatrices(random, n) {
				t, a := t.about("%s of %d", hard.name, n), hard.dense
				t.checkSVD(a)
				t.checkQR(a)
				t.checkHermitian(a.hermitian())
				if !t.elem.IsComplex() {
					t.checkEigen(a)
				}
			}
		}
	})
}

func TestEarlyDeflationOfHardMatrices(t *testing.T) {
	large := trial{t, "compiled", array.Float64, &linalg.Solver{Kernels: kernels(), Eager: true}}
	for _, hard := range large.hardMatrices(rand.New(rand.NewPCG(*seed, 1)), 171) {
		large.about("%s", hard.name).checkEigen(hard.dense)
	}
}

func TestDiagonalMatricesAreExact(t *testing.T) {
	inEachWay(t, []array.Elem{array.Float64}, func(t trial, _ *rand.Rand) {
		values := []complex128{7, 3, 3, 3, 1, 1e-30, 0, 0}
		r := t.run("svd", diagonal(values))
		t.near("U", r[0], eye(8), 0)
		t.near("S", diagonal(r[1].at), diagonal(values), 0)
		t.near("V", r[2], eye(8), 0)
		slices.Reverse(values)
		r = t.run("symeig", diagonal(values))
		t.near("the eigenvectors", r[0], eye(8), 0)
		t.near("D", diagonal(r[1].at), diagonal(values), 0)
	})
}

// A matrix in pieces has the signs of the plain method: each reflector turns its column away from the element on the diagonal.
func TestTallMatricesKeepTheirSigns(t *testing.T) {
	inEachWay(t, []array.Elem{array.Float64}, func(t trial, random *rand.Rand) {
		a := t.random(random, 40_000, 3)
		for i, sign := range []complex128{1, -1, 1} {
			a.at[i*4] = 10 * sign
		}
		if r := t.run("qr", a)[1]; real(r.of(0, 0)) > 0 || real(r.of(1, 1)) < 0 || real(r.of(2, 2)) > 0 {
			t.Errorf("%s: R is %v", t.name, r.at)
		}
	})
}

func TestBadMatrices(t *testing.T) {
	inEachWay(t, kerneltest.Elems[:3], func(t trial, random *rand.Rand) {
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			a := t.random(random, 40, 40)
			a.at[random.IntN(40)] = complex(bad, 0)
			for _, op := range linalg.Operations() {
				results, err := t.attempt(op.Name, []dense{a, t.random(random, 40, 2)}[:op.Operands]...)
				if err == nil && math.IsNaN(bad) && !slices.ContainsFunc(results, func(r dense) bool { return math.IsNaN(r.largest()) }) {
					t.Errorf("%s: %s hides NaN", t.name, op.Name)
				}
			}
		}
		ones := build(40, 40, func(_, _ int) complex128 { return 1 })
		for name, want := range map[string]string{"inverse": "singular", "cholesky": "not positive definite"} {
			if _, err := t.attempt(name, ones); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %s gives the error %v", t.name, name, err)
			}
		}
	})
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a := trial{elem: array.Float32}.random(rand.New(rand.NewPCG(1, 2)), 300, 300).hermitian().minus(eye(300).scaled(-300)).array(array.Float32)
	for _, op := range linalg.Operations() {
		solver := linalg.Solver{Kernels: kernels()}
		if _, err := solver.Run(ctx, &op, array.Float32, []*array.Array{a, a}[:op.Operands]...); !errors.Is(err, context.Canceled) {
			t.Errorf("%s gives the error %v", op.Name, err)
		}
	}
}

func TestThreadsDoNotChangeTheResults(t *testing.T) {
	random, alone := rand.New(rand.NewPCG(1, 2)), kernelsOn(1)
	square := trial{elem: array.Float64}.random(random, 290, 290).minus(eye(290).scaled(-30)).array(array.Float64)
	for _, op := range linalg.Operations() {
		var all [2][]byte
		for i, k := range []*linalg.Kernels{alone, kernels()} {
			solver := linalg.Solver{Kernels: k, Eager: true}
			results, err := solver.Run(t.Context(), &op, array.Float64, []*array.Array{square, square}[:op.Operands]...)
			if err != nil {
				t.Fatal(err)
			}
			for _, a := range results {
				all[i] = append(all[i], a.Storage().Acquire(array.ForRead)...)
			}
		}
		if !bytes.Equal(all[0], all[1]) {
			t.Errorf("%s depends on the number of threads", op.Name)
		}
	}
}

func BenchmarkOperations(b *testing.B) {
	solver := linalg.Solver{Kernels: kernelsOn(0), Eager: true}
	for _, shape := range [][2]int{{3, 3}, {8, 8}, {32, 32}, {128, 128}, {512, 512}, {2048, 2048}, {100_000, 64}, {1 << 20, 4}} {
		for _, op := range linalg.Operations() {
			if shape[0] != shape[1] && !slices.Contains([]string{"svd", "singular_values", "qr", "least_squares"}, op.Name) {
				continue
			}
			b.Run(op.Name+"/"+array.FormatShape(shape[:]), func(b *testing.B) {
				random, maker := rand.New(rand.NewPCG(1, 2)), trial{elem: array.Float32}
				a := maker.random(random, shape[0], shape[1])
				if op.Name == "cholesky" {
					a = a.minus(eye(a.rows).scaled(complex(-float64(a.rows), 0)))
				}
				operands := []*array.Array{a.array(array.Float32), maker.random(random, a.rows, 1).array(array.Float32)}[:op.Operands]
				kerneltest.Best(b, func() {
					if _, err := solver.Run(b.Context(), &op, array.Float32, operands...); err != nil {
						b.Fatal(err)
					}
				})
			})
		}
	}
}
