package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
)

// item is a function or a line of one of two runs.
type item struct {
	label string
	line  int
	// keys are ways to recognise it in the other run, the surest first. An empty one does not apply.
	keys [4]string
	// Own is the figure that is compared.
	profile.Figures
}

// change has the zero item on the side that lacks it.
type change struct{ before, after item }

// Diff compares two runs by function and by line, the largest change first. It shows up to a limit of each,
// unless that is 0. Functions and lines are recognised after they have moved.
func Diff(w io.Writer, before, after *profile.Profile, limit int) error {
	if before.Unit != after.Unit {
		return fmt.Errorf("one profile measures %q and the other %q", cmp.Or(before.Unit, "time"), cmp.Or(after.Unit, "time"))
	}
	old, r := newPage(before), newPage(after)
	totals := [][]string{{"", "before", "after", "change"}}
	total := func(name string, a, b time.Duration, spell func(time.Duration) string) {
		if a > 0 || b > 0 || len(totals) == 1 {
			totals = append(totals, []string{name, spell(a), spell(b), signed(b-a, spell), relative(a, b)})
		}
	}
	total("total "+r.quantity(), old.total, r.total, r.amount)
	total("kernels", sum(before.Kernels, kernelTime), sum(after.Kernels, kernelTime), duration)
	total("compiling", sum(before.Compilations, compileTime), sum(after.Compilations, compileTime), duration)
	total("transfers", sum(before.Transfers, transferTime), sum(after.Transfers, transferTime), duration)
	total("allocations", time.Duration(sum(before.Allocations, allocated)), time.Duration(sum(after.Allocations, allocated)),
		func(bytes time.Duration) string { return size(int64(bytes)) })
	r.table("lrrrr", totals)
	if before.Measure != after.Measure {
		r.line("  The first profile measures %s, and the second %s.", old.quantity(), r.quantity())
	}
	r.changes("Functions, without their callees", pair(old.functionItems(), r.functionItems()), limit, true, !before.Uncounted && !after.Uncounted)
	if before.Flat == nil && after.Flat == nil {
		r.changes("Lines", pair(old.lineItems(), r.lineItems()), limit, false, false)
	}
	return r.writeTo(w)
}

func key(parts ...string) string { return strings.Join(parts, "\x00") }

func (r *page) functionItems() (items []item) {
	for i, figures := range r.Table().Functions {
		f := r.Functions[i]
		items = append(items, item{f.String(), f.Line,
			[...]string{key(f.File, f.Name), f.String(), key(BaseName(f.File), f.Name), key("", f.Name)}, figures})
	}
	return items
}

func (r *page) lineItems() (items []item) {
	for _, line := range r.Lines() {
		if line.Library {
			continue
		}
		f := r.Functions[line.Function]
		next := item{label: r.place(line.Place) + "  " + r.excerpt(line), line: line.Line, Figures: profile.Figures{Own: line.Time}}
		if text := r.quote(line.Place); text != "" {
			next.keys[0], next.keys[1] = key(f.Name, text), text
		}
		// What is left has been edited, if it stands where another line stood.
		next.keys[2] = key(BaseName(line.File), f.Name, strconv.Itoa(line.Line-f.Line))
		items = append(items, next)
	}
	return items
}

// pair matches items by each key in turn. Those that share a key pair up in the order of their lines, if both runs
// have as many.
func pair(before, after []item) (changes []change) {
	sides := [2][]item{before, after}
	for s, side := range sides {
		sides[s] = heaviestFirst(side, func(it item) int { return -it.line })
	}
	for k := range len(item{}.keys) {
		groups := [2]map[string][]int{{}, {}}
		for s, side := range sides {
			for i := range side {
				groups[s][side[i].keys[k]] = append(groups[s][side[i].keys[k]], i)
			}
		}
		matched := func(it item) bool {
			return it.keys[k] != "" && len(groups[0][it.keys[k]]) == len(groups[1][it.keys[k]])
		}
		taken := map[string]int{}
		for _, it := range sides[0] {
			if name := it.keys[k]; matched(it) {
				changes = append(changes, change{it, sides[1][groups[1][name][taken[name]]]})
				taken[name]++
			}
		}
		sides = [2][]item{slices.DeleteFunc(sides[0], matched), slices.DeleteFunc(sides[1], matched)}
	}
	for _, it := range sides[0] {
		changes = append(changes, change{before: it})
	}
	for _, it := range sides[1] {
		changes = append(changes, change{after: it})
	}
	return changes
}

func (r *page) changes(title string, changes []change, limit int, withCumulative, withCalls bool) {
	changes = slices.DeleteFunc(changes, func(c change) bool { return c.before.Figures == c.after.Figures })
	r.line("")
	if len(changes) == 0 {
		r.line("%s: no change", title)
		return
	}
	shown := first(heaviestFirst(changes, func(c change) time.Duration { return (c.after.Own - c.before.Own).Abs() }), limit)
	rows := [][]string{{"before", "after", "change", "", "cumulative", "calls", ""}}
	for _, c := range shown {
		a, b := c.before, c.after
		calls := strconv.FormatInt(b.Calls, 10)
		if a.Calls != b.Calls {
			calls = fmt.Sprintf("%d -> %s", a.Calls, calls)
		}
		rows = append(rows, []string{r.amount(a.Own), r.amount(b.Own), signed(b.Own-a.Own, r.amount), relative(a.Own, b.Own),
			signed(b.Cumulative-a.Cumulative, r.amount), calls, cmp.Or(b.label, a.label)})
	}
	for _, cells := range rows {
		if !withCumulative {
			cells[4] = ""
		}
		if !withCalls {
			cells[5] = ""
		}
	}
	r.line("%s", title)
	r.table("rrrrrrl", rows)
	if len(shown) < len(changes) {
		r.line("  --all adds %d more", len(changes)-len(shown))
	}
}

func signed(difference time.Duration, spell func(time.Duration) string) string {
	return [...]string{"-", "", "+"}[1+cmp.Compare(difference, 0)] + spell(difference.Abs())
}

func relative(before, after time.Duration) string {
	switch {
	case before == after:
		return ""
	case before == 0:
		return "new"
	case after == 0:
		return "gone"
	}
	return fmt.Sprintf("%+.1f%%", 100*float64(after-before)/float64(before))
}
