package interp

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

type axisForm uint8

const (
	rangeAxis axisForm = iota
	singleAxis
	wholeAxis
	listAxis
)

// axis is the indices chosen along one dimension.
type axis struct {
	form        axisForm
	first, step int
	count       int          // unknown for a wholeAxis
	list        *array.Array // of a listAxis
}

func (a *axis) at(k int) int {
	if a.list != nil {
		return indexOf(value.At(a.list, k))
	}
	return a.first + k*a.step
}

func (a *axis) countIn(extent int) int {
	if a.form == wholeAxis {
		return extent
	}
	return a.count
}

// isRunIn reports whether the indices are one number or a range of neighbours, all below an extent.
func (a *axis) isRunIn(extent int) bool {
	return (a.form == singleAxis || a.form == rangeAxis && a.step == 1) && a.first >= 0 && a.first+a.count <= extent
}

// indexOf converts as int does.
func indexOf(n value.Value) int {
	if x := n.Float(); math.Abs(x) < math.MaxInt32 {
		return int(x)
	}
	return value.Cast(n, array.Int32).Int()
}

func (t *thread) pushAxis(index syntax.Expr, v value.Value) {
	switch a := v.Array(); {
	case v.IsNumber() && !v.Elem().IsComplex():
		t.axes = append(t.axes, axis{})
		added := &t.axes[len(t.axes)-1] // filled in place, which is much faster than copying a new one
		added.form, added.first, added.count = singleAxis, indexOf(v), 1
	case a != nil && !a.Elem().IsComplex():
		t.axes = append(t.axes, axis{form: listAxis, list: a, count: a.Len()})
	default:
		t.failf(index.Span(), "an index must be a real number or a vector of them, but got %s", value.Describe(v))
	}
}

func (t *thread) rangeAxis(at *source.Span, r value.Range) axis {
	if r.First.IsInt() && r.Count <= array.MaxNumbers {
		return axis{first: r.First.Int(), step: r.Step.Int(), count: r.Count}
	}
	if first, step := r.First.Float(), r.Step.Float(); first == math.Trunc(first) && step == math.Trunc(step) && r.Count <= array.MaxNumbers {
		return axis{first: indexOf(r.First), step: indexOf(r.Step), count: r.Count}
	}
	list := t.newArray(at, array.Int32, r.Count)
	for k := range r.Count {
		value.SetAt(list, k, r.At(k))
	}
	return axis{list: list, count: r.Count}
}

func (t *thread) dropAxes(mark int) {
	clear(t.axes[mark:])
	t.axes = t.axes[:mark]
}

// selection is the elements of an array at all combinations of its axes. Missing axes are at 0.
type selection struct {
	at      *source.Span
	extents []int // of the array
	axes    []axis
	linear  bool  // the one axis counts row-major positions
	shape   []int // of the result, if the axes do not determine it
}

// extent returns the limit of the indices on an axis, and the distance between neighbours.
func (s *selection) extent(d int) (extent, stride int) {
	stride = 1
	for _, n := range s.extents[min(d+1, len(s.extents)):] {
		stride *= n
	}
	switch {
	case s.linear:
		return s.extents[0] * stride, 1
	case d < len(s.extents):
		return s.extents[d], stride
	default:
		return 1, stride
	}
}

func (s *selection) isElement() bool {
	for i := range s.axes {
		if s.axes[i].form != singleAxis {
			return false
		}
	}
	return true
}

// run returns where the selection lies if it is a vec of neighbours inside the array, such as the
// channels of a pixel. Otherwise the count is 0.
func (s *selection) run() (start, count int) {
	if extent, _ := s.extent(0); s.linear && s.shape == nil && s.axes[0].isRunIn(extent) {
		return s.axes[0].first, s.axes[0].count
	}
	last := len(s.extents) - 1
	if len(s.axes) != last+1 || s.axes[last].step != 1 {
		return 0, 0
	}
	for d, extent := range s.extents {
		a := &s.axes[d]
		if count = a.countIn(extent); a.first < 0 || a.first+count > extent || d < last && a.form != singleAxis {
			return 0, 0
		}
		start = start*extent + a.first
	}
	return start, count
}

