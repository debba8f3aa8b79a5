package figure

import (
	"fmt"
	"io"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// stage is a gallery on a screen, with a form whose handlers note what they see.
type stage struct {
	*Gallery
	form *Form
	log  []string
}

func newStage(folder string) *stage {
	s := &stage{Gallery: NewGallery(folder, io.Discard)}
	s.ShowOn(NewScreen(nil))
	s.form = s.NewForm("")
	return s
}

func (s *stage) add(kind Kind, more func() error) *Control {
	control := &Control{Kind: kind, Limits: Range{0, 1e6}}
	s.form.Root.Add(control)
	s.Listen(&control.Event, func(...int) (err error) {
		value := control.Value
		if more != nil {
			err = more()
		}
		s.log = append(s.log, fmt.Sprint(kind, " ", value))
		return err
	})
	return control
}

func (s *stage) post(control *Control, value int) {
	s.screen.Post(Input{Target: control.ID, Value: float64(value)})
}

func (s *stage) expect(t *testing.T, want ...string) {
	t.Helper()
	if err := s.Serve(); err != nil || !slices.Equal(s.log, want) {
		t.Errorf("the handlers saw %q (%v), want %q", s.log, err, want)
	}
	s.log = nil
}

func TestADragDropsStaleValuesButNotAcrossAClick(t *testing.T) {
	s := newStage("")
	slider, spin, button := s.add(Slider, nil), s.add(SpinButton, nil), s.add(Button, nil)
	for value := range 1000 {
		s.post(slider, value)
		s.post(spin, value)
		if value == 500 {
			s.post(button, 0)
		}
	}
	s.expect(t, "slider 500", "spinbutton 500", "button 0", "slider 999", "spinbutton 999")
}

func TestABusyProgramKeepsFewInputsAndTheLastValue(t *testing.T) {
	s := newStage("")
	slider, button := s.add(Slider, nil), s.add(Button, nil)
	for value := range 10 * maxInputs {
		s.post(button, 0)
		s.post(slider, value)
	}
	if err := s.Serve(); err != nil || len(s.log) > maxInputs || slider.Value != 10*maxInputs-1 {
		t.Errorf("%d events ended on %v (%v)", len(s.log), slider.Value, err)
	}
}

func TestOnlyClicksInterruptTheHandlerOfASlider(t *testing.T) {
	s := newStage("")
	var slider *Control
	button := s.add(Button, nil)
	slider = s.add(Slider, func() error {
		if slider.Value == 1 {
			s.post(slider, 2)
			s.post(button, 0)
		}
		return s.Serve()
	})
	s.post(slider, 1)
	s.expect(t, "button 0", "slider 1")
	s.expect(t, "slider 2")
}

func TestBadInputsAreDropped(t *testing.T) {
	s := newStage("")
	choice, label := s.add(ComboBox, nil), s.add(Label, nil)
	figure := must(s.Show(nil, flat(4, 0)))
	s.Listen(&figure.OnSelectPoint, func(point ...int) error {
		s.log = append(s.log, fmt.Sprint(point))
		return nil
	})
	s.post(choice, 3)
	s.post(label, 1)
	for _, input := range []Input{{Target: "nothing"}, {Target: figure.ID, Row: 4}, {Target: figure.ID, Column: -1}, {Target: figure.ID, Row: 3, Column: 1}} {
		s.screen.Post(input)
	}
	s.expect(t, "[3 1]")
}

func TestAHandlerLeavesTheFigureThatWasJustDrawnCurrent(t *testing.T) {
	s := newStage("")
	button := s.add(Button, func() error {
		_, err := s.Show(nil, flat(4, 1))
		return err
	})
	drawn := must(s.Show(nil, flat(4, 0)))
	s.post(button, 0)
	if err := s.ServeAfterDrawing(); err != nil || len(s.log) != 1 || s.Current() != drawn {
		t.Errorf("after %v (%v), %s is current", s.log, err, s.Current().ID)
	}
}

func TestAWaitOutlastsAReloadAndEndsWithTheLastViewer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		s, start := newStage(folder), time.Now()
		must(s.Show(nil, flat(4, 0)))
		go func() {
			for range 2 {
				time.Sleep(reloadGrace / 2)
				leave := s.screen.Join()
				time.Sleep(time.Minute)
				leave(true)
			}
		}()
		if err := s.Wait(t.Context(), s.form); err != nil || time.Since(start) != 2*(time.Minute+reloadGrace) {
			t.Errorf("the wait took %v (%v)", time.Since(start), err)
		}
		must(s.Show(nil, flat(4, 0)))
		if err := s.screen.Linger(t.Context(), nil); err != nil || !slices.Equal(files(folder), []string{"figure-002.png"}) {
			t.Errorf("wrote %v (%v), want the figure that nobody saw", files(folder), err)
		}
	})
}

func TestAClosedAnimationStaysClosedUntilTheProgramHasNoticed(t *testing.T) {
	s := newStage("")
	s.Hold = true
	first := must(s.Show(nil, flat(4, 0)))
	if !s.IsShowing() {
		t.Error("the window is not open")
	}
	s.screen.Close(first.display.Name)
	if must(s.Show(nil, flat(4, 1))) != first || s.IsShowing() {
		t.Error("a frame has opened the window again")
	}
	if must(s.Show(nil, flat(4, 2))) == first || !s.IsShowing() {
		t.Error("the next animation has no window")
	}
}

func TestPaceCountsFramesAndNotDrawings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := newStage(""), time.Now()
		left, right := s.add(DisplayArea, nil), s.add(DisplayArea, nil)
		for range 11 {
			s.SetFramePeriod(time.Second / 10)
			for _, area := range []*Control{left, right} {
				if err := s.Pace(t.Context(), area.Display); err != nil {
					t.Fatal(err)
				}
			}
		}
		if took := time.Since(start); took != time.Second {
			t.Errorf("ten frames took %v", took)
		}
	})
}

func TestTheScreenKeepsFewWindows(t *testing.T) {
	folder := t.TempDir()
	s := newStage(folder)
	for range maxPendingDisplays + 2 {
		must(s.Show(nil, flat(4, 0)))
		s.NewForm("")
	}
	if got := len(s.screen.windows); got != maxPendingDisplays+maxForms || len(files(folder)) != 2 || s.IsOpen(s.form) {
		t.Errorf("%d windows are open, and the files are %v", got, files(folder))
	}
}

func TestFiguresSurviveABrokenConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		s := newStage(folder)
		s.screen.OutlastsViewers = true
		must(s.Show(nil, flat(4, 0)))
		s.screen.Join()(false)
		if time.Sleep(2 * reloadGrace); !s.IsShowing() {
			t.Error("the window has closed")
		}
		s.screen.OutlastsViewers = false
		s.screen.Join()(false)
		if err := s.screen.Linger(t.Context(), nil); err != nil || !slices.Equal(files(folder), []string{"figure-001.png"}) {
			t.Errorf("wrote %v (%v), want the figure that nobody closed", files(folder), err)
		}
	})
}
