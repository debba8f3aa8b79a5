package codegen

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

type block = regalloc.Block

// lowering turns one function's constructs into blocks.
type lowering struct {
	Selector
	module *module

	block    *block // being filled; nil where control cannot get
	rarity   int
	reached  map[*block]bool
	scopes   map[*ir.Value]exit // where a break goes
	locals   int                // the bytes of the frame's buffers
	calls    int32              // 0 if the function has none, and otherwise advances with each
	replaced []replacement      // in the enclosing blocks of the IR
}

func (m *module) newLowering(f *ir.Func) *lowering {
	n := f.NumValues()
	m.code.Reset(n)
	m.facts, m.insts = regalloc.Zeroed(slices.Grow(m.facts[:0], n+n/8), n), slices.Grow(m.insts, n+n/8)
	l := &lowering{
		Selector: Selector{
			target: m.target, machine: m.machine, pool: m.assembler.pool, code: &m.code,
			facts: m.facts, insts: m.insts,
			constants: map[constantKey]Reg{}, shared: map[Inst]Reg{},
		},
		module: m, reached: map[*block]bool{}, scopes: map[*ir.Value]exit{},
	}
	l.origin = m.originOf(f.Site)
	entry := &block{}
	l.reached[entry] = true
	l.start(entry)
	return l
}

// lowerFunc selects the instructions of f.
func (m *module) lowerFunc(f *ir.Func) *lowering {
	l := m.newLowering(f)
	size := 0
	for v := range f.Body.All() {
		size++
		if v.Op == ir.OpCall {
			l.calls = 1
		}
		for _, arg := range v.Args {
			l.facts[arg.ID].uses++
		}
	}
	m.assembler.Code = slices.Grow(m.assembler.Code, 8*size)
	m.assembler.marks = slices.Grow(m.assembler.marks, size/2)
	convention := m.conventionOf(f)
	l.defineAll(f.Body.Params, l.transfer(Inst{Op: regalloc.Enter}, convention, nil, ir.TypesOf(f.Body.Params)))
	l.lowerBlock(f.Body, exit{returns: &convention})
	return l
}

// exit is where a block's yield goes: to another block, or out of the function.
type exit struct {
	join    *block
	returns *convention
}

// lowerBlock lowers b to its end.
func (l *lowering) lowerBlock(b *ir.Block, yield exit) {
	defer l.restore(len(l.replaced))
	// Returning from each path of a final construct spares the paths from agreeing on registers and a frame.
	if n := len(b.Values); yield.returns != nil && n > 0 && b.End.Op == ir.OpYield {
		if last := b.Values[n-1]; (last.Op == ir.OpIf || last.Op == ir.OpScope) && slices.Equal(last.Results, b.End.Args) {
			if l.lowerValues(b.Values[:n-1]) {
				l.origin = l.module.originOf(last.Site)
				l.recomputeOperands(last)
				l.lowerPaths(last, yield)
			}
			return
		}
	}
	if l.lowerValues(b.Values) {
		l.terminate(b.End, yield)
	}
}

// lowerValues reports whether control gets past the values.
func (l *lowering) lowerValues(values []*ir.Value) bool {
	for _, v := range values {
		if l.block == nil {
			break
		}
		l.origin = l.module.originOf(v.Site)
		l.recomputeOperands(v)
		l.lowerValue(v)
	}
	return l.block != nil
}

func (l *lowering) lowerValue(v *ir.Value) {
	switch v.Op {
	case ir.OpConst, ir.OpLanes:
	case ir.OpPin:
		held := l.Reg(v.Args[0])
		if v.Args[0].IsConst() { // asks for it in a register
			held = l.Emit(v.Type, Inst{Op: regalloc.Move, Size: SizeOf(v.Type), Tie: 1, Src: [len(Inst{}.Src)]Reg{held}})
		}
		l.define(v, held)
	case ir.OpStack:
		l.facts[v.ID].offset = int32(l.locals)
		l.locals += roundUp(int(min(v.Int, maxFrameBytes+1)), l.machine.VectorBytes)
		l.define(v, l.Emit(v.Type, Inst{Op: LoadAddress, Size: 8, Mem: l.BufferAddress(v)}))
	case ir.OpProbe:
		l.define(v, l.Emit(v.Type, Inst{Op: regalloc.Load, Size: 8, Mem: Address{Base: l.machine.Context, Disp: exec.ProbeOffset}}))
	case ir.OpPoll:
		l.EmitEffect(Inst{Op: Poll})
	case ir.OpCall, ir.OpExit:
		l.lowerCall(v)
	case ir.OpIf, ir.OpScope:
		join := l.newJoin(v.Results)
		l.lowerPaths(v, exit{join: join})
		l.startJoin(join, v.Results)
		l.noteCheck(v)
	case ir.OpLoop:
		header := l.newJoin(v.Carried())
		l.jump(header, l.regs(v.Initial()))
		outer := l.startLoop(v, header, v.Carried())
		l.lowerBlock(v.Body(), exit{join: header})
		l.loop = outer
	case ir.OpFor:
		l.lowerFor(v)
	default:
		if l.facts[v.ID].reg == regalloc.None { // an induction has its register already
			l.define(v, l.selectValue(v))
		}
	}
	if v.Op.HasEffect() && v.Op != ir.OpPoll {
		l.epoch++
	}
}

