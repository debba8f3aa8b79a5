package record

import (
	"sync/atomic"
	"time"

	"github.com/blazar-lang/blazar/internal/source"
)

// Layout says what the marks and tallies of some native code stand for.
type Layout struct {
	Device string
	// Marks are numbered from 1. A thread whose mark is 0 is idle.
	Marks []Mark
	// Kernels has the place of each kernel's loop.
	Kernels []*source.Site
}

// Mark stands for the code of a loop, or of a function, without the marked loops inside it.
type Mark struct {
	Kernel int // or NoKernel
	// Weight guesses at its share of the time, for code that is over before any sample.
	Weight     float64
	HasVectors bool
	Shares     []Share
}

// NoKernel is the kernel of host code.
const NoKernel = -1

// Share is the cost of a mark's operations at one site, and the part of it that goes into gathers and scatters.
type Share struct {
	Site            *source.Site
	Cost, Scattered float64
}

// Probe is the memory that one thread's code writes: its mark, then TallyWords for each kernel.
type Probe []int64

// The words of a kernel's tally. Bytes and flops wrap around only after years.
const (
	TallyCalls = iota
	TallyBytes
	TallyFlops
	TallyWords
)

// TallyOf returns where a kernel's tally starts in a probe.
func TallyOf(kernel int) int { return 1 + TallyWords*kernel }

// NewProbe returns a probe that nothing reads.
func (l *Layout) NewProbe() Probe {
	const cacheLineWords = 8
	return make(Probe, TallyOf(len(l.Kernels))+cacheLineWords)
}

// Region is one piece of compiled code, as one line enters it. Other goroutines may call only Now and Probes.
type Region struct {
	cursor *Cursor
	// from is the line that it starts at, and own the one that the cursor is on while it runs.
	from, own *Line
	lines     map[*source.Site]*Line

	layout *Layout
	probes []Probe // the host's, then the workers'
	// Samples by mark: of the host while no worker was busy, and of the workers, who share each.
	ofHost, ofWorkers []float64
	launched          []time.Duration // by kernel
	others            []Launch
	prepared          time.Duration // see Prepared
	otherAt           map[launchKey]int
}

// Region returns the region with a key that starts at a place in the cursor's function.
func (c *Cursor) Region(key any, start *source.Site) *Region {
	at := c.At()
	if at.regions[key] == nil {
		from := at.Resolve(outermost(start))
		r := &Region{cursor: c, from: from, lines: map[*source.Site]*Line{}, otherAt: map[launchKey]int{}}
		r.own = &Line{activation: from.activation, number: from.number, region: r}
		if c.regions = append(c.regions, r); at.regions == nil {
			at.regions = map[any]*Region{}
		}
		at.regions[key] = r
	}
	return at.regions[key]
}

func outermost(site *source.Site) *source.Site {
	for site.Caller != nil {
		site = site.Caller
	}
	return site
}

// Own returns the line to move to while the region's code runs.
func (r *Region) Own() *Line { return r.own }

// Line returns the line of a site in the region's code.
func (r *Region) Line(site *source.Site) *Line {
	if r.lines[site] == nil {
		r.lines[site] = r.from.Resolve(site)
	}
	return r.lines[site]
}

// Now returns the time since the run began.
func (r *Region) Now() time.Duration { return r.cursor.Now() }

// Called counts calls that compiled code has made. The site is the callee's header.
func (r *Region) Called(site *source.Site, calls int64) { r.Line(site).calls += calls }

// Allocated counts an array that compiled code has made.
func (r *Region) Allocated(site *source.Site, bytes int) { r.Line(site).allocated(1, int64(bytes)) }

// Probes returns the probes of the host thread and of so many workers.
func (r *Region) Probes(layout *Layout, workers int) []Probe {
	if r.layout == nil {
		r.cursor.mutex.Lock()
		defer r.cursor.mutex.Unlock()
		r.layout, r.launched = layout, make([]time.Duration, len(layout.Kernels))
		r.ofHost, r.ofWorkers = make([]float64, len(layout.Marks)+1), make([]float64, len(layout.Marks)+1)
		for range 1 + workers {
			r.probes = append(r.probes, layout.NewProbe())
		}
	}
	return r.probes
}

func (r *Region) sample() {
	if r.layout == nil {
		return
	}
	var busy []int64
	for _, probe := range r.probes[1:] {
		if mark := atomic.LoadInt64(&probe[0]); mark != 0 {
			busy = append(busy, mark)
		}
	}
	for _, mark := range busy {
		r.ofWorkers[mark] += 1 / float64(len(busy))
	}
	if busy == nil {
		r.ofHost[atomic.LoadInt64(&r.probes[0][0])]++
	}
}

// Launched adds the time that the workers have spent on a kernel of the layout.
func (r *Region) Launched(kernel int, d time.Duration) { r.launched[kernel] += d }

// Launch is work that has no marks: a kernel on a GPU, or the zeroing of an array.
type Launch struct {
	Site         *source.Site
	Device       string
	OnGPU        bool
	Time         time.Duration
	Bytes, Flops float64
	// Latency is what the host has waited beyond Time. It counts on the line, but not for the kernel.
	Latency time.Duration
	calls   int64
}

type launchKey struct {
	site   *source.Site
	device string
}

// Ran adds one launch.
func (r *Region) Ran(launch Launch) {
	key := launchKey{launch.Site, launch.Device}
	if _, known := r.otherAt[key]; !known {
		r.otherAt[key], r.others = len(r.others), append(r.others, Launch{Site: launch.Site, Device: launch.Device, OnGPU: launch.OnGPU})
	}
	total := &r.others[r.otherAt[key]]
	total.calls, total.Time, total.Bytes, total.Flops = total.calls+1, total.Time+launch.Time, total.Bytes+launch.Bytes, total.Flops+launch.Flops
	total.Latency += launch.Latency
}

// Prepared says that some of the region's time went into starting a device or into its vendor's compiler.
func (r *Region) Prepared(d time.Duration) {
	r.prepared += d
	r.cursor.compilationAt(r.from).time += d
}

// Track returns the timeline of a worker, or of a GPU's queue.
func (r *Region) Track(name string) *Track { return r.cursor.worker(name) }

// Transferred adds a copy to or from a device, on whose queue it is shown. With a nil site it is put on the
// line that the interpreter is at, so a device may use the latest region that it has run for any copy.
func (r *Region) Transferred(queue string, site *source.Site, toDevice bool, bytes int, start, end time.Duration) {
	c, line := r.cursor, r.cursor.At()
	if site != nil || line == nil {
		line = r.Line(site)
	}
	key := direction{line.place(), toDevice}
	if c.transfers[key] == nil {
		c.transfers[key] = &traffic{}
	}
	total := c.transfers[key]
	total.count, total.bytes, total.time = total.count+1, total.bytes+int64(bytes), total.time+end-start
	name := map[bool]string{true: "to the device", false: "to the host"}[toDevice]
	c.worker(queue).extend(activity{kind: transferKind, name: name, place: line.place()}, start, end)
}
