package array

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// ErrOutOfMemory is wrapped by the error for an array that the memory has no room for.
var ErrOutOfMemory = errors.New("out of memory")

const (
	// alignment keeps vector accesses at the start of an array within one cache line.
	alignment = 64
	// largeSize is the smallest block that the allocator accounts for. Smaller ones are left to Go.
	largeSize = 64 << 10
	// minGarbage is the least that a forced collection must stand to free.
	minGarbage = 16 << 20
	// probeInterval is how much is allocated between two looks at the system's free memory.
	probeInterval = 64 << 20
	// smallProbeInterval is the same for small blocks, each of which comes with objects that are not counted.
	smallProbeInterval = probeInterval / 4
)

// Large blocks would all start on a page boundary, so equal indices would share cache sets, and a load from one
// array would seem to depend on a store to another. Each starts a step further into its page instead.
const (
	pageSize    = 4096
	staggerStep = 13 * alignment
)

var staggered atomic.Uint32

// Tally counts arrays and their bytes.
type Tally struct{ Count, Bytes int64 }

var madeCount, madeBytes atomic.Int64

// Made counts all the storage of 64 bytes or more that the process has allocated.
func Made() Tally { return Tally{madeCount.Load(), madeBytes.Load()} }

// Allocate returns zeroed storage, or an error if the machine has no room for it. It is safe for
// concurrent use. Storage of 64 bytes or more is aligned to 64 bytes, and any other to 8.
func Allocate(size int) (*Storage, error) {
	s, err := allocate(size, func(n int) []byte { return make([]byte, n) })
	if err == nil && size >= largeSize {
		s.copy.Store(&untouched)
	}
	return s, err
}

func allocate(size int, makeBytes func(n int) []byte) (*Storage, error) {
	if size < alignment {
		words := make([]uint64, size/8+1)
		return &Storage{bytes: unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(words)*8)[:size]}, nil
	}
	if err := Reserve(size); err != nil {
		return nil, err
	}
	madeCount.Add(1)
	// Small blocks skip the budget, but enough of them fill the memory too.
	if total := madeBytes.Add(int64(size)); size < largeSize && total%smallProbeInterval < int64(size) {
		if err := processBudget.admit(int64(size)); err != nil {
			return nil, err
		}
	}
	var stagger, room int // the room is always the same, so that a block fits where one of its size was
	if size >= largeSize {
		stagger, room = int(staggered.Add(1)*staggerStep)%pageSize, pageSize
	}
	bytes := makeBytes(size + room + alignment - 1)
	skip := stagger + int(-uintptr(unsafe.Pointer(&bytes[0]))%alignment)
	bytes = bytes[skip : skip+size]
	adviseHugePages(bytes)
	return &Storage{bytes: bytes}, nil
}

// Reserve prepares for an allocation of size bytes, or says why it would not fit. Code that calls
// make with a size that a program chose calls Reserve first, because a failed make is fatal.
func Reserve(size int) error {
	if size < largeSize {
		return nil
	}
	return processBudget.reserve(int64(size))
}

var processBudget = budget{capacity: heapCapacity}

// budget decides when to collect and when to refuse.
type budget struct {
	// capacity returns the most bytes that the heap's objects may take together.
	capacity func() int64

	mutex        sync.Mutex
	sinceCollect int64
	sinceProbe   int64
	latestSizes  [8]int64 // of the largest kind of block
	// ballast is never touched, and so takes no memory. It keeps Go from collecting a small heap after every few
	// arrays, and from giving their pages back to the system in between.
	ballast []byte
}

func (b *budget) reserve(size int64) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.ballast == nil && b.sinceCollect >= minGarbage/8 {
		b.ballast = makeUninitialised(minGarbage)
	}
	// Go's own pacing lets the heap double. Collecting sooner hands back pages that are already
	// mapped, which is both smaller and faster than faulting in new ones.
	if growth := b.sinceCollect + size; growth >= minGarbage && growth > heapMetric("/gc/heap/live:bytes")/10 {
		runtime.GC()
		b.sinceCollect = 0
	}
	// A block of a new size may not fit where the freed ones were, and would then come on top of them.
	if size >= minGarbage && !slices.Contains(b.latestSizes[:], size) {
		copy(b.latestSizes[1:], b.latestSizes[:])
		if b.latestSizes[0] = size; heapMetric("/memory/classes/heap/free:bytes") > 2*minGarbage {
			debug.FreeOSMemory()
		}
	}
	if size >= probeInterval-b.sinceProbe {
		if err := b.probe(size); err != nil {
			return err
		}
	} else {
		b.sinceProbe += size
	}
	b.sinceCollect += size
	return nil
}

// admit is probe for a caller that does not hold the lock.
func (b *budget) admit(size int64) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.probe(size)
}

// probe checks that size bytes fit, and leaves room for what is allocated before the next probe.
func (b *budget) probe(size int64) error {
	room := func() int64 { return b.capacity() - heapMetric("/memory/classes/heap/objects:bytes") - probeInterval }
	if size > room() {
		debug.FreeOSMemory()
		b.sinceCollect = 0
		if left := room(); size > left {
			return fmt.Errorf("%w: cannot allocate %s with %s available", ErrOutOfMemory, formatBytes(size), formatBytes(max(left, 0)))
		}
	}
	b.sinceProbe = 0
	return nil
}

func heapMetric(name string) int64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64())
}

func formatBytes(size int64) string {
	if size >= 1e9 {
		return fmt.Sprintf("%.1f GB", float64(size)/1e9)
	}
	if size > 0 && size < 1e5 {
		return fmt.Sprintf("%d bytes", size)
	}
	return fmt.Sprintf("%.1f MB", float64(size)/1e6)
}
