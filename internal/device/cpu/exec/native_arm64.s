//go:build linux || darwin || windows

#include "go_asm.h"
#include "textflag.h"

// R19 addresses the context. Generated code leaves alone R18, the frame pointer, and R28, where a signal
// handler finds the goroutine. It may destroy every other register, as any assembly function may.

// func enter(c *context, entry uintptr)
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-16
	MOVD c+0(FP), R19
	MOVD entry+8(FP), R0
	MOVD RSP, R1
	STP  (R1, R30), context_goState(R19)
	CBZ  R0, resume

	MOVD $leave<>(SB), R1
	MOVD R1, context_leave(R19)
	MOVD R19, RSP
	ISB  $15                             // another core may have written the code
	CALL (R0)
	MOVW $const_statusReturned, R0
	MOVW R0, context_status(R19)
	JMP  leave<>(SB)

resume:
	MOVD context_nativeSP(R19), R1
	MOVD context_nativeLink(R19), R30
	MOVD R1, RSP
	RET

// leave returns from enter. It does not touch the thread's stack, which may have overflowed.
TEXT leave<>(SB), NOSPLIT|NOFRAME, $0
	MOVD RSP, R1
	MOVD R1, context_nativeSP(R19)
	MOVD R30, context_nativeLink(R19)
	LDP  context_goState(R19), (R1, R30)
	MOVD R1, RSP
	RET
