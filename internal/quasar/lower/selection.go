package lower

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

type axisForm uint8

const (
	singleAxis axisForm = iota
	rangeAxis
	wholeAxis
	listAxis
)

// axis is the indices chosen along one dimension: first + k*step for k below count, unless there is a list.
type axis struct {
	form               axisForm
	first, step, count *ir.Value
	list               tensor
	shape              []*ir.Value // of a listAxis
}

// selection is the elements of an array at all combinations of its axes.
type selection struct {
	size []*ir.Value // of the array
	// extents has one for each axis: those of the array, or its length if one axis counts row-major positions.
	extents []*ir.Value
	axes    []axis
	given   int         // how many axes the program wrote; the rest are at 0
	shape   []*ir.Value // of the result; nil for one element
	// dimension gives for each axis the one of the result that runs along it, or -1 if a row-major position does.
	dimension []int
	mode      syntax.Mode
	overflow  numeric.Overflow
	// checked says that every index is known to be inside.
	checked bool
}

var boundaries = [...]ir.Boundary{
	syntax.Checked: ir.Safe, syntax.Safe: ir.Safe, syntax.Unchecked: ir.Safe,
	syntax.Circular: ir.Circular, syntax.Mirror: ir.Mirrored, syntax.Clamped: ir.Clamped,
}

func (l *lowerer) single(index *ir.Value) axis {
	return axis{form: singleAxis, first: index, step: l.b.Int(0), count: l.b.Int(1)}
}

// axes evaluates indices.
func (l *lowerer) axes(indices []syntax.Expr) []axis {
	var axes []axis
	for _, index := range indices {
		back := l.at(index)
		switch index := index.(type) {
		case *syntax.Colon:
			axes = append(axes, axis{form: wholeAxis, first: l.b.Int(0), step: l.b.Int(1)})
		case *syntax.Range:
			axes = append(axes, l.rangeAxis(index))
		case *syntax.Spread:
			axes = append(axes, mapped(l.spread(l.value(index.X)), l.axisOf)...)
		default:
			axes = append(axes, l.axisOf(l.value(index)))
		}
		back()
	}
	return axes
}

func (l *lowerer) rangeAxis(e *syntax.Range) axis {
	steps, _ := l.progression(l.rangeBounds(e))
	if whole := l.wholeSteps(steps); whole != nil {
		return axis{form: rangeAxis, first: whole.first.Re, step: whole.step.Re, count: steps.count}
	}
	h := arrayHeader{elem: l.Scalar, extents: l.normalised([]*ir.Value{steps.count})}
	return axis{form: rangeAxis, count: steps.count, list: l.compute(h, recipe{flat: true, element: func(p *position) number {
		return l.stepAt(steps, l.offsetOf(p, h.extents))
	}})}
}

func (l *lowerer) axisOf(s symbol) axis {
	if n, ok := s.(number); ok && !n.Elem.IsComplex() {
		return l.single(l.indexOf(n))
	}
	t, ok := s.(tensor)
	if !ok || t.header().elem.IsComplex() {
		l.fail(func(fill *blanks) error {
			return fmt.Errorf("an index must be a real number or a vector of them, but got %s", fill.describe(s))
		})
	}
	t = l.current(t)
	a := axis{form: listAxis, count: l.count(t.header().extents), shape: t.header().extents}
	if steps := t.header().steps; steps != nil {
		a.first, a.step = steps.first.Re, steps.step.Re
	} else if isLazy(t) {
		a.list = l.inMemory(t)
	} else {
		a.list = t
	}
	return a
}

func (l *lowerer) axisAt(a axis, k *ir.Value) *ir.Value {
	if a.list != nil {
		return l.indexOf(l.element(a.list, &position{offset: k}))
	}
	return l.b.Add(a.first, l.b.Mul(k, a.step))
}

// wholeOf selects every element of an array.
func (l *lowerer) wholeOf(extents []*ir.Value) *selection {
	axes := slices.Repeat([]axis{{form: wholeAxis, first: l.b.Int(0), step: l.b.Int(1)}}, len(extents))
	s := l.selectAxes(extents, extents, axes)
	s.mode, s.checked = syntax.Safe, true
	return s
}

