package kernel

import "github.com/blazar-lang/blazar/internal/ir"

// flattener gives each value of a function its own register, and turns blocks into jumps.
type flattener struct {
	*Program
	homes map[*ir.Value]register
	exits map[*ir.Value][]int // the jumps that leave each scope
}

func flatten(f *ir.Func) *Program {
	l := flattener{&Program{params: len(f.Body.Params)}, map[*ir.Value]register{}, map[*ir.Value][]int{}}
	l.homesOf(f.Body.Params)
	for _, v := range f.Body.Values {
		if v.IsConst() {
			l.home(v)
			l.constants = append(l.constants, ir.Bits(v.Int))
		}
	}
	l.block(f.Body, nil)
	l.results = l.homesOf(f.Body.End.Args)
	return l.Program
}

func (l *flattener) newRegister() register {
	if l.registers == maxRegisters {
		panic("kernel: a function is too large for a Program")
	}
	l.registers++
	return register(l.registers - 1)
}

func (l *flattener) home(v *ir.Value) register {
	if _, known := l.homes[v]; !known {
		l.homes[v] = l.newRegister()
	}
	return l.homes[v]
}

func (l *flattener) homesOf(values []*ir.Value) []register {
	homes := make([]register, len(values))
	for i, v := range values {
		homes[i] = l.home(v)
	}
	return homes
}

// emit appends an instruction and returns its position.
func (l *flattener) emit(in instruction) int {
	l.code = append(l.code, in)
	return len(l.code) - 1
}

// land makes jumps go to the next instruction.
func (l *flattener) land(jumps ...int) {
	for _, jump := range jumps {
		l.code[jump].target = int32(len(l.code))
	}
}

func (l *flattener) move(to, from []register) {
	for i := range to {
		l.emit(instruction{op: ir.OpPin, to: to[i], x: from[i]})
	}
}

// block emits a block, which leaves what it yields in the given registers.
func (l *flattener) block(block *ir.Block, yielded []register) {
	for _, v := range block.Values {
		l.value(v)
	}
	switch end := block.End; end.Op {
	case ir.OpYield:
		l.move(yielded, l.homesOf(end.Args))
	case ir.OpBreak:
		l.move(l.homesOf(end.Owner.Results), l.homesOf(end.Args))
		l.exits[end.Owner] = append(l.exits[end.Owner], l.emit(instruction{op: ir.OpBreak}))
	}
}

func (l *flattener) value(v *ir.Value) {
	args := l.homesOf(v.Args)
	switch v.Op {
	case ir.OpConst:
	case ir.OpPin:
		l.homes[v] = args[0]
	case ir.OpCheck:
		l.emit(instruction{op: ir.OpCheck, x: args[0], target: int32(len(l.checks))})
		l.checks = append(l.checks, check{v.Aux.([]string), ir.TypesOf(v.Args[1:]), args[1:]})
	case ir.OpIf:
		otherwise := l.emit(instruction{op: ir.OpIf, x: args[0]})
		l.block(v.Blocks[0], l.homesOf(v.Results))
		end := l.emit(instruction{op: ir.OpBreak})
		l.land(otherwise)
		l.block(v.Blocks[1], l.homesOf(v.Results))
		l.land(end)
	case ir.OpScope:
		l.block(v.Body(), l.homesOf(v.Results))
		l.land(l.exits[v]...)
	case ir.OpLoop:
		// Carried values may trade places, so each passes through a register of its own.
		next := make([]register, len(args))
		for i := range next {
			next[i] = l.newRegister()
		}
		l.move(next, args)
		top := len(l.code)
		l.move(l.homesOf(v.Carried()), next)
		l.block(v.Body(), next)
		l.emit(instruction{op: ir.OpBreak, target: int32(top)})
	default:
		if !v.Op.IsPure() {
			panic("kernel: a Program cannot hold " + v.Op.String())
		}
		args = append(args, 0, 0)
		l.emit(instruction{op: v.Op, result: v.Type, operand: v.Args[0].Type, to: l.home(v), x: args[0], y: args[1], z: args[2]})
	}
}
