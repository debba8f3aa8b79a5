package figure

import (
	"context"
	"io"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// reloadGrace is how long the last viewer has to come back before the windows count as closed.
	reloadGrace = 3 * time.Second
	// maxForms is the most forms that are open. The oldest makes way for another.
	maxForms = 256
)

// Screen is where a running program and its viewers meet. It is safe for concurrent use.
//
// The program changes its figures and forms under the screen's lock, and a viewer holds that only to copy what it needs.
// The screen keeps the present state alone and nothing for any viewer, so a slow one costs the program nothing.
type Screen struct {
	// OutlastsViewers keeps the windows open while there is no viewer. It is set before the first one comes.
	OutlastsViewers bool

	open  func(messages io.Writer) (shown bool)
	ended chan struct{}

	mutex   sync.Mutex
	gallery *Gallery
	windows []*Window
	pins    map[string]*Figure
	inputs  []queued
	stage   Stage
	failure string
	// changed wakes viewers, and stirred the program.
	changed, stirred signal

	viewers int
	// departures counts the times that the last viewer has left, and dismissals those that it meant to.
	departures, dismissals int
	// abandoned says that no viewer is expected any more.
	abandoned bool
}

// Stage is how far a program has come.
type Stage string

// The stages.
const (
	Running   Stage = "running"
	Listening Stage = "listening" // it has ended, but its handlers still serve events
	Finished  Stage = "finished"
	Failed    Stage = "failed"
)

// Window is a Form, or else a Display of figures.
type Window struct {
	Name    string
	Form    *Form
	Display *Display

	listed, closed bool
}

// signal tells any number of waiters of the next change. Its owner's lock guards it.
type signal struct{ channel chan struct{} }

func (s *signal) next() <-chan struct{} {
	if s.channel == nil {
		s.channel = make(chan struct{})
	}
	return s.channel
}

func (s *signal) fire() {
	if s.channel != nil {
		close(s.channel)
		s.channel = nil
	}
}

// NewScreen returns an empty screen. The program calls open before its first window appears, with its standard error.
// If that reports that no viewer can come, the program runs as it does without a screen.
func NewScreen(open func(messages io.Writer) (shown bool)) *Screen {
	return &Screen{open: open, ended: make(chan struct{}), pins: map[string]*Figure{}, stage: Running}
}

// edit makes a change that viewers may see. The screen may be nil.
func (s *Screen) edit(change func()) {
	if s != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.changed.fire()
	}
	change()
}

// locked is for what viewers do not see.
func (s *Screen) locked(work func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	work()
}

// list puts a window on the screen, which may be nil, unless it has been closed. Only the program calls it.
func (s *Screen) list(window *Window) {
	if s == nil {
		return
	}
	if open := s.open; open != nil {
		if s.open = nil; !open(s.gallery.messages) {
			s.locked(func() { s.abandoned = true })
		}
	}
	s.edit(func() {
		if window.listed || window.closed {
			return
		}
		window.listed, s.windows = true, append(s.windows, window)
		if window.Form == nil {
			return
		}
		if forms := slices.DeleteFunc(slices.Clone(s.windows), func(w *Window) bool { return w.Form == nil }); len(forms) > maxForms {
			s.close(forms[0])
		}
	})
}

func (s *Screen) unlist(window *Window) {
	window.listed = false
	s.windows = slices.DeleteFunc(s.windows, func(w *Window) bool { return w == window })
}

func (s *Screen) close(window *Window) {
	window.closed = true
	s.unlist(window)
	s.stirred.fire()
}

// Close closes the window with a name, as its user would.
func (s *Screen) Close(name string) {
	s.edit(func() {
		if i := slices.IndexFunc(s.windows, func(w *Window) bool { return w.Name == name }); i >= 0 {
			s.close(s.windows[i])
		}
	})
}

// isOpen reports whether a viewer has a window, or may yet come for it. For nil, any window will do.
func (s *Screen) isOpen(window *Window) (open bool) {
	if s != nil {
		s.locked(func() {
			open = !s.abandoned && (window == nil && len(s.windows) > 0 || window != nil && !window.closed)
		})
	}
	return open
}

