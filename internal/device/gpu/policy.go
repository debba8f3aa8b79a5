package gpu

import "github.com/blazar-lang/blazar/internal/device/gpu/driver"

// Whether a launch goes to the GPU follows from counts and from these round figures, never from a clock, so a program
// takes the same way on every run. Work is in simple operations, and times are in seconds.
const (
	// leastWork takes a processor less time than a launch does.
	leastWork = 100_000
	// leastProduct is the fewest multiplications of a matrix product that is laid out for the GPU.
	leastProduct = 1 << 30

	coreSpeed     = 1.5e10
	coreBandwidth = 8e9
	hostBandwidth = 60e9
	// barrierSlowdown is how much longer a processor takes over a kernel with barriers.
	barrierSlowdown = 4

	threadSpeed    = 2e8
	processorSpeed = 1e11
	launchSeconds  = 4e-6

	busBandwidth  = 10e9
	busSeconds    = 10e-6
	startSeconds  = 0.1
	kernelSeconds = 0.02 // to compile or load one

	// mostCredit bounds what past gains may be spent on moves that do not pay.
	mostCredit = 0.25
)

// typicalCard stands in for one that has not been opened.
var typicalCard = driver.Info{Processors: 40, SharedBytes: 48 << 10, Arguments: 512, Bandwidth: 400e9}

func transferSeconds(bytes int) float64 { return busSeconds + float64(bytes)/busBandwidth }

// RepaysStream reports whether a typical card gets through a long stream of items clearly sooner than so many cores do,
// if each takes some work and sends some bytes over the bus.
func RepaysStream(work, bytes float64, cores int) bool {
	const margin = 2
	onCard := bytes/busBandwidth + work/(float64(typicalCard.Processors)*processorSpeed)
	return margin*onCard < work/(float64(cores)*coreSpeed)
}

// traffic returns about how many bytes a job moves through memory.
func (j *job) traffic() float64 {
	bytes := 0
	for _, a := range j.arrays {
		bytes += a.storage.Size()
	}
	return min(float64(bytes), 4*j.work)
}

func (j *job) secondsOnHost(cores int) float64 {
	work := j.work
	if j.Meets {
		work *= barrierSlowdown
	}
	n := min(float64(cores), max(work/leastWork, 1))
	return max(work/(n*coreSpeed), j.traffic()/min(n*coreBandwidth, hostBandwidth))
}

func (j *job) secondsOn(info *driver.Info) float64 {
	speed := min(float64(max(j.plan.Busy, 1))*threadSpeed, float64(info.Processors)*processorSpeed)
	seconds := launchSeconds + max(j.work/speed, j.traffic()/max(info.Bandwidth, hostBandwidth))
	if len(j.Results) > 0 {
		seconds += busSeconds
	}
	return seconds
}

// account decides when to move. One launch seldom repays its transfers, but a run of them does. So the account collects
// the time that the GPU has saved or would have, and pays for moves from that, as one buys skis after renting them for
// their price. Time spent fetching is taken off, so a program that keeps needing its arrays back mostly stays on the CPU.
type account struct {
	credit float64
	// loss is what the latest launches have lost by staying with their arrays on the GPU.
	loss float64
}

func (a *account) charge(seconds float64) { a.credit -= seconds }

// decide reports whether to launch on the GPU, given what that gains and what it costs to go there or to stay away.
func (a *account) decide(gain, toDevice, toHost float64) bool {
	if gain <= 0 {
		if a.loss -= gain; toDevice+a.loss < toHost {
			return true
		}
		a.loss = 0
		return false
	}
	if toDevice >= toHost && a.credit+gain < toDevice-toHost {
		a.credit += gain / 2
		return false
	}
	a.credit, a.loss = min(a.credit+gain-toDevice, mostCredit), 0
	return true
}

// pays reports whether a job should run on the card. It does not open it.
func (c *Card) pays(j *job, cores int) bool {
	info, toDevice, toHost := c.info.Load(), 0.0, 0.0
	if info == nil {
		info, toDevice = &typicalCard, startSeconds
	}
	var fits bool
	if j.plan, fits = j.Plan(0, j.sizes, info); !fits || j.plan.Blocks == 0 {
		return false
	}
	for _, a := range j.arrays {
		switch m := mirrorOf(a.storage); {
		case m == nil || m.card != c || m.where() == onHost:
			toDevice += transferSeconds(a.storage.Size())
		case m.where() == onDevice:
			toHost += transferSeconds(a.storage.Size())
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if _, isBuilt := c.functions[j.Variants[j.plan.Variant].Text]; !isBuilt {
		toDevice += kernelSeconds
	}
	return c.decide(j.secondsOnHost(cores)-j.secondsOn(info), toDevice, toHost)
}
