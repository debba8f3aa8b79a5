package ir

import (
	"errors"
	"strconv"

	"github.com/blazar-lang/blazar/internal/source"
)

// maxTextNesting is how deeply the blocks of a text may nest.
const maxTextNesting = 1000

// Parse reads and checks the text that Module.String writes. Values and scopes may have any name after
// their % or ^, and a semicolon starts a comment. Nothing is folded or moved, and the site of each
// operation is its place in the text. An error is a *source.Diagnostic.
func Parse(name, text string) (m *Module, err error) {
	p := parser{scanner: scanner{file: source.NewFile(name, text)}, module: &Module{}, funcs: map[string]*Func{}}
	defer func() {
		if cause := recover(); cause != nil {
			diagnostic, ok := cause.(*source.Diagnostic)
			if !ok {
				panic(cause)
			}
			m, err = nil, diagnostic
		}
	}()
	p.next()
	p.skipLines()
	for more := true; more; more = p.token != "" {
		p.function()
		p.skipLines()
	}
	if violation, broken := errors.AsType[*Violation](Check(p.module)); broken {
		site := violation.Func.Site
		if violation.Value != nil {
			site = violation.Value.Site
		}
		return nil, source.Errorf(site.Span, "%s", violation.Reason)
	}
	return p.module, nil
}

type parser struct {
	scanner
	module *Module
	funcs  map[string]*Func
	b      *Builder
	names  map[string]*Value // values and scopes, with their sigils
}

// definition is a name that a line gives to a value, before the value exists.
type definition struct {
	name string
	span source.Span
	of   Type
}

func (p *parser) site() *source.Site { return &source.Site{Span: p.span(), Function: p.b.Func.Name} }

// funcLabel returns the function of a label, which may be defined later.
func (p *parser) funcLabel() *Func {
	if !p.sees("@") {
		p.expected("the @name of a function")
	}
	name := p.next()[1:]
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = unquoted
	}
	if p.funcs[name] == nil {
		p.funcs[name] = &Func{Name: name}
	}
	return p.funcs[name]
}

func (p *parser) function() {
	p.expect("func")
	span, f := p.span(), p.funcLabel()
	if f.Body != nil {
		panic(source.Errorf(span, "%s is defined twice", span.Text()))
	}
	f.Site = &source.Site{Span: span, Function: f.Name}
	f.DisjointParams = len(p.module.Funcs) == 0
	p.module.Funcs = append(p.module.Funcs, f)
	p.b, p.names = NewBuilder(f), map[string]*Value{}
	p.bracketed("(", ")", func() {
		d := p.definition("%")
		p.expect(":")
		param := p.b.Param(p.typeName())
		if p.define(d, param); p.accept("in") {
			param.Range = p.valueRange(param.Type)
		}
	})
	if p.accept("->") {
		p.commaList(func() { f.Results = append(f.Results, p.typeName()) })
	}
	p.block(f.Body)
}

func (p *parser) valueRange(t Type) (r Range) {
	p.expect("[")
	r.Min = p.integer("")
	p.expect(",")
	r.Max = p.integer("")
	if full := fullRange(t); !t.IsInt() || r.Min > r.Max || !r.Within(full.Min, full.Max) {
		p.failf("this is no range of %s", t)
	}
	p.expect("]")
	return r
}

func (p *parser) definition(sigil string) definition {
	if !p.sees(sigil) {
		p.expected("a " + sigil + "name")
	}
	span := p.span()
	return definition{name: p.next(), span: span}
}

func (p *parser) define(d definition, v *Value) {
	if p.names[d.name] != nil {
		panic(source.Errorf(d.span, "%s is defined twice", d.name))
	}
	p.names[d.name] = v
}

func (p *parser) reference(sigil string) *Value {
	d := p.definition(sigil)
	if p.names[d.name] == nil {
		panic(source.Errorf(d.span, "%s is not defined", d.name))
	}
	return p.names[d.name]
}

func (p *parser) operand() *Value {
	if p.sees("%") {
		return p.reference("%")
	}
	if p.atEndOfLine() {
		p.expected("an operand")
	}
	span, t := p.span(), I32
	if text := p.next(); p.accept(":") {
		t = p.typeName()
	} else if text == "true" || text == "false" {
		t = Bool
	}
	return p.b.Const(t, constantAt(span, t))
}

func constantAt(span source.Span, t Type) Bits {
	bits, ok := literalBits(span.Text(), t)
	if !ok {
		panic(source.Errorf(span, "`%s` is not a constant of type %s", span.Text(), t))
	}
	return bits
}

func (p *parser) atEndOfLine() bool {
	return p.token == "\n" || p.token == "" || p.token == "{" || p.token == "}"
}

func (p *parser) block(b *Block) {
	if b.Depth > maxTextNesting {
		p.failf("blocks nest more than %d deep", maxTextNesting)
	}
	outer := p.b.block
	p.b.block = b
	p.expect("{")
	for p.skipLines(); b.End == nil && p.token != "}"; p.skipLines() {
		p.operation()
	}
	if b.End == nil {
		p.b.Site = p.site()
		b.End = p.b.newValue(OpYield, Void, nil)
	}
	p.expect("}")
	p.b.block = outer
}

// hasResults reports whether op defines its values as results instead of being one.
func hasResults(op Op) bool {
	return signatures[op].blocks > 0 || op == OpCall || op == OpService || op == OpExit
}

