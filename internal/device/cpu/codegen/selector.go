package codegen

import (
	"encoding/binary"
	"math"

	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Selector collects the instructions of one function, and advises a Target on what to fold into them.
type Selector struct {
	target    Target
	machine   *Machine
	pool      *pool
	code      *regalloc.Func
	facts     []fact // by ir.Value.ID
	constants map[constantKey]Reg
	shared    map[Inst]Reg // within the current block

	insts  []Inst // of the current block
	origin int32
	loop   int32 // one more than the ID of the innermost loop around what is being selected
	epoch  int32 // advances wherever memory may change
}

// fact is what selection knows about an ir.Value.
type fact struct {
	reg    Reg
	uses   int32
	epoch  int32 // of its definition
	calls  int32 // lowering.calls where it was computed again, or 0
	offset int32 // of an OpStack, among the frame's buffers
	loop   int32 // the innermost loop around its definition
	// checked says that a test on the way here has shown the integer not to be negative.
	checked bool
}

type constantKey struct {
	class  regalloc.Class
	number int
}

// Reg returns the register that holds v. A constant is loaded, or becomes a memory operand, where it is used.
func (s *Selector) Reg(v *ir.Value) Reg {
	f := &s.facts[v.ID]
	if f.reg == regalloc.None {
		switch v.Op {
		case ir.OpConst:
			f.reg = s.Const(v.Type, ir.Bits(v.Int))
		case ir.OpLanes:
			f.reg = s.Lanes(v.Type, v.LaneBits)
		default:
			panic("codegen: " + v.Op.String() + " is used before it is defined")
		}
	}
	return f.reg
}

// Const returns a register that holds bits, in every lane if t is a vector.
func (s *Selector) Const(t ir.Type, bits ir.Bits) Reg {
	return s.Lanes(t, func(int) ir.Bits { return bits })
}

// Lanes returns a register that holds a constant. A true lane is one bit of a mask register, and otherwise has
// all its bits set.
func (s *Selector) Lanes(t ir.Type, lane func(int) ir.Bits) Reg {
	var storage [64]byte
	data := storage[:0]
	if s.class(t) == regalloc.Mask {
		var bits uint64
		for i := range int(t.Lanes) {
			bits |= uint64(lane(i)) << i
		}
		return s.constant(regalloc.Mask, binary.LittleEndian.AppendUint64(data, bits))
	}
	for i := range max(int(t.Lanes), 1) {
		bits := uint64(lane(i))
		if t.IsVector() && t.IsTruth() {
			bits = -bits
		}
		if t.Bits() == 64 {
			data = binary.LittleEndian.AppendUint64(data, bits)
		} else {
			data = binary.LittleEndian.AppendUint32(data, uint32(bits))
		}
	}
	if s.class(t) == regalloc.General && len(data) == 4 {
		data = append(data, 0, 0, 0, 0) // it may be used as an i64
	}
	return s.constant(s.class(t), data)
}

// Bytes returns a vector register that holds a constant, such as the control of a shuffle.
func (s *Selector) Bytes(data []byte) Reg { return s.constant(regalloc.Vector, data) }

func (s *Selector) constant(class regalloc.Class, data []byte) Reg {
	key := constantKey{class, s.pool.intern(data)}
	r, ok := s.constants[key]
	if !ok {
		r = s.code.NewConstant(class, len(data), key.number)
		s.constants[key] = r
	}
	return r
}

// SizeOf returns the bytes of a value of type t.
func SizeOf(t ir.Type) uint8 { return uint8(t.Bits()/8) * max(t.Lanes, 1) }

func (s *Selector) class(t ir.Type) regalloc.Class {
	switch {
	case t.IsVector() && t.IsTruth() && s.machine.Registers[regalloc.Mask] != 0:
		return regalloc.Mask
	case t.IsVector() || t.IsFloat():
		return regalloc.Vector
	default:
		return regalloc.General
	}
}

// registerBytes returns how much of a register a copy of a value of type t moves.
func (s *Selector) registerBytes(t ir.Type) uint8 {
	if s.class(t) == regalloc.Vector {
		return SizeOf(t)
	}
	return 8
}

func (s *Selector) newValue(t ir.Type) Reg {
	return s.code.NewValue(s.class(t), int(s.registerBytes(t)))
}

// Emit appends an instruction that defines a new register of type t, and returns that register. The
// instruction is dropped if nothing uses the register, unless it has Effect.
func (s *Selector) Emit(t ir.Type, in Inst) Reg {
	in.Dst = s.newValue(t)
	s.append(in)
	return in.Dst
}

// EmitShared is Emit for an instruction that depends only on its registers. It reuses an equal one of the
// same block.
func (s *Selector) EmitShared(t ir.Type, in Inst) Reg {
	r, ok := s.shared[in]
	if !ok {
		r = s.Emit(t, in)
		s.shared[in] = r
	}
	return r
}

// EmitEffect appends an instruction that has no result and must run, such as a store.
func (s *Selector) EmitEffect(in Inst) {
	in.Effect = true
	s.append(in)
}

// EmitFlags appends an instruction that only sets the flags. The very next instruction, or the branch that
// ends the block, must be the one that reads them.
func (s *Selector) EmitFlags(in Inst) { s.append(in) }

// Latest returns the instruction that defines r if it is the last one emitted in this block, or else nil. A
// Target may turn it into a form that also sets the flags, and then gives it Effect.
func (s *Selector) Latest(r Reg) *Inst {
	if n := len(s.insts); n > 0 && s.insts[n-1].Dst == r {
		return &s.insts[n-1]
	}
	return nil
}

func (s *Selector) append(in Inst) {
	in.Origin = s.origin
	s.insts = append(s.insts, in)
}

// Derive selects a pure operation that the module does not contain, and returns it for use as an operand.
// It lets a Target express one operation by others.
func (s *Selector) Derive(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	v := s.invent(op, t, args...)
	s.define(v, s.selectValue(v))
	return v
}

// DeriveConst returns a constant for use as an operand of Derive.
func (s *Selector) DeriveConst(t ir.Type, bits ir.Bits) *ir.Value {
	v := s.invent(ir.OpConst, t)
	v.Int = int64(bits)
	v.Range = ir.Range{Min: v.Int, Max: v.Int}
	return v
}

func (s *Selector) invent(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	s.facts = append(s.facts, fact{loop: s.loop})
	return &ir.Value{Op: op, Type: t, ID: int32(len(s.facts) - 1), Args: args, Range: ir.Range{Min: -1 << 63, Max: 1<<63 - 1}}
}

func (s *Selector) define(v *ir.Value, r Reg) {
	f := &s.facts[v.ID]
	f.reg, f.epoch, f.loop = r, s.epoch, s.loop
}

// selectValue leaves to the target all but the operations that need no instruction.
func (s *Selector) selectValue(v *ir.Value) Reg {
	if len(v.Args) == 1 {
		x := v.Args[0]
		switch {
		case v.Op == ir.OpBitcast && s.class(v.Type) == s.class(x.Type),
			v.Op == ir.OpConvert && v.Type == ir.I64 && x.Type == ir.I32 && x.Range.Min >= 0,
			v.Op == ir.OpConvert && v.Type == ir.I32 && x.Type == ir.I64 && x.Range.Within(0, math.MaxUint32):
			return s.Reg(x)
		}
	}
	return s.target.Select(s, v)
}
