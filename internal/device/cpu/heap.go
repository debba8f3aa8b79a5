package cpu

import (
	"slices"
	"sync"
	"weak"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
)

// heap roots the arrays that native code on one thread holds, which Go's collector cannot see. The code
// names its live buffers at each allocation, so a dead temporary is reused at once, while it is in the cache.
type heap struct {
	held   []heldArray
	dead   []*array.Storage // small ones, latest last
	made   uint64
	spares *spares
	pool   *exec.Pool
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
	// clearBytes is the share of one thread in zeroing an array.
	clearBytes = 256 << 10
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
		switch {
		case slices.Contains(live, uint64(a.storage.Address())):
			return false
		case a.shared:
		case a.storage.Size() >= largeBytes:
			h.spares.put(a.storage)
		case len(h.dead) < keptDead:
			h.dead = append(h.dead, a.storage)
		default:
			h.dead[h.made%keptDead] = a.storage
		}
		return true
	})
	h.held = h.held[:start+len(kept)]
}

func (h *heap) allocate(size int, zeroed bool) (*array.Storage, error) {
	var storage *array.Storage
	if size >= largeBytes {
		storage = h.spares.take(size)
	} else if i := slices.IndexFunc(h.dead, func(s *array.Storage) bool { return s.Size() == size }); i >= 0 {
		storage = h.dead[i]
		h.dead = slices.Delete(h.dead, i, i+1)
	}
	switch {
	case storage == nil:
		var err error
		if storage, err = array.Allocate(size); err != nil {
			return nil, err
		}
	case zeroed && size <= clearBytes:
		clear(storage.Acquire(array.ForOverwrite))
	case zeroed:
		bytes := storage.Acquire(array.ForOverwrite)
		h.pool.Run((size+clearBytes-1)/clearBytes, func(_, chunk int) { clear(bytes[chunk*clearBytes : min((chunk+1)*clearBytes, size)]) })
	}
	h.hold(storage, false)
	return storage, nil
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
