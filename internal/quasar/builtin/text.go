package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// maxFieldWidth bounds the width and the precision of a conversion.
const maxFieldWidth = 10000

func textRows() []row {
	return []row{
		{"print(...values)", printLine, "Writes the values with nothing between them, then a newline."},
		{"disp(x)", printLine, "Writes a value as print does."},
		{"sprintf(format: string, ...values)", sprintf, "Formats as C does, with %d %i %u %x %X %o %c %f %e %E %g %G %s and %%. %d and %s show any value as print does."},
		{"printf(format: string, ...values)", printf, "Writes formatted text, and a newline unless it ends in one."},
		{"strcat(...values)", strcat, "Joins its arguments into a string."},
	}
}

// join returns what print shows for some values, for a label. It is empty if there is no room for that.
func join(values []value.Value) string {
	text, _ := printed(values)
	return text
}

// printed returns what print shows for some values.
func printed(values []value.Value) (string, error) {
	text, err := new(value.Joiner).Join(values...)
	return text.Text(), err
}

func (c call) writeLine(line string) error {
	if _, err := io.WriteString(c.Stdout(), line+"\n"); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

func printLine(c call) (value.Value, error) {
	line, err := printed(c.args)
	if err != nil {
		return none, err
	}
	return none, c.writeLine(line)
}

func strcat(c call) (value.Value, error) { return new(value.Joiner).Join(c.args...) }

func sprintf(c call) (value.Value, error) {
	text, err := format(c.text(0), c.args[1:])
	if err != nil {
		return c.fail("%w", err)
	}
	return value.String(text), nil
}

func printf(c call) (value.Value, error) {
	text, err := sprintf(c)
	if err != nil {
		return none, err
	}
	return none, c.writeLine(strings.TrimSuffix(text.Text(), "\n"))
}

// escaped returns what the start of a format expands to, or 0. Any other backslash stays, as in a Windows path.
func escaped(pattern string) byte {
	switch pattern[:min(2, len(pattern))] {
	case `\n`:
		return '\n'
	case `\t`:
		return '\t'
	case `\\`, "%%":
		return pattern[0]
	}
	return 0
}

// format ignores surplus values, as C does.
func format(pattern string, values []value.Value) (string, error) {
	text := make([]byte, 0, 128)
	for pattern != "" {
		if first := pattern[0]; first != '%' && first != '\\' || len(pattern) == 1 || first == '\\' && escaped(pattern) == 0 {
			text, pattern = append(text, first), pattern[1:]
			continue
		}
		if expansion := escaped(pattern); expansion != 0 {
			text, pattern = append(text, expansion), pattern[2:]
			continue
		}
		var c conversion
		if err := c.parse(pattern); err != nil {
			return "", err
		}
		if len(values) == 0 {
			return "", fmt.Errorf("there is no value for %s", c.text)
		}
		if size := len(text) + len(values[0].Text()); size > value.MaxText {
			return "", value.ErrLongText
		} else if size > cap(text) {
			if err := array.Reserve(2 * size); err != nil { // it is copied once more at the end
				return "", err
			}
		}
		var plain bool
		if text, plain = c.appendPlain(text, values[0]); !plain {
			field, err := c.apply(values[0])
			if err != nil {
				return "", err
			}
			text = append(text, field...)
		}
		pattern, values = pattern[len(c.text):], values[1:]
	}
	return string(text), nil
}

// conversion is one % of a format. Its precision is empty or starts with a dot.
type conversion struct {
	text, flags, width, precision string
	verb                          byte
}

// parse reads the conversion that a pattern starts with.
func (c *conversion) parse(pattern string) error {
	at := 1
	take := func(in func(byte) bool) string {
		start := at
		for at < len(pattern) && in(pattern[at]) {
			at++
		}
		return pattern[start:at]
	}
	isDigit := func(b byte) bool { return b >= '0' && b <= '9' }
	c.flags = take(func(b byte) bool { return b == '-' || b == '+' || b == ' ' || b == '0' || b == '#' })
	c.width = take(isDigit)
	if start := at; at < len(pattern) && pattern[at] == '.' {
		at++
		take(isDigit)
		c.precision = pattern[start:at]
	}
	take(func(b byte) bool { return b == 'h' || b == 'l' })
	if at == len(pattern) || strings.IndexByte("diuxXocfeEgGs", pattern[at]) < 0 {
		return fmt.Errorf("unknown conversion at %.8q; write %%%% for a per cent sign", pattern)
	}
	if c.verb, c.text = pattern[at], pattern[:at+1]; max(fieldSize(c.width), fieldSize(c.precision)) > maxFieldWidth {
		return errors.New("a width or precision is at most " + strconv.Itoa(maxFieldWidth))
	}
	return nil
}

// fieldSize returns a width or precision as a number, which stops growing just past the limit.
func fieldSize(text string) (n int) {
	for _, digit := range []byte(strings.TrimPrefix(text, ".")) {
		n = min(10*n+int(digit-'0'), maxFieldWidth+1)
	}
	return n
}

// appendPlain does the commonest conversions much faster than apply, and reports whether this was one.
func (c *conversion) appendPlain(text []byte, v value.Value) ([]byte, bool) {
	var room [32]byte
	var digits []byte
	switch x := v.Float(); {
	case c.verb == 's' && len(c.text) == 2 && v.IsString():
		return append(text, v.Text()...), true
	case c.flags != "" && (c.flags != "0" || math.Signbit(x)):
		return text, false
	case c.verb == 'd' && c.precision == "" && v.IsInt():
		digits = strconv.AppendInt(room[:0], int64(v.Int()), 10)
	case c.verb == 'f' && v.IsScalar() && math.Abs(x) <= math.MaxFloat64:
		digits = strconv.AppendFloat(room[:0], x, 'f', fieldSize(cmp.Or(c.precision, ".6")), 64)
	default:
		return text, false
	}
	for range fieldSize(c.width) - len(digits) {
		text = append(text, cmp.Or(c.flags, " ")[0])
	}
	return append(text, digits...), true
}

func (c conversion) apply(v value.Value) (string, error) {
	showsAnything := strings.IndexByte("dius", c.verb) >= 0
	x := v.Float()
	switch {
	case c.verb == 's', c.verb == 'c' && v.Kind() == value.StringKind:
		return c.pad(v, c.precision)
	case !isReal(v) && !showsAnything:
		return "", fmt.Errorf("%s needs a real number, but got %s", c.text, value.Describe(v))
	case !v.IsNumber() && !showsAnything:
		return c.applyToEach(v.Array())
	case !isReal(v) || !v.IsNumber() || math.IsNaN(x) || math.IsInf(x, 0):
		return c.pad(v, "")
	case strings.IndexByte("feEgG", c.verb) >= 0:
		if c.precision == "" {
			c.precision = ".6"
		}
		return c.print(c.verb, x), nil
	case v.Elem() == array.Uint64 && showsAnything:
		return c.print('d', uint64(v.Int())), nil
	case v.Elem().IsInteger():
		return c.printInteger(v.Int()), nil
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return c.printInteger(int(x)), nil
	default:
		return c.pad(v, "")
	}
}

func (c conversion) applyToEach(a *array.Array) (string, error) {
	const bytesPerField = 64 // as a part, and then in the whole
	if err := array.Reserve(a.Len() * (bytesPerField + 2*fieldSize(c.width) + 2*fieldSize(c.precision))); err != nil {
		return "", err
	}
	fields := make([]string, a.Len())
	for i := range fields {
		var err error
		if fields[i], err = c.apply(value.At(a, i)); err != nil {
			return "", err
		}
	}
	if len(fields) == 1 {
		return fields[0], nil
	}
	return "[ " + strings.Join(fields, ", ") + "]", nil
}

func (c conversion) printInteger(n int) string {
	switch {
	case c.verb == 'd' || c.verb == 'i' || c.verb == 'u':
		return c.print('d', n)
	case n < 0 && n >= math.MinInt32:
		return c.print(c.verb, uint32(n))
	default:
		return c.print(c.verb, n)
	}
}

func (c conversion) print(verb byte, x any) string {
	return fmt.Sprintf("%"+c.flags+c.width+c.precision+string(verb), x)
}

// pad applies the width to what print shows, with blanks.
func (c conversion) pad(v value.Value, precision string) (string, error) {
	text, err := value.Printed(v)
	c.flags, c.precision = strings.ReplaceAll(c.flags, "0", ""), precision
	return c.print('s', text), err
}
