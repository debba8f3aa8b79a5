package interp

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// checkStore stores v in one element, and notes that.
func (x *indexing) checkStore(t *thread, base value.Value, position int, o *operator, v value.Value) {
	before := base.Item(position)
	t.setElement(&x.At, base, position, v, x.overflow)
	t.passesNaN = t.passesNaN || o != nil && t.checker.Passes(before)
	t.report(t.checker.Element(x.checked, base, position, storeOf(accessOf(o), before, base.Item(position))))
}

func accessOf(o *operator) check.Access {
	if o != nil {
		return check.Update
	}
	return check.Write
}

// checkSelection does the work of an access to a selection, and notes it. Written is the mode that the program names.
func (x *indexing) checkSelection(t *thread, s *selection, base value.Value, written syntax.Mode, access check.Access, work func()) {
	if written == syntax.Unchecked || written == syntax.DefaultMode && x.device {
		if index := s.firstStray(); index != "" {
			t.report(t.checker.Stray(x.checked, index, array.FormatShape(s.extents), access, written == syntax.Unchecked))
		}
	}
	if !t.checker.Watches(base) {
		work()
		return
	}
	positions := t.positionsOf(s, x.modeFor(written, access == check.Write))
	var before []value.Value
	if access == check.Write {
		for _, position := range positions {
			before = append(before, base.Item(position))
		}
	}
	work()
	for i, position := range positions {
		done := access
		if before != nil {
			done = storeOf(access, before[i], base.Item(position))
		}
		t.report(t.checker.Element(x.checked, base, position, done))
	}
}

// firstStray describes the first selected element that is outside the array, or returns "".
func (s *selection) firstStray() string {
	for d := range s.axes {
		extent, _ := s.extent(d)
		for k := range s.axes[d].countIn(extent) {
			if index := s.axes[d].at(k); uint(index) >= uint(extent) && !s.isEmpty() {
				return s.describe(d, index)
			}
		}
	}
	return ""
}

func (s *selection) isEmpty() bool {
	for d := range s.axes {
		if extent, _ := s.extent(d); s.axes[d].countIn(extent) == 0 {
			return true
		}
	}
	return len(s.axes) == 0
}

// positionsOf lists where the selected elements are, leaving out those that the mode does not map into the array.
func (t *thread) positionsOf(s *selection, mode syntax.Mode) (positions []int) {
	if s.isEmpty() {
		return nil
	}
	var l layout
	t.locate(s, mode, &l)
	l.rows(0, 0, func(base int) {
		for _, offset := range l.lists[l.rank-1] {
			if base+offset >= 0 {
				positions = append(positions, base+offset)
			}
		}
	})
	return positions
}
