package compiler

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/diskcache"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
	"github.com/blazar-lang/blazar/internal/stage"
)

// disk keeps the executables of one device and one set of options. The cache adds the build to each key.
type disk struct {
	cache  *diskcache.Cache
	device device.Persistent
	prefix func() string

	writers sync.WaitGroup
	writing atomic.Int64 // the time that they have taken
}

func newDisk(cache *diskcache.Cache, target device.Persistent, disabled []string) *disk {
	disabled = slices.Compact(slices.Sorted(slices.Values(disabled)))
	prefix := func() string { return fmt.Sprintf("code %q %q %q ", target.Name(), target.Identity(), disabled) }
	return &disk{cache: cache, device: target, prefix: sync.OnceValue(prefix)}
}

func (d *disk) key(digest ir.Digest) string { return d.prefix() + string(digest[:]) }

// load returns nil for a miss.
func (d *disk) load(digest ir.Digest, places *source.Places, clock *stage.Clock) device.Executable {
	key := d.key(digest)
	defer clock.Enter(clock.Enter(stage.IO))
	data, ok := d.cache.Get(key)
	if !ok {
		return nil
	}
	clock.Enter(stage.Expand)
	executable, err := d.device.Load(data, places)
	if err != nil {
		return nil
	}
	return executable
}

// store writes an executable while the program goes on.
func (d *disk) store(digest ir.Digest, places *source.Places, executable device.Executable) {
	d.writers.Go(func() {
		start := time.Now()
		if data, err := d.device.Save(executable, places); err == nil {
			d.cache.Put(d.key(digest), data)
		}
		d.writing.Add(int64(time.Since(start)))
	})
}

// Flush waits until what has been compiled is on disk. It must not run at the same time as Compile.
func (c *Compiler) Flush() {
	if c.disk != nil {
		c.disk.writers.Wait()
		c.record(Timings{Times: stage.Times{stage.IO: time.Duration(c.disk.writing.Swap(0))}})
	}
}
