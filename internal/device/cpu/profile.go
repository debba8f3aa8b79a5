package cpu

import (
	"strconv"
	"time"

	"github.com/blazar-lang/blazar/internal/profile/record"
)

// theHost is the member that is none.
const theHost = -1

// attachProbe gives profiled code somewhere to put its marks. Only the host and its own crew are watched.
func (w *worker) attachProbe(member int) {
	switch region := w.call.Profile; {
	case w.layout == nil:
	case region == nil || w.parent != nil && w.parent.parent != nil:
		w.thread.SetProbe(w.layout.NewProbe())
	default:
		w.thread.SetProbe(region.Probes(w.layout, w.device.pool.Workers())[1+member])
	}
}

// profile returns nil unless this worker's launches and allocations are recorded.
func (w *worker) profile() *record.Region {
	if w.parent != nil || w.layout == nil {
		return nil
	}
	return w.call.Profile
}

// stretch is a time that a member has spent on one stage of a profiled fork.
type stretch struct {
	stage      int
	start, end time.Duration
}

// timed runs some iterations of a stage, by the clock if the fork is profiled.
func (f *fork) timed(worker, index int, iterations span) {
	if f.profile == nil || iterations.lo >= iterations.hi {
		f.run(worker, index, iterations)
		return
	}
	m, start := &f.members[worker], f.profile.Now()
	f.run(worker, index, iterations)
	m.stretches = append(m.stretches, stretch{index, start, f.profile.Now()})
}

// report shares the time since the start of a fork among its stages, by how long they have kept the workers busy.
func (f *fork) report(start time.Duration) {
	busy, total := make([]time.Duration, len(f.stages)), time.Duration(0)
	for worker := range f.members {
		m := &f.members[worker]
		track := f.profile.Track("worker " + strconv.Itoa(worker+1))
		for _, s := range m.stretches {
			busy[s.stage], total = busy[s.stage]+s.end-s.start, total+s.end-s.start
			track.Worked(f.stages[s.stage].site, s.start, s.end)
		}
		m.stretches = m.stretches[:0]
	}
	perBusy := float64(f.profile.Now()-start) / float64(max(total, 1))
	for index, s := range f.stages {
		if d := time.Duration(perBusy * float64(busy[index])); s.clears {
			f.profile.Ran(record.Launch{Site: s.site, Device: f.host.layout.Device, Time: d, Bytes: float64(s.hi)})
		} else {
			f.profile.Launched(s.number, d)
		}
	}
}
