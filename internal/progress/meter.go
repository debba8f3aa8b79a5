// Package progress shows how far a long run has come, on one line of a terminal.
//
// Work only leaves numbers with a Meter, which travels in the run's context. A goroutine looks at them ten times a
// second, so no loop and no launch reads a clock or waits for the terminal. Output that goes through Guard
// appears above the line, whole.
package progress

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/blazar-lang/blazar/internal/source"
)

const (
	tick = 100 * time.Millisecond
	// loopDelay and kernelDelay are how long work runs before it is shown.
	loopDelay   = 300 * time.Millisecond
	kernelDelay = 2 * time.Second
	// patience is the least time without a report after which a loop is taken to have ended.
	patience = 2 * time.Second
	maxLoops = 8

	eraseLine = "\r\x1b[K"
)

// Kernel is a launch that is running. Its methods are called from another goroutine.
type Kernel interface {
	// Progress returns the kernel's place, and the share of its work that is done, from 0 to 1.
	Progress() (site *source.Site, share float64)
}

// Meter is the status line of a terminal. It is safe for concurrent use. A nil Meter shows nothing.
type Meter struct {
	terminal io.Writer
	columns  func() int
	stop     chan struct{}

	mutex   sync.Mutex
	now     time.Duration // as of the latest tick
	loops   []*loop       // outer ones first
	kernels []watched
	line    string // that the terminal shows
	// midLine says that the cursor stands after guarded output, which drawing would overwrite.
	midLine bool
}

type loop struct {
	label       string
	done, total float64
	first       float64 // what was done at the start
	start, seen time.Duration
	longestGap  time.Duration
}

type watched struct {
	Kernel
	start time.Duration
}

// IsTerminal reports whether w is one.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Open returns a meter that draws on w until it is closed, or nil if w is no terminal.
func Open(w io.Writer) *Meter {
	if !IsTerminal(w) || !enableEscapes(w.(*os.File)) {
		return nil
	}
	descriptor := int(w.(*os.File).Fd())
	m := &Meter{terminal: w, stop: make(chan struct{}), columns: func() int {
		if columns, _, err := term.GetSize(descriptor); err == nil && columns > 0 {
			return columns
		}
		return 80
	}}
	go m.keepTime()
	return m
}

func (m *Meter) keepTime() {
	start, ticker := time.Now(), time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			m.advance(time.Since(start))
		case <-m.stop:
			return
		}
	}
}

func (m *Meter) advance(now time.Duration) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.now = now
	m.draw(m.describe())
}

// Clear forgets the loops, and erases the line.
func (m *Meter) Clear() {
	if m != nil {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.loops = nil
		m.draw("")
	}
}

// Close clears the meter for good.
func (m *Meter) Close() {
	if m != nil {
		m.Clear()
		close(m.stop)
	}
}

type contextKey struct{}

// NewContext returns a context that carries the meter.
func NewContext(ctx context.Context, m *Meter) context.Context {
	if m == nil {
		return ctx
	}
	return context.WithValue(ctx, contextKey{}, m)
}

// From returns the meter of a context, or nil.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(contextKey{}).(*Meter)
	return m
}

// Report says how much a loop has done. Loops are told apart by label and total. One ends when all is done, and
// starts afresh when less is done than before. An infinite total is one that is not known.
func (m *Meter) Report(label string, done, total float64) {
	if m == nil {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	i := slices.IndexFunc(m.loops, func(l *loop) bool { return l.total == total && l.label == label })
	if i < 0 {
		i = min(len(m.loops), maxLoops-1)
		m.loops = append(m.loops[:i], &loop{label: label, total: total, done: total})
	}
	l := m.loops[i]
	if done >= total {
		m.loops = slices.Delete(m.loops, i, i+1)
		return
	}
	if done < l.done {
		l.first, l.start, l.seen, l.longestGap = done, m.now, m.now, 0
	}
	l.done, l.seen, l.longestGap = done, m.now, max(l.longestGap, m.now-l.seen)
}

// Watch shows a kernel once it has run for two seconds, until Unwatch. The meter must not be nil.
func (m *Meter) Watch(k Kernel) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.kernels = append(m.kernels, watched{k, m.now})
}

// Unwatch says that a kernel has ended. Its methods are not called again.
func (m *Meter) Unwatch(k Kernel) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.kernels = slices.DeleteFunc(m.kernels, func(w watched) bool { return w.Kernel == k })
}

// draw replaces the line. A terminal that cannot be written to is no reason to stop the work.
func (m *Meter) draw(line string) {
	if line != m.line && !m.midLine {
		m.line = line
		_, _ = io.WriteString(m.terminal, eraseLine+line)
	}
}

// Guard returns a writer to w that keeps its text and the meter's line from tearing each other.
func (m *Meter) Guard(w io.Writer) io.Writer {
	if m == nil {
		return w
	}
	return guard{m, w}
}

type guard struct {
	*Meter
	out io.Writer
}

func (g guard) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	line := g.line
	g.draw("")
	n, err := g.out.Write(text)
	g.midLine = text[len(text)-1] != '\n'
	g.draw(line)
	return n, err
}
