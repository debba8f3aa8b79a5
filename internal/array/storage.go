package array

import (
	"sync/atomic"
	"unsafe"
)

// Access says what the caller will do with acquired memory.
type Access uint8

// The kinds of access.
const (
	ForRead Access = iota
	ForWrite
	ForOverwrite
)

// Storage is a block of untyped memory, freed by Go's collector. A device may keep a copy of it, and the bytes in
// host memory are then reached through Acquire alone.
type Storage struct {
	bytes []byte
	copy  atomic.Pointer[Copy]
}

// Copy is what a device keeps of a Storage in memory of its own. It must not refer to the Storage strongly.
type Copy interface {
	// Yield brings the bytes in host memory up to date as far as an access needs that, and notes whether the
	// copy goes stale. It is safe for concurrent use. It panics with Lost if the device has failed.
	Yield(host []byte, access Access)
}

// Lost is the panic of an access to elements that only a failed device had, or that there is no room to copy.
type Lost struct{ Cause error }

func (l Lost) Error() string { return l.Cause.Error() }

// CatchLost turns a panic with Lost into an error. It must be deferred.
func CatchLost(err *error) {
	switch r := recover().(type) {
	case nil:
	case Lost:
		*err = r
	default:
		panic(r)
	}
}

// Size returns the length in bytes.
func (s *Storage) Size() int {
	if l := lineageOf(s.copy.Load()); l != nil { // another reader may be moving the bytes
		return len(l.acquire(s, ForRead))
	}
	return len(s.bytes)
}

// Acquire returns the bytes in host memory. They are good until compiled code next runs with the storage.
func (s *Storage) Acquire(access Access) []byte {
	if s.copy.Load() != nil {
		return s.reclaim(access)
	}
	return s.bytes
}

// untouched takes the place of the copy in large storage that is still all zeros. The first access removes it.
var untouched Copy

func (s *Storage) reclaim(access Access) []byte {
	if c := s.copy.Load(); c == &untouched {
		s.copy.CompareAndSwap(c, nil)
	} else if l := lineageOf(c); l != nil {
		return l.acquire(s, access)
	} else if c != nil {
		(*c).Yield(s.bytes, access)
	}
	return s.bytes
}

// IsUntouched reports whether the storage is known to be all zeros, which a device can make for itself.
func (s *Storage) IsUntouched() bool { return s.copy.Load() == &untouched }

// Address returns where the bytes start. It is stable, and distinct for each live Storage, empty ones too.
func (s *Storage) Address() uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s.Unacquired()))) }

// Copy returns the copy that a device keeps, or nil.
func (s *Storage) Copy() Copy {
	s.leaveLineage()
	if c := s.copy.Load(); c != nil {
		return *c
	}
	return nil
}

// SetCopy replaces the copy. The caller has acquired the storage for writing, or knows that it had none.
func (s *Storage) SetCopy(c Copy) {
	s.leaveLineage()
	s.copy.Store(&c)
}

// Unacquired returns the bytes in host memory, stale or not. It is for the device that keeps the copy.
func (s *Storage) Unacquired() []byte {
	s.leaveLineage()
	return s.bytes
}
