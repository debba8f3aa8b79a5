package arm64

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// narrowElements has the load of one narrow element, and the rows that take vectors of them to i32 and back.
var narrowElements = [...]struct {
	load          opcode
	widen, narrow []opcode
}{
	array.Int8:   {loadSigned, []opcode{vsxtl8, vsxtl16}, []opcode{vxtn16, vxtn8}},
	array.Uint8:  {regalloc.Load, []opcode{vuxtl8, vuxtl16}, []opcode{vxtn16, vxtn8}},
	array.Int16:  {loadSigned, []opcode{vsxtl16}, []opcode{vxtn16}},
	array.Uint16: {regalloc.Load, []opcode{vuxtl16}, []opcode{vxtn16}},
}

// access selects the operations on memory.
func (s selection) access(v *ir.Value) reg {
	switch v.Op {
	case ir.OpRead:
		return s.read(v)
	case ir.OpWrite:
		s.write(v)
		return none
	case ir.OpAtomicAdd:
		sources := [3]reg{s.pointer(s.Address(v)), s.Reg(v.Args[2])}
		return s.Emit(v.Type, inst{Op: atomicAdd, Size: codegen.SizeOf(v.Type), Early: true, Effect: true, Src: sources})
	case ir.OpCompareSwap:
		sources := [3]reg{s.pointer(s.Address(v)), s.BitsOf(v.Args[2]), s.BitsOf(v.Args[3])}
		s.EmitEffect(inst{Op: compareSwap, Size: uint8(v.Args[0].Type.Elem.Size()), Src: sources})
		return s.truth(equal)
	case ir.OpFence:
		s.EmitEffect(inst{Op: dmb})
		return none
	}
	return unsupported(v)
}

// pointer returns a register that holds an address.
func (s selection) pointer(m address) reg {
	if m.Space == regalloc.Absolute && m.Index == none && m.Disp == 0 {
		return m.Base
	}
	return s.EmitShared(ir.I64, inst{Op: codegen.LoadAddress, Mem: m})
}

// accessOf returns a load or store of a value of type t. Where it cannot add both index and displacement,
// the accesses to neighbouring elements share the sum of base and index.
func (s selection) accessOf(op opcode, v *ir.Value, t ir.Type) inst {
	m := s.Address(v)
	size := m.Scale * max(t.Lanes, 1)
	if _, ok := addressing(m, size); m.Index != none && (!ok || m.Space != regalloc.Absolute) {
		disp := m.Disp
		m.Disp = 0
		m = address{Base: s.pointer(m), Disp: disp}
	}
	return inst{Op: op, Size: size, Mem: m}
}

func (s selection) read(v *ir.Value) reg {
	t, elem := v.Type, v.Args[0].Type.Elem
	if len(v.Args) > 2 {
		return unsupported(v)
	}
	in := s.accessOf(regalloc.Load, v, t)
	switch {
	case elem.Size() >= 4:
	case t.IsVector():
		return s.chain(s.Emit(t, in), narrowElements[elem].widen)
	default:
		in.Op = narrowElements[elem].load
	}
	return s.Emit(t, in)
}

func (s selection) write(v *ir.Value) {
	x, elem := v.Args[2], v.Args[0].Type.Elem
	if len(v.Args) > 3 {
		unsupported(v)
	}
	in := s.accessOf(regalloc.Store, v, x.Type)
	switch {
	case !x.Type.IsVector():
		in.Src[0] = s.regOrZero(x)
	case elem.Size() < 4:
		in.Src[0] = s.chain(s.Reg(x), narrowElements[elem].narrow)
	default:
		in.Src[0] = s.Reg(x)
	}
	s.EmitEffect(in)
}

// chain passes a vector through one row after another.
func (s selection) chain(x reg, rows []opcode) reg {
	for _, op := range rows {
		x = s.combine(op, words, 0, x)
	}
	return x
}
