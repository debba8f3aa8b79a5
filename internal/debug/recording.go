package debug

import (
	"math"
	"slices"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

const (
	// RecordingBytes is the memory that all recordings share equally for their arrays.
	RecordingBytes = 512 << 20
	// mostFrames and mostChanges bound a recording of something small.
	mostFrames, mostChanges = 1 << 12, 1 << 16
)

// Recorder asks for a value to be kept in each round of a loop.
type Recorder struct {
	Expression string
	Path       string
	// Line starts or ends the loop. Any other stands for the outermost loop of its function around it.
	Line int
}

// Recording is what a Recorder has kept. When it is full it drops every other value, and so always spans the whole
// run. It is safe for concurrent use.
type Recording struct {
	Recorder
	places []place

	mutex   sync.Mutex
	problem error
	rounds  int
	frames  thinned[Sample]
	bytes   int // of the frames
	changes thinned[float64]
	latest  Sample
	// low and high are the range of the finite numbers in all rounds.
	low, high float64
}

// thinned keeps every stride'th item of a sequence.
type thinned[T any] struct {
	items        []T
	stride, seen int
}

func (t *thinned[T]) add(item T) (kept bool) {
	t.stride = max(t.stride, 1)
	if kept = t.seen%t.stride == 0; kept {
		t.items = append(t.items, item)
	}
	t.seen++
	return kept
}

func (t *thinned[T]) halve() {
	kept := make([]T, 0, len(t.items))
	for i := 0; i < len(t.items); i += 2 {
		kept = append(kept, t.items[i])
	}
	t.items, t.stride = kept, 2*t.stride
}

// SetRecorders replaces them all. One that stays as it was keeps what it has recorded.
func (d *Debugger) SetRecorders(wanted []Recorder) {
	d.change(func() {
		var list []*Recording
		for _, spec := range wanted {
			if k := slices.IndexFunc(d.recordings, func(r *Recording) bool { return r.Recorder == spec }); k < 0 {
				list = append(list, newRecording(spec, d.files))
			} else if !slices.Contains(list, d.recordings[k]) {
				list = append(list, d.recordings[k])
			}
		}
		d.recordings, d.changed = list, d.changed || !slices.Equal(d.recordings, list)
	})
}

func newRecording(spec Recorder, in *files) *Recording {
	r := &Recording{Recorder: spec, low: math.Inf(1), high: math.Inf(-1)}
	places, err := in.places(spec.Path)
	if err == nil {
		err = checkExpression(spec.Expression)
	}
	if r.problem = err; err == nil {
		if r.places = eachRound(places, spec.Line); r.places == nil {
			r.problem = errNoCode
		}
	}
	return r
}

// Recording returns that of an expression, or nil.
func (d *Debugger) Recording(expression string) *Recording {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if k := slices.IndexFunc(d.recordings, func(r *Recording) bool { return r.Expression == expression }); k >= 0 {
		return d.recordings[k]
	}
	return nil
}

// counter returns the variable of the loop whose rounds are recorded, with its value, if it has one.
func (r *Recording) counter(frame *value.Frame) Variable {
	if loop, ok := r.places[0].Node.(*syntax.For); ok && r.places[0].IsEnd && frame.Slots[loop.Var.Binding.Slot].IsNumber() {
		return Variable{Name: loop.Var.Text, value: frame.Slots[loop.Var.Binding.Slot]}
	}
	return Variable{}
}

// add takes the value of the next round, or the error of evaluating it.
func (r *Recording) add(frame *value.Frame, v value.Value, err error, mostBytes int) {
	var sample Sample
	if err == nil {
		sample, err = keptSample(v, mostBytes/3) // beside the first and the one before
	}
	change, extent := sample.Number, figure.Range{Low: r.low, High: r.high} // which only this goroutine writes, as it does latest
	if err == nil && sample.Array != nil {
		change, extent = difference(sample.Array, r.latest.Array), figure.ExtentOf(sample.Array, 0, sample.Array.Len())
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.rounds++
	if r.problem = err; err != nil {
		r.changes.add(math.NaN())
	} else {
		sample.Round, r.low, r.high = r.rounds, min(r.low, extent.Low), max(r.high, extent.High)
		sample.Counter = r.counter(frame)
		r.latest = sample
		if r.frames.add(sample) {
			r.bytes += sample.bytes()
		}
		r.changes.add(change)
	}
	if len(r.changes.items) > mostChanges {
		r.changes.halve()
	}
	for len(r.frames.items) > mostFrames || len(r.frames.items) > 1 && r.bytes+2*sample.bytes() > mostBytes {
		r.frames.halve()
		r.bytes = 0
		for _, frame := range r.frames.items {
			r.bytes += frame.bytes()
		}
	}
}

// difference returns the root mean square of that between two arrays, or NaN if the one before is nil or has another shape.
func difference(now, before *array.Array) float64 {
	if before == nil || !slices.Equal(now.Shape(), before.Shape()) {
		return math.NaN()
	}
	var old []float64
	sum := 0.0
	for start, block := range now.Reals() {
		old = slices.Grow(old[:0], len(block))[:len(block)]
		before.CopyReals(old, start)
		for i, x := range block {
			sum += (x - old[i]) * (x - old[i])
		}
	}
	return math.Sqrt(sum / float64(now.Len()))
}

// Replay is a recording at one moment, with one of its rounds.
type Replay struct {
	// Line is where the values are taken, or 0.
	Line int
	// Problem is that of the latest round, or of the recorder itself.
	Problem error
	// Rounds have been recorded, of which one in Stride is kept, and the latest.
	Rounds, Stride int
	// Sample has the round 0 if there is none.
	Sample Sample
	// Range has the finite numbers of all its arrays, so that all are drawn alike. It is nil if they do not differ.
	Range *figure.Range
	// Changes has rounds, each with a number itself, or with the root mean square of an array's difference from the
	// round before. All are finite.
	Changes [][2]float64
}

// Replay returns the kept round that is nearest to one, or the latest for 0, and at most so many points of change.
func (r *Recording) Replay(round, points int) Replay {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	replay := Replay{Problem: r.problem, Rounds: r.rounds, Stride: max(r.frames.stride, 1), Sample: r.latest, Changes: [][2]float64{}}
	if r.places != nil {
		replay.Line = r.places[0].line()
	}
	if r.low < r.high {
		replay.Range = &figure.Range{Low: r.low, High: r.high}
	}
	distance := func(s Sample) int { return max(s.Round-round, round-s.Round) }
	for _, frame := range r.frames.items {
		if round > 0 && distance(frame) < distance(replay.Sample) {
			replay.Sample = frame
		}
	}
	// Of changes that share a place in the plot the largest stands for all, so that no spike is lost.
	group := (len(r.changes.items)-1)/points + 1
	for i, change := range r.changes.items {
		point, last := [2]float64{float64(1 + i*r.changes.stride), change}, len(replay.Changes)-1
		switch {
		case math.IsNaN(change) || math.IsInf(change, 0):
		case last < 0 || int(replay.Changes[last][0]-1)/r.changes.stride/group < i/group:
			replay.Changes = append(replay.Changes, point)
		case math.Abs(change) > math.Abs(replay.Changes[last][1]):
			replay.Changes[last] = point
		}
	}
	return replay
}
