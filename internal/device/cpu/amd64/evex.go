package amd64

import (
	"math/bits"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
)

// tuple says how much memory an instruction touches, which is the unit of its short displacements.
type tuple uint8

const (
	noTuple       tuple = iota
	fullVector          // or else one lane, broadcast
	fullMemory          // never broadcast
	halfMemory          // half of Size
	quarterMemory       // a quarter of Size
	oneSegment          // 16 bytes
	oneLane             // 4 bytes, or 8 if W is set
	byFormat            // one float of a scalar format, else fullVector
	movedFormat         // one float of a scalar format, else fullMemory
	converted           // halfMemory for ps, fullVector for pd
)

// evexW says when EVEX sets W in a row where VEX ignores it.
type evexW uint8

const (
	asVEX evexW = iota
	always
	forDoubles
)

// evexForms has what EVEX adds to a row of forms. The rows that it lacks cannot be used with that prefix.
var evexForms = [firstSequence]struct {
	tuple tuple
	w     evexW
}{
	vcopy: {fullMemory, forDoubles}, vload: {movedFormat, forDoubles}, vstore: {movedFormat, forDoubles},
	vstoreStreaming: {fullMemory, asVEX}, vmovToVector: {oneLane, asVEX}, vmovToGeneral: {oneLane, asVEX},

	vadd: {byFormat, forDoubles}, vsub: {byFormat, forDoubles}, vmul: {byFormat, forDoubles}, vdiv: {byFormat, forDoubles},
	vmin: {byFormat, forDoubles}, vmax: {byFormat, forDoubles}, vsqrt: {byFormat, forDoubles}, vsqrtScalar: {byFormat, forDoubles},
	vround: {byFormat, forDoubles}, vroundScalar: {byFormat, forDoubles}, vcmp: {byFormat, forDoubles}, vucomis: {byFormat, forDoubles},
	vfma132: {byFormat, asVEX}, vfma213: {byFormat, asVEX}, vfma231: {byFormat, asVEX},
	vand: {fullVector, forDoubles}, vandn: {fullVector, forDoubles}, vxor: {fullVector, forDoubles},

	vcvtFloat: {converted, forDoubles}, vcvtFloatScalar: {byFormat, forDoubles}, vcvtsi2f: {oneLane, asVEX}, vcvttf2si: {byFormat, asVEX},
	vcvtdq2ps: {fullVector, asVEX}, vcvttps2dq: {fullVector, asVEX}, vcvtdq2pd: {halfMemory, asVEX}, vcvttpd2dq: {fullVector, always},
	vcvtqq2pd: {fullVector, asVEX}, vcvttpd2qq: {fullVector, asVEX},

	vpaddd: {fullVector, asVEX}, vpaddq: {fullVector, always}, vpsubd: {fullVector, asVEX}, vpsubq: {fullVector, always},
	vpmulld: {fullVector, asVEX}, vpmullq: {fullVector, asVEX}, vpmuldq: {fullVector, always},
	vpabsd: {fullVector, asVEX}, vpabsq: {fullVector, asVEX},
	vpminsd: {fullVector, asVEX}, vpminsq: {fullVector, asVEX}, vpmaxsd: {fullVector, asVEX}, vpmaxsq: {fullVector, asVEX},
	vpand: {fullVector, forDoubles}, vpandn: {fullVector, forDoubles}, vpor: {fullVector, forDoubles}, vpxor: {fullVector, forDoubles},
	vpternlog: {fullVector, asVEX},
	vpslld:    {fullVector, asVEX}, vpsllq: {fullVector, always}, vpsrld: {fullVector, asVEX}, vpsrlq: {fullVector, always},
	vpsrad: {fullVector, asVEX}, vpsraq: {fullVector, asVEX}, vpsravd: {fullVector, asVEX}, vpsravq: {fullVector, asVEX},
	vpsllvd: {fullVector, asVEX}, vpsllvq: {fullVector, asVEX}, vpsrlvd: {fullVector, asVEX}, vpsrlvq: {fullVector, asVEX},

	vpcmp: {fullVector, asVEX}, vpcmpu: {fullVector, asVEX}, vptestm: {fullVector, asVEX}, vptestnm: {fullVector, asVEX},
	vblendm: {fullVector, asVEX}, vpmovToVector: {fullMemory, asVEX}, vpmovToMask: {fullMemory, asVEX},

	vpmovsxbd: {quarterMemory, asVEX}, vpmovzxbd: {quarterMemory, asVEX}, vpmovdb: {quarterMemory, asVEX},
	vpmovsxwd: {halfMemory, asVEX}, vpmovzxwd: {halfMemory, asVEX}, vpmovdw: {halfMemory, asVEX}, vpmovsxdq: {halfMemory, asVEX},
	vmovdqu8: {fullMemory, asVEX}, vmovdqu16: {fullMemory, asVEX}, vgatherMasked: {oneLane, asVEX},

	vbroadcastss: {oneLane, asVEX}, vbroadcastsd: {oneLane, always}, vpbroadcast: {oneLane, asVEX},
	vinsertps: {oneLane, asVEX}, vpinsr: {oneLane, asVEX}, vpextr: {oneLane, asVEX},
	vinsertf128: {oneSegment, asVEX}, vextractf128: {oneSegment, asVEX}, vinsertf64x4: {halfMemory, asVEX}, vextractf64x4: {halfMemory, asVEX},
	vshufpd: {fullVector, always}, vpermilpsImm: {fullVector, asVEX}, valignd: {fullVector, asVEX},
	vshufps: {fullVector, asVEX}, vunpcklps: {fullVector, asVEX}, vunpckhps: {fullVector, asVEX}, vshuff32x4: {fullVector, asVEX}, vpshufb: {fullMemory, asVEX},
	vpermps: {fullVector, asVEX}, vpermt2ps: {fullVector, asVEX}, vpermi2ps: {fullVector, asVEX},
}

