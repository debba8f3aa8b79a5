package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
)

// TopOptions choose the rows of Top. The zero value shows all functions by cumulative time.
type TopOptions struct {
	// Sort has the order, and then what breaks its ties.
	Sort []SortKey
	// Filter, if any, must match part of file:line(name).
	Filter *regexp.Regexp
	// Limit is the most functions, or 0.
	Limit int
	// Callers and Callees list a function's edges below it.
	Callers, Callees bool
	// Decimals is the number of decimals of a second. With 0 there are 3, or more for short times.
	Decimals int
}

// Top prints cProfile's table of functions. Where calls were not counted, shares stand in for the times per call.
func Top(w io.Writer, p *profile.Profile, options TopOptions) error {
	if len(options.Sort) == 0 {
		options.Sort = sortKeys()[:1]
	}
	if p.Uncounted && slices.ContainsFunc(options.Sort, func(key SortKey) bool { return key.needsCalls }) {
		return errors.New("cannot sort by calls: the profile was sampled, and has no counts of calls")
	}
	r, table := newPage(p), p.Table()
	var rows []*row
	for f, figures := range table.Functions {
		if next := r.row("", f, figures); options.Filter == nil || options.Filter.MatchString(next.label) {
			rows = append(rows, next)
		}
	}
	sortRows(rows, options.Sort)
	matches := len(rows)
	rows = first(rows, options.Limit)

	r.topHeader(table, options.Sort)
	if options.Filter != nil {
		r.line("   %d of %d functions match %s", matches, len(p.Functions), options.Filter)
	}
	if len(rows) < matches {
		r.line("   Showing the first %d of %d functions; --all shows the rest", len(rows), matches)
	}
	if options.Callers || options.Callees {
		rows = r.withEdges(rows, table, options)
	}
	r.line("")
	if p.Uncounted || p.Unit != "" {
		r.shareRows(rows)
	} else {
		r.callRows(rows, options.Decimals)
	}
	r.text.WriteString("\n\n")
	return r.writeTo(w)
}

func (r *page) row(prefix string, function int, figures profile.Figures) *row {
	return &row{r.Functions[function], figures, function, prefix + r.Functions[function].String()}
}

func (r *page) topHeader(table *profile.Table, keys []SortKey) {
	calls := sum(table.Functions, func(f profile.Figures) int64 { return f.Calls })
	primitive := sum(table.Functions, func(f profile.Figures) int64 { return f.Primitive })
	switch {
	case r.Uncounted:
		r.line("         %s: %s, sampled without counts of calls", r.quantity(), r.amount(r.total))
	case r.Unit != "":
		r.line("         %s: %s", r.quantity(), r.amount(r.total))
	case primitive != calls:
		r.line("         %d function calls (%d primitive calls) in %.3f seconds", calls, primitive, r.total.Seconds())
	default:
		r.line("         %d function calls in %.3f seconds", calls, r.total.Seconds())
	}
	var titles []string
	for _, key := range keys {
		if r.Unit != "" {
			key.title = strings.Replace(key.title, "time", r.quantity(), 1)
		}
		titles = append(titles, key.title)
	}
	r.line("")
	r.line("   Ordered by: %s", strings.Join(titles, ", "))
}

// withEdges puts callers and callees below each row, and a nil between functions.
func (r *page) withEdges(rows []*row, table *profile.Table, options TopOptions) (all []*row) {
	var callers, callees [][]profile.Edge
	if options.Callers {
		callers = table.Callers()
		r.line("   <- marks a caller, with the figures of the calls that it made")
	}
	if options.Callees {
		callees = table.Callees()
		r.line("   -> marks a callee, with its figures under this caller")
	}
	if table.EdgesEstimated {
		r.line("   The file has only the counts of those calls; their times are shared out by the counts")
	}
	for i, function := range rows {
		if i > 0 {
			all = append(all, nil)
		}
		all = append(all, function)
		if options.Callers {
			for _, edge := range callers[function.index] {
				all = append(all, r.row("  <- ", edge.Caller, edge.Figures))
			}
		}
		if options.Callees {
			for _, edge := range callees[function.index] {
				all = append(all, r.row("  -> ", edge.Callee, edge.Figures))
			}
		}
	}
	return all
}

const nameHeading = "filename:lineno(function)"

func (r *page) shareRows(rows []*row) {
	cells := [][]string{{"own", "share", "cumulative", "share", nameHeading}}
	for _, f := range rows {
		if f == nil {
			cells = append(cells, nil)
		} else {
			cells = append(cells, []string{r.amount(f.Own), r.share(f.Own), r.amount(f.Cumulative), r.share(f.Cumulative), f.label})
		}
	}
	r.table("rrrrl", cells)
}

// timeColumn is a time of a row, divided by a number of calls.
type timeColumn struct {
	title string
	value func(*row) (time.Duration, int64)
}

func (r *page) callRows(rows []*row, decimals int) {
	lines := make([][]byte, 1+len(rows))
	lines[0] = fmt.Appendf(nil, "%9s", "ncalls")
	for i, f := range rows {
		if f != nil {
			calls := strconv.FormatInt(f.Calls, 10)
			if f.Primitive != f.Calls {
				calls += "/" + strconv.FormatInt(f.Primitive, 10)
			}
			lines[1+i] = fmt.Appendf(nil, "%9s", calls)
		}
	}
	for _, column := range []timeColumn{
		{"tottime", func(f *row) (time.Duration, int64) { return f.Own, 1 }},
		{"percall", func(f *row) (time.Duration, int64) { return f.Own, f.Calls }},
		{"cumtime", func(f *row) (time.Duration, int64) { return f.Cumulative, 1 }},
		{"percall", func(f *row) (time.Duration, int64) { return f.Cumulative, f.Primitive }},
	} {
		column.appendTo(lines, rows, decimals)
	}
	r.line("%s %s", lines[0], nameHeading)
	for i, f := range rows {
		if f == nil {
			r.line("")
		} else {
			r.line("%s %s", lines[1+i], f.label)
		}
	}
}

// appendTo adds the column to the heading and to the line of each row, with the decimal points in line.
func (c timeColumn) appendTo(lines [][]byte, rows []*row, fixedDecimals int) {
	cells := make([]string, len(rows))
	widest := cmp.Or(fixedDecimals, 3)
	for i, f := range rows {
		if f == nil {
			continue
		}
		if spent, calls := c.value(f); calls > 0 {
			seconds := spent.Seconds() / float64(calls)
			decimals := cmp.Or(fixedDecimals, decimalsFor(seconds))
			cells[i] = fmt.Sprintf("%*.*f", decimals+5, decimals, seconds)
			widest = max(widest, decimals)
		}
	}
	width := max(widest+5, 8)
	lines[0] = fmt.Appendf(lines[0], " %-*s", width, " "+c.title)
	for i, cell := range cells {
		lines[1+i] = fmt.Appendf(lines[1+i], " %-*s", width, cell)
	}
}

// decimalsFor gives Python's three decimals, or more where those would show less than two digits.
func decimalsFor(seconds float64) int {
	switch {
	case seconds == 0 || seconds >= 1e-2:
		return 3
	case seconds >= 1e-5:
		return 6
	}
	return 9
}
