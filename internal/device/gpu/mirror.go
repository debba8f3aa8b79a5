package gpu

import (
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/profile/record"
)

// copiesExist is an i32 that is 0 until some array of the process has a mirror. Till then host code takes no exit to
// acquire one.
var copiesExist = sync.OnceValue(func() *array.Storage {
	flag, _ := array.Allocate(4) // too small to be refused
	return flag
})

var noteCopies = sync.OnceFunc(func() { (*atomic.Int32)(unsafe.Pointer(&copiesExist().Unacquired()[0])).Store(1) })

// place says which copies of an array are up to date.
type place uint32

const (
	onHost place = iota
	onDevice
	onBoth
	// nowhere is a new array, whose contents do not matter.
	nowhere
	// blank is onHost for an array of zeros, which need not be sent.
	blank
)

// elementBytes is about how much of an array could move in the time that one element takes.
const elementBytes = 64 << 10

// mirror is a card's copy of an array. The card's mutex guards it, but its place may be read at any time.
type mirror struct {
	card    *Card
	storage weak.Pointer[array.Storage]
	place   atomic.Uint32
	// block is empty until a kernel needs it, and after an eviction.
	block
	// used is the card's clock at its latest launch, and moved counts the single elements moved since that wrote it.
	used  uint64
	moved int
	// profile is that of its latest launch, which is told when the interpreter fetches it.
	profile *record.Region
}

func mirrorOf(storage *array.Storage) *mirror {
	m, _ := storage.Copy().(*mirror)
	return m
}

func (m *mirror) where() place { return place(m.place.Load()) }

func (m *mirror) moveTo(p place) { m.place.Store(uint32(p)) }

// mirrorFor returns the card's mirror of an array that no other card has a newer copy of.
func (c *Card) mirrorFor(storage *array.Storage) *mirror {
	m := mirrorOf(storage)
	if m == nil || m.card != c {
		noteCopies()
		m = &mirror{card: c, storage: weak.Make(storage)}
		storage.SetCopy(m)
	}
	return m
}

// forget notes that an array is new, and so needs no transfer.
func (c *Card) forget(storage *array.Storage) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.mirrorFor(storage).moveTo(nowhere)
}

// noteZeros notes that an array is all zeros, if it still is.
func (c *Card) noteZeros(storage *array.Storage) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if storage.IsUntouched() {
		c.mirrorFor(storage).moveTo(blank)
	}
}

// bring makes an array ready for a kernel.
func (c *Card) bring(storage *array.Storage, o observer) (m *mirror, err error) {
	m = c.mirrorFor(storage)
	if m.used = c.clock; m.memory == 0 {
		b, err := c.take(storage.Size())
		if err != nil {
			return nil, err
		}
		m.block, c.mirrors = b, append(c.mirrors, m)
	}
	switch m.profile = o.profile; m.where() {
	case onHost:
		err = c.upload(m.memory, 0, storage.Unacquired(), o)
	case blank:
		err = c.driver.Clear(m.memory, storage.Size())
	default:
		return m, nil
	}
	if err == nil {
		m.moveTo(onBoth)
		m.moved = 0
	}
	return m, err
}

// Yield implements array.Copy.
func (m *mirror) Yield(host []byte, access array.Access) {
	if err := m.yield(host, access); err != nil {
		panic(array.Lost{Cause: err})
	}
}

func (m *mirror) yield(host []byte, access array.Access) error {
	if p := m.where(); p == onHost || (p == onBoth || p == blank) && access == array.ForRead {
		return nil
	}
	m.card.mutex.Lock()
	defer m.card.mutex.Unlock()
	return m.yieldLocked(host, access)
}

func (m *mirror) yieldLocked(host []byte, access array.Access) error {
	if m.where() == onDevice && access != array.ForOverwrite {
		if err := m.card.download(host, m.memory, 0, observer{profile: m.profile}); err != nil {
			return err
		}
		m.card.charge(transferSeconds(len(host)))
		m.moveTo(onBoth)
	}
	if access != array.ForRead || m.where() == nowhere {
		m.moveTo(onHost)
	}
	return nil
}

// evict makes the block needless.
func (m *mirror) evict() error {
	m.profile = nil // this may be another run's goroutine
	if storage := m.storage.Value(); storage != nil && m.where() != nowhere {
		return m.yieldLocked(storage.Unacquired(), array.ForWrite)
	}
	return nil
}

// isWorthMoving counts the transfer of an element, and reports whether so many have moved that the whole array should.
func (m *mirror) isWorthMoving(host []byte) bool {
	m.moved++
	return m.moved*elementBytes >= len(host)
}

// fetch makes one element in host memory up to date.
func (m *mirror) fetch(host []byte, offset, size int) error {
	if p := m.where(); p == onHost || p == onBoth {
		return nil
	}
	m.card.mutex.Lock()
	defer m.card.mutex.Unlock()
	if m.where() != onDevice || m.isWorthMoving(host) {
		return m.yieldLocked(host, array.ForRead)
	}
	m.card.charge(transferSeconds(size))
	return m.card.download(host[offset:][:size], m.memory, offset, observer{profile: m.profile})
}

// send passes on one element that has been stored in host memory.
func (m *mirror) send(host []byte, offset, size int) error {
	if m.where() == onHost {
		return nil
	}
	m.card.mutex.Lock()
	defer m.card.mutex.Unlock()
	if p := m.where(); p == onDevice || p == onBoth {
		m.card.charge(transferSeconds(size))
		if err := m.card.upload(m.memory, offset, host[offset:][:size], observer{profile: m.profile}); err != nil || !m.isWorthMoving(host) {
			return err
		}
	}
	return m.yieldLocked(host, array.ForWrite)
}
