package amd64

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// extendingLoads has the rows that read narrow elements.
var extendingLoads = [...]struct{ scalar, vector opcode }{
	array.Int8:   {movsx8, vpmovsxbd},
	array.Uint8:  {movzx8, vpmovzxbd},
	array.Int16:  {movsx16, vpmovsxwd},
	array.Uint16: {movzx16, vpmovzxwd},
}

// accessesBySize has the rows of AVX-512 for vectors of elements of so many bytes. The stores narrow.
var accessesBySize = [...]struct{ load, store opcode }{
	1: {vmovdqu8, vpmovdb}, 2: {vmovdqu16, vpmovdw}, 4: {vload, vstore}, 8: {vload, vstore},
}

// access selects the operations on memory.
func (s selection) access(v *ir.Value) reg {
	switch isTriple := v.Aux == ir.Packed(tripleBytes); v.Op {
	case ir.OpRead:
		if isTriple {
			return s.readTriples(v)
		}
		return s.read(v)
	case ir.OpWrite:
		if isTriple {
			s.writeTriples(v)
			return none
		}
		in, updates := s.update(v)
		if !updates {
			in = s.write(v)
		}
		s.EmitEffect(in)
		return none
	case ir.OpGather:
		return s.gather(v)
	case ir.OpAtomicAdd:
		in := inst{Op: xadd, Size: codegen.SizeOf(v.Type), Tie: first, Effect: true, Mem: s.Address(v)}
		return s.Emit(v.Type, with(in, s.Reg(v.Args[2])))
	case ir.OpCompareSwap:
		in := inst{Op: compareSwap, Size: uint8(v.Args[0].Type.Elem.Size()), Clobbers: regalloc.SetOf(rax), Mem: s.Address(v)}
		s.EmitEffect(with(in, s.BitsOf(v.Args[2]), s.BitsOf(v.Args[3])))
		return s.truth(equal)
	case ir.OpPrefetch:
		s.EmitEffect(inst{Op: prefetch, Mem: s.Address(v)})
		return none
	case ir.OpFence:
		s.EmitEffect(inst{Op: fence})
		return none
	}
	return unsupported(v)
}

// laneElem returns what memory holds for each lane of a read or write.
func laneElem(access *ir.Value) array.Elem {
	switch access.Aux {
	case ir.Packed(2):
		return array.Uint16
	case ir.Packed(4):
		return array.Uint32
	}
	return access.Args[0].Type.Elem
}

func (s selection) read(v *ir.Value) reg {
	t, elem := v.Type, laneElem(v)
	in := inst{Op: regalloc.Load, Size: codegen.SizeOf(t), Cond: formatOf(t), Mem: s.Address(v)}
	switch masked := len(v.Args) > 2; {
	case masked && !s.AVX512:
		in.Op, in.Src[0] = vloadMasked, s.Reg(v.Args[2])
	case masked:
		in.Op, in.Size, in.Src[2] = accessesBySize[elem.Size()].load, uint8(elem.Size())*t.Lanes, s.Reg(v.Args[2])
		if elem.Size() < 4 { // an extending load could take the mask too, but emulators then fault on the other lanes
			return s.combine(extendingLoads[elem].vector, t, 0, s.Emit(ymm, in))
		}
	case elem.Size() < 4 && t.IsVector():
		in.Op, in.Src[0] = extendingLoads[elem].vector, memory
	case elem.Size() < 4:
		in.Op, in.Src[0] = extendingLoads[elem].scalar, memory
	}
	return s.Emit(t, in)
}

// updateRows has the rows that combine memory with a register, and with an immediate.
var updateRows = [...]struct{ plain, immediate opcode }{
	ir.OpAdd: {addStore, addToImm},
	ir.OpSub: {plain: subStore},
	ir.OpAnd: {andStore, andImm},
	ir.OpOr:  {orStore, orImm},
	ir.OpXor: {xorStore, xorImm},
}

// update returns the instruction that reads, modifies and writes an integer, if that is what the write v does.
func (s selection) update(v *ir.Value) (inst, bool) {
	x := v.Args[2]
	operand, ok := s.Update(v)
	if !ok || x.Type != ir.I32 && x.Type != ir.I64 || int(x.Op) >= len(updateRows) || updateRows[x.Op].plain == 0 {
		return inst{}, false
	}
	rows, in := updateRows[x.Op], inst{Size: codegen.SizeOf(x.Type), Mem: s.Address(v)}
	if n, ok := immediate(operand); ok && rows.immediate != 0 {
		in.Op, in.Imm = rows.immediate, n
	} else {
		in.Op, in.Src[0] = rows.plain, s.Reg(operand)
	}
	return in, true
}

func (s selection) write(v *ir.Value) inst {
	x, size := v.Args[2], uint8(laneElem(v).Size())
	t := x.Type
	in := inst{Op: regalloc.Store, Size: size * max(t.Lanes, 1), Cond: formatOf(t), Src: [3]reg{s.Reg(x)}, Mem: s.Address(v)}
	switch _, streaming := v.Aux.(ir.Streaming); {
	case s.AVX512 && t.IsVector() && !streaming:
		if in.Op, in.Size = accessesBySize[size].store, zmmBytes; len(v.Args) > 3 {
			in.Src[2] = s.Reg(v.Args[3])
		}
	case len(v.Args) > 3:
		in.Op, in.Src[1] = vstoreMasked, s.Reg(v.Args[3])
	case t.IsVector() && size < 4 && x.IsConst():
		in.Src[0] = s.Bytes(bytes.Repeat(binary.LittleEndian.AppendUint16(nil, uint16(x.Int))[:size], int(t.Lanes)))
	case t.IsVector() && size < 4:
		in.Src[0] = s.lowBytes(in.Src[0], int(size))
	case t.IsVector():
		if streaming {
			in.Op = vstoreStreaming
		}
	case size == 1 && x.IsConst():
		in.Op, in.Src[0], in.Imm = movStoreImm8, none, x.Int
	case size == 1:
		in.Op = movStore8
	case x.IsConst() && (size == 4 || size == 8 && fitsInt32(x.Int)):
		in.Op, in.Src[0], in.Imm = movStoreImm, none, x.Int
	}
	return in
}

// lowBytes moves the low size bytes of each i32 lane together, to the start of the register.
func (s selection) lowBytes(x reg, size int) reg {
	control := make([]byte, codegen.SizeOf(s.whole()))
	words := widePattern(slices.Repeat([]int{free}, len(widePattern{})))
	for segment := range len(control) / xmmBytes {
		for i := range 4 * size {
			control[segment*xmmBytes+i] = byte(i/size*4 + i%size)
			words[segment*size+i/4] = 4*segment + i/4
		}
	}
	if x = s.share(vpshufb, 0, x, s.Bytes(control)); s.AVX512 {
		return s.shuffleWide(x, x, words)
	}
	return s.permute(x, pattern(words[:]))
}

func (s selection) gather(v *ir.Value) reg {
	t := v.Type
	in := inst{Op: gather, Size: codegen.SizeOf(t), Cond: formatOf(t), Early: true, Clobbers: regalloc.SetOf(ymm15), Mem: s.BufferAddress(v.Args[0])}
	if s.AVX512 {
		in.Clobbers = regalloc.SetOf(k7)
	}
	if in.Mem.Index = s.Reg(v.Args[1]); t.Bits() == 64 {
		in.Mem.Index = s.half(in.Mem.Index, int(v.Int))
	}
	if mask := v.Args[2]; !mask.IsTrue() {
		in.Src[0] = s.Reg(mask)
	}
	return s.Emit(t, in)
}
