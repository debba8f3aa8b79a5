package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// PassSeparate names SeparateWindows, which gives each row an array of its own.
const PassSeparate = "separate"

// widestWindow bounds what a row's array has beyond the row.
const widestWindow = 1 << 16

// SeparateWindows reduces a sliding window column by column, as in a box filter, an erosion or a local variance.
// Neighbouring windows have all but one of their columns in common, so each row first reduces every column once.
func SeparateWindows(c *Context, f *ir.Func) {
	if c.Module.ExactFailures {
		return
	}
	byRow, active := map[*ir.Value][]*window{}, map[*ir.Value]*window{}
	var taken *ir.Value
	for row := range f.Body.All() {
		if isRow(row) && (taken == nil || !taken.Body().Defines(row)) {
			if found := findWindows(window{row: row}, row.Body()); found != nil {
				byRow[row], taken = found, row
			}
		}
	}
	if len(byRow) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if w := active[v]; w != nil {
			r.BindAll(v.Results, w.emitAcross(r))
			return true
		}
		if byRow[v] == nil {
			return false
		}
		isModest := r.Bool(true)
		for _, w := range byRow[v] {
			isModest = r.And(isModest, r.Le(w.width(r), r.IntOf(ir.I64, widestWindow)))
		}
		row := func(r *ir.Rewriter) []*ir.Value {
			return r.CopyFor(v, ir.CounterOf(v, r.Map(v.Args[0]), r.Map(v.Args[1])), r.MapAll(v.Initial()))
		}
		r.BindAll(v.Results, r.If(isModest, func() []*ir.Value {
			for _, w := range byRow[v] {
				c.Remark(w.nest.Site, "each column is reduced once, for all windows that have it")
				w.emitColumns(r.Fork())
				active[w.nest] = w
			}
			return row(r)
		}, func() []*ir.Value { return row(r.Fork()) }))
		return true
	})
}

func isRow(v *ir.Value) bool {
	const longest = 1 << 30
	isPlain := func(loop *ir.Value) bool { return loop != nil && loop.IsParallel() && !loop.IsThreads() }
	return isPlain(v) && isPlain(v.Block.Owner) && MaxTrips(v) > maxUnrolledTrips && MaxTrips(v) <= longest && v.Args[0].Range.Min >= 0
}

// window is a nest of reductions in a row, which sees the row's counter only in its sum with, or difference from,
// the counter of one of its loops.
type window struct {
	row, nest, across *ir.Value
	channels          *ir.Value // a short loop between the row and the nest, or nil
	backwards         bool      // it is the difference
	isGuarded         bool      // some iterations skip the nest
	// drift has what each value gains when the row's counter goes up by one and the other makes up for it.
	drift map[*ir.Value]int64
	// columns gives the place of a reduction's partial result, once there is an array for it.
	columns func(reduction int, column, channel *ir.Value) ir.Place
}

// erratic is the drift of a value that changes in any other way than by a constant.
const erratic = math.MinInt64

// findWindows returns those that a block has before anything that their loads might depend on.
func findWindows(w window, block *ir.Block) (found []*window) {
	for _, v := range block.Values {
		trips := int64(-1)
		if v.IsParallel() && v.Args[0].IsInt(0) && v.Args[1].IsConst() {
			trips = v.Args[1].Int
		}
		switch {
		case v.Op.IsPure(), v.Op == ir.OpLoad:
		case w.channels == nil && trips > 0 && trips <= MaxChannels && len(v.Results) == 0:
			w.channels = v
			return append(found, findWindows(w, v.Body())...)
		case v.Op == ir.OpIf && !ComesFromMemory(v.Args[0]): // such as a test for the border
			w.isGuarded = true
			return slices.Concat(found, findWindows(w, v.Blocks[0]), findWindows(w, v.Blocks[1]))
		case v.IsParallel() && len(v.Results) > 0 && onlyReads(v.Body()):
			if match := w.match(v); match != nil {
				found = append(found, match)
			}
		default:
			return found
		}
	}
	return found
}

