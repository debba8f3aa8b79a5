package dap

import (
	"encoding/base64"
	"errors"

	"github.com/blazar-lang/blazar/internal/debug"
	"github.com/blazar-lang/blazar/internal/figure"
)

const (
	thumbnailSide = 160
	plotPoints    = 512
)

type probeArguments struct {
	Expression string
	FrameID    int
	// Round is that of a recording, or 0 for the latest.
	Round int
}

// picture is a value as a probe shows it. An array is pinned in the hub of live figures.
type picture struct {
	Text   string `json:"text"`
	Figure string `json:"figure,omitempty"`
}

func pinOf(expression string) string { return "probe " + expression }

func (s *server) draw(expression string, sample debug.Sample, shown *figure.Range) (picture, error) {
	if sample.Array == nil {
		return picture{Text: sample.Text()}, nil
	}
	drawn, err := sample.Figure(shown)
	if err == nil {
		err = s.figures.pin(pinOf(expression), drawn)
	}
	return picture{sample.Text(), pinOf(expression)}, err
}

func (s *server) probe(stop *debug.Stop, a probeArguments) (any, error) {
	v, err := stop.Evaluate(callOf(a.FrameID), a.Expression, false)
	if err != nil {
		return nil, err
	}
	sample, err := debug.SampleOf(v.Value())
	if err != nil {
		return nil, err
	}
	return s.draw(a.Expression, sample, nil)
}

func (s *server) dropProbe(a probeArguments) (any, error) {
	if s.figures != nil {
		s.figures.screen.Unpin(pinOf(a.Expression))
	}
	return nil, nil
}

func (s *server) setRecorders(a struct{ Recorders []debug.Recorder }) (any, error) {
	s.debugger.SetRecorders(a.Recorders)
	return nil, nil
}

func (s *server) recording(a probeArguments) (any, error) {
	recording := s.debugger.Recording(a.Expression)
	if recording == nil {
		return nil, errors.New("that is not being recorded")
	}
	replay := recording.Replay(a.Round, plotPoints)
	body := struct {
		picture
		Line    int          `json:"line"`
		Rounds  int          `json:"rounds"`
		Round   int          `json:"round"`
		Counter string       `json:"counter,omitempty"`
		Stride  int          `json:"stride"`
		Changes [][2]float64 `json:"changes"`
		Problem string       `json:"problem,omitempty"`
	}{Line: replay.Line, Rounds: replay.Rounds, Round: replay.Sample.Round, Stride: replay.Stride, Changes: replay.Changes}
	if counter := replay.Sample.Counter; counter.Name != "" {
		body.Counter = counter.Name + " = " + counter.Text()
	}
	var err error
	if body.Round > 0 {
		body.picture, err = s.draw(a.Expression, replay.Sample, replay.Range)
	}
	if err = errors.Join(replay.Problem, err); err != nil {
		body.Problem = err.Error()
	}
	return body, nil
}

func (s *server) thumbnail(_ *debug.Stop, a struct{ VariablesReference int }) (any, error) {
	v, err := s.referred(a.VariablesReference)
	if err != nil {
		return nil, err
	}
	sample, err := debug.SampleOf(v.Value())
	if err != nil {
		return nil, err
	}
	png, heights, err := sample.Thumbnail(thumbnailSide)
	if png == nil {
		return map[string]any{"line": heights}, err
	}
	return map[string]any{"image": "data:image/png;base64," + base64.StdEncoding.EncodeToString(png)}, nil
}
