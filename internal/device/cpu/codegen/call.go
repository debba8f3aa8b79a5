package codegen

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// convention lists the registers that pass arguments and results. The others go through the thread's slots.
type convention [regalloc.Classes][]Reg

// fromGo is how Go passes everything: one scalar in each slot.
var fromGo convention

// conventionOf lets a function that only Go calls be its own entry.
func (m *module) conventionOf(f *ir.Func) convention {
	if m.called[f] {
		return m.machine.Arguments
	}
	return fromGo
}

// operand is a register with the type of its value.
type operand struct {
	reg Reg
	typ ir.Type
}

func (l *lowering) operands(values []*ir.Value) []operand {
	operands := make([]operand, len(values))
	for k, v := range values {
		operands[k] = operand{l.Reg(v), v.Type}
	}
	return operands
}

func (l *lowering) lowerCall(v *ir.Value) {
	in, passing := Inst{Op: regalloc.Leave, Imm: v.Int}, fromGo
	if v.Op == ir.OpCall {
		in, passing = Inst{Op: regalloc.Call, Imm: int64(l.module.labels[v.Callee()])}, l.machine.Arguments
		l.calls++
	} else {
		l.module.exitSlots = max(l.module.exitSlots, len(v.Args), len(v.Results))
	}
	l.defineAll(v.Results, l.transfer(in, passing, l.operands(v.Args), ir.TypesOf(v.Results)))
}

// transfer emits an instruction that sends some values across a function's boundary and receives others.
func (l *lowering) transfer(in Inst, passing convention, sent []operand, received []ir.Type) []Reg {
	var transfer regalloc.Transfer
	out := placer{lowering: l, free: passing}
	for _, x := range sent {
		if reg, slot := out.next(x.typ); reg != regalloc.None {
			transfer.Uses = append(transfer.Uses, regalloc.Binding{Value: x.reg, Reg: reg})
		} else {
			l.EmitEffect(Inst{Op: regalloc.Store, Size: l.registerBytes(x.typ), Src: [3]Reg{x.reg}, Mem: slot})
		}
	}
	in.Transfer = int32(len(l.code.Transfers))
	l.EmitEffect(in)
	results := make([]Reg, len(received))
	back := placer{lowering: l, free: passing}
	for k, t := range received {
		if reg, slot := back.next(t); reg != regalloc.None {
			results[k] = l.newValue(t)
			transfer.Defs = append(transfer.Defs, regalloc.Binding{Value: results[k], Reg: reg})
		} else {
			results[k] = l.loadSlot(t, slot)
		}
	}
	l.code.Transfers = append(l.code.Transfers, transfer)
	return results
}

// loadSlot ignores the bits that are no part of the value.
func (l *lowering) loadSlot(t ir.Type, slot Address) Reg {
	if t != ir.Bool {
		return l.Emit(t, Inst{Op: regalloc.Load, Size: SizeOf(t), Mem: slot})
	}
	word := l.invent(ir.OpParam, ir.I32)
	l.define(word, l.loadSlot(ir.I32, slot))
	return l.Reg(l.Derive(ir.OpAnd, ir.I32, word, l.DeriveConst(ir.I32, 1)))
}

// placer deals out the registers of a convention, and then slots.
type placer struct {
	*lowering
	free  convention
	bytes int
}

func (p *placer) next(t ir.Type) (Reg, Address) {
	if free := &p.free[p.class(t)]; len(*free) > 0 {
		reg := (*free)[0]
		*free = (*free)[1:]
		return reg, Address{}
	}
	slot := Address{Base: p.machine.Context, Disp: exec.SlotsOffset + int32(p.bytes)}
	p.bytes += roundUp(int(SizeOf(t)), 8)
	p.module.slotBytes = max(p.module.slotBytes, p.bytes)
	return regalloc.None, slot
}

// lowerEntry makes the code through which Go calls a function that takes its arguments in registers.
func (m *module) lowerEntry(f *ir.Func) *lowering {
	l := m.newLowering(&ir.Func{Site: f.Site})
	typed := func(regs []Reg, types []ir.Type) []operand {
		operands := make([]operand, len(regs))
		for k, reg := range regs {
			operands[k] = operand{reg, types[k]}
		}
		return operands
	}
	params := ir.TypesOf(f.Body.Params)
	args := l.transfer(Inst{Op: regalloc.Enter}, fromGo, nil, params)
	results := l.transfer(Inst{Op: regalloc.Call, Imm: int64(m.labels[f])}, m.machine.Arguments, typed(args, params), f.Results)
	l.transfer(Inst{Op: regalloc.Return}, fromGo, typed(results, f.Results), nil)
	l.end()
	return l
}