// selectFrom interprets the indices of an array. One vector holds coordinates, unless the array is a vec that is
// not declared as more, or a column.
func (l *lowerer) selectFrom(size []*ir.Value, axes []axis, declaredRank func() int) *selection {
	if len(axes) == 0 || len(axes) > syntax.MaxRank {
		l.refuse("it has %d indices", len(axes))
	}
	if len(axes) > 1 {
		return l.selectAxes(size, size, axes)
	}
	b, only, length := l.b, axes[0], []*ir.Value{l.count(size)}
	if only.form == singleAxis {
		return l.selectAxes(size, length, axes)
	}
	row, column := l.isVec(size), b.And(b.And(l.isOne(size[1]), b.Not(l.isOne(size[0]))), l.areOnes(size[2:]))
	point := b.Bool(false)
	switch only.form {
	case listAxis:
		point = b.And(b.Or(b.Not(column), b.Le(only.count, b.Int(3))), b.Or(b.Not(row), b.Bool(declaredRank() > 1)))
	case rangeAxis:
		point = b.And(b.Not(row), b.Not(column))
	}
	if !point.IsFalse() && l.is(b.And(point, b.Within(b.AddInt(only.count, -1), b.Int(syntax.MaxRank))), only.count.IsConst()) {
		if l.wantConstant(only.count); !only.count.IsConst() {
			l.refuse("the number of coordinates is not fixed")
		}
		axes = make([]axis, only.count.Int)
		for k := range axes {
			axes[k] = l.single(l.axisAt(only, b.Int(k)))
		}
		return l.selectAxes(size, size, axes)
	}
	s := l.selectAxes(size, length, axes)
	if l.is(column, false) {
		s.shape, s.dimension[0] = []*ir.Value{s.axes[0].count, b.Int(1)}, 0
	} else if only.form == listAxis {
		s.shape, s.dimension[0] = only.shape, -1
	}
	return s
}

func (l *lowerer) selectAxes(size, extents []*ir.Value, axes []axis) *selection {
	s := &selection{size: size, extents: l.padded(extents, len(axes)), axes: slices.Clone(axes), given: len(axes)}
	singles, counts := 0, make([]*ir.Value, len(axes))
	for d := range axes {
		if axes[d].form == wholeAxis {
			s.axes[d].count = s.extents[d]
		} else if axes[d].form == singleAxis && singles == d {
			singles++
		}
		counts[d], s.dimension = s.axes[d].count, append(s.dimension, d)
	}
	if singles == len(axes)-1 {
		s.shape, s.dimension[singles] = []*ir.Value{l.b.Int(1), counts[singles]}, 1
	} else if singles < len(axes) {
		s.shape = l.normalised(counts)
	}
	for len(s.axes) < len(s.extents) {
		s.axes, s.dimension = append(s.axes, l.single(l.b.Int(0))), append(s.dimension, -1)
	}
	return s
}

// isWhole reports whether the selection is the array in its own order.
func (s *selection) isWhole() bool {
	for d, a := range s.axes {
		if a.list != nil || a.count != s.extents[d] || !a.first.IsInt(0) || !a.step.IsInt(1) && !a.count.IsInt(1) {
			return false
		}
	}
	return true
}

// planeRank returns how many whole axes lead a selection that has only single ones after those, as x[:, :, 0] does.
// It returns 0 for any other selection, or if an index may be outside.
func (s *selection) planeRank() int {
	rank := slices.IndexFunc(s.axes, func(a axis) bool { return a.form != wholeAxis })
	if rank < 0 || !s.checked || slices.ContainsFunc(s.axes[rank:], func(a axis) bool { return a.form != singleAxis }) {
		return 0
	}
	return rank
}

// isPlainSlice reports whether the selection is ranges that are known to be inside, one for each extent or along a vec.
func (s *selection) isPlainSlice() bool {
	return s.shape != nil && s.checked && (len(s.extents) > 1 || len(withoutOnes(s.size)) == 1) &&
		!slices.ContainsFunc(s.axes, func(a axis) bool { return a.list != nil })
}

// mayRepeat reports whether an element may be selected twice.
func (s *selection) mayRepeat() bool {
	return s.shape != nil && (boundaries[s.mode] != ir.Safe || slices.ContainsFunc(s.axes, func(a axis) bool { return a.list != nil }))
}

