package debug_test

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/debug"
)

func (s *session) record(line string, expressions ...string) *session {
	var recorders []debug.Recorder
	for _, expression := range expressions {
		recorders = append(recorders, debug.Recorder{Expression: expression, Path: s.path, Line: s.line(line)})
	}
	s.SetRecorders(recorders)
	return s
}

const halving = `
x = 64 * ones(4, 5)
for round = 1..6
    for i = 0..3 % rows
        x[i, :] = x[i, :] / 2 % inside
    end
end % round
`

func TestRecording(t *testing.T) {
	s := newSession(t, halving).record("inside", "x", "round^2", `"text"`, "1i * x[0, :]").start()
	s.expect("ended")
	replay := s.Recording("x").Replay(2, 100)
	if want := [][2]float64{{2, 16}, {3, 8}, {4, 4}, {5, 2}, {6, 1}}; !slices.Equal(replay.Changes, want) || replay.Line != s.line("round") {
		t.Errorf("it is %+v, want the changes %v", replay, want)
	}
	if got := array.Read[float32](replay.Sample.Array)[19]; got != 16 || replay.Rounds != 6 || replay.Range.Low != 1 || replay.Range.High != 32 {
		t.Errorf("the second of %d rounds has %v, within %v", replay.Rounds, got, replay.Range)
	}
	if counter := replay.Sample.Counter; counter.Name != "round" || counter.Text() != "2" {
		t.Errorf("the counter is %+v", counter)
	}
	if replay = s.Recording("round^2").Replay(0, 3); replay.Sample.Text() != "36" || !slices.Equal(replay.Changes, [][2]float64{{2, 4}, {4, 16}, {6, 36}}) {
		t.Errorf("of a number it is %+v", replay)
	}
	if replay = s.Recording(`"text"`).Replay(0, 9); !strings.Contains(fmt.Sprint(replay.Problem), "a string") {
		t.Errorf("of a string it is %+v", replay)
	}
	sample := s.Recording("1i * x[0, :]").Replay(1, 9).Sample
	drawn, err := sample.Figure(nil)
	if err != nil {
		t.Fatal(err)
	}
	if x, y := drawn.Series[0].At(4); drawn.Series[0].Len() != 5 || x != 4 || y != 32 {
		t.Errorf("%s is drawn as %+v", sample.Text(), drawn.Series)
	}
}

func TestRecordingOfAnInnerLoop(t *testing.T) {
	s := newSession(t, halving).record("rows", "x").start()
	if s.expect("ended"); s.Recording("x").Replay(0, 9).Rounds != 24 {
		t.Errorf("it is %+v", s.Recording("x").Replay(0, 9))
	}
}

func TestRecordingStaysWithinItsMemory(t *testing.T) {
	const rounds, elements = 40, 1 << 20
	expressions := []string{"x", "tooLarge", "1", "2", "3", "4", "5", "6"}
	share := debug.RecordingBytes / len(expressions)
	text := fmt.Sprintf("x = zeros(%d)\ntooLarge = zeros(%d)\nfor round = 1..%d\n    x += 1\nend %% round\n", elements, share/8, rounds)
	s := newSession(t, text).record("round", expressions...).start()
	s.expect("ended")
	kept := map[int]bool{}
	for round := 1; round <= rounds; round++ {
		replay := s.Recording("x").Replay(round, rounds)
		got := array.Read[float32](replay.Sample.Array)[elements-1]
		if kept[replay.Sample.Round] = true; int(got) != replay.Sample.Round || math.Abs(float64(got)-float64(round)) > float64(replay.Stride)/2 || len(replay.Changes) != rounds-1 {
			t.Fatalf("round %d shows %v as round %d, with %d changes", round, got, replay.Sample.Round, len(replay.Changes))
		}
	}
	if !kept[1] || !kept[rounds] || 4*elements*len(kept) > share {
		t.Errorf("it keeps the rounds %v", kept)
	}
	if problem := s.Recording("tooLarge").Replay(0, 9).Problem; !strings.Contains(fmt.Sprint(problem), "too large") {
		t.Errorf("the problem is %v", problem)
	}
}

func TestThumbnails(t *testing.T) {
	s := newSession(t, "print 0 % stop\n").breakAt("stop").start()
	s.expect("stop")
	thumbnail := func(text string) (file []byte, heights []float64, err error) {
		s.inspect(func(stop *debug.Stop) {
			v, _ := stop.Evaluate(0, text, false)
			var sample debug.Sample
			if sample, err = debug.SampleOf(v.Value()); err == nil {
				file, heights, err = sample.Thumbnail(2)
			}
		})
		return file, heights, err
	}
	if _, heights, _ := thumbnail("[4, 0, 1 / 0, 1, 0 / 0, 3]"); !slices.Equal(heights, []float64{0, 1, 0.25, 0.75}) {
		t.Errorf("the outline is %v", heights)
	}
	for _, text := range []string{"rand(5, 9)", "rand(5, 9, 3)", "rand(5, 9, 7)", "1i * rand(5, 9)", "mat[uint8](5, 9)"} {
		file, _, _ := thumbnail(text)
		if picture, err := png.DecodeConfig(bytes.NewReader(file)); err != nil || picture.Width != 2 || picture.Height != 1 {
			t.Errorf("%s gives %+v, %v", text, picture, err)
		}
	}
	for _, text := range []string{"zeros(0, 3)", "zeros(2, 2, 2, 2)", "`1, 2'"} {
		if _, _, err := thumbnail(text); err == nil {
			t.Errorf("%s has a thumbnail", text)
		}
	}
}
