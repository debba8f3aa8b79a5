package emit

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// The address spaces.
const (
	global  = "GLOBAL"
	shared  = "SHARED"
	private = "PRIVATE"
)

// spaceOf returns where a buffer lies. One that is chosen at run time, or passed through a construct, is global.
func spaceOf(buffer *ir.Value) string {
	if buffer.Op == ir.OpStack {
		return private
	}
	if buffer.Op != ir.OpResult || buffer.Owner.Op != ir.OpExit {
		return global
	}
	if buffer.Owner.Int == codeShared {
		return shared
	}
	return spaceOf(buffer.Owner.Args[0])
}

func elementType(elem array.Elem) string {
	switch {
	case elem.Size() >= 4:
		return ir.ValueOf(elem).String()
	case elem.IsUnsigned():
		return fmt.Sprint("u", 8*elem.Size())
	default:
		return fmt.Sprint("i", 8*elem.Size())
	}
}

func (w *writer) typeOf(v *ir.Value) string {
	if !v.IsBuffer() {
		return v.Type.String()
	}
	pointer := fmt.Sprintf("%s %s*", spaceOf(v), elementType(v.Type.Elem))
	if slices.Contains(w.constant, v) {
		return "const " + pointer
	}
	return pointer
}

// offset returns the position of an access in its buffer, which fits an i32 if the access runs.
func (w *writer) offset(access *ir.Value) string {
	text := "0"
	for d, index := range access.Indices() {
		if d == 0 {
			text = w.name(index)
		} else {
			text = fmt.Sprintf("(%s * %s + %s)", text, w.name(access.View().Extents()[d]), w.name(index))
		}
	}
	return text
}

func (w *writer) element(access *ir.Value) string {
	return fmt.Sprintf("%s[%s]", w.name(access.Buffer()), w.offset(access))
}

func (w *writer) guard(access *ir.Value) string {
	if access.Predicate().IsTrue() {
		return ""
	}
	return fmt.Sprintf("if (%s) ", w.name(access.Predicate()))
}

func (w *writer) memory(v *ir.Value) {
	switch {
	case v.Op == ir.OpStack:
		w.line("%s %s[%d];", elementType(v.Type.Elem), w.name(v), max(int(v.Int)/v.Type.Elem.Size(), 1))
	case v.Op == ir.OpLoad && v.Predicate().IsTrue():
		w.define(v, w.element(v))
	case v.Op == ir.OpLoad:
		w.define(v, fmt.Sprintf("%s ? %s : 0", w.name(v.Predicate()), w.element(v)))
	case v.Op == ir.OpStore:
		w.line("%s%s = (%s)%s;", w.guard(v), w.element(v), elementType(v.View().Type.Elem), w.name(v.Stored()))
	default:
		w.declare(v.Results, nil)
		w.braces(w.guard(v), func() { w.atomic(v) })
	}
}

func (w *writer) atomic(v *ir.Value) {
	space, result, elem := spaceOf(v.Buffer()), v.Results[0], v.View().Type.Elem
	update := func(old string) {
		w.define(v.Body().Params[0], old)
		w.block(v.Body(), v.Results)
	}
	op, operand := opt.AtomicOperand(v)
	native := func(op ir.Op, x string) {
		update(fmt.Sprintf("atomic_%s_%s(%s, &%s, %s)", op, result.Type, space, w.element(v), x))
	}
	switch isWhole := elem.Size() >= 4; {
	case space == private:
		update(w.element(v))
		w.line("%s = (%s)%s;", w.element(v), elementType(elem), w.name(result))
	case isWhole && (op == ir.OpAdd || result.Type == ir.I32 && (op == ir.OpMin || op == ir.OpMax)):
		native(op, w.name(operand))
	case isWhole && op == ir.OpSub:
		native(ir.OpAdd, w.expression(&ir.Value{Op: ir.OpNeg, Args: []*ir.Value{operand}}))
	default:
		w.swapUntilStored(v, update)
	}
}

// swapUntilStored writes an atomic as a loop. A narrow element is changed within its 32-bit word.
func (w *writer) swapUntilStored(v *ir.Value, update func(old string)) {
	result, elem := v.Results[0], v.View().Type.Elem
	word, space, perWord := unsigned(result.Type), spaceOf(v.Buffer()), max(4/elem.Size(), 1)
	w.line("%s %s* at = (%[1]s %[2]s*)%s + %s / %d;", space, word, w.name(v.Buffer()), w.offset(v), perWord)
	old, replacement := fromBits(result.Type, "old"), fmt.Sprintf("(%s)%s", word, toBits(result.Type, w.name(result)))
	if perWord > 1 {
		w.line("u32 shift = %s %% %d * %d, mask = %du << shift;", w.offset(v), perWord, 8*elem.Size(), 1<<(8*elem.Size())-1)
		old, replacement = fmt.Sprintf("(%s)(old >> shift)", elementType(elem)), fmt.Sprintf("(old & ~mask) | (%s << shift & mask)", replacement)
	}
	w.braces(fmt.Sprintf("for (%s seen = *(volatile %s %[1]s*)at;;) ", word, space), func() {
		w.line("%s old = seen;", word)
		update(old)
		w.line("seen = swap_%s(at, old, %s);", word, replacement)
		w.line("if (seen == old) break;")
	})
}