func onlyReads(block *ir.Block) bool {
	return block.Find(func(v *ir.Value) bool {
		return !v.Op.IsPure() && !slices.Contains([]ir.Op{ir.OpLoad, ir.OpIf, ir.OpFor, ir.OpYield}, v.Op)
	}) == nil
}

// match returns the window that a nest is, if separating it pays, or nil.
func (w window) match(nest *ir.Value) *window {
	if slices.ContainsFunc(nest.Results, func(v *ir.Value) bool { return v.Type == ir.Bool }) {
		return nil
	}
	for w.nest, w.across = nest, nest; w.across != nil; w.across = InnerReduction(w.across) {
		if slices.ContainsFunc(w.across.Args[:2], w.row.Body().Defines) || !w.pays() {
			continue
		}
		for _, w.backwards = range []bool{false, true} {
			if w.slides() {
				return &w
			}
		}
	}
	return nil
}

// pays weighs the work for each column against that of storing its results and reducing them again.
func (w *window) pays() bool {
	const usualWidth, storing = 7, 3
	length := func(loop *ir.Value) int64 {
		if trips, constant := Trips(loop); constant {
			return min(trips, widestWindow)
		}
		return min(MaxTrips(loop), usualWidth)
	}
	var work func(v *ir.Value) int64
	work = func(v *ir.Value) (total int64) {
		for _, block := range v.Blocks {
			for _, inner := range block.Values {
				total += work(inner)
			}
		}
		switch {
		case v.Op == ir.OpFor && v != w.across:
			return min(total*length(v), math.MaxInt32)
		case v.Op == ir.OpMath:
			return mathSize
		case v.Op == ir.OpLoad, v.Type.IsFloat(), v.Type.IsInt() && v.Block.End.Uses(v):
			return total + 1
		}
		return total
	}
	column, width := work(w.nest), length(w.across)
	return 2*width*column >= 3*(column+int64(len(w.nest.Results))*(2*width+storing))
}

// slides reports whether nothing in the nest drifts but sums that cancel before they are used.
func (w *window) slides() bool {
	w.drift = map[*ir.Value]int64{w.row.Index(): 1, w.across.Index(): -1}
	if w.backwards {
		w.drift[w.across.Index()] = 1
	}
	drifts := func(v *ir.Value) bool { return w.drift[v] != 0 }
	for _, carried := range w.row.Carried() {
		w.drift[carried] = erratic
	}
	for v := range w.row.Body().All() {
		factor, isMultiple := int64(0), false
		if v.Type == ir.I32 {
			factor, isMultiple = ConstantFactor(v)
		}
		switch {
		case v == w.nest:
			if slices.ContainsFunc(v.Args[:2], drifts) {
				return false
			}
		case v == w.nest.Body().End:
			return true
		case len(v.Results) > 0 && !w.nest.Body().Defines(v):
			for _, result := range v.Results {
				w.drift[result] = erratic
			}
		case !slices.ContainsFunc(v.Args, drifts):
		case v.Type == ir.I32 && (v.Op == ir.OpAdd || v.Op == ir.OpSub):
			w.drift[v] = driftOfSum(w.drift[v.Args[0]], w.drift[v.Args[1]], 1-2*int64(ir.BoolBits(v.Op == ir.OpSub)))
		case isMultiple && abs(factor) <= maxFactor:
			w.drift[v] = driftOfSum(0, w.drift[v.Args[0]], factor)
		case w.nest.Body().Encloses(v.Block):
			return false
		default:
			w.drift[v] = erratic
		}
	}
	return false
}

// driftOfSum returns that of x + factor*y.
func driftOfSum(x, y, factor int64) int64 {
	if x == erratic || y == erratic || abs(x+factor*y) > maxFactor {
		return erratic
	}
	return x + factor*y
}