func (p *parser) operation() {
	definitions := p.definitions()
	p.b.Site = p.site()
	v := p.b.newValue(named(&p.scanner, OpYield, opCount, "an operation"), Void, nil)
	if len(definitions) > 0 && !hasResults(v.Op) {
		v.Type = definitions[0].of
	}
	for range signatures[v.Op].blocks {
		p.b.newBlock(v)
	}
	p.attributes(v)
	p.operands(v)
	if err := settleType(v, definitions); err != nil {
		panic(source.Errorf(v.Site.Span, "%v", err))
	}
	for k, b := range v.Blocks {
		if k == 0 || p.accept("else") {
			p.block(b)
		} else {
			b.End = p.b.newValue(OpYield, Void, nil)
			b.End.Block, b.End.Site = b, v.Site
		}
	}
	if v.Op <= OpUnreachable {
		v.Block.End = v
	} else {
		v.Block.Values = append(v.Block.Values, v)
	}
	defined := []*Value{v}
	if hasResults(v.Op) {
		types := make([]Type, len(definitions))
		for k, d := range definitions {
			types[k] = d.of
		}
		defined = p.b.addResults(v, types)
	}
	for k, d := range definitions {
		p.define(d, defined[k])
	}
	if p.token != "}" && !p.accept("\n") {
		p.expected("the end of the line")
	}
}

func (p *parser) definitions() (definitions []definition) {
	if !p.sees("%") {
		return nil
	}
	p.commaList(func() {
		d := p.definition("%")
		if p.accept(":") {
			d.of = p.typeName()
		}
		definitions = append(definitions, d)
	})
	p.expect("=")
	return definitions
}

// settleType gives an operation its type and range, once its operands are known to suit it.
func settleType(v *Value, definitions []definition) error {
	if v.Op == OpConst {
		return errors.New("a constant is written where it is used")
	}
	if !hasShape(v) {
		return errWrongShape
	}
	if v.Type == Void {
		v.Type = impliedType(v)
	}
	if err := checkTypes(v); err != nil {
		return err
	}
	if !hasResults(v.Op) && len(definitions) != int(BoolBits(v.Type != Void)) {
		return errors.New("it does not give as many values as are named")
	}
	switch v.Range = fullRange(v.Type); {
	case v.Op == OpFor:
		v.Index().Range = Range{v.Args[0].Range.Min, max(v.Args[0].Range.Min, v.Args[1].Range.Max-1)}
	case !v.Type.IsInt() || v.Type.IsVector():
	case v.Op == OpLoad:
		v.Range = ElemRange(v.View().Type.Elem)
	case v.Op == OpPin:
		v.Range = v.Args[0].Range
	case v.Op.IsPure():
		v.Range = rangeOf(v)
	}
	return nil
}

func (p *parser) attributes(v *Value) {
	switch {
	case v.Op == OpScope:
		p.define(p.definition("^"), v)
	case v.Op == OpBreak:
		v.Owner = p.reference("^")
	case v.Op == OpFor:
		v.Int = int64(named(&p.scanner, Auto, Threads+1, "a schedule"))
	case v.Op == OpMath:
		v.Int = int64(named(&p.scanner, Exp, MathFuncCount, "an elementary function"))
	case flagNames[v.Op] != "":
		v.Int = int64(BoolBits(p.accept(flagNames[v.Op])))
	case p.sees("#"):
		v.Int = p.integer("#")
	}
	switch v.Op {
	case OpCall:
		v.Aux = p.funcLabel()
	case OpService:
		if p.accept("lookup") {
			v.Aux = Lookup{}
		}
	case OpRead, OpWrite:
		if p.accept("packed") {
			v.Aux = Packed(p.integer(""))
		} else if v.Op == OpWrite && p.accept("streaming") {
			v.Aux = Streaming{}
		}
	case OpCheck:
		v.Aux = squareList(p, p.quoted)
	case OpShuffle:
		v.Aux = squareList(p, func() int { return int(p.integer("")) })
	case OpLanes:
		v.Aux = squareList(p, func() Bits {
			bits := constantAt(p.span(), v.Type)
			p.next()
			return bits
		})
	}
}

func squareList[T any](p *parser, item func() T) (items []T) {
	p.bracketed("[", "]", func() { items = append(items, item()) })
	return items
}

func (p *parser) operands(v *Value) {
	switch {
	case v.IsAccess():
		p.access(v)
	case v.IsLoop():
		p.loop(v)
	case !p.atEndOfLine():
		p.commaList(func() { v.Args = append(v.Args, p.operand()) })
	}
}

func (p *parser) access(v *Value) {
	v.Args = []*Value{p.operand(), p.b.Bool(true)}
	if v.View().Op != OpView {
		p.failf("only a view can be indexed")
	}
	v.Args = append(v.Args, squareList(p, p.operand)...)
	if v.Op == OpStore {
		p.expect(",")
		v.Args = append(v.Args, p.operand())
	}
	if p.accept("if") {
		v.Args[1] = p.operand()
	}
	if v.Op == OpAtomic {
		p.expect("(")
		p.define(p.definition("%"), p.b.newParam(v.Body(), elementOfFirst(v)))
		p.expect(")")
	}
}

func (p *parser) loop(v *Value) {
	parameter := func() *Value {
		d := p.definition("%")
		p.expect("=")
		initial := p.operand()
		param := p.b.newParam(v.Body(), initial.Type)
		v.Args = append(v.Args, initial)
		p.define(d, param)
		return param
	}
	if v.Op == OpFor {
		parameter()
		p.expect("until")
		v.Args = append(v.Args, p.operand())
	}
	if p.token == "(" {
		p.bracketed("(", ")", func() {
			if param := parameter(); v.Op == OpFor && p.accept("by") {
				param.Int = int64(named(&p.scanner, OpAdd, OpNot, "a reduction"))
			}
		})
	}
}
