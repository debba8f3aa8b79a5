//go:build (linux || darwin) && (amd64 || arm64)

package exec

import "golang.org/x/sys/unix"

// mapCode needs no MAP_JIT on macOS, which is for pages that are writable and executable at once, and for programs
// that are signed with the hardened runtime.
func mapCode(code []byte) ([]byte, error) {
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|populate)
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
		avoidHugePages(memory)
	}
	return memory, err
}

// discard gives the memory behind some pages back to the system. If that fails they merely stay.
func discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

// unmap frees a mapping. If that fails it merely stays.
func unmap(pages []byte) { _ = unix.Munmap(pages) }
