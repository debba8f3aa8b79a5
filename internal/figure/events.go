package figure

import (
	"context"
	"image"
	"slices"
	"time"
)

const (
	// maxInputs is the most clicks that wait for a busy program. A control's latest value always finds room.
	maxInputs = 256
	// maxNesting is how many handlers may wait inside one another.
	maxNesting = 32
)

// Event lists the functions that serve something that the user does.
type Event struct{ handlers []Handler }

// Handler serves an event. It is given the row and column of a chosen pixel, and otherwise nothing.
type Handler func(point ...int) error

// Input is something that a user has done to a control or a figure.
type Input struct {
	// Target is the ID of either.
	Target string
	// Value or Text is a control's new state.
	Value float64
	Text  string
	// Row and Column are a figure's chosen pixel.
	Row, Column int
	// Stamp becomes the control's, so that a viewer can tell when the program has caught up with it.
	Stamp float64
}

type queued struct {
	Input
	control *Control
	figure  *Figure
}

// slides reports whether only the latest of a run of inputs matters.
func (q queued) slides() bool {
	return q.control != nil && (q.control.Kind == Slider || q.control.Kind == SpinButton)
}

// Post leaves an input for the program, and returns at once. One for a target that has gone is dropped.
func (s *Screen) Post(input Input) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	next := queued{input, s.control(input.Target), s.figure(input.Target)}
	if s.stage == Finished || s.stage == Failed || next.control == nil && !next.figure.canSelect(input.Row, input.Column) {
		return
	}
	defer s.stirred.fire()
	full, hasState := len(s.inputs) >= maxInputs, next.control != nil && next.control.Kind != Button
	for i, earlier := range slices.Backward(s.inputs) {
		if bothSlide := next.slides() && earlier.slides(); !full && !bothSlide {
			break // a click must see the values that the controls had then
		}
		if hasState && earlier.control == next.control {
			s.inputs[i] = next
			return
		}
	}
	if !full || hasState {
		s.inputs = append(s.inputs, next)
	}
}

func (f *Figure) canSelect(row, column int) bool {
	return f != nil && len(f.OnSelectPoint.handlers) > 0 && f.Image != nil && image.Pt(column, row).In(f.Image.Plane(nil).Bounds())
}

func (s *Screen) control(id string) *Control {
	for _, window := range s.windows {
		if window.Form != nil && window.Form.controls[id] != nil {
			return window.Form.controls[id]
		}
	}
	return nil
}

// Listen adds a handler to an event.
func (g *Gallery) Listen(event *Event, handler Handler) {
	g.listening = true
	g.screen.edit(func() { event.handlers = append(event.handlers, handler) })
}

// ServeAfterDrawing is Serve for a call that a handler may make without meaning to be interrupted.
func (g *Gallery) ServeAfterDrawing() error {
	if g.nesting > 0 {
		return nil
	}
	// The interrupted code may be about to label the figure that it has just drawn.
	defer func(current, window *Figure) { g.current, g.window = current, window }(g.current, g.window)
	return g.Serve()
}

// Serve runs the handlers of the inputs that are waiting, and of no later ones, so that a drag cannot starve the program.
func (g *Gallery) Serve() error {
	if g.screen == nil || g.nesting >= maxNesting {
		return nil
	}
	var waiting int
	g.screen.locked(func() { waiting = len(g.screen.inputs) })
	for range waiting {
		if input, ok := g.take(); ok {
			if err := g.raise(input); err != nil {
				return err
			}
		}
	}
	return nil
}

// take applies the next input. A slider waits for the handler of another, which would otherwise draw its stale frame last.
func (g *Gallery) take() (input queued, ok bool) {
	s := g.screen
	s.locked(func() {
		i := slices.IndexFunc(s.inputs, func(q queued) bool { return !g.sliding || !q.slides() })
		if i < 0 {
			return
		}
		input = s.inputs[i]
		s.inputs = slices.Delete(s.inputs, i, i+1)
		ok = input.control == nil || input.control.accept(input.Input)
		s.changed.fire()
	})
	return input, ok
}

