package navigate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Outline is what one file defines, apart from what it imports. It does not change once made.
type Outline struct {
	File *source.File

	tokens  []syntax.Token
	top     *scope
	imports []*syntax.Import
	fields  []*Definition // of its classes, and those assigned to records
}

// scope is the top level, a function or a rule.
type scope struct {
	at      source.Span
	parent  *scope
	inner   []*scope // in the order of the text
	defined []*Definition
	byName  map[string][]*Definition
}

// NewOutline reads a file, which may have any mistakes.
func NewOutline(file *source.File) *Outline {
	module, _ := syntax.Parse(file)
	o := &Outline{File: file, tokens: syntax.Tokens(module.Top.At), top: &scope{at: module.Top.At, byName: map[string][]*Definition{}}}
	b := builder{Outline: o, scope: o.top, assigned: map[string]bool{}}
	b.body(module.Top)
	o.tokens = spliced(o.tokens, b.interpolated)
	return o
}

// Definitions lists those of the top level in the order of the text.
func (o *Outline) Definitions() []*Definition { return o.top.defined }

func (o *Outline) span(start, end int32) source.Span {
	return source.Span{File: o.File, Start: start, End: end}
}

// text returns a token's text, or "" if there is no such token.
func (o *Outline) text(i int) string {
	if i < 0 || i >= len(o.tokens) {
		return ""
	}
	return o.File.Text[o.tokens[i].Start:o.tokens[i].End]
}

// tokenBefore returns the last token that starts before an offset, or -1.
func (o *Outline) tokenBefore(offset int32) int {
	i, _ := slices.BinarySearchFunc(o.tokens, offset, func(t syntax.Token, offset int32) int { return cmp.Compare(t.Start, offset) })
	return i - 1
}

// scopeAt returns the innermost scope around an offset.
func (o *Outline) scopeAt(offset int32) *scope {
	for s := o.top; ; {
		i, _ := slices.BinarySearchFunc(s.inner, offset+1, func(s *scope, offset int32) int { return cmp.Compare(s.at.Start, offset) })
		if i == 0 || offset > s.inner[i-1].at.End {
			return s
		}
		s = s.inner[i-1]
	}
}

// spliced puts the tokens of interpolated expressions between the pieces of their strings.
func spliced(tokens []syntax.Token, parts []source.Span) []syntax.Token {
	var all []syntax.Token
	for _, t := range tokens {
		for ; len(parts) > 0 && parts[0].Start < t.End; parts = parts[1:] {
			if parts[0].Start > t.Start {
				all = append(all, syntax.Token{Class: t.Class, StartsLine: t.StartsLine, Start: t.Start, End: parts[0].Start})
				for _, inside := range syntax.Tokens(parts[0]) {
					inside.StartsLine = false
					all = append(all, inside)
				}
				t.Start, t.StartsLine = parts[0].End, false
			}
		}
		all = append(all, t)
	}
	return all
}

type builder struct {
	*Outline
	scope        *scope
	interpolated []source.Span
	assigned     map[string]bool // the fields of records
}

// define adds a definition to the current scope, unless it only gives a variable another value.
func (b *builder) define(name source.Span, kind Kind, extent source.Span) *Definition {
	d := &Definition{Name: name.Text(), Kind: kind, At: name, Extent: extent, header: firstLine(extent), local: b.scope != b.top}
	if earlier := b.scope.byName[d.Name]; earlier == nil || kind == Function && earlier[0].Kind != Parameter {
		b.scope.defined, b.scope.byName[d.Name] = append(b.scope.defined, d), append(earlier, d)
	}
	return d
}

// firstLine returns a span up to the end of its first line, with any comment there.
func firstLine(at source.Span) source.Span {
	rest := at.File.Text[at.Start:]
	line, _, _ := strings.Cut(rest[:min(len(rest), maxHeader+1)], "\n")
	at.End = at.Start + int32(len(line))
	return at
}

