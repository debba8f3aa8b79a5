package runner

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/blazar-lang/blazar/internal/array"
)

const (
	// tasksAhead bounds what has been read but not begun.
	tasksAhead = 32
	// patience is how long a batch that has room waits for more input. Its sender may be waiting for the results.
	patience = 10 * time.Millisecond
)

// stream is one call of Stream.
type stream struct {
	*Runner
	emit func(job *Job, firstRow int, rows []float32) error

	queue chan task
	// readError is set before the queue is closed.
	readError error

	// taking guards held, a task that the latest batch had no room for, and emitted, which is closed when that batch is out.
	taking  sync.Mutex
	held    *task
	emitted chan struct{}
}

// Stream computes jobs until next returns nil. Next runs ahead on a goroutine of its own, and a call of it may outlast a
// stream that fails. Emit gets the rows of the results in order, one call at a time and in several pieces for a job;
// they are good only during the call.
//
// An error of next, or in the shape of a job, is returned once all earlier jobs have been emitted.
func (r *Runner) Stream(ctx context.Context, next func() (*Job, error), emit func(job *Job, firstRow int, rows []float32) error) error {
	s := &stream{Runner: r, emit: emit, queue: make(chan task, tasksAhead), emitted: make(chan struct{})}
	close(s.emitted)
	group, ctx := errgroup.WithContext(ctx)
	go s.read(ctx, next)
	var err error
	if r.options.Profile != nil {
		err = s.work(ctx)
	} else {
		for range max(r.workers, 2) { // one may be held up by its reader
			group.Go(func() error { return s.work(ctx) })
		}
	}
	if err = cmp.Or(err, group.Wait()); err != nil {
		return err
	}
	return s.readError
}

// Compute returns the whole result of a job.
func (r *Runner) Compute(ctx context.Context, job *Job) ([]float32, error) {
	result, err := array.New(array.Float32, job.Rows(), r.Columns())
	if err != nil {
		return nil, err
	}
	pending, all := job, array.Overwrite[float32](result)
	err = r.Stream(ctx, func() (next *Job, _ error) {
		next, pending = pending, nil
		return next, nil
	}, func(_ *Job, firstRow int, rows []float32) error {
		copy(all[firstRow*r.Columns():], rows)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

func (s *stream) read(ctx context.Context, next func() (*Job, error)) {
	defer close(s.queue)
	for {
		job, err := next()
		var tasks []task
		if job != nil && err == nil {
			tasks, err = s.tasksOf(job)
		}
		if s.readError = err; job == nil || err != nil {
			return
		}
		for _, t := range tasks {
			select {
			case s.queue <- t:
			case <-ctx.Done():
				s.readError = ctx.Err()
				return
			}
		}
	}
}

// work runs batches until there are none.
func (s *stream) work(ctx context.Context) error {
	l := s.takeLane()
	for {
		turn, done, err := s.fill(ctx, l)
		if err != nil || len(l.tasks) == 0 {
			s.lanes.Put(l)
			return err
		}
		s.cores <- struct{}{}
		s.busy.Add(1)
		rows, err := l.run(ctx)
		s.busy.Add(-1)
		if <-s.cores; err != nil {
			return err
		}
		select {
		case <-turn:
		case <-ctx.Done():
			return ctx.Err()
		}
		s.busy.Add(1)
		err = l.emit(rows, s.emit)
		if s.busy.Add(-1); err != nil {
			return err
		}
		close(done)
	}
}

// fill gives a lane the next tasks. Turn is closed when all before them have been emitted, and done is for it to close.
func (s *stream) fill(ctx context.Context, l *lane) (turn, done chan struct{}, err error) {
	defer s.profiler.chore("<reading and planning>")()
	s.taking.Lock()
	defer s.taking.Unlock()
	if l.reset(); s.held != nil {
		l.add(*s.held)
		s.held = nil
	}
	var timeout <-chan time.Time
	for isOpen := true; isOpen; {
		if len(l.tasks) > 0 && len(s.queue) == 0 {
			timeout = time.After(patience)
		}
		var t task
		select {
		case t, isOpen = <-s.queue:
			if timeout = nil; isOpen && !l.add(t) {
				s.held, isOpen = &t, false
			}
		case <-timeout:
			isOpen = false
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
	turn, s.emitted = s.emitted, make(chan struct{})
	return turn, s.emitted, nil
}
