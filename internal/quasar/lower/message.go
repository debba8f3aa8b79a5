package lower

import (
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

const (
	// A blank is blankPrefix followed by blankDigits digits. As an extent it is larger than any that a type fixes.
	blankPrefix = "1987654"
	blankDigits = 3
	firstBlank  = 1987654000
	// scalarMark stands on both sides of a scalar in the message of a failure.
	scalarMark = "\x00"
)

// blanks lets the code that words the interpreter's messages, and ranks its overloads, work on symbols. It gives
// each number that is not yet known a peculiar value, and finds those again in the text.
type blanks struct {
	l       *lowerer
	numbers []*ir.Value
}

func (f *blanks) int(n *ir.Value) int {
	if n.IsConst() {
		return int(n.Int)
	}
	f.numbers = append(f.numbers, n)
	return firstBlank + len(f.numbers) - 1
}

func (f *blanks) shape(extents []*ir.Value) string { return array.FormatShape(mapped(extents, f.int)) }

func (f *blanks) describe(s symbol) string { return value.Describe(f.value(s)) }

// value returns a value of the same type and size as a symbol. The elements of an array must not be read.
func (f *blanks) value(s symbol) value.Value {
	switch s := f.l.read(s).(type) {
	case number:
		if n, ok := s.Constant(); ok {
			return value.OfNumber(n)
		} else if s.Elem == array.Int32 {
			return value.Int(f.int(s.Re))
		}
		return value.Cast(value.Scalar(array.Float64, 0.5), s.Elem)
	case tensor:
		a := array.Hollow(s.header().elem, mapped(s.header().extents, f.int)...)
		if isShort(s) {
			return value.Short(a)
		}
		return value.OfArray(a)
	case constant:
		return s.Value
	case *Input:
		return s.sample
	case opaque:
		return value.String("")
	case *list:
		return value.CellOf(mapped(s.items, f.value)...)
	case *boxedCell:
		return value.OfCell(&value.Cell{Elem: s.layout.Elem, Shape: mapped(s.extents, f.int), Items: []value.Value{value.Null}})
	case *record:
		return value.OfObject(&value.Object{Class: s.class, Names: s.class.Names})
	case boxedObject:
		return value.OfObject(&value.Object{Class: s.layout.Class, Names: s.layout.Names})
	case *closure:
		return value.OfFunction(&value.Closure{Func: s.fn})
	case *oneOf:
		return f.value(s.alternatives[0])
	case *overloads:
		return f.value(s.funcs[0])
	}
	return value.Value{}
}

// text returns what print shows for each symbol, if a failure can carry that.
func (f *blanks) text(symbols []symbol) (text string, ok bool) {
	ofNumber := func(n number) string {
		if known, isConstant := n.Constant(); isConstant {
			return value.Format(value.OfNumber(known))
		}
		f.numbers = append(f.numbers, n.Re)
		blank := strconv.Itoa(firstBlank + len(f.numbers) - 1)
		if n.Elem.IsFloat() {
			return scalarMark + blank + scalarMark
		}
		return blank
	}
	for _, s := range symbols {
		switch s := s.(type) {
		case constant:
			text += value.Format(s.Value)
		case number:
			if s.Elem.IsComplex() || s.Elem == array.Uint64 {
				return "", false
			}
			text += ofNumber(s)
		case *small:
			if len(s.items) == 0 || s.elem.IsComplex() || len(s.extents) > 2 || !s.extents[0].IsInt(1) {
				return "", false
			}
			text += "[ " + strings.Join(mapped(s.items, ofNumber), ", ") + "]"
		default:
			return "", false
		}
	}
	return text, true
}

// split cuts a message at its blanks.
func (f *blanks) split(message string) (pieces []string, numbers []*ir.Value) {
	piece := ""
	for {
		before, after, found := strings.Cut(message, blankPrefix)
		if piece += before; !found {
			return append(pieces, piece), numbers
		}
		i, err := strconv.ParseUint(after[:min(blankDigits, len(after))], 10, 16)
		if err != nil || len(after) < blankDigits || int(i) >= len(f.numbers) {
			piece, message = piece+blankPrefix, after
			continue
		}
		pieces, numbers = append(pieces, piece), append(numbers, f.numbers[i])
		piece, message = "", after[blankDigits:]
	}
}

// Message returns the text of a failure with its scalars as print shows them.
func Message(failure string, scalar array.Elem) string {
	pieces := strings.Split(failure, scalarMark)
	for i := 1; i < len(pieces); i += 2 {
		if x, err := strconv.ParseFloat(pieces[i], 64); err == nil {
			pieces[i] = value.Format(value.Scalar(scalar, x))
		}
	}
	return strings.Join(pieces, "")
}
