package syntax

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/blazar-lang/blazar/internal/source"
)

// funcDef reads a function. One whose header or blocks are faulty keeps its name, and fails when it is called.
func (p *parser) funcDef() Stmt {
	start, first, limit := p.at, p.tok, 0
	if p.byLayout {
		limit = p.extentByLayout()
	}
	def := &FuncDef{Func: &Function{}}
	var inHeader *Fault
	read := func() {
		p.begin()
		inHeader = p.recovering(start, func() { p.funcHeader(def) })
		def.Func.Body = p.statements()
		p.end(first)
	}
	var problem *source.Diagnostic
	if limit > 0 {
		problem = p.within(limit, read)
	} else {
		problem = p.attempt(read)
	}
	if inHeader != nil {
		problem = inHeader.Problem
	}
	if problem == nil {
		def.Located, def.Func.Located = p.from(first.start), p.from(first.start)
		return def
	}
	if def.Name == nil {
		def.Name = p.likelyName(start)
	}
	if def.Name == nil {
		return nil
	}
	return p.faultyDef(def.Name, def.Func.Kind, p.fault(first.start, problem))
}

func (p *parser) funcHeader(def *FuncDef) {
	fn := def.Func
	fn.Outputs = p.outputs()
	fn.Kind = p.funcKind()
	name := p.name()
	fn.Name = name.Text
	fn.TypeParams = p.typeParams()
	if !p.endsStatement(p.tok) {
		fn.Params = p.params(fn.Kind)
	}
	def.Name = name
}

// likelyName returns the first name before a round bracket on the line of a token, or nil.
func (p *parser) likelyName(start int) *Name {
	for i := start + 1; !p.tokens[i].startsLine; i++ {
		if t := &p.tokens[i]; t.kind == tokName && p.tokens[i+1].is("(") && !p.tokens[i-1].is(":") {
			return &Name{Located: Located{p.span(t)}, Text: t.text}
		}
	}
	return nil
}

// faultyDef returns a function that takes any arguments and then fails.
func (p *parser) faultyDef(name *Name, kind FuncKind, fault *Fault) Stmt {
	rest := &Param{Located: name.Located, Name: &Name{Located: name.Located, Text: "$arguments"}, Variadic: true}
	fn := &Function{Located: fault.Located, Name: name.Text, Kind: kind, Params: []*Param{rest}, Body: []Stmt{fault.Statement()}, Faulty: true}
	return &FuncDef{Located: fault.Located, Name: name, Func: fn}
}

func (p *parser) outputs() (list []*Param) {
	output := func() { list = append(list, p.typedName()) }
	switch {
	case p.tok.is("["):
		p.list("]", output)
	case p.peek(1).is("=") || p.peek(1).is(":"):
		output()
	default:
		return nil
	}
	p.expect("=")
	return list
}

func (p *parser) funcKind() FuncKind {
	switch {
	case p.accept("__kernel__"):
		return KernelFunc
	case p.accept("__device__"):
		return DeviceFunc
	default:
		return HostFunc
	}
}

func (p *parser) typeParams() (names []*Name) {
	if p.continuesWith("[") {
		p.list("]", func() { names = append(names, p.name()) })
	}
	return names
}

func (p *parser) typedName() *Param {
	param := &Param{Name: p.name()}
	if p.accept(":") {
		param.Type = p.typ()
	}
	param.Located = p.from(param.Name.At.Start)
	return param
}

// params reads a parameter list in brackets, or one bare name before an arrow.
func (p *parser) params(kind FuncKind) (list []*Param) {
	seen := map[string]bool{}
	add := func() {
		variadic := p.accept("...")
		param := p.typedName()
		param.Variadic = variadic
		if p.accept("=") {
			param.Default = p.expr()
		}
		if kind == KernelFunc {
			param.Special = specials[param.Name.Text]
		}
		if seen[param.Name.Text] {
			p.fail(source.Errorf(param.Name.At, "there is already a parameter `%s`", param.Name.Text))
		}
		if len(list) > 0 && list[len(list)-1].Variadic {
			p.fail(source.Errorf(param.At, "no parameter may follow one that has `...`"))
		}
		seen[param.Name.Text] = true
		list = append(list, param)
	}
	switch {
	case p.tok.is("("):
		p.list(")", add)
	case p.peek(1).is("->"):
		add()
	default:
		p.expected("`(`")
	}
	return list
}

