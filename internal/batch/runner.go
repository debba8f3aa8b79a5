package batch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// maxAhead is how many files may wait for an earlier one to be printed, and maxHeld how many bytes of their text.
	maxAhead = 1 << 14
	maxHeld  = 128 << 20
	// maxExplained is how many failures are shown with their source lines. The others get one line each.
	maxExplained = 5
)

type runner struct {
	*Batch
	work   Work
	keys   keys
	common string
	log    *log
	seats  *semaphore.Weighted // one for each job; work that needs all the memory takes them all
	held   atomic.Int64
	stop   context.CancelCauseFunc

	mutex  sync.Mutex
	owners map[string]string // the input that each output is for; an input owns itself
	dealt  int

	succeeded int
	failures  Failures
}

func newRunner(b *Batch, work Work, inputs []file) *runner {
	r := &runner{Batch: b, work: work, keys: newKeys(), common: commonFolder(inputs), seats: semaphore.NewWeighted(int64(b.Jobs)), owners: map[string]string{}}
	for _, f := range inputs {
		r.owners[f.key] = f.key
	}
	return r
}

// job is the work on one file.
type job struct {
	file
	turn, done chan struct{} // closed when all before it are printed, and when it has ended

	stdout, stderr heldText
	worker         int
	seats          int64
	isStreaming    bool
	outputs        []string
	stamps         []stamp // nil once they are in the journal
	err            error
}

// run returns an error only for what stops all work: a journal or an output that cannot be written.
func (r *runner) run(outer context.Context, files []file, total int) error {
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	r.stop, r.dealt = stop, total-len(files)
	r.Progress(r.dealt, total)
	inOrder, toDo := make(chan *job, maxAhead), make(chan *job)
	go func() {
		defer close(inOrder)
		defer close(toDo)
		for _, f := range files {
			if ctx.Err() != nil {
				return
			}
			j := &job{file: f, turn: make(chan struct{}), done: make(chan struct{})}
			inOrder <- j
			toDo <- j
		}
	}()
	for worker := range min(r.Jobs, len(files)) {
		go func() {
			for j := range toDo {
				j.worker = worker
				r.do(ctx, j)
				r.mutex.Lock()
				r.dealt++
				r.Progress(r.dealt, total)
				r.mutex.Unlock()
				close(j.done)
			}
		}()
	}
	for j := range inOrder {
		close(j.turn)
		<-j.done
		r.conclude(ctx, j)
	}
	if outer.Err() != nil {
		return nil
	}
	return context.Cause(ctx)
}

func (r *runner) do(ctx context.Context, j *job) {
	input := stampOf(j.key)
	j.stdout, j.stderr = heldText{runner: r, job: j, to: r.Stdout}, heldText{runner: r, job: j, to: r.Stderr}
	if j.err = r.attempt(ctx, j, 1); errors.Is(j.err, array.ErrOutOfMemory) && r.Jobs > 1 && !j.isStreaming {
		j.stdout.drop()
		j.stderr.drop()
		j.err = r.attempt(ctx, j, r.Jobs)
	}
	if j.err != nil {
		return
	}
	j.stamps = []stamp{input}
	for _, path := range j.outputs {
		if path == j.key { // it has replaced its input
			j.stamps[0] = stampOf(path)
		} else {
			j.stamps = append(j.stamps, stampOf(path))
		}
	}
	if j.stdout.text.Len() == 0 { // a kill can lose nothing, so it need not wait for its turn
		r.record(j)
	}
}

func (r *runner) attempt(ctx context.Context, j *job, seats int) (err error) {
	j.seats = int64(seats)
	r.takeSeats(j)
	defer r.seats.Release(j.seats)
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in Blazar itself: %v\n%s", fault, debug.Stack())
		}
	}()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	watched := datafile.WithWatcher(ctx, func(path, temporary string) error { return r.claim(j, r.keys.of(path), temporary) })
	return r.work(watched, Item{Path: j.path, Name: strings.TrimPrefix(j.key, r.common), Worker: j.worker, Stdout: &j.stdout, Stderr: &j.stderr})
}

func (r *runner) takeSeats(j *job) {
	_ = r.seats.Acquire(context.Background(), j.seats) // which cannot fail; after an interrupt the holders leave soon
}

// claim lets a job write a file, unless that would destroy another job's result or input.
func (r *runner) claim(j *job, output, temporary string) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch owner, isOwned := r.owners[output]; {
	case !isOwned || owner == j.key:
	case owner == output:
		return errors.New("it is another input of this batch; write to a folder that the pattern does not match")
	default:
		return fmt.Errorf("it is also the output for %s; give each file an output of its own", owner)
	}
	if _, isOwned := r.owners[output]; !isOwned || output == j.key && !slices.Contains(j.outputs, output) {
		r.owners[output], j.outputs = j.key, append(j.outputs, output)
	}
	return r.check(r.log.writing(j.key, output, temporary), "the journal")
}

func (r *runner) record(j *job) {
	if j.stamps != nil {
		j.err, j.stamps = r.check(r.log.finished(j.stamps), "the journal"), nil
	}
}

// check stops the batch if something could not be written.
func (r *runner) check(err error, what string) error {
	if err != nil {
		err = fmt.Errorf("cannot write %s: %w", what, err)
		r.stop(err)
	}
	return err
}

// conclude prints a job's text, and only then counts it as finished. One that was cut short leaves no trace.
func (r *runner) conclude(ctx context.Context, j *job) {
	if j.err != nil && ctx.Err() != nil && errors.Is(j.err, context.Canceled) {
		return
	}
	_ = j.stderr.flush() // warnings are no results
	if r.check(j.stdout.flush(), "what the program prints") != nil {
		return
	}
	if r.record(j); j.err == nil {
		r.succeeded++
		return
	}
	explanation := strings.TrimSuffix(source.Render(j.err), "\n")
	if r.failures = append(r.failures, Failure{j.path, j.err}); len(r.failures) > maxExplained {
		explanation, _, _ = strings.Cut(explanation, "\n")
	}
	r.say("%s failed: %s", j.path, explanation)
}

// heldText keeps what a job prints until its turn. If too much is held, the job waits for that turn, and then prints directly.
type heldText struct {
	runner *runner
	job    *job
	to     io.Writer
	text   bytes.Buffer
}

func (h *heldText) Write(text []byte) (int, error) {
	r, j := h.runner, h.job
	h.text.Write(text)
	if r.held.Add(int64(len(text))) > maxHeld && !j.isStreaming {
		r.seats.Release(j.seats) // an earlier job may need them all
		<-j.turn
		r.takeSeats(j)
		j.isStreaming = true
	}
	if j.isStreaming {
		return len(text), h.flush()
	}
	return len(text), nil
}

func (h *heldText) flush() (err error) {
	if h.text.Len() > 0 {
		_, err = h.to.Write(h.text.Bytes())
	}
	h.drop()
	return err
}

func (h *heldText) drop() {
	h.runner.held.Add(-int64(h.text.Len()))
	h.text = bytes.Buffer{}
}
