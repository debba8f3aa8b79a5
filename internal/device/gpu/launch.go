package gpu

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/mapping"
	"github.com/blazar-lang/blazar/internal/ir"
)

const (
	// mostLaunchSites is more than a module has. A serial number is a multiple of it plus the number of the site.
	mostLaunchSites = 1 << 20
	// mostUnsettled bounds the launches that follow a failure before it is seen.
	mostUnsettled = 1024
)

// job is one launch that is offered to the card. Its memory is reused.
type job struct {
	*mapping.Kernel
	number int
	work   float64
	// args has the kernel's parameters, and arrays those of them that are memory.
	args, sizes []uint64
	arrays      []use
	plan        mapping.Plan
	// These are set in a profiled run.
	bytes, flops float64
	elapsed      func() (time.Duration, error)
	launchedAt   time.Duration
	isNew        bool // the kernel has not been launched before
}

type use struct {
	param   int
	storage *array.Storage
	written bool
}

func (j *job) isWatched() bool { return len(j.Checks) > 0 || j.Endless }

// launch serves the exit in front of a parallel loop.
func (r *run) launch(host cpu.Host, number int, slots []uint64) error {
	j := r.prepare(host, number, slots)
	defer clear(j.arrays)
	ran, err := r.offer(host, j)
	if err != nil {
		return err
	}
	if slots[0] = uint64(ir.BoolBits(ran)); ran {
		return r.follow(j, slots[1:])
	}
	for _, a := range j.arrays {
		if err := r.acquire(a.storage, accessFor(a.written)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) prepare(host cpu.Host, number int, slots []uint64) *job {
	kernel, j := r.launches[number].kernel, &r.job
	params := slots[1:][:len(kernel.Params)]
	*j = job{
		Kernel: kernel, number: number, work: math.Float64frombits(slots[0]),
		args: append(j.args[:0], params...), sizes: slots[1+len(params):][:kernel.Sizes()], arrays: j.arrays[:0],
	}
	if traffic := slots[1+len(params)+len(j.sizes):]; r.isProfiled {
		j.bytes, j.flops = math.Float64frombits(traffic[0]), math.Float64frombits(traffic[1])
	}
	for k, param := range kernel.Params {
		if param.Type.Kind != ir.KindBuffer {
			continue
		}
		if storage := host.Storage(params[k]); storage != nil && storage.Size() > 0 {
			j.arrays = append(j.arrays, use{k, storage, param.Written})
		}
		j.args[k] = 0
	}
	return j
}

// offer reports whether the card has taken a job.
func (r *run) offer(host cpu.Host, j *job) (bool, error) {
	d := r.device
	if d.Auto && !r.isWorthTheCard(j) {
		return false, nil
	}
	if err := host.Drain(); err != nil {
		return false, err
	}
	for _, a := range j.arrays {
		if m := mirrorOf(a.storage); m != nil && m.card != d.card {
			if err := r.acquire(a.storage, array.ForWrite); err != nil {
				return false, err
			}
		}
		r.handlesHeld = r.handlesHeld && r.call.Handles[a.storage.Address()] == nil
	}
	ran, err := d.card.start(r, j)
	if _, unbuilt := errors.AsType[buildError](err); unbuilt && d.Auto {
		return false, nil
	} else if err != nil {
		return false, &device.Failure{Site: r.launches[j.number].site, Message: fmt.Sprintf("the GPU cannot run this: %v", err)}
	}
	return ran, nil
}

// isWorthTheCard may open the card and test it.
func (r *run) isWorthTheCard(j *job) bool {
	d := r.device
	if d.card.info.Load() == nil {
		defer r.preparing()()
	}
	return d.card.pays(j, d.host.Machine().Workers) && d.SelfTest() == nil
}

// follow gets the results of a launch, and keeps the host from running far ahead.
func (r *run) follow(j *job, results []uint64) error {
	if j.plan.Blocks == 0 {
		j.Reduce(nil, 0, results)
		return nil
	}
	if r.latest = r.launches[j.number].site; j.isWatched() || r.unsettled > 0 {
		r.unsettled++
	}
	if j.elapsed != nil {
		if err := r.record(j); err != nil {
			return err
		}
	}
	switch {
	case len(j.Results) > 0:
		report, err := r.readReport(j.ResultBytes(j.plan.Blocks))
		if err == nil {
			j.Reduce(report, j.plan.Blocks, results)
		}
		return err
	case r.unsettled >= mostUnsettled:
		return r.settle()
	case r.device.card.isFarBehind():
		return r.device.card.wait(r.ctx, r)
	}
	return nil
}

// start launches the first variant that can run. It reports false if there is none, or no room.
func (c *Card) start(r *run, j *job) (ran bool, err error) {
	info, err := c.Open()
	if err != nil {
		return false, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for first, fits := 0, false; ; first = j.plan.Variant + 1 {
		if j.plan, fits = j.Plan(first, j.sizes, info); !fits || j.plan.Blocks == 0 {
			return fits, nil
		}
		needed := j.plan.ScratchBytes
		for k, a := range j.arrays {
			if a.storage.Size() > info.LargestBytes {
				return false, nil
			}
			if !slices.ContainsFunc(j.arrays[:k], func(earlier use) bool { return earlier.storage == a.storage }) {
				needed += a.storage.Size()
			}
		}
		if needed > info.MemoryBytes {
			return false, nil
		}
		c.clock++
		for ran, err = c.attempt(r, j); errors.Is(err, driver.ErrOutOfMemory); ran, err = c.attempt(r, j) {
			if freed, err := c.makeRoom(j, needed); !freed {
				return false, err
			}
		}
		if ran || err != nil {
			return ran, err
		}
	}
}

// attempt launches the planned variant, unless that turns out to need too many registers for its block.
func (c *Card) attempt(r *run, j *job) (bool, error) {
	text, known, done := j.Variants[j.plan.Variant].Text, len(c.functions), r.preparing()
	function, err := c.functionOf(text, r.device.Cache)
	if done(); err != nil || function.Threads < j.plan.Threads {
		return false, err
	}
	var report, scratch block
	if r.report == nil && (j.isWatched() || len(j.Results) > 0) {
		if report, err = c.takeReport(); err != nil {
			return false, err
		}
		r.report = new(report)
	} else if r.report != nil {
		report = *r.report
	}
	for _, a := range j.arrays {
		m, err := c.bring(a.storage, observer{r.call.Profile, r.launches[j.number].site})
		if err != nil {
			return false, err
		}
		j.args[a.param] = uint64(m.memory)
	}
	if j.plan.ScratchBytes > 0 {
		if scratch, err = c.take(j.plan.ScratchBytes); err != nil {
			return false, err
		}
	}
	serial := c.launched.Add(1)*mostLaunchSites + uint64(j.number)
	j.args = j.plan.Args(j.args[:len(j.Params)], report.memory, scratch.memory, serial)
	launch := driver.Launch{Function: function, Blocks: j.plan.Blocks, Threads: j.plan.Threads, SharedBytes: j.plan.SharedBytes, Args: j.args}
	if r.call.Profile != nil {
		j.launchedAt, j.isNew = r.call.Profile.Now(), len(c.functions) > known
		j.elapsed, err = c.driver.Time(launch)
	} else {
		err = c.driver.Launch(launch)
	}
	if err != nil {
		return false, errors.Join(err, c.discard(scratch))
	}
	if scratch.memory != 0 {
		c.put(scratch) // whatever uses it next comes later in the queue
	}
	for _, a := range j.arrays {
		if m := mirrorOf(a.storage); a.written {
			m.moveTo(onDevice)
			m.moved = 0
		}
	}
	c.noteLaunch(j)
	return true, nil
}