// needsEVEX reports whether VEX cannot express the row, its size or one of its registers.
func needsEVEX(in *inst) bool {
	beyondVEX := func(r reg) bool { return r > ymm15 && r != memory }
	needs := forms[in.Op].has(evex) || in.Size == zmmBytes ||
		beyondVEX(in.Dst) || beyondVEX(in.Src[0]) || beyondVEX(in.Src[1]) || beyondVEX(in.Src[2])
	if needs && evexForms[in.Op].tuple == noTuple && (in.Op < kmov || in.Op > ktest) {
		panic("amd64: an instruction of AVX2 has an operand of AVX-512")
	}
	return needs && evexForms[in.Op].tuple != noTuple
}

// putEVEX appends the prefix, and returns the unit of a short displacement. It replaces a constant operand whose
// lanes are equal by one lane.
func (e *encoding) putEVEX(a *codegen.Assembler, in *inst, rxb byte) (dispUnit int32) {
	const zeroing, broadcast = 0x80, 0x10
	form, laneBytes, size := evexForms[in.Op], 4, max(int(in.Size), xmmBytes)
	middle := ^number(e.vvvv)&15<<3 | 4 | byte(e.space&prefixBits)
	if e.w || form.w == always || form.w == forDoubles && in.Cond&1 != 0 {
		middle, laneBytes = middle|0x80, 8
	}
	high := e.vvvv
	if e.rm == memory && isVector(in.Mem.Index) {
		high = in.Mem.Index
	}
	last := byte(bits.TrailingZeros(uint(size/xmmBytes)))<<5 | ^number(high)&16>>1
	if mask := in.Src[2]; isMask(mask) {
		if last |= number(mask); isVector(in.Dst) && in.Tie == 0 && !e.has(merges) {
			last |= zeroing
		}
	}
	bytes, broadcasts := form.tuple.memory(size, laneBytes, in.Cond)
	if broadcasts && e.rm == memory && in.Mem.Space == regalloc.Pool {
		if lane, ok := a.Repeated(int(in.Mem.Disp), laneBytes); ok {
			last, in.Mem.Disp = last|broadcast, int32(lane)
		}
	}
	a.Code = append(a.Code, 0x62, ^rxb<<5|^number(e.reg)&16|byte(e.space>>2), middle, last)
	return int32(bytes)
}

// memory returns the bytes of a memory operand, and whether one lane can stand for them.
func (t tuple) memory(size, laneBytes int, format uint8) (bytes int, broadcasts bool) {
	switch {
	case (t == byFormat || t == movedFormat) && format >= ss:
		return 4 << (format & 1), false
	case t == halfMemory, t == converted && format == ps:
		return size / 2, false
	case t == quarterMemory:
		return size / 4, false
	case t == oneSegment:
		return xmmBytes, false
	case t == oneLane:
		return laneBytes, false
	default:
		return size, t != fullMemory && t != movedFormat
	}
}
