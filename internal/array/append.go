package array

import "sync"

// lineage is memory with room to grow, whose start is the bytes of several storages. It takes the place of their Copy.
// A storage gets bytes of its own before anything can write to it or learn its address.
type lineage struct {
	bytes []byte
	mutex sync.Mutex // guards the rest, and the bytes and marks of the storages
	used  int
	// isShared is set once there is a second storage.
	isShared bool
}

// Yield implements Copy. Storage.reclaim does its work, which needs the storage.
func (*lineage) Yield([]byte, Access) {}

// Extend returns a row with the elements of a and then so many more, which the caller sets through the bytes at once.
// Growing a row in this way takes constant time on average for each element.
func Extend(a *Array, more int) (_ *Array, added []byte, err error) {
	shape := [2]int{1, a.length + more}
	if _, err := Count(a.elem, shape[:]); err != nil {
		return nil, nil, err
	}
	old, size := a.length*a.elem.Size(), shape[1]*a.elem.Size()
	mark := a.storage.copy.Load()
	l := lineageOf(mark)
	if l == nil || !l.claim(a.storage, old, size) {
		room, err := roomFor(size, l != nil)
		if err != nil {
			return nil, nil, err
		}
		l = &lineage{bytes: room.bytes, used: size}
		copy(l.bytes, Read[uint8](a))
		mark = new(Copy(l))
	}
	made := &struct { // in one allocation
		array   Array
		storage Storage
		shape   [2]int
	}{shape: shape}
	made.storage.bytes = l.bytes[:size:size]
	made.storage.copy.Store(mark)
	made.array = Array{a.elem, made.shape[:], shape[1], &made.storage}
	return &made.array, l.bytes[old:size], nil
}

// claim takes the bytes up to size for a new storage, if s still belongs to the lineage and is all of it so far.
func (l *lineage) claim(s *Storage, old, size int) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if lineageOf(s.copy.Load()) != l || l.used != old || size > len(l.bytes) {
		return false
	}
	l.used, l.isShared = size, true
	return true
}

// roomFor allocates more than is needed for a row that has grown before, though little more if memory is short.
func roomFor(size int, hasGrown bool) (*Storage, error) {
	if !hasGrown {
		return Allocate(size)
	}
	if room, err := Allocate(size + size/2); err == nil {
		return room, nil
	}
	return Allocate(size + size/32)
}

func lineageOf(mark *Copy) (l *lineage) {
	if mark != nil {
		l, _ = (*mark).(*lineage)
	}
	return l
}

// acquire returns the bytes of one of its storages. It panics with Lost if there is no room to copy them.
func (l *lineage) acquire(s *Storage, access Access) []byte {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if access == ForRead || lineageOf(s.copy.Load()) != l {
		return s.bytes
	}
	if l.isShared {
		own, err := Allocate(len(s.bytes))
		if err != nil {
			panic(Lost{err})
		}
		copy(own.bytes, s.bytes)
		s.bytes = own.bytes
	}
	s.copy.Store(nil)
	return s.bytes
}

// leaveLineage gives the storage bytes of its own, if it has none.
func (s *Storage) leaveLineage() {
	if l := lineageOf(s.copy.Load()); l != nil {
		l.acquire(s, ForWrite)
	}
}
