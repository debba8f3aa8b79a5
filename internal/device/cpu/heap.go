package cpu

import (
	"slices"
	"sync"
	"weak"

	"github.com/blazar-lang/blazar/internal/array"
)

// heap roots the arrays that native code on one thread holds, which Go's collector cannot see. The code
// names its live buffers at each allocation, so a dead temporary is reused at once, while it is in the cache.
type heap struct {
	held []heldArray
	dead []*array.Storage // small ones, and all while they are awaited
	// foreign are dead too, and awaited, but may not be reused.
	foreign []*array.Storage
	made    uint64
	spares  *spares
	// awaited says that waiting launches may still use dead arrays, so none may be let go.
	awaited bool
}

type heldArray struct {
	storage *array.Storage
	serial  uint64
	shared  bool // Go code may refer to it too, so it is never reused
}

const (
	// largeBytes is the size from which a dead array is kept only until Go needs the memory.
	largeBytes = 32 << 10
	// keptDead bounds the dead arrays of either size that wait for reuse.
	keptDead = 16
)

func (h *heap) hold(storage *array.Storage, shared bool) {
	h.held = append(h.held, heldArray{storage, h.made, shared})
	h.made++
}

// find returns the entry for an address, or nil.
func (h *heap) find(address uint64) *heldArray {
	for i := len(h.held) - 1; i >= 0; i-- {
		if uint64(h.held[i].storage.Address()) == address {
			return &h.held[i]
		}
	}
	return nil
}

// adopt roots an array that a service returned.
func (h *heap) adopt(storage *array.Storage) {
	if h.find(uint64(storage.Address())) == nil {
		h.hold(storage, true)
	}
}

// collect drops the arrays from the serial number first on that are not at one of the live addresses.
func (h *heap) collect(first uint64, live []uint64) {
	start := len(h.held)
	for start > 0 && h.held[start-1].serial >= first {
		start--
	}
	kept := slices.DeleteFunc(h.held[start:], func(a heldArray) bool {
		if slices.Contains(live, uint64(a.storage.Address())) {
			return false
		}
		if a.shared {
			h.foreign = append(h.foreign, a.storage)
		} else {
			h.dead = append(h.dead, a.storage)
		}
		return true
	})
	if h.held = h.held[:start+len(kept)]; !h.awaited {
		h.release()
	}
}

// release lets go of the dead arrays, but for the latest small ones.
func (h *heap) release() {
	h.awaited, h.foreign = false, nil
	h.dead = slices.DeleteFunc(h.dead, func(storage *array.Storage) bool {
		if storage.Size() >= largeBytes {
			h.spares.put(storage)
		}
		return storage.Size() >= largeBytes
	})
	h.dead = slices.Delete(h.dead, 0, max(0, len(h.dead)-keptDead))
}

// recycle returns a dead array of the given size, or nil.
func (h *heap) recycle(size int) *array.Storage {
	for i, storage := range slices.Backward(h.dead) {
		if storage.Size() == size {
			h.dead = slices.Delete(h.dead, i, i+1)
			return storage
		}
	}
	if size >= largeBytes {
		return h.spares.take(size)
	}
	return nil
}

// holdsLargeDead reports whether emptying the queue would free much memory.
func (h *heap) holdsLargeDead() bool {
	isLarge := func(storage *array.Storage) bool { return storage.Size() >= largeBytes }
	return len(h.dead) > 4*keptDead || slices.ContainsFunc(h.dead, isLarge) || slices.ContainsFunc(h.foreign, isLarge)
}

// spares are large dead arrays, which any later call may reuse unless a collection has come first.
type spares struct {
	mutex  sync.Mutex
	latest []weak.Pointer[array.Storage] // last
}

func (s *spares) put(storage *array.Storage) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.latest = append(s.latest[max(0, len(s.latest)+1-keptDead):], weak.Make(storage))
}

func (s *spares) take(size int) *array.Storage {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i, spare := range slices.Backward(s.latest) {
		if storage := spare.Value(); storage != nil && storage.Size() == size {
			s.latest = slices.Delete(s.latest, i, i+1)
			return storage
		}
	}
	return nil
}