// within runs build in a new scope, and returns what it has defined there.
func (b *builder) within(at source.Span, params []*syntax.Param, build func()) []*Definition {
	s := &scope{at: at, parent: b.scope, byName: map[string][]*Definition{}}
	b.scope.inner = append(b.scope.inner, s)
	b.scope = s
	for _, p := range params {
		d := b.define(p.Name.At, Parameter, p.At)
		if d.header, d.holds = p.At, typeName(p.Type); p.Default != nil {
			d.header.End = p.Default.Span().End
		}
	}
	build()
	b.scope = s.parent
	return s.defined
}

func (b *builder) body(fn *syntax.Function) {
	syntax.Walk(fn, func(n syntax.Node) bool { return n == syntax.Node(fn) || b.visit(n) })
}

func (b *builder) function(fn *syntax.Function) []*Definition {
	params := slices.Concat(fn.Params, fn.Outputs)
	if fn.Faulty {
		params = nil
	}
	return b.within(fn.At, params, func() {
		for _, name := range fn.TypeParams {
			b.define(name.At, Parameter, name.At).header = name.At
		}
		b.body(fn)
	})
}

func (b *builder) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.FuncDef:
		b.funcDef(n)
		return false
	case *syntax.Function:
		b.function(n)
		return false
	case *syntax.TypeDef:
		b.typeDef(n)
	case *syntax.Rule:
		b.rule(n)
	case *syntax.Import:
		b.imports = append(b.imports, n)
	case *syntax.Declare:
		b.define(n.Name.At, Variable, n.At).holds = typeName(n.Type)
	case *syntax.For:
		b.define(n.Var.At, Variable, firstLine(n.At))
	case *syntax.Try:
		if n.Var != nil {
			b.define(n.Var.At, Variable, n.Var.At)
		}
	case *syntax.Assign:
		b.assignment(n.Target, n.Value, n.At)
	case *syntax.Interpolation:
		for _, part := range n.Parts {
			if _, isText := part.(*syntax.StringLit); !isText {
				b.interpolated = append(b.interpolated, part.Span())
			}
		}
	case *syntax.Fault:
		b.guess(n.At)
	}
	return true
}

func (b *builder) funcDef(def *syntax.FuncDef) {
	extent := def.At
	extent.Start = min(extent.Start, def.Name.At.Start) // a faulty class has only its fault's place
	d := b.define(def.Name.At, Function, extent)
	b.introduce(d)
	d.Children = b.function(def.Func)
}

// introduce gives a function the header that ends with its parameters, which may take several lines.
func (b *builder) introduce(d *Definition) {
	name := b.tokenBefore(d.At.End)
	if _, closer := b.listAfter(name); closer > 0 {
		d.header.End = b.tokens[closer].End
	}
	d.usage = strings.TrimPrefix(strings.Join(strings.Fields(d.header.Text()), " "), "function ")
}

func (b *builder) typeDef(def *syntax.TypeDef) {
	d := b.define(def.Name.At, Type, def.At)
	if d.header, d.holds = def.At, typeName(def.Alias); def.Alias != nil {
		return
	}
	var fields []string
	for _, f := range def.Fields {
		name := b.span(f.At.Start, f.At.Start+int32(len(f.Name)))
		d.Children = append(d.Children, &Definition{Name: f.Name, Kind: Field, At: name, Extent: f.At, header: firstLine(f.At), holds: typeName(f.Type)})
		fields = append(fields, f.At.Text())
	}
	d.usage = d.Name + "(" + strings.Join(fields, ", ") + ")"
	b.fields = append(b.fields, d.Children...)
}

// rule takes a rule for a definition of the function that its pattern calls, unless that is the library's.
func (b *builder) rule(r *syntax.Rule) {
	if call, ok := r.Pattern.(*syntax.Call); ok {
		if name, ok := call.Func.(*syntax.Name); ok && library().byName[name.Text] == nil {
			b.define(name.At, Function, r.At).usage = call.At.Text()
		}
	}
	b.within(r.At, r.Params, func() { syntax.Walk(r.Replacement, b.visit) })
}