// terminate ends the block as an IR terminator says.
func (l *lowering) terminate(end *ir.Value, to exit) {
	l.recomputeOperands(end)
	if end.Op == ir.OpBreak {
		to = l.scopes[end.Owner]
	}
	switch {
	case end.Op == ir.OpUnreachable:
		l.EmitEffect(Inst{Op: Trap})
		l.end()
	case to.returns != nil:
		l.transfer(Inst{Op: regalloc.Return}, *to.returns, l.operands(end.Args), nil)
		l.end()
	default:
		l.jump(to.join, l.regs(end.Args))
	}
}

// lowerPaths lowers the blocks of an `if` or a scope.
func (l *lowering) lowerPaths(v *ir.Value, yield exit) {
	if v.Op == ir.OpScope {
		l.scopes[v] = yield
		l.lowerBlock(v.Body(), yield)
		return
	}
	arms := [2]*block{{Rarity: l.rarity}, {Rarity: l.rarity}}
	if v.Int != 0 || fails(v.Blocks[0]) {
		arms[0].Rarity++
	} else if fails(v.Blocks[1]) {
		arms[1].Rarity++
	}
	l.branch(v.Args[0], arms[0], arms[1])
	outer := l.rarity
	for side, arm := range arms {
		l.epoch++
		l.rarity = arm.Rarity
		l.start(arm)
		l.lowerBlock(v.Blocks[side], yield)
	}
	l.rarity = outer
}

// noteCheck learns from a construct that fails unless an index lies within its extent.
func (l *lowering) noteCheck(v *ir.Value) {
	if v.Op == ir.OpIf && fails(v.Blocks[0]) && v.Args[0].Op == ir.OpNot && v.Args[0].Args[0].Op == ir.OpWithin {
		index := v.Args[0].Args[0].Args[0]
		l.replaced = append(l.replaced, replacement{index, l.facts[index.ID]})
		l.facts[index.ID].checked = true
	}
}

// fails reports whether a block ends the whole call. After a construct, unreachable only says that all its
// paths break.
func fails(b *ir.Block) bool {
	return b.End.Op == ir.OpUnreachable && (len(b.Values) == 0 || len(b.Values[len(b.Values)-1].Blocks) == 0)
}

// branch ends the block with a jump to yes or no. A tree of `and` and `or` stops at the first leaf that decides.
func (l *lowering) branch(condition *ir.Value, yes, no *block) {
	switch {
	case l.Absorbs(condition, ir.OpNot):
		l.branch(condition.Args[0], no, yes)
	case l.Absorbs(condition, ir.OpAnd):
		second := &block{Rarity: l.rarity}
		l.branch(condition.Args[0], second, no)
		l.start(second)
		l.branch(condition.Args[1], yes, no)
	case l.Absorbs(condition, ir.OpOr):
		second := &block{Rarity: l.rarity}
		l.branch(condition.Args[0], yes, second)
		l.start(second)
		l.branch(condition.Args[1], yes, no)
	default:
		l.fork(l.Condition(condition), yes, no)
	}
}

// fork ends the block with a test of the flags.
func (l *lowering) fork(cond Cond, yes, no *block) {
	l.block.Cond = uint8(cond)
	l.end(yes, no)
}

// newJoin returns a block with a parameter for each value.
func (l *lowering) newJoin(values []*ir.Value) *block {
	join := &block{Rarity: l.rarity, Params: make([]Reg, len(values))}
	for k, v := range values {
		join.Params[k] = l.newValue(v.Type)
	}
	return join
}

func (l *lowering) startJoin(join *block, values []*ir.Value) {
	l.epoch++
	l.defineAll(values, join.Params)
	l.start(join)
}

// start continues in b, unless nothing jumps there.
func (l *lowering) start(b *block) {
	if l.reached[b] {
		l.block = b
		l.code.Blocks = append(l.code.Blocks, b)
	}
}

func (l *lowering) jump(to *block, args []Reg) {
	l.block.Args = args
	l.end(to)
}

func (l *lowering) end(succs ...*block) {
	l.block.Succs = succs
	for _, succ := range succs {
		l.reached[succ] = true
	}
	l.block.Insts, l.insts = slices.Clip(l.insts), l.insts[len(l.insts):]
	l.block = nil
	clear(l.shared)
}

func (l *lowering) regs(values []*ir.Value) []Reg {
	regs := make([]Reg, len(values))
	for k, v := range values {
		regs[k] = l.Reg(v)
	}
	return regs
}

func (l *lowering) defineAll(values []*ir.Value, regs []Reg) {
	for k, v := range values {
		l.define(v, regs[k])
	}
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
