#include "textflag.h"

#define WIDEN(loop, EXTEND, size) \
loop:                        \
	EXTEND    (SI), Y0       \
	EXTEND    (8*size)(SI), Y1 \
	VCVTDQ2PS Y0, Y0         \
	VCVTDQ2PS Y1, Y1         \
	VMOVUPS   Y0, (DI)       \
	VMOVUPS   Y1, 32(DI)     \
	ADDQ      $(16*size), SI \
	ADDQ      $64, DI        \
	SUBQ      $16, CX        \
	JNZ       loop           \
	VZEROUPPER               \
	RET

// func widenAVX2(to *float32, from *byte, count, size int)
TEXT ·widenAVX2(SB), NOSPLIT, $0-32
	MOVQ to+0(FP), DI
	MOVQ from+8(FP), SI
	MOVQ count+16(FP), CX
	CMPQ size+24(FP), $2
	JEQ  words
	WIDEN(bytes, VPMOVZXBD, 1)
	WIDEN(words, VPMOVZXWD, 2)

// ROUND leaves sixteen words in Y0. NaN passes the minimum and becomes the least integer, which packs to 0.
#define ROUND \
	VADDPS     (SI), Y2, Y0   \
	VADDPS     32(SI), Y2, Y1 \
	VMINPS     Y0, Y3, Y0     \
	VMINPS     Y1, Y3, Y1     \
	VCVTTPS2DQ Y0, Y0         \
	VCVTTPS2DQ Y1, Y1         \
	VPACKUSDW  Y1, Y0, Y0     \
	VPERMQ     $0xd8, Y0, Y0  \
	ADDQ       $64, SI

#define BROADCAST(bits, x, y) \
	MOVL         $bits, AX \
	VMOVD        AX, x     \
	VPBROADCASTD x, y

// func roundAVX2(to *byte, from *float32, count, size int)
TEXT ·roundAVX2(SB), NOSPLIT, $0-32
	MOVQ to+0(FP), DI
	MOVQ from+8(FP), SI
	MOVQ count+16(FP), CX
	BROADCAST(0x3effffff, X2, Y2) // the float below a half, since a half itself would take that one to 1
	BROADCAST(0x477fff00, X3, Y3) // 65535
	CMPQ size+24(FP), $2
	JEQ  words
	BROADCAST(0x437f0000, X3, Y3) // 255

bytes:
	ROUND
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VMOVDQU      X0, (DI)
	ADDQ         $16, DI
	SUBQ         $16, CX
	JNZ          bytes
	VZEROUPPER
	RET

words:
	ROUND
	VMOVDQU Y0, (DI)
	ADDQ    $32, DI
	SUBQ    $16, CX
	JNZ     words
	VZEROUPPER
	RET

// func extremesAVX2(from *float32, count int, lanes *[16]float32)
TEXT ·extremesAVX2(SB), NOSPLIT, $0-24
	MOVQ   from+0(FP), SI
	MOVQ   count+8(FP), CX
	MOVQ   lanes+16(FP), DI
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3

	// Adding x - x makes NaN of an infinity, and the minimum and the maximum then keep what they had.
loop:
	VMOVUPS (SI), Y0
	VSUBPS  Y0, Y0, Y1
	VADDPS  Y0, Y1, Y0
	VMINPS  Y2, Y0, Y2
	VMAXPS  Y3, Y0, Y3
	ADDQ    $32, SI
	SUBQ    $8, CX
	JNZ     loop
	VMOVUPS Y2, (DI)
	VMOVUPS Y3, 32(DI)
	VZEROUPPER
	RET
