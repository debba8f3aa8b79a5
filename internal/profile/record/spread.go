package record

import (
	"time"
)

// spread shares a region's time among the lines of its code, and returns that of each kernel in its layout.
func (r *Region) spread() (byKernel []time.Duration) {
	total := r.own.spent[interpreting]
	if prepared := min(r.prepared, total); prepared > 0 {
		r.cursor.root.callee(r.cursor.compiler()).entry.spent[compiling] += prepared
		total -= prepared
	}
	if r.layout == nil { // the device has no marks
		r.from.spent[vectors] += total
		r.from.isEstimated = true
		return nil
	}
	var clocked time.Duration
	for _, d := range r.launched {
		clocked += d
	}
	for _, launch := range r.others {
		clocked += launch.Time + launch.Latency
	}
	// A region that was sampled may have been charged a little less than its launches took.
	scale := min(1, float64(total)/float64(max(clocked, 1)))
	for _, launch := range r.others {
		line := r.Line(launch.Site)
		line.spent[vectors] += time.Duration(scale * float64(launch.Time+launch.Latency))
		line.onGPU = line.onGPU || launch.OnGPU
	}
	byKernel = make([]time.Duration, len(r.launched))
	for kernel, d := range r.launched {
		byKernel[kernel] = d
		r.share(scale*float64(d), r.ofWorkers, func(m *Mark) bool { return m.Kernel == kernel }, nil)
	}
	wasCalled := func(m *Mark) bool {
		return m.Kernel == NoKernel || r.launched[m.Kernel] == 0 && r.probes[0][TallyOf(m.Kernel)+TallyCalls] > 0
	}
	if sum(r.ofHost[1:]) > 0 {
		wasCalled = func(*Mark) bool { return true }
	}
	r.share(float64(max(total-clocked, 0)), r.ofHost, wasCalled, byKernel)
	return byKernel
}

func sum(values []float64) (total float64) {
	for _, x := range values {
		total += x
	}
	return total
}

// share divides some nanoseconds among the chosen marks by their samples, or else by their weights. It adds those of kernels to byKernel, unless that is nil.
func (r *Region) share(nanoseconds float64, samples []float64, chosen func(*Mark) bool, byKernel []time.Duration) {
	if nanoseconds == 0 {
		return
	}
	seen, guessed := make([]float64, len(r.layout.Marks)), make([]float64, len(r.layout.Marks))
	for i := range r.layout.Marks {
		if m := &r.layout.Marks[i]; chosen(m) {
			seen[i], guessed[i] = samples[i+1], m.Weight
		}
	}
	weights, isGuess := seen, sum(seen) == 0
	if isGuess {
		weights = guessed
	}
	perWeight := nanoseconds / sum(weights)
	for i, weight := range weights {
		if weight == 0 {
			continue
		}
		m := &r.layout.Marks[i]
		if r.charge(m, weight*perWeight, isGuess); byKernel != nil && m.Kernel != NoKernel {
			byKernel[m.Kernel] += time.Duration(weight * perWeight)
		}
	}
}

// charge divides a mark's nanoseconds among its lines.
func (r *Region) charge(m *Mark, nanoseconds float64, isGuess bool) {
	kind, cost := vectors, 0.0
	if !m.HasVectors && m.Kernel == NoKernel {
		kind = hostScalars
	} else if !m.HasVectors {
		kind = kernelScalars
	}
	for _, s := range m.Shares {
		cost, isGuess = cost+s.Cost, isGuess || r.Line(s.Site) != r.Line(m.Shares[0].Site)
	}
	for _, s := range m.Shares {
		line := r.Line(s.Site)
		line.spent[kind] += time.Duration(nanoseconds * (s.Cost - s.Scattered) / cost)
		line.spent[scattering] += time.Duration(nanoseconds * s.Scattered / cost)
		if isGuess {
			line.guessed += nanoseconds * s.Cost / cost
			line.isEstimated = line.isEstimated || r.cursor.matters(line.guessed)
		}
	}
}

// matters reports whether a time is long enough to label its line an estimate.
func (c *Cursor) matters(nanoseconds float64) bool { return nanoseconds > float64(c.charged)/200 }
