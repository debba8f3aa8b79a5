package syntax

import (
	"slices"
	"strconv"

	"github.com/blazar-lang/blazar/internal/source"
)

func (p *parser) funcDef() Stmt {
	first := p.next()
	fn := &Function{}
	var name *Name
	p.recovering(func() {
		fn.Outputs = p.outputs()
		fn.Kind = p.funcKind()
		name = p.name()
		fn.Name = name.Text
		fn.TypeParams = p.typeParams()
		if !endsStatement(p.tok) {
			fn.Params = p.params(fn.Kind)
		}
	})
	fn.Body = p.statements()
	fn.Located = p.end(first)
	if name == nil {
		return nil
	}
	return &FuncDef{Located: fn.Located, Name: name, Func: fn}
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
			p.report(source.Errorf(param.Name.At, "there is already a parameter `%s`", param.Name.Text))
		}
		if len(list) > 0 && list[len(list)-1].Variadic {
			p.report(source.Errorf(param.At, "no parameter may follow one that has `...`"))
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
	for p.skipSeparators(); !endsBlock(p.tok); p.skipSeparators() {
		p.recovering(func() { p.classField(def) })
	}
	def.Located = p.end(first)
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
		p.report(source.Errorf(name.At, "there is already a field `%s`", name.Text))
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
			warning := source.Warningf(word.At, "unknown modifier `%s` is ignored", word.Text)
			warning.Suggestion = near
			p.diagnostics = append(p.diagnostics, warning)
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
