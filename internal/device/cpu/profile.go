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

// timesheet is how a member has spent a profiled fork. Tiles take microseconds, too little to record each.
type timesheet struct {
	start time.Duration
	busy  []time.Duration // by stage; empty if the member has had no work
}

// timed runs some iterations of a stage, by the clock if the fork is profiled.
func (f *fork) timed(worker, index int, iterations span) {
	if f.profile == nil || iterations.lo >= iterations.hi {
		f.run(worker, index, iterations)
		return
	}
	sheet, start := &f.members[worker].timesheet, f.profile.Now()
	if len(sheet.busy) == 0 {
		sheet.start, sheet.busy = start, append(sheet.busy, make([]time.Duration, len(f.stages))...)
	}
	f.run(worker, index, iterations)
	sheet.busy[index] += f.profile.Now() - start
}

// report shares the time since the start of a fork among its stages, by how long they have kept the workers busy.
// A worker's track shows them one after another.
func (f *fork) report(start time.Duration) {
	busy, total := make([]time.Duration, len(f.stages)), time.Duration(0)
	for worker := range f.members {
		sheet := &f.members[worker].timesheet
		track, at := f.profile.Track("worker "+strconv.Itoa(worker+1)), sheet.start
		for index, d := range sheet.busy {
			if d > 0 {
				track.Worked(f.stages[index].site, at, at+d)
			}
			at, busy[index], total = at+d, busy[index]+d, total+d
		}
		sheet.busy = sheet.busy[:0]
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
