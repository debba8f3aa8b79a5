package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
)

// maxFormatDepth is where the printing of values inside one another stops.
const maxFormatDepth = 100

// Format returns the text that print shows for v, or as much of it as there is room for.
func Format(v Value) string {
	text, _ := Printed(v)
	return text
}

// Printed returns the text that print shows for v, or an error if that is too long for a string or for the memory.
func Printed(v Value) (string, error) {
	switch v.Kind() {
	case StringKind:
		return v.Text(), nil
	case NumberKind:
		return formatNumber(v), nil
	}
	var p printer
	p.value(v)
	return p.String(), p.err
}

func (v Value) String() string { return Format(v) }

// Describe names the type of v, and the size of an array, for a message: "a mat of size 2x3".
func Describe(v Value) string {
	var name string
	switch v.Kind() {
	case Undefined:
		return "no value"
	case NullKind:
		return "null"
	case HostKind:
		name = v.Host().TypeName()
	default:
		name = TypeOf(v).String()
		if c := v.Cell(); c != nil && c.Elem.Kind == AnyType {
			name = "cell array"
		}
	}
	if c := v.Closure(); c != nil {
		name += " " + signatureOf(c.Func).String()
	}
	if v.IsIndexable() && !v.IsShort() {
		name += " of size " + array.FormatShape(v.Shape())
	}
	if strings.ContainsRune("aeioAEIO", rune(name[0])) {
		return "an " + name
	}
	return "a " + name
}

type printer struct {
	strings.Builder
	open []Value // the containers being printed, to notice a cycle
	err  error
}

// makeRoom lets the text grow by so many bytes, and by what stands between values. It reports whether there is room.
func (p *printer) makeRoom(bytes int) bool {
	const between = 1 << 10
	switch {
	case p.err != nil:
	case p.Len()+bytes > MaxText:
		p.err = ErrLongText
	case p.Len()+bytes > between && p.Len()+bytes+between > p.Cap():
		if p.err = array.Reserve(2*p.Cap() + bytes + between); p.err == nil {
			p.Grow(bytes + between)
		}
	}
	return p.err == nil
}

func (p *printer) value(v Value) {
	if !p.makeRoom(len(v.Text())) {
		return
	}
	switch v.Kind() {
	case NumberKind:
		p.WriteString(formatNumber(v))
	case StringKind:
		p.WriteString(`"` + strings.ReplaceAll(v.Text(), `"`, `""`) + `"`)
	case ArrayKind, CellKind, ObjectKind:
		p.container(v)
	case TypeKind:
		p.WriteString(v.Type().String())
	case FunctionKind:
		p.WriteString("function " + v.Function().FuncName())
	case HostKind:
		p.WriteString(v.Host().TypeName())
	case TupleKind:
		p.value(v.First())
	case NullKind, Undefined:
		p.WriteString("null")
	}
}

func (p *printer) container(v Value) {
	for depth, open := range p.open {
		if open == v || depth == maxFormatDepth {
			p.WriteString("...")
			return
		}
	}
	p.open = append(p.open, v)
	switch shape := v.Shape(); {
	case v.Kind() == ObjectKind:
		p.object(v)
	case v.Len() == 0:
		p.rows(v, []int{0}, 0, v.Len(), 0)
	default:
		p.rows(v, shape[len(shape)-Rank(shape):], 0, v.Len(), 0)
	}
	p.open = p.open[:len(p.open)-1]
}

func (p *printer) object(v Value) {
	o := v.Object()
	p.WriteString(TypeOf(v).String() + "(")
	for i, name := range o.Names {
		if i > 0 {
			p.WriteString(", ")
		}
		p.WriteString(name + ":=")
		p.value(o.Values[i])
	}
	p.WriteString(")")
}

// rows prints the count elements from position first on, which have the given shape.
func (p *printer) rows(v Value, shape []int, first, count, indent int) {
	opener, separator, closer := "[ ", ", ", "]"
	switch {
	case v.Kind() == CellKind:
		opener, closer = "`", "'"
	case count == 0:
		opener = "["
	case len(shape) > 1:
		separator, closer = ",\n"+strings.Repeat("  ", indent+1), " ]"
	}
	p.WriteString(opener)
	for i := 0; i < shape[0] && p.err == nil; i++ {
		if i > 0 {
			p.WriteString(separator)
		}
		if each := count / shape[0]; len(shape) > 1 {
			p.rows(v, shape[1:], first+i*each, each, indent+1)
		} else {
			p.value(v.Item(first + i))
		}
	}
	p.WriteString(closer)
}

func formatNumber(v Value) string {
	switch {
	case v.Elem() == array.Uint64:
		return strconv.FormatUint(v.bits, 10)
	case v.Elem().IsInteger():
		return strconv.Itoa(v.Int())
	case v.Elem().IsFloat():
		return formatFloat(v.Float(), v.Elem())
	}
	z, sign := v.Complex(), "+"
	if imag(z) < 0 {
		sign = ""
	}
	return fmt.Sprintf("%s%s%si", formatFloat(real(z), v.Elem().Part()), sign, formatFloat(imag(z), v.Elem().Part()))
}

func formatFloat(x float64, elem array.Elem) string {
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return strconv.FormatInt(int64(x), 10)
	case elem == array.Float32:
		return strconv.FormatFloat(x, 'G', 7, 64)
	default:
		return strconv.FormatFloat(x, 'G', 15, 64)
	}
}