func (p *parser) rule(first *token) Stmt {
	r := &Rule{Params: p.params(HostFunc)}
	p.expect("->")
	r.Pattern = p.conditional()
	p.expect("=")
	r.Replacement = p.expr()
	if p.accept("where") {
		r.Guard = p.expr()
	}
	r.Located = p.from(first.start)
	return r
}

func (p *parser) typeDef() Stmt {
	first := p.next()
	def := &TypeDef{Name: p.name(), TypeParams: p.typeParams()}
	p.expect(":")
	switch {
	case p.accept("mutable"):
		def.Kind = MutableClass
	case p.accept("dynamic"):
		def.Kind = DynamicClass
	case !p.tok.is("class"):
		def.Alias = p.typ()
		def.Located = p.from(first.start)
		return def
	}
	p.expect("class")
	p.open = append(p.open, first.text)
	var faulty *Fault
	for p.skipSeparators(); !p.endsBlock(p.tok); p.skipSeparators() {
		if !p.skipProse() {
			faulty = cmp.Or(faulty, p.recovering(p.at, func() { p.classField(def) }))
		}
	}
	if def.Located = p.end(first); faulty != nil {
		return p.faultyDef(def.Name, HostFunc, faulty)
	}
	return def
}

func (p *parser) classField(def *TypeDef) {
	if p.tok.kind == tokAttribute {
		p.next()
		return
	}
	name := p.name()
	p.expect(":")
	field := &ClassField{Name: name.Text, Type: p.typ(), Located: p.from(name.At.Start)}
	if slices.ContainsFunc(def.Fields, func(f *ClassField) bool { return f.Name == field.Name }) {
		p.fail(source.Errorf(name.At, "there is already a field `%s`", name.Text))
	}
	def.Fields = append(def.Fields, field)
}

func (p *parser) typ() *Type {
	p.enter()
	defer p.leave()
	start, t := p.tok.start, &Type{}
	switch {
	case p.accept("??"), p.tok.is("'"):
	case p.accept("^"):
		t.Pointee = p.typ()
	case p.tok.is("["):
		t.Signature = p.signature()
	case p.tok.kind == tokName:
		t.Name = p.name()
		t.Rank = p.rank()
		if p.continuesWith("[") {
			p.list("]", func() { t.Args = append(t.Args, p.typ()) })
		}
		if p.continuesWith("(") {
			p.list(")", func() { t.Extents = append(t.Extents, p.extent()) })
		}
	default:
		p.expected("a type")
	}
	p.modifiers(t)
	t.Located = p.from(start)
	return t
}

// MaxRank is the most dimensions that an array has.
const MaxRank = 16

func (p *parser) rank() int {
	if !p.continuesWith("{") {
		return 0
	}
	p.next()
	rank := AnyExtent
	if !p.accept(":") {
		rank, _ = strconv.Atoi(p.tok.text) // 0 if it is no number
		if rank < 1 || rank > MaxRank {
			p.expected("`:` or a number of dimensions from 1 to " + strconv.Itoa(MaxRank))
		}
		p.next()
	}
	p.expect("}")
	return rank
}

func (p *parser) extent() int {
	if !p.accept(":") {
		if literal, ok := p.conditional().(*IntLit); ok && literal.Value >= 0 {
			return int(literal.Value)
		}
	}
	return AnyExtent
}

// modifiers keeps those that change results. The others are hints, or name the default.
func (p *parser) modifiers(t *Type) {
	for p.continuesWith("'") {
		p.next()
		word := p.name()
		if mode := slices.Index(modeNames[:], word.Text); mode > 0 {
			t.Mode = Mode(mode)
		} else if near := source.Suggest(word.Text, modeNames[Checked:]); near != "" {
			misspelt := source.Errorf(word.At, "unknown access mode `%s`", word.Text)
			misspelt.Suggestion = near
			p.fail(misspelt)
		}
		t.Const = t.Const || word.Text == "const"
	}
}

func (p *parser) signature() *Signature {
	types := func() (list []*Type) {
		if !p.tok.is("(") {
			return []*Type{p.typ()}
		}
		p.list(")", func() { list = append(list, p.typ()) })
		return list
	}
	open := p.next()
	p.brackets++
	s := &Signature{Kind: p.funcKind(), Params: types()}
	p.expect("->")
	s.Results = types()
	p.close(open, "]")
	return s
}
