package syntax

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

const hardWeight = "HARD"

// expandWeight replaces each $name by its text.
func expandWeight(text string, span source.Span, variables map[string]string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	const maxLength = 64 << 10
	var result strings.Builder
	var expand func(text string, active []string)
	steps := 0
	expand = func(text string, active []string) {
		for {
			before, after, found := strings.Cut(text, "$")
			result.WriteString(before)
			if steps++; result.Len()+steps > maxLength || len(active) > maxNesting {
				fail(span, "this weight is too long once its variables are replaced")
			}
			if !found {
				return
			}
			text = strings.TrimLeftFunc(after, isWordCharacter)
			name := after[:len(after)-len(text)]
			definition, defined := variables[name]
			if !defined {
				fail(span, "the weight variable $%s is not defined", name)
			} else if slices.Contains(active, name) {
				fail(span, "the weight variable $%s is defined by itself", name)
			}
			expand(definition, append(active, name))
		}
	}
	expand(text, nil)
	return result.String()
}

// Weight returns the rule's weight, which is +Inf if it is hard. A domain that does not exist has a negative size.
func (r *Rule) Weight(domainSize func(name string) int) (weight float64, err error) {
	defer catch(&err)
	c := calculator{scanner: scanner{text: r.weight}, span: r.weightSpan, domainSize: domainSize}
	if weight = c.sum(); !c.atEnd() {
		c.unexpected()
	}
	if math.IsInf(weight, -1) {
		c.fail("it is minus infinity; negate the formula and make it hard")
	}
	return weight, nil
}

// calculator evaluates a weight as it reads it.
type calculator struct {
	scanner
	span       source.Span
	domainSize func(string) int
	depth      int
}

func (c *calculator) fail(reason string) { fail(c.span, "bad weight: %s", reason) }

func (c *calculator) unexpected() {
	if c.atEnd() {
		c.fail("it ends too early")
	}
	c.fail("cannot read " + strconv.Quote(c.rest()) + " as arithmetic")
}

// checked refuses a result that is undefined, or infinite although the operands are not.
func (c *calculator) checked(result float64, operation string, operands ...float64) float64 {
	isInfinite := func(x float64) bool { return math.IsInf(x, 0) }
	if math.IsNaN(result) || isInfinite(result) && !slices.ContainsFunc(operands, isInfinite) {
		c.fail(operation + " has no finite value here")
	}
	return result
}

func (c *calculator) sum() float64 {
	for x := c.product(); ; {
		if !c.sees("+") && !c.sees("-") {
			return x
		}
		y := c.product() // with its sign
		x = c.checked(x+y, "the sum", x, y)
	}
}

func (c *calculator) product() float64 {
	for x := c.signed(); ; {
		switch {
		case c.accept("*"):
			y := c.signed()
			x = c.checked(x*y, "the product", x, y)
		case c.accept("/"):
			y := c.signed()
			x = c.checked(x/y, "the quotient", x, y)
		default:
			return x
		}
	}
}

func (c *calculator) signed() float64 {
	if c.depth++; c.depth > maxNesting {
		c.fail("it nests too deeply")
	}
	defer func() { c.depth-- }()
	if c.accept("-") {
		return -c.signed()
	} else if c.accept("+") {
		return c.signed()
	}
	x := c.primary()
	if !c.accept("**") {
		return x
	}
	y := c.signed()
	return c.checked(math.Pow(x, y), "the power", x, y)
}

func (c *calculator) closed(x float64) float64 {
	if !c.accept(")") {
		c.unexpected()
	}
	return x
}

func (c *calculator) primary() float64 {
	switch {
	case c.atEnd():
		c.unexpected()
	case c.accept("("):
		return c.closed(c.sum())
	case isDigit(rune(c.rest()[0])) || c.sees("."):
		return c.number()
	}
	switch name := c.run(isWordCharacter); {
	case name == "":
		c.unexpected()
	case name == "pi":
		return math.Pi
	case name == "e":
		return math.E
	case name == "inf" || name == hardWeight:
		return math.Inf(1)
	case c.accept("("):
		return c.closed(c.call(name))
	default:
		c.fail(name + " is no number")
	}
	return 0
}

func (c *calculator) number() float64 {
	previous := ' '
	text := c.run(func(r rune) bool {
		isSign := (r == '-' || r == '+') && (previous == 'e' || previous == 'E')
		previous = r
		return isDigit(r) || r == '.' || r == 'e' || r == 'E' || isSign
	})
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		c.fail(text + " is no finite number")
	}
	return x
}

func (c *calculator) call(name string) float64 {
	if name == "domSize" {
		domain := strings.Trim(c.run(func(r rune) bool { return r != ')' }), ` "'`)
		size := c.domainSize(domain)
		if size < 0 {
			c.fail("there is no domain " + domain)
		}
		return float64(size)
	}
	args := []float64{c.sum()}
	for c.accept(",") {
		args = append(args, c.sum())
	}
	result, known := apply(name, args)
	if !known {
		c.fail("there is no function " + name + " of " + strconv.Itoa(len(args)) + " argument(s)")
	}
	return c.checked(result, name, args...)
}

func apply(name string, args []float64) (result float64, known bool) {
	switch {
	case len(args) == 1:
		if f := unaryFunction(name); f != nil {
			return f(args[0]), true
		}
	case name == "min":
		return slices.Min(args), true
	case name == "max":
		return slices.Max(args), true
	case name == "pow" && len(args) == 2:
		return math.Pow(args[0], args[1]), true
	case name == "log" && len(args) == 2 && args[1] == 0:
		return math.NaN(), true
	case name == "log" && len(args) == 2:
		return math.Log(args[0]) / math.Log(args[1]), true
	}
	return 0, false
}

func unaryFunction(name string) func(float64) float64 {
	return map[string]func(float64) float64{
		"log": math.Log, "log2": math.Log2, "log10": math.Log10, "log1p": math.Log1p, "logx": softLog, "exp": math.Exp,
		"sqrt": math.Sqrt, "abs": math.Abs, "fabs": math.Abs, "floor": math.Floor, "ceil": math.Ceil,
	}[name]
}

func softLog(x float64) float64 {
	if x == 0 {
		return -100
	}
	return math.Log(x)
}
