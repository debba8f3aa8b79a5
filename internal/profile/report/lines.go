package report

import (
	"cmp"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
)

// LinesOptions choose the text that Lines shows.
type LinesOptions struct {
	// Filter, if any, must match part of a file's name. It also finds libraries.
	Filter *regexp.Regexp
	// All shows whole files, and those of libraries too.
	All bool
}

const (
	// A line is worth showing from this share of the total, with some lines on each side.
	leastLineShare = 0.001
	contextLines   = 3
	widestSource   = 240
)

// listing is what is known of the lines of one file.
type listing struct {
	file   string
	time   time.Duration
	lines  map[int]profile.Line
	advice map[int][]profile.Advice
}

// Lines prints source files with the time of each line and any advice, the file with most time first.
func Lines(w io.Writer, p *profile.Profile, options LinesOptions) error {
	r := newPage(p)
	r.heading()
	if p.Flat != nil {
		r.line("Python's profiles time functions, not lines. A function's figures stand on its first line,")
		r.line("and its share of a library's time is an estimate.")
	}
	lines := p.Lines()
	libraries := options.All || options.Filter != nil || !isMostlyOwn(lines)
	lines = slices.DeleteFunc(lines, func(line profile.Line) bool {
		return line.Library && !libraries || options.Filter != nil && !options.Filter.MatchString(line.File)
	})
	var shown []profile.Line
	for _, file := range r.listings(lines) {
		shown = append(shown, r.list(file, options.All)...)
	}
	r.line("")
	switch {
	case len(lines) == 0 && options.Filter != nil:
		r.line("No file in the profile matches %s.", options.Filter)
	case len(lines) == 0:
		r.line("The profile names no files and lines. `blazar profile top` lists its functions.")
	default:
		r.legend(shown)
		r.line("  Your lines include the libraries and built-in functions that they call; \"with calls\" adds your own functions.")
		if len(shown) < len(lines) {
			r.line("  --all adds %s below %g%%.", counted(len(lines)-len(shown), "line", "lines"), 100*leastLineShare)
		}
	}
	return r.writeTo(w)
}

// isMostlyOwn says whether the user's lines account for enough to leave those of libraries out.
func isMostlyOwn(lines []profile.Line) bool {
	var own, library time.Duration
	for _, line := range lines {
		if line.Library {
			library += line.Time
		} else {
			own += line.Time
		}
	}
	return own >= library/2
}

func (r *page) listings(lines []profile.Line) []*listing {
	var files []*listing
	byName := map[string]*listing{}
	for _, line := range lines {
		file := byName[line.File]
		if file == nil {
			file = &listing{file: line.File, lines: map[int]profile.Line{}, advice: map[int][]profile.Advice{}}
			byName[line.File], files = file, append(files, file)
		}
		file.time += line.Time
		file.lines[line.Line] = line
	}
	for _, advice := range r.Advice {
		if file := byName[advice.File]; file != nil {
			file.advice[advice.Line] = append(file.advice[advice.Line], advice)
		}
	}
	return heaviestFirst(files, func(file *listing) time.Duration { return file.time })
}

// numbers chooses the lines of a file to show.
func (r *page) numbers(file *listing, all bool) []int {
	length := len(r.sourceLines(file.file))
	chosen := map[int]bool{}
	choose := func(from, to int) {
		for n := max(from, 1); n <= min(to, length); n++ {
			chosen[n] = true
		}
	}
	for n, line := range file.lines {
		if all || r.total == 0 || r.fraction(line.Cumulative) >= leastLineShare {
			chosen[n] = true
		}
	}
	for n := range file.advice {
		chosen[n] = true
	}
	for _, n := range slices.Collect(maps.Keys(chosen)) {
		choose(n-contextLines, n+contextLines)
	}
	if all {
		choose(1, length)
	}
	return slices.Sorted(maps.Keys(chosen))
}

// list prints one file, if it has anything to show, and returns the lines whose figures it printed.
func (r *page) list(file *listing, all bool) (shown []profile.Line) {
	numbers := r.numbers(file, all)
	if len(numbers) == 0 {
		return nil
	}
	hasText := len(r.sourceLines(file.file)) > 0
	rows := [][]string{{r.quantity(), "share", "with calls", "", "line"}}
	for _, n := range numbers {
		cells := []string{"", "", "", "", strconv.Itoa(n)}
		if line, timed := file.lines[n]; timed {
			shown = append(shown, line)
			cells[3] = marks(line)
			if line.Time > 0 {
				cells[0], cells[1] = r.amount(line.Time), r.share(line.Time)
			}
			if line.Cumulative > line.Time {
				cells[2] = r.amount(line.Cumulative)
			}
		}
		rows = append(rows, cells)
	}
	margins := align("rrrlr", rows)
	r.line("")
	if hasText {
		r.line("%s: %s, %s", file.file, r.amount(file.time), r.share(file.time))
	} else {
		r.line("%s: %s, %s (its text was not found)", file.file, r.amount(file.time), r.share(file.time))
	}
	r.line("  %s", margins[0])
	for i, n := range numbers {
		if hasText && i > 0 && n > numbers[i-1]+1 {
			r.line("  %*s", len(margins[0]), "...")
		}
		text := r.source(profile.Place{File: file.file, Line: n})
		if line, timed := file.lines[n]; timed {
			text = cmp.Or(text, r.excerpt(line))
		}
		r.line("  %s  %s", margins[1+i], shorten(text, widestSource))
		for _, advice := range file.advice[n] {
			r.line("  %*s  ^ %s (%s)", len(margins[0]), "", advice.Text, duration(advice.Cost))
		}
	}
	return shown
}

func marks(line profile.Line) (text string) {
	if line.OnGPU {
		text += "G"
	}
	if line.Estimated {
		text += "~"
	}
	return text
}

// legend explains the marks that some lines have.
func (r *page) legend(lines []profile.Line) {
	var parts []string
	if slices.ContainsFunc(lines, func(line profile.Line) bool { return line.OnGPU }) {
		parts = append(parts, "G ran on a GPU.")
	}
	if slices.ContainsFunc(lines, func(line profile.Line) bool { return line.Estimated }) {
		parts = append(parts, "~ is an estimated share of a loop that was timed as a whole.")
	}
	if len(parts) > 0 {
		r.line("  %s", strings.Join(parts, "  "))
	}
}
