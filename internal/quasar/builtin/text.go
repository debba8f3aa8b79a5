package builtin

import (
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

func join(values []value.Value) string {
	var text strings.Builder
	for _, v := range values {
		text.WriteString(value.Format(v))
	}
	return text.String()
}

func (c call) writeLine(line string) error {
	if _, err := io.WriteString(c.Stdout(), line+"\n"); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

func printLine(c call) (value.Value, error) { return none, c.writeLine(join(c.args)) }
func strcat(c call) (value.Value, error)    { return value.String(join(c.args)), nil }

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

// escapes is what a format expands. Any other backslash stays, as in a Windows path.
var escapes = map[string]string{`\n`: "\n", `\t`: "\t", `\\`: `\`, "%%": "%"}

// format ignores surplus values, as C does.
func format(pattern string, values []value.Value) (string, error) {
	var text strings.Builder
	for pattern != "" {
		if expansion, escaped := escapes[pattern[:min(2, len(pattern))]]; escaped {
			text.WriteString(expansion)
			pattern = pattern[2:]
			continue
		}
		if pattern[0] != '%' || len(pattern) == 1 {
			text.WriteByte(pattern[0])
			pattern = pattern[1:]
			continue
		}
		conversion, rest, err := parseConversion(pattern)
		if err != nil {
			return "", err
		}
		if len(values) == 0 {
			return "", fmt.Errorf("there is no value for %s", conversion.text)
		}
		field, err := conversion.apply(values[0])
		if err != nil {
			return "", err
		}
		text.WriteString(field)
		pattern, values = rest, values[1:]
	}
	return text.String(), nil
}

// conversion is one % of a format. Its precision is empty or starts with a dot.
type conversion struct {
	text, flags, width, precision string
	verb                          byte
}

func parseConversion(pattern string) (c conversion, rest string, err error) {
	const digits = "0123456789"
	rest = pattern[1:]
	take := func(set string) string {
		taken := rest[:len(rest)-len(strings.TrimLeft(rest, set))]
		rest = rest[len(taken):]
		return taken
	}
	c.flags, c.width = take("-+ 0#"), take(digits)
	if strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		c.precision = "." + take(digits)
	}
	take("hl")
	if rest == "" || strings.IndexByte("diuxXocfeEgGs", rest[0]) < 0 {
		return c, "", fmt.Errorf("unknown conversion at %.8q; write %%%% for a per cent sign", pattern)
	}
	c.verb, rest = rest[0], rest[1:]
	c.text = pattern[:len(pattern)-len(rest)]
	for _, number := range []string{c.width, strings.TrimPrefix(c.precision, ".")} {
		if n, _ := strconv.Atoi(number); n > maxFieldWidth { // Atoi saturates
			return c, "", errors.New("a width or precision is at most " + strconv.Itoa(maxFieldWidth))
		}
	}
	return c, rest, nil
}

func (c conversion) apply(v value.Value) (string, error) {
	showsAnything := strings.IndexByte("dius", c.verb) >= 0
	x := v.Float()
	switch {
	case c.verb == 's', c.verb == 'c' && v.Kind() == value.StringKind:
		return c.pad(value.Format(v), c.precision), nil
	case !isReal(v) && !showsAnything:
		return "", fmt.Errorf("%s needs a real number, but got %s", c.text, value.Describe(v))
	case !v.IsNumber() && !showsAnything:
		return c.applyToEach(v.Array())
	case !isReal(v) || !v.IsNumber() || math.IsNaN(x) || math.IsInf(x, 0):
		return c.pad(value.Format(v), ""), nil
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
		return c.pad(value.Format(v), ""), nil
	}
}

func (c conversion) applyToEach(a *array.Array) (string, error) {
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

// pad applies the width to text, with blanks.
func (c conversion) pad(text, precision string) string {
	c.flags, c.precision = strings.ReplaceAll(c.flags, "0", ""), precision
	return c.print('s', text)
}
