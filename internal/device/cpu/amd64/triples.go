package amd64

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Eight lanes of three bytes take 24 bytes of memory, which AVX2 reaches in two pieces. AVX-512 has a mask
// for its 48.

const (
	tripleBytes = 3
	zeroingByte = 0x80 // in the control of vpshufb
)

// tripleWords is the mask of the words that sixteen triples take.
func (s selection) tripleWords() reg {
	return s.Lanes(kmask, func(i int) ir.Bits { return ir.BoolBits(i < 4*tripleBytes) })
}

func (s selection) readTriples(v *ir.Value) reg {
	var segments reg // each has four triples, from its byte start on
	start := func(int) int { return 0 }
	if s.AVX512 {
		var words widePattern
		for i := range words {
			words[i] = i/4*tripleBytes + i%4
		}
		packed := s.Emit(zmm, inst{Op: vload, Size: zmmBytes, Src: [3]reg{2: s.tripleWords()}, Mem: s.Address(v)})
		segments = s.shuffleWide(packed, packed, words)
	} else {
		const upperStart = 8
		low := inst{Op: regalloc.Load, Size: xmmBytes, Cond: formatOf(v.Type), Mem: s.Address(v)}
		high := with(row(vinsertf128, ymm, 1), s.Emit(xmm, low), memory)
		high.Mem = low.Mem
		high.Mem.Disp += upperStart
		segments, start = s.Emit(ymm, high), func(segment int) int { return segment * (4*tripleBytes - upperStart) }
	}
	control := make([]byte, codegen.SizeOf(v.Type))
	for i := range control {
		if control[i] = byte(start(i/xmmBytes) + i%xmmBytes/4*tripleBytes + i%4); i%4 == tripleBytes {
			control[i] = zeroingByte
		}
	}
	return s.combine(vpshufb, v.Type, 0, segments, s.Bytes(control))
}

func (s selection) writeTriples(v *ir.Value) {
	x := s.lowBytes(s.Reg(v.Args[2]), tripleBytes)
	if s.AVX512 {
		s.EmitEffect(inst{Op: vstore, Size: zmmBytes, Src: [3]reg{x, none, s.tripleWords()}, Mem: s.Address(v)})
		return
	}
	rest := s.segment(x, 1)
	in := inst{Op: regalloc.Store, Size: xmmBytes, Cond: formatOf(v.Args[2].Type), Src: [3]reg{x}, Mem: s.Address(v)}
	s.EmitEffect(in)
	in.Size, in.Src[0] = 8*tripleBytes-xmmBytes, rest
	in.Mem.Disp += xmmBytes
	s.EmitEffect(in)
}