// resultShape returns the shape of a selection that is not one element. It may use room.
func (s *selection) resultShape(room []int) []int {
	if s.shape != nil {
		return s.shape
	}
	singles := 0
	for d := range s.axes {
		extent, _ := s.extent(d)
		if room = append(room, s.axes[d].countIn(extent)); s.axes[d].form == singleAxis && singles == d {
			singles++
		}
	}
	if singles == len(room)-1 {
		return append(room[:0], 1, room[singles])
	}
	return value.Normalize(room)
}

// outside is the offset of an element that reads as zero and is not written. Sums that include it stay negative.
const outside = math.MinInt / (2 * syntax.MaxRank)

var boundaryMaps = [...]string{syntax.Circular: "periodize", syntax.Mirror: "mirror_ext", syntax.Clamped: "clamp", syntax.Unchecked: ""}

// stray returns the offset that an index beyond the extent of axis d, or any index of an empty array, stands for.
func (t *thread) stray(s *selection, d, index int, mode syntax.Mode) int {
	extent, stride := s.extent(d)
	if mode == syntax.Checked {
		t.failf(*s.at, "index %s is outside an array of size %s", s.describe(d, index), array.FormatShape(s.extents))
	}
	if boundaryMaps[mode] == "" || slices.Contains(s.extents, 0) {
		return outside
	}
	if mode == syntax.Clamped {
		extent--
	}
	mapped, err := numeric.Lookup(boundaryMaps[mode]).Apply(t.scalar, value.Int(index).Number(), value.Int(extent).Number())
	t.check(*s.at, err)
	return value.OfNumber(mapped).Int() * stride
}

// describe writes the first element that has a given index on axis d.
func (s *selection) describe(d, index int) string {
	if len(s.axes) == 1 {
		return strconv.Itoa(index)
	}
	indices := make([]string, len(s.axes))
	for k := range s.axes {
		indices[k] = strconv.Itoa(s.axes[k].at(0))
	}
	indices[d] = strconv.Itoa(index)
	return "[" + strings.Join(indices, ", ") + "]"
}

// layout is where the selected elements are: at each sum of one offset from each list.
type layout struct {
	lists [syntax.MaxRank][]int
	rank  int
}

// locate fills in the layout of a selection that is not empty. It lasts until the next call.
func (t *thread) locate(s *selection, mode syntax.Mode, l *layout) {
	if len(s.axes) > syntax.MaxRank {
		t.failf(*s.at, "an array takes at most %d indices, but got %d", syntax.MaxRank, len(s.axes))
	}
	total, selected := 0, 1.0
	for d := range s.axes {
		extent, _ := s.extent(d)
		count := s.axes[d].countIn(extent)
		total, selected = total+count, selected*float64(count)
	}
	if t.asleep != nil && selected >= float64(t.options.Accelerator.MinElements()) {
		t.wakeWatches()
	}
	offsets := t.offsets[:0]
	if total > cap(offsets) {
		t.check(*s.at, array.Reserve(8*total))
		if offsets = make([]int, 0, total); total <= maxScratch {
			t.offsets = offsets
		}
	}
	for d := range s.axes {
		a, start := &s.axes[d], len(offsets)
		extent, stride := s.extent(d)
		for k := range a.countIn(extent) {
			if index := a.at(k); uint(index) < uint(extent) && stride > 0 {
				offsets = append(offsets, index*stride)
			} else {
				offsets = append(offsets, t.stray(s, d, index, mode))
			}
		}
		l.lists[d] = offsets[start:]
	}
	l.rank = len(s.axes)
}

// maxScratch is the most offsets that a thread keeps room for.
const maxScratch = 1 << 16

// rows calls visit with each sum of offsets of all axes but the last, from axis d on.
func (l *layout) rows(d, base int, visit func(base int)) {
	if d >= l.rank-1 {
		visit(base)
		return
	}
	for _, offset := range l.lists[d] {
		l.rows(d+1, base+offset, visit)
	}
}

// position returns where the one selected element is. It is negative for one outside.
func (t *thread) position(s *selection, mode syntax.Mode) (position int) {
	if len(s.axes) == 0 {
		t.failf(*s.at, "there is no index")
	}
	for d := range s.axes {
		extent, stride := s.extent(d)
		if index := s.axes[d].first; uint(index) < uint(extent) && stride > 0 {
			position += index * stride
		} else {
			position = max(outside, position+t.stray(s, d, index, mode))
		}
	}
	return position
}
