// Package exec runs generated machine code: it maps the code, provides stacks and worker goroutines, and is
// the one door between Go and native code.
//
// Generated code runs on its Thread's own stack, inside runtime.entersyscall, so the collector and other
// goroutines go on as they do during a system call. Signals are handled on the runtime's signal stack. The
// code never calls Go. It stores a status in the thread's context, which one register always addresses, and
// calls the address at LeaveOffset; Call serves the request and resumes after that call with every other
// register destroyed. Arguments and results cross in the context's slots.
//
// The collector cannot see native frames: callers keep alive the memory whose addresses they pass.
package exec

import (
	"sync/atomic"
	"unsafe"
)

// context is shared with generated code and the trampolines. It lies just above the thread's stack.
type context struct {
	stackLimit uintptr
	interrupt  atomic.Uint32
	status     int32
	leave      uintptr
	nativeSP   uintptr    //nolint:unused // the trampoline resumes here
	nativeLink uintptr    //nolint:unused // and at this address, if a call does not push it
	goState    [3]uintptr //nolint:unused // the trampoline keeps Go's stack, frame and link registers here
	probe      uintptr    // which the Thread keeps alive
	slots      [MaxSlots]uint64
}

// The offsets of the context's fields that generated code uses.
const (
	// StackLimitOffset holds the lowest valid stack pointer.
	StackLimitOffset = int32(unsafe.Offsetof(context{}.stackLimit))
	// InterruptOffset holds a uint32 that is not 0 once the thread is interrupted.
	InterruptOffset = int32(unsafe.Offsetof(context{}.interrupt))
	// StatusOffset takes an int32 that says why the code leaves: an exit's code, or a negative status.
	StatusOffset = int32(unsafe.Offsetof(context{}.status))
	// LeaveOffset holds the address that the code calls to leave.
	LeaveOffset = int32(unsafe.Offsetof(context{}.leave))
	// ProbeOffset holds the address that SetProbe was given.
	ProbeOffset = int32(unsafe.Offsetof(context{}.probe))
	// SlotsOffset is the start of MaxSlots 64-bit slots.
	SlotsOffset = int32(unsafe.Offsetof(context{}.slots))
)

// MaxSlots is the most arguments, or results, of a call or an exit.
const MaxSlots = 1 << 17

// The negative statuses.
const (
	statusReturned = -1
	// StatusInterrupted says that a poll found the thread interrupted.
	StatusInterrupted = -2
	// StatusOverflow, less the index of a function, says that its frame did not fit the stack.
	StatusOverflow = -3
)
