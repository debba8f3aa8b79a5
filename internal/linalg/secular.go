package linalg

import "math"

const epsilon = 0x1p-53

// secular is the equation 1 + Σ zⱼ² / (poleⱼ - x) = 0, whose roots are the eigenvalues of a diagonal matrix plus zᵀ z. The
// poles are ascending and distinct, and a root follows each. For singular values, poles and roots stand for their squares.
//
// A root is kept as its distance from the nearer pole, so that its distance from every pole is accurate.
type secular struct {
	poles, z []float64
	squared  bool
	// Root i is shifts[i] beyond the pole origins[i].
	origins, shifts []float64
}

func (s *secular) gap(x, y float64) float64 {
	if s.squared {
		return (x - y) * (x + y)
	}
	return x - y
}

func (s *secular) root(i int) float64 {
	if !s.squared {
		return s.origins[i] + s.shifts[i]
	}
	origin := s.origins[i]
	return origin + s.shifts[i]/(origin+math.Sqrt(origin*origin+s.shifts[i]))
}

// terms returns the sum of some terms at a point, and of their derivatives.
func (s *secular) terms(lo, hi int, origin, shift float64) (sum, slope float64) {
	z := s.z[lo:hi]
	for j, pole := range s.poles[lo:hi] {
		ratio := z[j] / (s.gap(pole, origin) - shift)
		sum += ratio * z[j]
		slope += ratio * ratio
	}
	return sum, slope
}

// solve finds root i of two or more. Each step lets the two poles nearest to it stand in for all those on their side,
// with the same value and slope (Li's middle way), and solves that equation. A step out of the bracket bisects instead.
func (s *secular) solve(i int) {
	k := len(s.poles)
	split := min(i+1, k-1)
	near, far := i, i+1
	var lo, hi float64
	if i == k-1 {
		far, hi = i-1, dot(s.z, s.z)*(1+8*epsilon*float64(k))
	} else {
		hi = s.gap(s.poles[far], s.poles[near])
	}
	shift := hi / 2
	const mostSteps = 400 // bisection alone would end by then
	for step := range mostSteps {
		left, leftSlope := s.terms(0, split, s.poles[near], shift)
		right, rightSlope := s.terms(split, k, s.poles[near], shift)
		value := 1 + left + right
		if math.Abs(value) <= 4*epsilon*(1+math.Abs(left)+math.Abs(right)) {
			break
		}
		if step == 0 && value < 0 && i < k-1 {
			near, far, shift, hi = far, near, -shift, 0
		}
		if value < 0 {
			lo = shift
		} else {
			hi = shift
		}
		gap, nearSlope, farSlope := s.gap(s.poles[far], s.poles[near]), leftSlope, rightSlope
		if near > far {
			nearSlope, farSlope = rightSlope, leftSlope
		}
		nearWeight, farWeight := nearSlope*shift*shift, farSlope*(gap-shift)*(gap-shift)
		if step == 0 {
			nearWeight, farWeight = s.z[near]*s.z[near], s.z[far]*s.z[far]
		}
		next := twoPoleRoot(value+nearWeight/shift-farWeight/(gap-shift), nearWeight, farWeight, gap, i == k-1)
		if math.Abs(next-shift) <= 4*epsilon*math.Abs(shift) {
			break
		}
		if !(next > lo && next < hi) {
			if next = bisect(lo, hi); next == lo || next == hi {
				break
			}
		}
		shift = next
	}
	s.origins[i], s.shifts[i] = s.poles[near], shift
}

// twoPoleRoot solves constant - nearWeight/x + farWeight/(gap - x) = 0, between the poles or beyond the near one.
func twoPoleRoot(constant, nearWeight, farWeight, gap float64, beyond bool) float64 {
	a := constant * gap
	if size := math.Abs(a) + nearWeight + farWeight; size < 0x1p-100 { // its square could underflow
		a, nearWeight, farWeight = a/size, nearWeight/size, farWeight/size
	}
	b, difference := a+nearWeight+farWeight, a-nearWeight+farWeight
	root := math.Sqrt(difference*difference + 4*nearWeight*farWeight)
	if beyond {
		root = -root
	}
	if (b > 0) != beyond {
		return gap * (2 * nearWeight / (b + root))
	}
	return gap * ((b - root) / (2 * a))
}

// bisect halves the exponents of a bracket on one side of 0, since a root may be any number of times nearer to its pole.
func bisect(lo, hi float64) float64 {
	if small, large := min(math.Abs(lo), math.Abs(hi)), max(math.Abs(lo), math.Abs(hi)); large > 4*small {
		return math.Copysign(max(math.Sqrt(small)*math.Sqrt(large), large*0x1p-10), lo+hi)
	}
	return (lo + hi) / 2
}

// fit replaces zⱼ by the number for which the computed roots are exact. Vectors that are made from it are orthogonal
// however close the roots are, as Gu and Eisenstat showed.
func (s *secular) fit(j int) {
	own := s.poles[j]
	square := s.gap(s.origins[j], own) + s.shifts[j]
	for i, pole := range s.poles {
		if i != j {
			square *= (s.gap(s.origins[i], own) + s.shifts[i]) / s.gap(pole, own)
		}
	}
	s.z[j] = math.Copysign(math.Sqrt(math.Abs(square)), s.z[j])
}

// vector writes the eigenvector or right singular vector of root i, with the element for each pole in its slot.
func (s *secular) vector(i int, slots []int, x []float64) {
	origin, shift, energy := s.origins[i], s.shifts[i], 0.0
	for j, pole := range s.poles {
		element := s.z[j] / (shift - s.gap(pole, origin))
		x[slots[j]], energy = element, energy+element*element
	}
	scaleBy(x, 1/math.Sqrt(energy))
}

// toLeftVector turns the right singular vector of root i into the left one. The first pole is 0.
func (s *secular) toLeftVector(i int, slots []int, x []float64) {
	// Before it is normalised, the left vector starts with 1 where the right starts with this.
	first := s.z[0] / (s.shifts[i] + s.origins[i]*s.origins[i])
	x[slots[0]] /= first
	for j := 1; j < len(x); j++ {
		x[slots[j]] *= s.poles[j]
	}
	scaleBy(x, 1/math.Sqrt(dot(x, x)))
}
