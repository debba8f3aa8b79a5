package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/blazar-lang/blazar/internal/progress"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func controlRows() []row {
	return []row{
		{"assert(condition, ...message)", assert, "Raises an error unless the condition holds, for every element of an array."},
		{"unassert(condition)", nothing, "Withdraws a hint. It does nothing."},
		{"error(...message)", raise, "Raises an error, with its arguments joined as by print."},
		{"tic()", tic, "Starts the timer."},
		{"toc(label?: string)", toc, "The milliseconds since tic, or without one since Blazar started. It prints them too, unless the label is \"\"."},
		{"pause(milliseconds: number)", pause, "Waits, and meanwhile serves the events of figures and forms."},
		{"progress(done: number, total?: number, label?: string)", showProgress, "Shows on a terminal how far a loop has come, with the time left, until all is done. Without a total, done is a share from 0 to 1. The loops around the call run in order, so call it from the outermost."},
		{"max_block_size(kernel, dims?)", blockSize, "The largest block of at most 1024 threads that divides dims. The kernel may be left out."},
		{"opt_block_size(kernel, dims?)", blockSize, "The same as max_block_size."},
	}
}

func nothing(call) (value.Value, error) { return none, nil }

func assert(c call) (value.Value, error) {
	holds, err := value.Truth(c.args[0])
	switch {
	case holds || err != nil:
		return c.done(err)
	case c.has(1):
		return none, failure("assertion failed: ", c.args[1:])
	default:
		return none, errors.New("assertion failed")
	}
}

func raise(c call) (value.Value, error) { return none, failure("", c.args) }

// failure returns the error whose message is some text, and then what print shows for some values.
func failure(text string, values []value.Value) error {
	message, err := printed(values)
	return cmp.Or(err, errors.New(text+message))
}

type timer struct{ start time.Time }

var processStart = time.Now()

func (c call) timer() *timer { return stateOf(c.Thread, func() *timer { return &timer{processStart} }) }

// WaitKey is the key under which a thread's State may hold a func(context.Context) error that waits for a GPU.
type WaitKey struct{}

// awaitDevice keeps work that has only been launched on the right side of the timer.
func (c call) awaitDevice() error {
	if wait, ok := c.State(WaitKey{}, func() any { return nil }).(func(context.Context) error); ok {
		return wait(c.Context())
	}
	return nil
}

func tic(c call) (value.Value, error) {
	err := c.awaitDevice()
	c.timer().start = time.Now()
	return none, err
}

func toc(c call) (value.Value, error) {
	if err := c.awaitDevice(); err != nil {
		return none, err
	}
	milliseconds, label := time.Since(c.timer().start).Seconds()*1000, "Elapsed time"
	if c.has(0) {
		label = c.text(0)
	}
	if label == "" {
		return c.scalar(milliseconds), nil
	}
	return c.scalar(milliseconds), c.writeLine(fmt.Sprintf("%s: %.3f ms", label, milliseconds))
}

func pause(c call) (value.Value, error) {
	return none, GalleryOf(c.Thread).Pause(c.Context(), durationOf(c.number(0)))
}

// durationOf takes NaN for no time, and stops at a century.
func durationOf(milliseconds float64) time.Duration {
	const century = 100 * 365 * 24 * 3600e3
	if milliseconds > 0 {
		return time.Duration(min(milliseconds, century) * float64(time.Millisecond))
	}
	return 0
}

func showProgress(c call) (value.Value, error) {
	done, total, label := c.number(0), c.numberOr(1, 1), ""
	if c.has(2) {
		label = c.text(2)
	}
	if math.IsNaN(done) || math.IsNaN(total) {
		return c.fail("the amounts cannot be NaN")
	}
	progress.From(c.Context()).Report(label, done, total)
	return none, nil
}

func blockSize(c call) (value.Value, error) {
	dims := c.args[len(c.args)-1:]
	block, err := value.Extents(dims)
	if err != nil {
		return c.fail("%w", err)
	}
	if len(block) == 0 || slices.Min(block) < 0 {
		return c.fail("%s is not a size", dims[0])
	}
	return value.IntVector(value.FitBlock(block)...)
}
