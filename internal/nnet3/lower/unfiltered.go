package lower

import "math"

// loudness is how many times larger than those of another frame the features of a frame may be, for filters to be used.
const loudness = 300

// SuitsFilters reports whether the frames of a chunk may be computed together. A filter mixes neighbouring rows before
// it tells them apart again, so each gets the rounding error of the largest, or its NaN.
func SuitsFilters(features []float32, width int, ivector []float32) bool {
	quietest, loudest := float32(math.MaxFloat32), magnitude(ivector)
	for ; len(features) > 0; features = features[width:] {
		own := magnitude(features[:width])
		quietest, loudest = min(quietest, own), max(loudest, own)
	}
	return loudest/loudness <= max(quietest, 1)
}

// magnitude returns the largest absolute value, or NaN if there is one.
func magnitude(values []float32) float32 {
	const sign = 1 << 31
	var largest uint32 // bits are in the order of the values, with NaN last
	for _, x := range values {
		largest = max(largest, math.Float32bits(x)&^sign)
	}
	return math.Float32frombits(largest)
}

// Unfiltered returns a program that multiplies each row on its own. It shares the packed weights, and so may be made
// after the model's own are gone.
func (p *Program) Unfiltered() *Program {
	plain := *p
	plain.steps, plain.phases, plain.kernels = nil, make([][]*Step, len(p.phases)), nil
	for _, original := range p.steps {
		own := *original.stage
		if own.kind == product {
			own.filter = nil
		}
		s := newStep(&own, p.machine)
		plain.steps, plain.phases[s.phase] = append(plain.steps, s), append(plain.phases[s.phase], s)
		if s.kind != evaluated { // which keeps its number, but has no rows
			s.prepare()
			plain.kernels = append(plain.kernels, &s.Kernel)
		}
	}
	plain.findLastPhases()
	return &plain
}