// locate returns the indices of an element of the selection, mapped by its mode, and whether they are inside.
func (l *lowerer) locate(s *selection, p *position) (indices []*ir.Value, valid *ir.Value) {
	for d, a := range s.axes {
		k := l.b.Int(0)
		switch {
		case a.count.IsInt(1):
		case s.dimension[d] < 0:
			k = l.offsetOf(p, s.shape)
		default:
			k = p.indices[s.dimension[d]]
		}
		indices = append(indices, l.axisAt(a, k))
	}
	if s.checked {
		return indices, l.b.Bool(true)
	}
	valid = l.b.Bool(true)
	for d, index := range indices {
		if !l.staysInside(index, s.extents[d]) {
			// At reads only the extents of its view, and the array may be in registers.
			place := l.b.At(&ir.Value{Args: []*ir.Value{nil, s.extents[d]}}, boundaries[s.mode], index)
			indices[d], valid = place.Indices[0], l.b.And(valid, place.Valid)
		}
	}
	return indices, valid
}

// check fails as the interpreter does if the mode asks for that and an index is outside. A slice is checked once,
// axis by axis.
func (l *lowerer) check(s *selection) {
	if s.mode != syntax.Checked || s.checked {
		return
	}
	b := l.b
	outside := func(d int, index *ir.Value) func(*blanks) error {
		return func(fill *blanks) error {
			texts := mapped(s.axes[:s.given], func(a axis) string { return strconv.Itoa(fill.int(l.firstOf(a))) })
			if d < s.given {
				texts[d] = strconv.Itoa(fill.int(index))
			}
			if text := strings.Join(texts, ", "); s.given > 1 {
				texts[0] = "[" + text + "]"
			}
			return fmt.Errorf("index %s is outside an array of size %s", texts[0], fill.shape(s.size))
		}
	}
	if s.shape == nil {
		_, valid := l.locate(s, nil)
		l.require(valid, outside(len(s.axes), nil))
		return
	}
	empty := b.Bool(false)
	for _, a := range s.axes {
		empty = b.Or(empty, b.Le(a.count, b.Int(0)))
	}
	for d, a := range s.axes {
		inside := func(index *ir.Value) *ir.Value {
			return b.Or(b.Bool(l.staysInside(index, s.extents[d])), b.Or(empty, b.Within(index, s.extents[d])))
		}
		if a.list != nil {
			l.eachCount(a.count, func(k *ir.Value) { l.require(inside(l.axisAt(a, k)), outside(d, l.axisAt(a, k))) })
		} else if a.form != wholeAxis {
			l.require(b.And(inside(a.first), inside(l.axisAt(a, b.AddInt(a.count, -1)))), outside(d, l.firstStray(a, s.extents[d])))
		}
	}
	s.checked = true
}

// firstOf returns the first index on an axis, or 0 if it has none.
func (l *lowerer) firstOf(a axis) *ir.Value {
	if list, ok := a.list.(*dense); ok {
		zero := []*ir.Value{l.b.Int(0)}
		return l.indexOf(l.loadElement(list.elem, l.place(list, []*ir.Value{a.count}, zero, l.b.Lt(zero[0], a.count))))
	}
	return l.axisAt(a, l.b.Int(0))
}

// firstStray returns the first index of a range that is outside an extent, given that there is one.
func (l *lowerer) firstStray(a axis, extent *ir.Value) *ir.Value {
	b := l.b
	room := b.Select(b.Lt(a.step, b.Int(0)), a.first, b.Sub(b.AddInt(extent, -1), a.first))
	return b.Select(b.Within(a.first, extent), l.axisAt(a, b.AddInt(b.Div(room, b.Abs(a.step)), 1)), a.first)
}

// eachCount emits body for each count in order, without a loop if they are few.
func (l *lowerer) eachCount(count *ir.Value, body func(k *ir.Value)) {
	if count.IsConst() && count.Int <= maxHostSmall {
		for k := range int(count.Int) {
			body(l.b.Int(k))
		}
		return
	}
	l.nest([]*ir.Value{count}, ir.Auto, func(k []*ir.Value) { body(k[0]) })
}
