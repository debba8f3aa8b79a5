package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// String returns the text of the module, which Parse reads back. Values are numbered in order of
// appearance, constants stand where they are used, and a type is written only where it is not implied.
func (m *Module) String() string { return m.text(false) }

// Annotated is String with the line and column of each operation in a comment.
func (m *Module) Annotated() string { return m.text(true) }

func (f *Func) String() string { return (&Module{Funcs: []*Func{f}}).String() }

func (m *Module) text(sites bool) string {
	p := printer{sites: sites, labels: labelFuncs(m)}
	for i, f := range m.Funcs {
		if i > 0 {
			p.out.WriteByte('\n')
		}
		p.function(f)
	}
	return p.out.String()
}

// labelFuncs tells apart functions that share a name.
func labelFuncs(m *Module) map[*Func]string {
	labels, taken := map[*Func]string{}, map[string]bool{}
	for _, f := range m.Funcs {
		label := f.Name
		for n := 2; taken[label]; n++ {
			label = fmt.Sprintf("%s.%d", f.Name, n)
		}
		labels[f], taken[label] = label, true
	}
	return labels
}

// flagNames spells an Int of 1 for the operations where it is a flag.
var flagNames = map[Op]string{OpIf: "rare", OpAlloc: "zeroed"}

// printer copes with broken IR, since that is when its text is needed most.
type printer struct {
	out    strings.Builder
	sites  bool
	labels map[*Func]string
	values map[*Value]int
	scopes map[*Value]int
	depth  int
	// heads, if not nil, receives the first line of each operation.
	heads map[*Value]string
}

func (p *printer) function(f *Func) {
	p.values, p.scopes = map[*Value]int{}, map[*Value]int{}
	if f.Body == nil {
		fmt.Fprintf(&p.out, "func %s\n", p.label(f))
		return
	}
	fmt.Fprintf(&p.out, "func %s(%s)", p.label(f), join(f.Body.Params, p.parameter))
	if len(f.Results) > 0 {
		p.out.WriteString(" -> " + join(f.Results, Type.String))
	}
	p.out.WriteString(" {\n")
	p.block(f.Body)
	p.out.WriteString("}\n")
}

func (p *printer) label(f *Func) string {
	label, ok := p.labels[f]
	if !ok {
		label = f.Name
	}
	if label == "" || strings.ContainsFunc(label, func(r rune) bool { return !isWordRune(r) }) {
		label = strconv.Quote(label)
	}
	return "@" + label
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.+-", r)
}

func (p *printer) parameter(v *Value) string {
	text := p.typed(v)
	if v.Type.IsInt() && v.Range != fullRange(v.Type) {
		text += fmt.Sprintf(" in [%d, %d]", v.Range.Min, v.Range.Max)
	}
	return text
}

func (p *printer) block(b *Block) {
	p.depth++
	for _, v := range b.Values {
		if !v.IsConst() {
			p.operation(v)
		}
	}
	if b.End != nil && !isBareYield(b.End) {
		p.operation(b.End)
	}
	p.depth--
}

func isBareYield(v *Value) bool { return v != nil && v.Op == OpYield && len(v.Args) == 0 }

func (p *printer) operation(v *Value) {
	indent, head := strings.Repeat("  ", p.depth), p.definitions(v)+strings.Join(p.words(v), " ")
	if p.heads != nil {
		p.heads[v] = head
	}
	p.out.WriteString(indent + head)
	if len(v.Blocks) > 0 {
		p.out.WriteString(" {")
	}
	if p.sites && v.Site != nil && v.Site.Span.File != nil {
		line, column := v.Site.Span.Position()
		fmt.Fprintf(&p.out, "  ; %d:%d", line, column)
	}
	p.out.WriteByte('\n')
	for k, b := range v.Blocks {
		if k > 0 {
			if isBareYield(b.End) && len(b.Values) == 0 {
				continue
			}
			p.out.WriteString(indent + "} else {\n")
		}
		p.block(b)
	}
	if len(v.Blocks) > 0 {
		p.out.WriteString(indent + "}\n")
	}
}

func (p *printer) definitions(v *Value) string {
	switch {
	case len(v.Results) > 0:
		return join(v.Results, p.typed) + " = "
	case v.Type == Void:
		return ""
	case v.Type == impliedType(v):
		return p.operand(v) + " = "
	default:
		return p.typed(v) + " = "
	}
}

