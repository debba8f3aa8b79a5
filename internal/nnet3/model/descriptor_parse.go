package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
)

// maxTerms bounds the operators of all descriptors together, which normalising multiplies.
const maxTerms = 1 << 20

// descriptorParser brings each operator into normal form as soon as it has its arguments. So an expression is a
// list of parts, which stand side by side. Its first error sticks.
type descriptorParser struct {
	*graph
	rest string
	err  error
}

func (g *graph) parseDescriptor(text string) ([]*Descriptor, error) {
	p := &descriptorParser{graph: g, rest: text}
	parts := p.expression(0)
	if word := p.next(); word != "" {
		p.failf("unexpected %s", kaldiio.Quote(word))
	}
	return parts, p.err
}

func (p *descriptorParser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

// next returns a word or a punctuation mark, and "" at the end or after an error.
func (p *descriptorParser) next() string {
	if p.rest = strings.TrimSpace(p.rest); p.err != nil {
		return ""
	}
	length := strings.IndexAny(p.rest, "(), ")
	if length < 0 {
		length = len(p.rest)
	} else if length == 0 {
		length = 1
	}
	word := p.rest[:length]
	p.rest = p.rest[length:]
	return word
}

func (p *descriptorParser) accept(mark string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), mark)
	return found && p.err == nil
}

func (p *descriptorParser) expect(mark string) {
	if word := p.next(); word != mark {
		p.failf("expected %q, found %s", mark, kaldiio.Quote(word))
	}
}

// integer reads an argument that follows another.
func (p *descriptorParser) integer(low, high int) int {
	p.expect(",")
	word := p.next()
	n, err := strconv.Atoi(word)
	if err != nil || n < low || n > high {
		p.failf("expected an integer from %d to %d, found %s", low, high, kaldiio.Quote(word))
		return high
	}
	return n
}

func (p *descriptorParser) real() float32 {
	word := p.next()
	x, err := strconv.ParseFloat(word, 32)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		p.failf("expected a number, found %s", kaldiio.Quote(word))
	}
	return float32(x)
}

func (p *descriptorParser) expression(depth int) []*Descriptor {
	if depth > maxNesting {
		p.failf("a descriptor is nested more than %d deep", maxNesting)
	}
	word := p.next()
	if p.accept("(") {
		parts := p.operator(word, depth+1)
		p.expect(")")
		return parts
	}
	node := p.nodes[word]
	if node == nil || node.Kind == OutputNode {
		p.failf("there is no node %s to read", kaldiio.Quote(word))
		return nil
	}
	return []*Descriptor{p.make(Descriptor{Kind: Ref, Node: node, Dim: node.Dim, Value: 1})}
}

func (p *descriptorParser) arguments(depth int) [][]*Descriptor {
	list := [][]*Descriptor{p.expression(depth)}
	for p.accept(",") {
		list = append(list, p.expression(depth))
	}
	return list
}

func (p *descriptorParser) operator(name string, depth int) (parts []*Descriptor) {
	switch name {
	case "Append":
		for _, argument := range p.arguments(depth) {
			parts = append(parts, argument...)
		}
		return parts
	case "Sum":
		return p.across(name, p.arguments(depth), p.sum)
	case "Failover":
		return p.across(name, p.arguments(depth), p.failover)
	case "Switch":
		return p.across(name, p.arguments(depth), p.switchAmong)
	case "Const":
		return []*Descriptor{p.make(Descriptor{Kind: Const, Value: p.real(), Dim: p.integer(1, MaxDim)})}
	case "IfDefined":
		return p.each(p.expression(depth), func(d *Descriptor) *Descriptor { return p.wrap(Descriptor{Kind: IfDefined}, d) })
	case "Scale":
		scale := p.real()
		p.expect(",")
		return p.each(p.expression(depth), func(d *Descriptor) *Descriptor { return p.scaled(d, scale) })
	case "Offset", "Round", "ReplaceIndex":
		parts = p.expression(depth)
		selector := p.selector(name)
		return p.each(parts, func(d *Descriptor) *Descriptor { return p.selected(d, selector) })
	}
	p.failf("unknown descriptor %s", kaldiio.Quote(name))
	return nil
}

