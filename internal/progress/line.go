package progress

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"
)

// describe returns the line for the present moment.
func (m *Meter) describe() string {
	var bars []string
	for _, l := range m.loops {
		// A loop that stops short of its total is noticed only by its silence.
		if m.now-l.start >= loopDelay && (l.done == l.first && l.longestGap == 0 || m.now-l.seen <= max(patience, 3*l.longestGap)) {
			bars = append(bars, l.describe(m.now))
		}
	}
	for _, k := range m.kernels {
		if m.now-k.start >= kernelDelay {
			bars = append(bars, k.describe(m.now))
		}
	}
	if bars == nil {
		return ""
	}
	return fit(strings.Join(bars, " | "), m.columns()-1)
}

func (l *loop) describe(now time.Duration) string {
	if math.IsInf(l.total, 1) {
		return strings.TrimSpace(fmt.Sprintf("%s %.0f, %s", l.label, l.done, timeLeft(now-l.start, 0)))
	}
	text := bar(l.done / l.total)
	if l.total != 1 {
		text += fmt.Sprintf(" %.0f/%.0f", l.done, l.total)
	}
	return strings.TrimSpace(l.label + " " + text + " " + timeLeft(now-l.start, (l.done-l.first)/(l.total-l.first)))
}

// describe names the innermost place that is the user's own.
func (k watched) describe(now time.Duration) string {
	site, share := k.Progress()
	for site != nil && (site.Span.File == nil || site.Span.File.Library) && site.Caller != nil {
		site = site.Caller
	}
	text := bar(share) + " " + timeLeft(now-k.start, share)
	if site == nil || site.Span.File == nil {
		return text
	}
	line, _ := site.Span.Position()
	file := site.Span.File
	return fmt.Sprintf("%s:%d %s  %s", filepath.Base(file.Name), line, text, strings.TrimSpace(file.Line(line)))
}

func bar(share float64) string {
	const cells = 12
	share = min(max(share, 0), 1)
	return fmt.Sprintf("[%-*s] %d%%", cells, strings.Repeat("#", int(share*cells)), int(share*100))
}

// timeLeft extrapolates from the share that was done in the elapsed time. Without one it gives that time.
func timeLeft(elapsed time.Duration, share float64) string {
	const tooLittle = 1e-4
	if share < tooLittle {
		return elapsed.Round(time.Second).String() + " so far"
	}
	return max(time.Duration(float64(elapsed)*(1-share)/share).Round(time.Second), time.Second).String() + " left"
}

// fit cuts text to so many columns, since a line that wraps cannot be erased, and blanks its control characters.
func fit(text string, columns int) string {
	var line strings.Builder
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns--
		}
		if columns--; columns < 0 {
			break
		}
		if !unicode.IsPrint(r) {
			r = ' '
		}
		line.WriteRune(r)
	}
	return line.String()
}