// words returns the parts of an operation's line that follow its definitions.
func (p *printer) words(v *Value) []string {
	words := append([]string{v.Op.String()}, p.attributes(v)...)
	switch {
	case !hasShape(v):
	case v.IsAccess():
		return append(words, p.access(v)...)
	case v.IsLoop():
		return append(words, p.loop(v)...)
	}
	if len(v.Args) > 0 {
		words = append(words, join(v.Args, p.operand))
	}
	return words
}

func (p *printer) attributes(v *Value) []string {
	var words []string
	switch {
	case v.Op == OpScope:
		words = append(words, numbered("^", p.scopes, v))
	case v.Op == OpBreak:
		words = append(words, numbered("^", p.scopes, v.Owner))
	case v.Op == OpFor && uint64(v.Int) <= uint64(Threads):
		words = append(words, v.Schedule().String())
	case v.Op == OpMath && uint64(v.Int) < uint64(MathFuncCount):
		words = append(words, MathFunc(v.Int).String())
	case v.Int == 1 && flagNames[v.Op] != "":
		words = append(words, flagNames[v.Op])
	case v.Int != 0, v.Op == OpService, v.Op == OpExit, v.Op == OpExtract, v.Op == OpWiden:
		words = append(words, fmt.Sprintf("#%d", v.Int))
	}
	switch aux := v.Aux.(type) {
	case *Func:
		words = append(words, p.label(aux))
	case Lookup:
		words = append(words, "lookup")
	case Streaming:
		words = append(words, "streaming")
	case Packed:
		words = append(words, "packed", strconv.Itoa(int(aux)))
	case []string:
		words = append(words, "["+join(aux, strconv.Quote)+"]")
	case []int:
		words = append(words, "["+join(aux, strconv.Itoa)+"]")
	case []Bits:
		words = append(words, "["+join(aux, func(x Bits) string { return literal(x, v.Type) })+"]")
	}
	return words
}

func (p *printer) access(v *Value) []string {
	words := []string{fmt.Sprintf("%s[%s]", p.operand(v.View()), join(v.Indices(), p.operand))}
	if v.Op == OpStore {
		words = []string{words[0] + ",", p.operand(v.Stored())}
	}
	if !v.Predicate().IsTrue() {
		words = append(words, "if", p.operand(v.Predicate()))
	}
	if v.Op == OpAtomic {
		words = append(words, "("+join(v.Body().Params, p.operand)+")")
	}
	return words
}

func (p *printer) loop(v *Value) []string {
	var words, carried []string
	if v.Op == OpFor {
		words = []string{p.operand(v.Index()), "=", p.operand(v.Args[0]), "until", p.operand(v.Args[1])}
	}
	for k, param := range v.Carried() {
		text := p.operand(param) + " = " + p.operand(v.Initial()[k])
		if op := param.Reduction(); op != OpInvalid && op < opCount {
			text += " by " + op.String()
		}
		carried = append(carried, text)
	}
	if len(carried) > 0 {
		words = append(words, "("+strings.Join(carried, ", ")+")")
	}
	return words
}

func (p *printer) typed(v *Value) string { return p.operand(v) + ":" + v.Type.String() }

func (p *printer) operand(v *Value) string {
	switch {
	case v == nil:
		return "nil"
	case !v.IsConst():
		return numbered("%", p.values, v)
	case v.Type == I32, v.Type == Bool:
		return literal(Bits(v.Int), v.Type)
	default:
		return literal(Bits(v.Int), v.Type) + ":" + v.Type.String()
	}
}

func literal(x Bits, t Type) string {
	switch {
	case t.IsTruth():
		return strconv.FormatBool(x != 0)
	case t.IsFloat() && math.IsNaN(x.Float(t)) && x != FloatBits(t, math.NaN()):
		return fmt.Sprintf("%#x", uint64(x))
	default:
		return x.Format(t)
	}
}

func numbered(sigil string, numbers map[*Value]int, v *Value) string {
	if _, ok := numbers[v]; !ok {
		numbers[v] = len(numbers)
	}
	return sigil + strconv.Itoa(numbers[v])
}

func join[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

// describe returns the line on which f's text shows v.
func describe(f *Func, v *Value) string {
	p := printer{heads: map[*Value]string{}}
	p.function(f)
	if head, ok := p.heads[v]; ok {
		return head
	}
	return v.Op.String()
}
