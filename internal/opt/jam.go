package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// rowsToJam returns how many rows fill the wait for a cell's result. Each takes registers for its addresses.
func rowsToJam(cells *ir.Value) int {
	if slices.ContainsFunc(cells.Carried(), func(v *ir.Value) bool { return v.Type.IsFloat() }) {
		return 4
	}
	return 2
}

// JamRecurrences runs several rows of a table side by side where each cell waits for the one to its left, as in a
// summed-area table or in dynamic time warping. One row alone leaves the processor idle for most of each step.
func JamRecurrences(c *Context, f *ir.Func) {
	d, changed := NewDependences(f), false
	RewriteLoops(f, func(rows *ir.Value) func(*ir.Rewriter) {
		at := findRecurrentRow(rows)
		if at < 0 || !d.mayJam(rows, at) {
			return nil
		}
		c.Remark(rows.Site, "%d rows at once", rowsToJam(rows.Body().Values[at]))
		changed = true
		return func(r *ir.Rewriter) { Jam(r, rows, rowsToJam(rows.Body().Values[at]), nil) }
	})
	if changed {
		Forward(c, f)
	}
}

// findRecurrentRow returns the position in a serial loop of its only inner loop, if that is long, has a
// short body and hands values on, and nothing can fail or leave. Otherwise it returns -1.
func findRecurrentRow(rows *ir.Value) int {
	const fewestTrips, largestCell, largestRest = 32, 32, 24
	body := rows.Body()
	at := slices.IndexFunc(body.Values, (*ir.Value).IsLoop)
	if rows.Op != ir.OpFor || rows.Schedule() > ir.Serial || len(rows.Carried()) > 0 || MaxTrips(rows) < fewestTrips || at < 0 {
		return -1
	}
	cells := body.Values[at]
	if cells.Op != ir.OpFor || cells.IsParallel() || len(cells.Carried()) == 0 ||
		MaxTrips(cells) < fewestTrips || MaxTrips(cells) > math.MaxInt32 || cells.Body().Size() > largestCell || body.Size()-cells.Body().Size() > largestRest {
		return -1
	}
	if body.Find(func(v *ir.Value) bool { return v != cells && v.IsLoop() }) != nil || !CanJam(rows) {
		return -1
	}
	return at
}

// mayJam reports whether no two accesses that jamming exchanges can touch the same element.
func (d Dependences) mayJam(rows *ir.Value, at int) bool {
	cells := rows.Body().Values[at]
	// phase is negative before the inner loop, and positive after it.
	phase := func(v *ir.Value) int {
		for v.Block != rows.Body() {
			v = v.Block.Owner
		}
		return min(max(slices.Index(rows.Body().Values, v)-at, -1), 1)
	}
	accesses := EffectsOf(rows.Body()).Accesses
	for _, earlier := range accesses {
		for _, later := range accesses {
			overtakes := phase(later) < phase(earlier) || phase(later) == 0 && phase(earlier) == 0
			if !overtakes || earlier.Op == ir.OpLoad && later.Op == ir.OpLoad || !d.aliases.May(earlier.Buffer(), later.Buffer()) {
				continue
			}
			for ahead := int64(1); ahead < int64(rowsToJam(cells)); ahead++ {
				if earlier.View() != later.View() || rows.Body().Defines(later.View()) || !d.staysClear(rows, cells, earlier, later, ahead) {
					return false
				}
			}
		}
	}
	return true
}

// staysClear reports whether an access so many rows ahead never meets the earlier one in a later column.
func (d Dependences) staysClear(rows, cells, earlier, later *ir.Value, ahead int64) bool {
	for k, i := range earlier.Indices() {
		j := later.Indices()[k]
		if i.Range.Max < j.Range.Min || j.Range.Max < i.Range.Min {
			return true
		}
		form := d.affines.Of(j)
		gap := form.Plus(d.affines.Of(i), -1)
		others, _ := form.without(rows.Index()).without(cells.Index()).Split(rows.Body())
		if len(gap.Terms)+len(others.Terms) > 0 {
			continue
		}
		distance, step := int64(int32(gap.Constant+ahead*form.Factor(rows.Index()))), form.Factor(cells.Index())
		if step == 0 && distance != 0 || abs(step) == 1 && distance*step <= 0 {
			return true
		}
	}
	return false
}
