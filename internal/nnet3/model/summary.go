package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
)

// Summary is what nnet3-info prints after the context.
func (n *Net) Summary() string {
	var text strings.Builder
	fmt.Fprintf(&text, "num-parameters: %d\nmodulus: %d\n", n.Parameters(), n.Modulus())
	for _, node := range n.Nodes {
		fmt.Fprintf(&text, "%s name=%s %s\n", nodeKeywords()[node.Kind], node.Name, node.summary())
	}
	for _, c := range n.Components {
		fmt.Fprintf(&text, "component name=%s type=%s\n", c.Name, c.summary())
	}
	return text.String()
}

// Parameters counts the numbers that training changes.
func (n *Net) Parameters() int { return parameters(n.Components) }

func parameters(components []*Component) (count int) {
	for _, c := range components {
		count += parameters(c.parts)
		for _, tag := range c.kind.trained {
			if !c.fields.has("IsUpdatable") || c.fields.flag("IsUpdatable") {
				count += len(c.fields.values(tag))
			}
		}
	}
	return count
}

func (n *Node) summary() string {
	parts := make([]string, len(n.Input))
	for i, part := range n.Input {
		parts[i] = part.String()
	}
	input := strings.Join(parts, ", ")
	if len(parts) > 1 {
		input = "Append(" + input + ")"
	}
	switch n.Kind {
	case ComponentNode:
		return fmt.Sprintf("component=%s input=%s input-dim=%d output-dim=%d", n.Component.Name, input, n.Component.statedInputDim(), n.Dim)
	case DimRangeNode:
		return fmt.Sprintf("input-node=%s dim-offset=%d dim=%d", n.Source.Name, n.DimOffset, n.Dim)
	case OutputNode:
		return fmt.Sprintf("input=%s dim=%d objective=%s", input, n.Dim, n.Objective)
	}
	return fmt.Sprintf("dim=%d", n.Dim)
}

// statedInputDim is, as in Kaldi, the output's for a component that reads no input.
func (c *Component) statedInputDim() int {
	return cmp.Or(c.InputDim, c.OutputDim)
}

func (c *Component) summary() string {
	l := &line{fields: c.fields, component: c}
	l.text.WriteString(c.Type)
	c.kind.describe(l)
	return l.text.String()
}

// line builds the summary of a component, which is a list of key=value.
type line struct {
	fields
	component *Component
	text      strings.Builder
}

func digits(x float64, count int) string { return string(kaldiio.AppendReal(nil, x, count)) }

func (l *line) printf(format string, args ...any) { fmt.Fprintf(&l.text, format, args...) }

func (l *line) add(key string, value any) {
	if x, isReal := value.(float64); isReal {
		value = digits(x, 6)
	}
	l.printf(", %s=%v", key, value)
}

// show adds fields under their own names, so <RankIn> as rank-in.
func (l *line) show(tags ...string) {
	for _, tag := range tags {
		switch kindOf(l.component.kind.name, tag) {
		case flag:
			l.add(hyphenated(tag), l.flag(tag))
		case oneInt:
			l.add(hyphenated(tag), int(l.number(tag)))
		default:
			l.add(hyphenated(tag), l.number(tag))
		}
	}
}

// showUnless adds the fields that are there with another value than the usual one.
func (l *line) showUnless(usual float64, tags ...string) {
	for _, tag := range tags {
		if l.numberOr(tag, usual) != usual {
			l.show(tag)
		}
	}
}

func hyphenated(tag string) string {
	var key []rune
	for i, c := range tag {
		if i > 0 && unicode.IsUpper(c) {
			key = append(key, '-')
		}
		key = append(key, unicode.ToLower(c))
	}
	return string(key)
}

func ratio(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return part / whole
}

func moments(v []float32) (mean, meanSquare float64) {
	for _, x := range v {
		mean, meanSquare = mean+float64(x), meanSquare+float64(x)*float64(x)
	}
	return mean / float64(len(v)), meanSquare / float64(len(v))
}

func meanAndDeviation(v []float32, count int) (string, string) {
	mean, meanSquare := moments(v)
	return digits(mean, count), digits(math.Sqrt(max(meanSquare-mean*mean, 0)), count)
}

func (l *line) rms(key string, v []float32) {
	_, meanSquare := moments(v)
	l.add(key+"-rms", digits(math.Sqrt(meanSquare), 4))
}

func (l *line) spread(key, tag string) {
	mean, deviation := meanAndDeviation(l.values(tag), 4)
	l.add(key+"-{mean,stddev}", mean+","+deviation)
}

func (l *line) extremes(key, tag string) {
	l.add(key+"-min", float64(slices.Min(l.values(tag))))
	l.add(key+"-max", float64(slices.Max(l.values(tag))))
}

// norms adds the size of a matrix's elements, rows and columns.
func (l *line) norms(key, tag string) {
	m := l.get(tag).matrix
	rows, columns := make([]float32, m.Rows), make([]float32, m.Cols)
	for r := range m.Rows {
		for c, x := range m.Row(r) {
			rows[r] += x * x
			columns[c] += x * x
		}
	}
	l.rms(key, m.Data)
	l.add(key+"-row-norms", summarise(roots(rows)))
	l.add(key+"-col-norms", summarise(roots(columns)))
}

func roots(v []float32) []float32 {
	result := make([]float32, len(v))
	for i, x := range v {
		result[i] = float32(math.Sqrt(float64(max(x, 0))))
	}
	return result
}

// summarise lists a short vector, and gives the percentiles of a longer one.
func summarise(v []float32) string {
	if len(v) < 10 {
		text := "[ "
		for _, x := range v {
			text += brief(x) + " "
		}
		return text + "]"
	}
	sorted := slices.Sorted(slices.Values(v))
	var groups []string
	for _, group := range [][]int{{0, 1, 2, 5}, {10, 20, 50, 80, 90}, {95, 98, 99, 100}} {
		var values []string
		for _, percent := range group {
			values = append(values, brief(sorted[(len(v)-1)*percent/100]))
		}
		groups = append(groups, strings.Join(values, ","))
	}
	mean, deviation := meanAndDeviation(v, 3)
	return fmt.Sprintf("[percentiles(0,1,2,5 10,20,50,80,90 95,98,99,100)=(%s), mean=%s, stddev=%s]", strings.Join(groups, " "), mean, deviation)
}

func brief(x float32) string {
	switch size := max(x, -x); {
	case size >= 10 && size < 10000:
		return fmt.Sprintf("%.0f", x)
	case size >= 0.995 && size < 10000:
		return fmt.Sprintf("%.1f", x)
	case size >= 0.01 && size < 10000:
		return fmt.Sprintf("%.2f", x)
	}
	return digits(float64(x), 1)
}

func joined(list []int, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(list), "[]"), " ", separator)
}
