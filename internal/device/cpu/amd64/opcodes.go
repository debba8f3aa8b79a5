package amd64

import "github.com/blazar-lang/blazar/internal/device/cpu/codegen"

// The instructions. For general registers Inst.Size is the operand size; for vector registers 64 means zmm,
// 32 ymm, and anything else xmm. Inst.Cond is a condition code, or the format of a float instruction, which for
// integers and masks gives the width of a lane. A mask register as Src[2] selects the lanes to write; the
// others become zero, unless Dst is tied.
const (
	mov opcode = codegen.FirstTargetOp + iota
	movStore
	movStore8
	movStoreImm
	movStoreImm8
	movsx8
	movzx8
	movsx16
	movzx16
	movsxd
	lea
	addTo
	sub
	and
	or
	xor
	imul
	addStore
	subStore
	andStore
	orStore
	xorStore
	addToImm
	andImm
	orImm
	xorImm
	imulImm
	shlImm
	shrImm
	sarImm
	btcImm
	neg
	not
	idiv
	cmp
	cmpReversed
	cmpImm
	cmpByteImm
	test
	testImm
	cmov
	setByte
	tzcnt
	andn
	blsr
	shlx
	shrx
	sarx
	xadd
	cmpxchg
	cmpxchg8
	callIndirect
	prefetch

	vcopy
	vload
	vstore
	vstoreStreaming
	vloadMasked
	vstoreMasked
	vgather
	vmovToVector
	vmovToGeneral
	vadd
	vsub
	vmul
	vdiv
	vmin
	vmax
	vsqrt
	vsqrtScalar
	vround
	vroundScalar
	vcmp
	vucomis
	vfma132
	vfma213
	vfma231
	vand
	vandn
	vxor
	vblendvps
	vtestps
	vmovmsk
	vcvtFloat
	vcvtFloatScalar
	vcvtsi2f
	vcvttf2si
	vcvtdq2ps
	vcvttps2dq
	vcvtdq2pd
	vcvttpd2dq

	vpaddd
	vpaddq
	vpsubd
	vpsubq
	vpmulld
	vpmuldq
	vpabsd
	vpminsd
	vpmaxsd
	vpmaxud
	vpand
	vpandn
	vpor
	vpxor
	vpcmpeqd
	vpcmpeqq
	vpcmpgtd
	vpcmpgtq
	vpblendvb
	vpslld
	vpsllq
	vpsrld
	vpsrlq
	vpsrad
	vpsllvd
	vpsllvq
	vpsrlvd
	vpsrlvq
	vpsravd
	vpmovsxbd
	vpmovzxbd
	vpmovsxwd
	vpmovzxwd
	vpmovsxdq

	vbroadcastss
	vbroadcastsd
	vinsertps
	vpinsr
	vpextr
	vinsertf128
	vextractf128
	vblendps
	vshufps
	vshufpd
	vunpcklps
	vunpckhps
	vpalignr
	vpshufb
	vpermilpsImm
	vpermilps
	vpermps
	vpermpd
	vperm2f128

	// AVX-512 only.

	kmov
	kmovStore
	kmovToMask
	kmovToGeneral
	kand
	kandn
	kor
	kxor
	kxnor
	knot
	kunpckbw
	kshiftrw
	kortest
	ktest

	vpcmp
	vpcmpu
	vptestm
	vptestnm
	vblendm
	vpmovToVector
	vpmovToMask
	vmovdqu8
	vmovdqu16
	vpmovdb
	vpmovdw
	vgatherMasked
	vcvtqq2pd
	vcvttpd2qq
	vpmullq
	vpabsq
	vpminsq
	vpmaxsq
	vpsraq
	vpsravq
	vpternlog
	vpbroadcast
	vinsertf64x4
	vextractf64x4
	valignd
	vshuff32x4
	vpermt2ps
	vpermi2ps

	firstSequence
)

// The formats of float instructions, numbered as their prefixes are.
const (
	ps uint8 = iota
	pd
	ss
	sd
)

// The condition codes.
const (
	overflow codegen.Cond = iota
	_
	below
	aboveOrEqual
	equal
	notEqual
	belowOrEqual
	above
	_
	_
	_
	noParity
	less
	greaterOrEqual
	lessOrEqual
	greater
)