func (g *Gallery) raise(input queued) error {
	defer func(sliding bool) { g.nesting, g.sliding = g.nesting-1, sliding }(g.sliding)
	g.nesting, g.sliding = g.nesting+1, g.sliding || input.slides()
	var event *Event
	var point []int
	if input.control != nil {
		event = &input.control.Event
	} else {
		event, point = &input.figure.OnSelectPoint, []int{input.Row, input.Column}
	}
	for _, handler := range event.handlers {
		if err := handler(point...); err != nil {
			return err
		}
	}
	return nil
}

// serveWhile serves events for as long as a condition holds, or until the timer fires.
func (g *Gallery) serveWhile(ctx context.Context, timer <-chan time.Time, condition func() bool) error {
	for {
		var stirred <-chan struct{}
		if g.screen != nil {
			stirred = g.screen.nextStir()
		}
		if err := g.Serve(); err != nil || !condition() {
			return err
		}
		select {
		case <-stirred:
		case <-timer:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Pause serves events for a while.
func (g *Gallery) Pause(ctx context.Context, duration time.Duration) error {
	if duration <= 0 {
		return g.Serve()
	}
	return g.serveWhile(ctx, time.After(duration), func() bool { return true })
}

// Wait serves events until a form is closed.
func (g *Gallery) Wait(ctx context.Context, form *Form) error {
	return g.serveWhile(ctx, nil, func() bool { return g.IsOpen(form) })
}

// ServeToTheEnd follows the end of the program. If that has left any handlers, they run until all windows are closed
// or ctx ends, which is no failure any more.
func (g *Gallery) ServeToTheEnd(ctx context.Context) error {
	if !g.listening || !g.screen.isOpen(nil) {
		return nil
	}
	g.screen.enter(Listening, "")
	if err := g.serveWhile(ctx, nil, g.screen.HasWindows); ctx.Err() == nil {
		return err
	}
	return nil
}

// IsShowing reports whether the window of the current figure is open. Once it has said no, the next figure has a new window.
func (g *Gallery) IsShowing() bool {
	switch {
	case g.current == nil && g.forms > 0:
		return g.screen.isOpen(nil)
	case g.current == nil:
		return g.screen != nil
	case g.screen.isOpen(g.current.display.window):
		return true
	case g.screen != nil && g.window == g.current:
		g.screen.locked(func() {
			if g.window.display.window.closed {
				g.window = nil
			}
		})
	}
	return false
}

// pacer spaces out the frames of an animation. A frame ends where the program draws in a place for the second time.
type pacer struct {
	period time.Duration
	due    time.Time
	drawn  map[spot]bool
}

type spot struct {
	display *Display
	place   Place
}

// SetFramePeriod sets the least time between two frames, or with 0 lifts it.
func (g *Gallery) SetFramePeriod(period time.Duration) {
	if period != g.pacer.period {
		g.pacer = pacer{period, time.Now().Add(period), map[spot]bool{}}
	}
}

// Pace precedes a drawing in a display, or in a window if that is nil. It waits if the drawing starts a frame too soon.
func (g *Gallery) Pace(ctx context.Context, display *Display) error {
	p, at := &g.pacer, spot{display: display}
	if p.period == 0 || !g.screen.isOpen(nil) {
		return nil
	}
	if display != nil {
		at.place = display.next
	} else if g.tiled != nil {
		at.place = g.tiled.next
	}
	if p.drawn[at] {
		clear(p.drawn)
		select {
		case <-time.After(time.Until(p.due)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		// A frame that was late is not made up for.
		if p.due = p.due.Add(p.period); time.Until(p.due) < 0 {
			p.due = time.Now().Add(p.period)
		}
	}
	p.drawn[at] = true
	return nil
}
