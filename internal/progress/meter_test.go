package progress

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/source"
)

// screen is a terminal that knows only how to erase a line.
type screen struct{ strings.Builder }

func (s *screen) expect(t *testing.T, want string) {
	t.Helper()
	lines := strings.Split(s.String(), "\n")
	for i, line := range lines {
		parts := strings.Split(line, eraseLine)
		lines[i] = parts[len(parts)-1]
	}
	if got := strings.Join(lines, "\n"); got != want {
		t.Errorf("the screen shows\n%q, want\n%q", got, want)
	}
}

func newMeter(columns int) (*Meter, *screen) {
	s := &screen{}
	return &Meter{terminal: s, columns: func() int { return columns }}, s
}

func TestOutputAppearsAboveTheLine(t *testing.T) {
	m, s := newMeter(80)
	m.Report("frames", 0, 40)
	m.advance(tick)
	s.expect(t, "")
	m.Report("frames", 10, 40)
	m.advance(time.Second)
	_, _ = fmt.Fprintln(m.Guard(s), "hello")
	s.expect(t, "hello\nframes [###         ] 25% 10/40 3s left")
	_, _ = fmt.Fprint(m.Guard(s), "half")
	m.advance(time.Second + tick)
	_, _ = fmt.Fprintln(m.Guard(s), " a line")
	m.Report("frames", 40, 40)
	m.advance(2 * time.Second)
	s.expect(t, "hello\nhalf a line\n")
}

func TestQuickInnerLoopsAndAbandonedOnesAreNotShown(t *testing.T) {
	m, s := newMeter(80)
	for outer := range 5 {
		m.Report("", float64(outer), 8)
		for inner := range 100 {
			m.Report("", float64(inner), 100)
		}
		m.advance(time.Duration(outer+1) * 2 * tick)
	}
	s.expect(t, "[######      ] 50% 4/8 1s left")
	m.advance(time.Minute)
	s.expect(t, "")
}

type halfDone struct{ site *source.Site }

func (k halfDone) Progress() (*source.Site, float64) { return k.site, 0.5 }

func TestAKernelShowsAfterTwoSecondsWithTheUsersLine(t *testing.T) {
	user, library := source.NewFile("dir/a.q", "x = 1\n\ty = blur(x)\x1b% 漢字漢字\n"), source.NewFile("b.q", "for")
	library.Library = true
	k := halfDone{&source.Site{Span: source.Span{File: library}, Caller: &source.Site{Span: source.Span{File: user, Start: 8}}}}
	m, s := newMeter(54)
	m.Watch(k)
	m.advance(kernelDelay - tick)
	s.expect(t, "")
	m.advance(kernelDelay)
	s.expect(t, "a.q:2 [######      ] 50% 2s left  y = blur(x) % 漢字")
	m.Unwatch(k)
	m.advance(kernelDelay + tick)
	s.expect(t, "")
}

func TestAFileGetsNoMeter(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil || Open(file) != nil || file.Close() != nil {
		t.Errorf("a file got a meter, or %v", err)
	}
}