// selector reads the last arguments of an operator that changes which row is read.
func (p *descriptorParser) selector(name string) Descriptor {
	offset := func() int { return p.integer(-MaxOffset, MaxOffset) }
	switch name {
	case "Round":
		return Descriptor{Kind: Round, T: p.repeatsEvery(p.integer(1, MaxOffset))}
	case "Offset":
		d := Descriptor{Kind: Offset, T: offset()}
		if strings.HasPrefix(strings.TrimSpace(p.rest), ",") {
			d.X = offset()
		}
		return d
	}
	p.expect(",")
	coordinate := p.next()
	if coordinate == "x" {
		return Descriptor{Kind: ReplaceX, X: offset()}
	}
	if coordinate != "t" {
		p.failf("expected t or x, found %s", kaldiio.Quote(coordinate))
	}
	return Descriptor{Kind: ReplaceT, T: offset()}
}

func (p *descriptorParser) repeatsEvery(frames int) int {
	if p.period = LCM(p.period, frames); p.period > MaxOffset {
		p.failf("the net repeats only after more than %d frames", MaxOffset)
	}
	return frames
}

func (p *descriptorParser) make(d Descriptor) *Descriptor {
	if p.terms++; p.terms > maxTerms {
		p.failf("the descriptors have more than %d terms", maxTerms)
	}
	return &d
}

func (p *descriptorParser) wrap(d Descriptor, args ...*Descriptor) *Descriptor {
	d.Args, d.Dim = args, args[0].Dim
	return p.make(d)
}

func (p *descriptorParser) each(parts []*Descriptor, change func(*Descriptor) *Descriptor) []*Descriptor {
	changed := make([]*Descriptor, len(parts))
	for i, part := range parts {
		if changed[i] = part; p.err == nil {
			changed[i] = change(part)
		}
	}
	return changed
}

// across combines the first parts of all arguments, then the second parts, and so on.
func (p *descriptorParser) across(name string, arguments [][]*Descriptor, combine func([]*Descriptor) *Descriptor) (parts []*Descriptor) {
	for i, first := range arguments[0] {
		var column []*Descriptor
		for _, argument := range arguments {
			if len(argument) != len(arguments[0]) || argument[i].Dim != first.Dim {
				p.failf("the arguments of %s differ in width", name)
				return nil
			}
			column = append(column, argument[i])
		}
		parts = append(parts, combine(column))
	}
	return parts
}

func (p *descriptorParser) sum(terms []*Descriptor) *Descriptor {
	const most = 1000
	if len(terms) > most {
		p.failf("a Sum has more than %d terms", most)
	}
	if len(terms) == 1 || p.err != nil {
		return terms[0]
	}
	return p.wrap(Descriptor{Kind: Sum}, terms[0], p.sum(terms[1:]))
}

func (p *descriptorParser) failover(choices []*Descriptor) *Descriptor {
	if len(choices) != 2 {
		p.failf("Failover takes 2 arguments, not %d", len(choices))
	}
	return p.wrap(Descriptor{Kind: Failover}, choices...)
}

func (p *descriptorParser) switchAmong(choices []*Descriptor) *Descriptor {
	p.repeatsEvery(len(choices))
	for _, choice := range choices {
		if choice.Kind <= Const {
			p.failf("Switch cannot choose a Sum, Failover, IfDefined or Const")
		}
	}
	return p.wrap(Descriptor{Kind: Switch}, choices...)
}

// scaled moves a factor down to the names and constants.
func (p *descriptorParser) scaled(d *Descriptor, scale float32) *Descriptor {
	result := p.make(*d)
	result.Value *= scale
	result.Args = p.each(d.Args, func(arg *Descriptor) *Descriptor { return p.scaled(arg, scale) })
	return result
}

// selected moves a selector inside sums and their like, and merges offsets.
func (p *descriptorParser) selected(d *Descriptor, selector Descriptor) *Descriptor {
	if d.Kind <= Const {
		result := p.make(*d)
		result.Args = p.each(d.Args, func(arg *Descriptor) *Descriptor { return p.selected(arg, selector) })
		return result
	}
	if selector.Kind == Offset && d.Kind == Offset {
		selector.T, selector.X, d = selector.T+d.T, selector.X+d.X, d.Args[0]
	}
	if selector.Kind == Offset && selector.T == 0 && selector.X == 0 {
		return d
	}
	return p.wrap(selector, d)
}
