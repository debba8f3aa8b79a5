package runner

import (
	"context"
	"runtime"
	"time"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/nnet3/lower"
	"github.com/blazar-lang/blazar/internal/stage"
)

// yieldInterval is well below the 10 ms after which Go takes the processor from a goroutine in native code. Each time it
// does, its monitor wakes fifty times over, which costs the kernels a tenth of their speed.
const yieldInterval = 3 * time.Millisecond

// lane runs one batch after another in the same memory.
type lane struct {
	*Runner
	batch   *lower.Batch
	tasks   []task
	memory  lower.Memory
	args    []device.Value
	yielded time.Time
}

func (r *Runner) takeLane() *lane {
	if l, ok := r.lanes.Get().(*lane); ok {
		return l
	}
	return &lane{Runner: r, batch: r.program.NewBatch()}
}

func (l *lane) reset() {
	clear(l.tasks)
	clear(l.args[:cap(l.args)]) // they would keep an outgrown arena alive
	l.tasks = l.tasks[:0]
	l.batch.Reset()
}

// add reports whether the batch had room for a task.
func (l *lane) add(t task) bool {
	fits := l.batch.Add(t.plan)
	if fits {
		l.tasks = append(l.tasks, t)
	}
	return fits
}

// reserve makes sure that a storage holds so many 32-bit numbers, and reports whether it is new. The spare room that saves
// growing again takes no memory until it is used.
func reserve(storage **array.Storage, count int) (isNew bool, err error) {
	if *storage != nil && (*storage).Size() >= 4*count {
		return false, nil
	}
	if count > array.MaxNumbers {
		return false, array.TooLarge([]int{count})
	}
	if isLarge := *storage != nil && (*storage).Size() > 1<<21; isLarge {
		*storage = nil
		releaseGarbage()
	}
	*storage, err = array.AllocateUninitialised(4 * min(count+count/4, array.MaxNumbers))
	return true, err
}

func over[T array.Number](storage *array.Storage, count int) *array.Array {
	return array.Over(storage, array.ElemOf[T](), count)
}

// load lays the batch out and puts its inputs in place.
func (l *lane) load() error {
	defer l.charge(stage.Expand, time.Now())
	b, m := l.batch, &l.memory
	b.Lay()
	isNew, err := reserve(&m.Arena, max(b.ArenaSize, l.program.Room()))
	if err != nil {
		return err
	}
	if isNew {
		clear(array.Write[float32](over[float32](m.Arena, b.Zeros)))
	}
	m.Table = array.Borrow(b.Table, []int{len(b.Table)}).Storage()
	if _, err := reserve(&m.Input, b.InputSize); err != nil {
		return err
	}
	input := array.Overwrite[float32](over[float32](m.Input, b.InputSize))
	for i, t := range l.tasks {
		b.Supply(input, i, func(frame int) []float32 { return t.Features[t.start(frame, l.features):][:l.features] }, t.IVector)
	}
	return nil
}

// run computes the batch and returns its rows, which are good until the next.
func (l *lane) run(ctx context.Context) (rows []float32, err error) {
	defer array.CatchLost(&err)
	defer l.profiler.chore("<batching>")()
	if err := l.load(); err != nil {
		return nil, err
	}
	size, output := 0, &l.memory.Arena
	for _, t := range l.tasks {
		size += t.Rows * l.Columns()
	}
	if commands := l.batch.Commands; commands[len(commands)-1].Step.WritesOuter() {
		output = &l.memory.Output
		if _, err := reserve(output, size); err != nil {
			return nil, err
		}
	}
	for _, c := range l.batch.Commands {
		if err := l.call(ctx, c); err != nil {
			return nil, err
		}
	}
	return array.Read[float32](over[float32](*output, l.batch.OutputStart+size))[l.batch.OutputStart:], nil
}

func (l *lane) call(ctx context.Context, c lower.Command) error {
	if time.Since(l.yielded) > yieldInterval {
		runtime.Gosched()
		l.yielded = time.Now()
	}
	threads := max(l.workers/int(l.busy.Load()), 1) // idle cores help
	if _, err := reserve(&l.memory.Scratch, l.program.ScratchSize(threads)); err != nil {
		return err
	}
	l.args = c.Args(l.args[:0], l.memory, threads)
	return l.profiler.run(ctx, c, &device.Call{Args: l.args, Alone: threads == 1})
}

// emit hands over the rows of the batch, chunk by chunk.
func (l *lane) emit(rows []float32, to func(job *Job, firstRow int, rows []float32) error) error {
	defer l.profiler.chore("<writing>")()
	for _, t := range l.tasks {
		size := t.Rows * l.Columns()
		if err := to(t.job, t.firstRow, rows[:size:size]); err != nil {
			return err
		}
		rows = rows[size:]
	}
	return nil
}
