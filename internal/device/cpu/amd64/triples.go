package amd64

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Eight lanes of three bytes take 24 bytes of memory, which AVX2 reaches in two pieces.

const (
	tripleBytes = 3
	zeroingByte = 0x80 // in the control of vpshufb
)

func (s selection) readTriples(v *ir.Value) reg {
	const upperStart = 8
	low := inst{Op: regalloc.Load, Size: xmmBytes, Cond: formatOf(v.Type), Mem: s.Address(v)}
	high := with(row(vinsertf128, ymm, 1), s.Emit(xmm, low), memory)
	high.Mem = low.Mem
	high.Mem.Disp += upperStart
	var control [ymmBytes]byte
	for i := range control {
		if control[i] = byte(i/4*tripleBytes + i%4 - i/xmmBytes*upperStart); i%4 == tripleBytes {
			control[i] = zeroingByte
		}
	}
	return s.combine(vpshufb, v.Type, 0, s.Emit(ymm, high), s.Bytes(control[:]))
}

func (s selection) writeTriples(v *ir.Value) {
	x := s.lowBytes(s.Reg(v.Args[2]), tripleBytes)
	rest := s.segment(x, 1)
	in := inst{Op: regalloc.Store, Size: xmmBytes, Cond: formatOf(v.Args[2].Type), Src: [3]reg{x}, Mem: s.Address(v)}
	s.EmitEffect(in)
	in.Size, in.Src[0] = 8*tripleBytes-xmmBytes, rest
	in.Mem.Disp += xmmBytes
	s.EmitEffect(in)
}
