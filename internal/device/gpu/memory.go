package gpu

import (
	"cmp"
	"errors"
	"math/bits"
	"runtime"
	"slices"
	"weak"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/mapping"
)

// block is device memory of one of the sizes that the pool keeps.
type block struct {
	memory driver.Memory
	size   int
}

// memory is a card's blocks. The card's mutex guards it.
type memory struct {
	// pool has the blocks that are not in use, by size. They take pooled bytes, and all blocks take allocated.
	pool              map[int][]driver.Memory
	pooled, allocated int
	// reports are blank.
	reports []block
	// mirrors are those that have a block.
	mirrors []*mirror
	// canary dies in the next collection, before which no array can.
	canary weak.Pointer[[32]byte]
	// clock counts launches, to tell which arrays were used longest ago, and collected is when it last ran the collector.
	clock, collected uint64
}

// blockSize rounds up by at most a sixteenth, so that arrays of about the same size can use each other's blocks.
func blockSize(size int) int {
	const least = 512
	step := max(least, 1<<bits.Len(uint(size))/32)
	return (size + step - 1) / step * step
}

// take returns a block of at least some size.
func (c *Card) take(size int) (block, error) {
	info := c.driver.Info()
	if size = max(size, min(blockSize(size), info.LargestBytes)); len(c.pool[size]) == 0 {
		c.sweep()
	}
	if free := c.pool[size]; len(free) > 0 {
		c.pool[size], c.pooled = free[:len(free)-1], c.pooled-size
		return block{free[len(free)-1], size}, nil
	}
	if c.pooled > info.MemoryBytes/4 { // other programs may want it
		if err := c.emptyPool(); err != nil {
			return block{}, err
		}
	}
	if c.allocated+size > info.MemoryBytes { // some drivers would promise it all the same
		return block{}, driver.ErrOutOfMemory
	}
	memory, err := c.driver.Allocate(size)
	if err == nil {
		c.allocated += size
	}
	return block{memory, size}, err
}

func (c *Card) put(b block) {
	c.pool[b.size], c.pooled = append(c.pool[b.size], b.memory), c.pooled+b.size
}

// discard frees a block that a failed attempt has taken. In the pool it would pass for room to try again with.
func (c *Card) discard(b block) error {
	if b.memory == 0 {
		return nil
	}
	c.allocated -= b.size
	return c.driver.Free(b.memory)
}

func (c *Card) emptyPool() (err error) {
	for _, free := range c.pool {
		for _, memory := range free {
			err = cmp.Or(err, c.driver.Free(memory))
		}
	}
	clear(c.pool)
	c.allocated, c.pooled = c.allocated-c.pooled, 0
	return err
}

// sweep takes back the blocks of the arrays that Go has collected.
func (c *Card) sweep() {
	if c.canary.Value() != nil {
		return
	}
	c.canary = weak.Make(new([32]byte))
	c.dropMirrors(func(m *mirror) bool { return m.storage.Value() == nil })
}

func (c *Card) dropMirrors(drops func(*mirror) bool) {
	c.mirrors = slices.DeleteFunc(c.mirrors, func(m *mirror) bool {
		if !drops(m) {
			return false
		}
		c.put(m.block)
		m.block = block{}
		return true
	})
}

// makeRoom frees memory for a job, and reports whether it found any: the pool, then that of dead arrays, then that of
// the arrays that were used longest ago.
func (c *Card) makeRoom(j *job, needed int) (freed bool, err error) {
	if c.pooled == 0 && c.collected != c.clock {
		runtime.GC()
		c.collected, c.canary = c.clock, weak.Pointer[[32]byte]{}
		c.sweep()
	}
	if c.pooled == 0 {
		for _, a := range j.arrays {
			if m := mirrorOf(a.storage); m != nil && m.card == c {
				m.used, needed = c.clock, needed-m.size
			}
		}
		slices.SortStableFunc(c.mirrors, func(x, y *mirror) int { return cmp.Compare(x.used, y.used) })
		c.dropMirrors(func(m *mirror) bool {
			if m.used == c.clock || c.pooled >= max(needed, 1) || err != nil {
				return false
			}
			err = m.evict()
			return err == nil
		})
	}
	freed = c.pooled > 0
	err = errors.Join(err, c.emptyPool())
	return freed && err == nil, err
}

func (c *Card) takeReport() (block, error) {
	if n := len(c.reports); n > 0 {
		report := c.reports[n-1]
		c.reports = c.reports[:n-1]
		return report, nil
	}
	report, err := c.take(mapping.ReportBytes)
	if err != nil {
		return block{}, err
	}
	if err = c.driver.Upload(report.memory, 0, mapping.BlankReport()); err != nil {
		return block{}, errors.Join(err, c.discard(report))
	}
	return report, nil
}

func (c *Card) returnReport(report block, isBlank bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if isBlank {
		c.reports = append(c.reports, report)
	} else {
		c.put(report)
	}
}
