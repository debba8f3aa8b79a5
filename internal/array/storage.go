package array

import "unsafe"

// Access says what the caller will do with acquired memory.
type Access uint8

// The kinds of access.
const (
	ForRead Access = iota
	ForWrite
	ForOverwrite
)

// Storage is a block of untyped memory, freed by Go's collector.
type Storage struct {
	bytes []byte
}

// Size returns the length in bytes.
func (s *Storage) Size() int { return len(s.bytes) }

// Acquire returns the bytes in host memory.
func (s *Storage) Acquire(Access) []byte { return s.bytes }

// Address returns where the bytes start. It is stable, and distinct for each live Storage, empty ones too.
func (s *Storage) Address() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s.bytes))) }
