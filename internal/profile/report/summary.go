package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
)

// What fits on one screen.
const (
	summaryLines   = 8
	summaryKernels = 5
	summaryAdvice  = 4
	screenWidth    = 100
)

// Summary prints one screen: the hottest lines, the kernels, the costs around them, and advice.
func Summary(w io.Writer, p *profile.Profile) error {
	r := newPage(p)
	r.heading()
	r.line("")
	if !r.hottestLines() {
		r.hottestFunctions()
	}
	if len(p.Kernels) > 0 {
		r.line("")
		r.kernels(summaryKernels)
	}
	r.overheads()
	r.advice()
	return r.writeTo(w)
}

func (r *page) heading() {
	title := "Profile"
	if r.Command != "" {
		title += " of " + shorten(r.Command, excerptWidth)
	}
	switch {
	case r.Measure == "" && r.Unit == "":
		r.line("%s: %s", title, duration(max(r.Duration, r.total)))
	case r.Duration > 0:
		r.line("%s: %s of %s in %s", title, r.amount(r.total), r.quantity(), duration(r.Duration))
	default:
		r.line("%s: %s of %s", title, r.amount(r.total), r.quantity())
	}
	if r.Ending != "" {
		reason, _, _ := strings.Cut(r.Ending, "\n")
		r.line("The run ended early: %s", shorten(reason, screenWidth))
	}
}

// HottestLines lists those of a profile's lines that took time, the heaviest first, so that no moment is in the Time of two. They are
// the user's, unless those account for little: then they are all lines, each with its own time alone.
func HottestLines(all []profile.Line) []profile.Line {
	lines := slices.Clone(all)
	own := isMostlyOwn(lines)
	for i, line := range lines {
		if !own {
			lines[i].Time = line.Own
		} else if line.Library {
			lines[i].Time = 0
		}
	}
	return heaviestFirst(slices.DeleteFunc(lines, func(line profile.Line) bool { return line.Time == 0 }), lineTime)
}

func lineTime(line profile.Line) time.Duration { return line.Time }

// hottestLines says whether there were any.
func (r *page) hottestLines() bool {
	if r.Flat != nil {
		return false
	}
	lines := HottestLines(r.Lines())
	if len(lines) == 0 {
		return false
	}
	lines = append(lines, r.chores()...)
	shown := first(heaviestFirst(lines, lineTime), summaryLines)
	shown = slices.DeleteFunc(shown, func(line profile.Line) bool { return r.fraction(line.Time) < leastLineShare })
	var rows [][]string
	for _, line := range shown {
		row := []string{r.share(line.Time), r.amount(line.Time), marks(line), "", shortName(r.Functions[line.Function])}
		if line.File != "" {
			row[3], row[4] = r.place(line.Place), r.excerpt(line)
		}
		rows = append(rows, row)
	}
	if rest := r.total - sum(shown, lineTime); r.fraction(rest) >= leastLineShare {
		rows = append(rows, []string{r.share(rest), r.amount(rest), "", "elsewhere"})
	}
	r.line("Hottest lines")
	r.table("rrlll", rows)
	r.legend(shown)
	return true
}

// chores returns the time that no line has caused, such as the compiler's, as lines without a place.
func (r *page) chores() (chores []profile.Line) {
	indices := map[int]int{}
	unplaced := make([]bool, len(r.Paths))
	for i, path := range r.Paths {
		unplaced[i] = r.Functions[path.Function].File == "" && (path.Parent == profile.NoParent || unplaced[path.Parent])
		if !unplaced[i] {
			continue
		}
		if _, known := indices[path.Function]; !known {
			indices[path.Function], chores = len(chores), append(chores, profile.Line{Function: path.Function})
		}
		chores[indices[path.Function]].Time += path.Time
	}
	return chores
}

func (r *page) hottestFunctions() {
	var functions []*row
	for f, figures := range r.Table().Functions {
		functions = append(functions, r.row("", f, figures))
	}
	switch {
	case len(functions) == 0:
		r.line("Nothing was measured: the run ended before the first call or sample.")
		return
	case r.total == 0:
		r.line("The run was too short to time. Its functions")
	default:
		r.line("Hottest functions, without their callees (the profile has no lines)")
	}
	var rows [][]string
	for _, f := range first(heaviestFirst(functions, func(f *row) time.Duration { return f.Own }), summaryLines) {
		cells := []string{r.share(f.Own), r.amount(f.Own), "", r.place(profile.Place{File: f.File, Line: f.Line}), shortName(f.Function)}
		if !r.Uncounted {
			cells[2] = counted(f.Calls, "call", "calls")
		}
		rows = append(rows, cells)
	}
	r.table("rrrll", rows)
}

func (r *page) overheads() {
	var rows [][]string
	if all := r.Compilations; len(all) > 0 {
		spent := sum(all, compileTime)
		rows = append(rows, []string{"Compiling", fmt.Sprintf("%s (%s) for %s, %d of them not cached", duration(spent), r.share(spent),
			counted(sum(all, func(c profile.Compilation) int { return c.Requests }), "request", "requests"),
			sum(all, func(c profile.Compilation) int { return c.Misses }))})
	}
	if all := heaviestFirst(r.Allocations, allocated); len(all) > 0 {
		rows = append(rows, []string{"Allocations", fmt.Sprintf("%s in %s; most at %s (%s)", size(sum(all, allocated)),
			counted(sum(all, func(a profile.Allocation) int64 { return a.Count }), "array", "arrays"), r.place(all[0].Place), size(all[0].Bytes))})
	}
	for _, toDevice := range []bool{true, false} {
		all := slices.DeleteFunc(heaviestFirst(r.Transfers, transferTime), func(t profile.Transfer) bool { return t.ToDevice != toDevice })
		if len(all) > 0 {
			rows = append(rows, []string{"Transfers", fmt.Sprintf("%s %s in %s, %s; most at %s",
				size(sum(all, func(t profile.Transfer) int64 { return t.Bytes })), direction(toDevice),
				counted(sum(all, func(t profile.Transfer) int64 { return t.Count }), "copy", "copies"), duration(sum(all, transferTime)), r.place(all[0].Place))})
		}
	}
	if len(rows) > 0 {
		r.line("")
	}
	for _, text := range align("ll", rows) {
		r.line("%s", text)
	}
}

func (r *page) advice() {
	if len(r.Advice) == 0 {
		return
	}
	r.line("")
	r.line("Advice")
	shown := first(r.Advice, summaryAdvice)
	for _, advice := range shown {
		text := fmt.Sprintf("  %s (%s, %s):", r.place(advice.Place), duration(advice.Cost), r.share(advice.Cost))
		for word := range strings.FieldsSeq(advice.Text) {
			if len(text)+1+len(word) > screenWidth {
				r.line("%s", text)
				text = "   "
			}
			text += " " + word
		}
		r.line("%s", text)
	}
	if rest := len(r.Advice) - len(shown); rest > 0 {
		r.line("  and %d more, which `blazar profile lines` shows for a saved profile", rest)
	}
}