// Join counts a viewer until it leaves. Soon after the last has left, the program takes its windows for closed. Unless
// that was on purpose, its figures are then still saved.
func (s *Screen) Join() (leave func(onPurpose bool)) {
	s.locked(func() { s.viewers, s.abandoned = s.viewers+1, false })
	return func(onPurpose bool) {
		s.locked(func() {
			if s.viewers--; s.viewers > 0 {
				return
			}
			if onPurpose {
				s.dismissals++
			}
			if s.departures++; !s.OutlastsViewers {
				departure := s.departures
				time.AfterFunc(reloadGrace, func() { s.abandonAfter(departure) })
			}
		})
	}
}

func (s *Screen) abandonAfter(departure int) {
	s.locked(func() {
		if s.viewers == 0 && s.departures == departure {
			s.abandoned = true
			s.stirred.fire()
		}
	})
}

// Pin shows a figure that is in no window to the viewers that ask for it by name. It replaces any of that name.
func (s *Screen) Pin(name string, figure Figure) {
	figure.ID = name
	s.edit(func() {
		s.unpin(name)
		s.pins[name] = &figure
	})
}

// Unpin lets go of a pinned figure.
func (s *Screen) Unpin(name string) { s.edit(func() { s.unpin(name) }) }

func (s *Screen) unpin(name string) {
	if old := s.pins[name]; old != nil {
		old.changed.fire()
		delete(s.pins, name)
	}
}

// Scene is all that is on a screen. It is valid only while the function that is given it runs.
type Scene struct {
	Windows []*Window
	// Figures has those of the windows, and the pinned ones.
	Figures iter.Seq[*Figure]
	Stage   Stage
	// Failure is the error that has ended the program.
	Failure string
}

// Look lets read copy what it needs of the scene, while the program waits. The channel is closed at the next change.
func (s *Screen) Look(read func(Scene)) (changed <-chan struct{}) {
	s.locked(func() {
		read(Scene{s.windows, s.figures, s.stage, s.failure})
		changed = s.changed.next()
	})
	return changed
}

// Figure returns a copy of the figure with an ID, or nil. The channel is closed at its next change.
// The copy shares the series and the image; look at that inside Image.Read.
func (s *Screen) Figure(id string) (copied *Figure, changed <-chan struct{}) {
	s.locked(func() {
		figure := s.figure(id)
		if figure == nil {
			changed = s.changed.next()
			return
		}
		copied, changed = new(*figure), figure.changed.next()
	})
	return copied, changed
}

func (s *Screen) figure(id string) *Figure {
	for figure := range s.figures {
		if figure.ID == id {
			return figure
		}
	}
	return nil
}

func (s *Screen) figures(yield func(*Figure) bool) {
	for _, window := range s.windows {
		displays := []*Display{window.Display}
		if window.Form != nil {
			displays = window.Form.displays
		}
		for _, display := range displays {
			for _, tile := range display.Tiles {
				if !yield(tile.Figure) {
					return
				}
			}
		}
	}
	maps.Values(s.pins)(yield)
}

// Ended is closed once the program has run to its end, which may be before its last event.
func (s *Screen) Ended() <-chan struct{} { return s.ended }

func (s *Screen) enter(stage Stage, failure string) {
	s.edit(func() {
		if s.stage == Running {
			close(s.ended)
		}
		s.stage, s.failure = stage, failure
	})
}

// HasWindows reports whether any window is open.
func (s *Screen) HasWindows() bool { return s.isOpen(nil) }

// End tells viewers that the program has ended, with an error or nil.
func (s *Screen) End(ending error) {
	if ending == nil {
		s.enter(Finished, "")
	} else {
		s.enter(Failed, ending.Error())
	}
}

// Linger is End, and then waits until all windows are closed or ctx ends. It writes the figures that no viewer has had to files.
func (s *Screen) Linger(ctx context.Context, ending error) error {
	s.End(ending)
	for stirred := s.nextStir(); s.HasWindows() && ctx.Err() == nil; stirred = s.nextStir() {
		select {
		case <-stirred:
		case <-ctx.Done():
		}
	}
	if s.gallery == nil {
		return nil
	}
	return s.gallery.flushUnseen()
}

func (s *Screen) nextStir() (stirred <-chan struct{}) {
	s.locked(func() { stirred = s.stirred.next() })
	return stirred
}
