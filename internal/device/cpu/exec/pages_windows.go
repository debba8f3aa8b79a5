//go:build amd64 || arm64

package exec

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Generated code never calls Windows and never faults, so it needs neither that calling convention nor tables for
// unwinding. Its stack is committed whole, so frames need no probes. Windows delivers nothing on that stack: Ctrl-C
// comes on a thread of its own, and Go preempts by suspending a thread, and only in Go code.

func mapCode(code []byte) ([]byte, error) {
	pages, err := mapSparse(len(code))
	if err != nil {
		return nil, err
	}
	copy(pages, code)
	var before uint32
	if err = windows.VirtualProtect(addressOf(pages), uintptr(len(pages)), windows.PAGE_EXECUTE_READ, &before); err == nil {
		err = syncInstructions(pages)
	}
	if err != nil {
		unmap(pages)
		return nil, err
	}
	return pages, nil
}

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

// syncInstructions makes new code visible to instruction fetch, on every core.
func syncInstructions(code []byte) error {
	if ok, _, errno := syscall.SyscallN(flushInstructionCache.Addr(), uintptr(windows.CurrentProcess()), addressOf(code), uintptr(len(code))); uint32(ok) == 0 {
		return errno
	}
	return nil
}

func mapSparse(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

// discard lets the system take the memory behind some pages. If that fails they merely stay.
func discard(pages []byte) {
	_, _ = windows.VirtualAlloc(addressOf(pages), uintptr(len(pages)), windows.MEM_RESET, windows.PAGE_READWRITE)
}

// unmap frees a mapping. If that fails it merely stays.
func unmap(pages []byte) { _ = windows.VirtualFree(addressOf(pages), 0, windows.MEM_RELEASE) }

func addressOf(pages []byte) uintptr { return uintptr(unsafe.Pointer(&pages[0])) }