func (b *builder) assignment(target, value syntax.Expr, extent source.Span) *Definition {
	switch target := target.(type) {
	case *syntax.ArrayLit:
		for _, elem := range target.Elems {
			b.assignment(elem, nil, extent)
		}
	case *syntax.Annotated:
		if d := b.assignment(target.X, value, extent); d != nil {
			d.holds = typeName(target.Type)
		}
	case *syntax.Field:
		if !b.assigned[target.Name] {
			b.assigned[target.Name] = true
			name := b.span(target.At.End-int32(len(target.Name)), target.At.End)
			b.fields = append(b.fields, &Definition{Name: target.Name, Kind: Field, At: name, Extent: extent, header: firstLine(extent), holds: calleeName(value)})
		}
	case *syntax.Name:
		d := b.define(target.At, Variable, extent)
		d.holds = calleeName(value)
		if lambda, ok := value.(*syntax.Lambda); ok {
			params := make([]string, len(lambda.Func.Params))
			for i, p := range lambda.Func.Params {
				params[i] = p.At.Text()
			}
			d.Kind, d.usage = Function, d.Name+"("+strings.Join(params, ", ")+")"
		}
		return d
	}
	return nil
}

// guess defines what looks like a function, a parameter or a variable in text that could not be parsed.
func (b *builder) guess(text source.Span) {
	inHeader, lineStart := false, text.Start
	for i := b.tokenBefore(text.Start) + 1; i < len(b.tokens) && b.tokens[i].Start < text.End; i++ {
		t, before, after := b.tokens[i], b.text(i-1), b.text(i+1)
		if t.StartsLine && before != "," {
			inHeader, lineStart = b.text(i) == "function", t.Start
		}
		if t.Class != syntax.NameToken || before == "." || before == ":" || before == "'" {
			continue
		}
		name := b.span(t.Start, t.End)
		switch {
		case inHeader && after == "(":
			if lineStart > b.scope.at.Start || b.scope == b.top { // or else it is the function that this text stands for
				b.introduce(b.define(name, Function, firstLine(b.span(lineStart, t.End))))
			}
		case inHeader:
			b.define(name, Parameter, name).header = firstLine(b.span(lineStart, t.End))
		case after == "=" || (after == "," || after == "]") && b.unpacksInto(i):
			b.define(name, Variable, b.span(lineStart, t.End)).holds = b.calleeAfter(i + 1)
		}
	}
}

// maxUnpacked bounds the look-ahead for the `] =` that ends a list of targets, in tokens.
const maxUnpacked = 64

func (b *builder) unpacksInto(name int) bool {
	i := name + 1
	for b.text(i) == "," && i < name+maxUnpacked {
		i += 2
	}
	first := name - 1
	for b.text(first) == "," && first > name-maxUnpacked {
		first -= 2
	}
	return b.text(i) == "]" && b.text(i+1) == "=" && b.text(first) == "[" && b.tokens[first].StartsLine
}

// calleeAfter is calleeName for the tokens that follow an equals sign.
func (b *builder) calleeAfter(equals int) string {
	i := equals + 1
	for b.text(i+1) == "." {
		i += 2
	}
	if b.text(equals) != "=" || b.text(i+1) != "(" {
		return ""
	}
	return b.text(i)
}

func typeName(t *syntax.Type) string {
	for t != nil && t.Pointee != nil {
		t = t.Pointee
	}
	if t == nil || t.Name == nil {
		return ""
	}
	return t.Name.Text
}

func calleeName(e syntax.Expr) string {
	call, ok := e.(*syntax.Call)
	if !ok {
		return ""
	}
	switch callee := call.Func.(type) {
	case *syntax.Name:
		return callee.Text
	case *syntax.Field:
		return callee.Name
	}
	return ""
}
