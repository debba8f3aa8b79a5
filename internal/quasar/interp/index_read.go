package interp

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func (c *compiler) index(e *syntax.Index, result place) {
	free := c.free
	x, operands := c.indexing(e)
	c.free = free
	c.emit(e, x.opcode(opItem, opElement), result, operands, x.fetch)
}

func (x *indexing) fetch(f *frame, operands []value.Value) value.Value {
	t, mark := f.t, len(f.t.axes)
	base, parts, mode := x.split(operands)
	if typ := base.Type(); typ != nil { // vec[T] or Box[T]
		result, err := typ.With(parts)
		t.check(x.At, err)
		return value.OfType(result)
	}
	position := x.element(t, base, parts)
	if position < 0 {
		v := x.read(f, base, mode, mark)
		t.dropAxes(mark)
		t.spend(&x.At, sizeOf(v))
		return v
	}
	if x.checked != nil {
		t.report(t.checker.Element(x.checked, base, position, check.Read))
	}
	return base.Item(position)
}

func (x *indexing) read(f *frame, base value.Value, written syntax.Mode, mark int) (v value.Value) {
	if base.Kind() == value.StringKind {
		return x.substring(f, base, mark)
	}
	s := x.selection(f, base, mark)
	if x.checked != nil {
		x.checkSelection(f.t, &s, base, written, check.Read, func() {})
	}
	if v = f.t.gather(&s, base, x.modeFor(written, false)); x.device && base.Kind() == value.ArrayKind {
		return shortIfItFits(v)
	}
	return v
}

func (x *indexing) substring(f *frame, text value.Value, mark int) value.Value {
	if axes := f.t.axes[mark:]; len(axes) == 1 && axes[0].isRunIn(text.Len()) {
		return text.Substring(axes[0].first, axes[0].count)
	}
	codes, err := text.Codes()
	f.t.check(x.At, err)
	chosen := x.read(f, value.OfArray(codes), syntax.Checked, mark)
	if chosen.IsNumber() {
		return value.String(string(rune(chosen.Int())))
	}
	return value.String(string(array.Read[rune](chosen.Array())))
}
