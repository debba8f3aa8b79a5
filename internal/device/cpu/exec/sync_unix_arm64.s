//go:build linux || darwin

#include "textflag.h"

// func syncInstructions(code []byte)
// The code starts a page. R4 and R3 get the bytes in a line of the data cache and of the instruction cache.
TEXT ·syncInstructions(SB), NOSPLIT|NOFRAME, $0-24
	MOVD code_base+0(FP), R0
	MOVD code_len+8(FP), R1
	ADD  R0, R1

#ifdef GOOS_darwin
	// macOS forbids reading CTR_EL0. No line of Apple's processors is shorter than this.
	MOVD $64, R3
	MOVD R3, R4

#else
	// CTR_EL0 has the logarithms of the words in each.
	MRS  CTR_EL0, R2
	MOVD $4, R3
	UBFX $16, R2, $4, R4
	LSL  R4, R3, R4
	AND  $15, R2
	LSL  R2, R3

#endif
	MOVD R0, R2

clean:
	DC  CVAU, R2
	ADD R4, R2
	CMP R1, R2
	BLO clean
	DSB $11      // inner shareable

invalidate:
	WORD $0xd50b7520 // IC IVAU, R0, which the assembler lacks
	ADD  R3, R0
	CMP  R1, R0
	BLO  invalidate
	DSB  $11
	RET
