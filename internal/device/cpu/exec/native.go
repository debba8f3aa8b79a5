//go:build linux && (amd64 || arm64)

package exec

import (
	_ "unsafe" // for go:linkname

	"golang.org/x/sys/unix"
)

// Available reports whether this system can run generated code.
const Available = true

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// enter switches to the thread's stack, whose top is c. It calls entry, or with entry 0 resumes the code that
// last left, and comes back when that code returns or leaves.
//
//go:noescape
func enter(c *context, entry uintptr)

// run is enter as the scheduler must see it. The stack may not grow between the two runtime calls.
//
//go:nosplit
//go:norace
func run(c *context, entry uintptr) {
	entersyscall()
	enter(c, entry)
	exitsyscall()
}

func mapCode(code []byte) ([]byte, error) {
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_POPULATE)
	if err != nil {
		return nil, err
	}
	copy(pages, code)
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		unmap(pages)
		return nil, err
	}
	syncInstructions(pages)
	return pages, nil
}

func mapSparse(size int) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err == nil {
		// A huge page would make the first touch clear 2 MB. Kernels that have none refuse the advice.
		_ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE)
	}
	return memory, err
}

// discard gives the memory behind some pages back to the system. If that fails they merely stay.
func discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

// unmap frees a mapping. If that fails it merely stays.
func unmap(pages []byte) { _ = unix.Munmap(pages) }
