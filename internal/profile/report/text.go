// Package report prints the views of a valid profile as plain text, and its call graph as DOT.
//
// Every report takes any profile. Where one lacks what a report is about, the report says so. Text from a profile
// passes through printable, since it may come from anybody's file.
package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/blazar-lang/blazar/internal/profile"
)

// page is the text of one report.
type page struct {
	*profile.Profile
	total time.Duration
	text  *strings.Builder
	// sources has the lines of the files that have been quoted.
	sources map[string][]string
	// namesakes counts the files with each base name.
	namesakes map[string]int
}

func newPage(p *profile.Profile) *page {
	r := &page{Profile: p, total: p.Total(), text: new(strings.Builder), sources: map[string][]string{}, namesakes: map[string]int{}}
	seen := map[string]bool{}
	for _, f := range p.Functions {
		if !seen[f.File] {
			seen[f.File] = true
			r.namesakes[BaseName(f.File)]++
		}
	}
	return r
}

// line adds a line, whatever characters its arguments have.
func (r *page) line(format string, args ...any) {
	r.text.WriteString(strings.TrimRight(printable(fmt.Sprintf(format, args...)), " "))
	r.text.WriteByte('\n')
}

func (r *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, r.text.String())
	return err
}

// table adds rows in columns. The layout has an l or r for each, which aligns it to the left or right.
func (r *page) table(layout string, rows [][]string) {
	for _, text := range align(layout, rows) {
		r.line("  %s", text)
	}
}

// align leaves out the columns that are empty.
func align(layout string, rows [][]string) []string {
	widths := make([]int, len(layout))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(printable(cell)), widestColumn))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		var cells []string
		for i, cell := range row {
			if width := widths[i]; width > 0 {
				if layout[i] == 'l' {
					width = -width
				}
				cells = append(cells, fmt.Sprintf("%*s", width, printable(cell)))
			}
		}
		lines[n] = strings.Join(cells, "  ")
	}
	return lines
}

// widestColumn keeps one long name from widening every row.
const widestColumn = 48

// printable spells out what a terminal would act on or hide.
func printable(text string) string {
	hidden := func(c rune) bool { return !unicode.IsGraphic(c) }
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var safe strings.Builder
	for _, c := range text {
		if hidden(c) {
			safe.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		} else {
			safe.WriteRune(c)
		}
	}
	return safe.String()
}

// shorten cuts text to at most a number of characters.
func shorten(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s...", most-3, text)
}

// BaseName strips the folders from the name of a file, which may come from Windows.
func BaseName(file string) string { return path.Base(strings.ReplaceAll(file, `\`, "/")) }

// place names a line, with the file's folders only where they tell files apart.
func (r *page) place(at profile.Place) string {
	if at.File == "" {
		return "-"
	}
	if base := BaseName(at.File); r.namesakes[base] <= 1 {
		at.File = base
	}
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

func (r *page) sourceLines(file string) []string {
	lines, split := r.sources[file]
	if !split {
		for line := range strings.Lines(strings.TrimPrefix(r.Sources[file], "\uFEFF")) {
			lines = append(lines, strings.ReplaceAll(strings.TrimRight(line, " \t\r\n"), "\t", "    "))
		}
		r.sources[file] = lines
	}
	return lines
}

// source returns the text of a line, or "" if it is not known.
func (r *page) source(at profile.Place) string {
	if lines := r.sourceLines(at.File); 0 < at.Line && at.Line <= len(lines) {
		return lines[at.Line-1]
	}
	return ""
}

// excerptWidth lets a line's text stand beside its figures on one row of a terminal.
const excerptWidth = 60

// quote is the start of a line's text.
func (r *page) quote(at profile.Place) string {
	return shorten(strings.TrimSpace(r.source(at)), excerptWidth)
}

// excerpt quotes a line, or else names its function.
func (r *page) excerpt(line profile.Line) string {
	return cmp.Or(r.quote(line.Place), "in "+shortName(r.Functions[line.Function]))
}

// shortName leaves out the folders of a Go package, so that the name itself fits.
func shortName(f profile.Function) string {
	qualified := f.Name
	if end := strings.IndexAny(qualified, "([< "); end >= 0 {
		qualified = qualified[:end]
	}
	if strings.HasSuffix(f.File, ".go") {
		f.Name = f.Name[strings.LastIndex(qualified, "/")+1:]
	}
	return shorten(f.Name, excerptWidth)
}

// quantity names what the profile measures.
func (r *page) quantity() string {
	if r.Unit != "" {
		return cmp.Or(r.Measure, r.Unit)
	}
	return strings.TrimSpace(r.Measure + " time")
}

// amount spells a time, or whatever else the profile measures.
func (r *page) amount(value time.Duration) string {
	switch r.Unit {
	case "":
		return duration(value)
	case "bytes":
		return size(int64(value))
	}
	return strconv.FormatInt(int64(value), 10)
}

func (r *page) share(part time.Duration) string {
	if r.total == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*r.fraction(part))
}

func (r *page) fraction(part time.Duration) float64 { return float64(part) / float64(max(r.total, 1)) }

func duration(d time.Duration) string { return withUnit(int64(d), 1000, "ns", "us", "ms", "s") }

func size(bytes int64) string { return withUnit(bytes, 1024, "B", "KiB", "MiB", "GiB", "TiB") }

// withUnit picks among units that are a step apart.
func withUnit(whole int64, step float64, units ...string) string {
	if whole == 0 {
		return "0"
	}
	if float64(whole) < step {
		return fmt.Sprintf("%d %s", whole, units[0])
	}
	value := float64(whole)
	for ; value >= step-0.5 && len(units) > 1; units = units[1:] {
		value /= step
	}
	return threeDigits(value) + " " + units[0]
}

func threeDigits(value float64) string {
	decimals := 0
	for limit := 99.95; value < limit && decimals < 2; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

// counted gives a number with its noun.
func counted[T int | int64](count T, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

// heaviestFirst returns a sorted copy, in which ties keep their order.
func heaviestFirst[T any, W cmp.Ordered](items []T, weight func(T) W) []T {
	// A stable sort of large items would spend its time moving them.
	type key struct {
		weight W
		index  int
	}
	keys, sorted := make([]key, len(items)), make([]T, len(items))
	for i, item := range items {
		keys[i] = key{weight(item), i}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(cmp.Compare(b.weight, a.weight), a.index-b.index) })
	for i, k := range keys {
		sorted[i] = items[k.index]
	}
	return sorted
}

// first cuts a list to a limit, unless that is 0.
func first[T any](items []T, limit int) []T {
	if limit > 0 && limit < len(items) {
		return items[:limit]
	}
	return items
}

func sum[T any, W ~int | ~int64](items []T, weight func(T) W) (total W) {
	for _, item := range items {
		total += weight(item)
	}
	return total
}
