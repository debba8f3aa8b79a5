package record

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/source"
)

// clockedMoves is how many moves of a cursor read the clock: about two milliseconds' worth.
const clockedMoves = 40_000

// Cursor is where one interpreter is. Only that interpreter's goroutine may use it.
type Cursor struct {
	recorder *Recorder
	root     *Line
	at       atomic.Pointer[Line] // nil while the interpreter is idle
	moves    int
	made     array.Tally // as of the last move

	functions    map[any]*Function
	defined      []*Function // in order
	byName       map[string][]*Function
	activations  []*activation
	regions      []*Region
	compilations map[place]*compilation
	transfers    map[direction]*traffic
	suspects     []suspect
	workers      map[string]*Track

	// mutex guards what the sampler touches.
	mutex     sync.Mutex
	isSampled bool
	charged   time.Duration
	own       Track
}

// NewCursor returns an idle cursor.
func (r *Recorder) NewCursor() *Cursor {
	c := &Cursor{
		recorder: r, functions: map[any]*Function{}, byName: map[string][]*Function{}, compilations: map[place]*compilation{},
		transfers: map[direction]*traffic{}, workers: map[string]*Track{},
	}
	c.root = c.newActivation(c.Function(c, "<program>", source.Span{}), nil).entry
	c.root.calls = 1
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.cursors = append(r.cursors, c)
	return c
}

// Root is the line that calls everything else.
func (c *Cursor) Root() *Line { return c.root }

// At returns the current line, or nil.
func (c *Cursor) At() *Line { return c.at.Load() }

// Now returns the time since the run began. Any goroutine may ask.
func (c *Cursor) Now() time.Duration { return c.recorder.now() }

// Move charges the time from now on to a line, or with nil to none.
func (c *Cursor) Move(to *Line) {
	from := c.at.Load()
	if made := array.Made(); made != c.made {
		if from != nil && from.region == nil { // which says itself what it allocates
			from.allocated(made.Count-c.made.Count, made.Bytes-c.made.Bytes)
		}
		c.made = made
	}
	if to != nil {
		to.visits++
	}
	if c.moves < clockedMoves || to == nil || from == nil {
		c.moves++
		c.moveExactly(to)
	} else {
		c.at.Store(to)
	}
}

func (c *Cursor) moveExactly(to *Line) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.charge()
	c.isSampled = c.moves >= clockedMoves
	c.at.Store(to)
}

func (c *Cursor) charge() {
	now := c.Now()
	if line := c.at.Load(); line != nil {
		line.spent[line.class()] += now - c.charged
		c.own.extend(line.activity(), c.charged, now)
	}
	c.charged = now
}

func (c *Cursor) sample() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.isSampled {
		c.charge()
	}
	if line := c.at.Load(); line != nil && line.region != nil {
		line.region.sample()
	}
}

type compilation struct {
	requests, misses int
	time             time.Duration
}

// Compile times a request for the region that starts at a place. The work reports whether it missed the caches.
func (c *Cursor) Compile(start *source.Site, work func() (missed bool)) {
	back, line := c.At(), c.At().Resolve(start)
	total, began := c.compilationAt(line), c.Now()
	c.Move(back)
	c.moveExactly(c.root.Call(c.compiler()))
	if total.requests++; work() {
		total.misses++
	}
	c.moveExactly(back)
	c.made = array.Made()
	total.time += c.Now() - began
}

func (c *Cursor) compilationAt(line *Line) *compilation {
	if c.compilations[line.place()] == nil {
		c.compilations[line.place()] = &compilation{}
	}
	return c.compilations[line.place()]
}

func (c *Cursor) compiler() *Function { return c.Function(compilerKey{}, compilerName, source.Span{}) }

const compilerName = "<compiler>"

type compilerKey struct{}

type direction struct {
	place
	toDevice bool
}

type traffic struct {
	count, bytes int64
	time         time.Duration
}

func (c *Cursor) worker(name string) *Track {
	if c.workers[name] == nil {
		c.workers[name] = &Track{}
	}
	return c.workers[name]
}
