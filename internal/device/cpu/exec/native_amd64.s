//go:build linux || darwin || windows

#include "go_asm.h"
#include "textflag.h"

// R15 addresses the context. Generated code may destroy every other register: Go's wrapper around an
// assembly function restores R14 and X15, and a signal handler finds the goroutine in thread-local storage.

// func enter(c *context, entry uintptr)
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ c+0(FP), R15
	MOVQ entry+8(FP), AX
	MOVQ BP, (context_goState+8)(R15)
	CALL switchStack<>(SB)
	MOVQ (context_goState+8)(R15), BP
	VZEROUPPER
	RET

// switchStack calls AX on the thread's stack, or resumes there if AX is 0. It returns through leave.
TEXT switchStack<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  SP, context_goState(R15)
	TESTQ AX, AX
	JZ    resume

	LEAQ leave<>(SB), CX
	MOVQ CX, context_leave(R15)
	MOVQ R15, SP
	CALL AX
	MOVL $const_statusReturned, context_status(R15)
	JMP  leave<>(SB)

resume:
	MOVQ context_nativeSP(R15), SP
	RET

// leave goes back to Go's stack. The address to resume at stays on the thread's.
TEXT leave<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, context_nativeSP(R15)
	MOVQ context_goState(R15), SP
	RET
