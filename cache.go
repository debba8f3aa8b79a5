package blazar

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/diskcache"
)

// Cache is a folder that keeps compiled code between runs. Any number of runs and processes may share it, and
// no trouble with it changes a result.
type Cache struct{ disk *diskcache.Cache }

// CacheOptions configures a cache. The zero value is the user's own.
type CacheOptions struct {
	// Dir is the folder, by default blazar in os.UserCacheDir.
	Dir string
	// Limit is the most bytes that it holds, by default 64 MiB.
	Limit int64
}

// CacheUsage is a number of entries and the space that they take.
type CacheUsage = diskcache.Usage

// CacheInfo is a cache's folder, limit and usage, and the reason if it cannot be used.
type CacheInfo = diskcache.Info

// OpenCache touches no file. It fails only if no folder is given and the user has none for caches.
func OpenCache(options CacheOptions) (*Cache, error) {
	if options.Dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("there is no folder for the cache: %w", err)
		}
		options.Dir = filepath.Join(base, "blazar")
	}
	return &Cache{diskcache.New(options.Dir, cmp.Or(options.Limit, diskcache.DefaultLimit))}, nil
}

// Info looks at the folder.
func (c *Cache) Info() CacheInfo { return c.disk.Info() }

// Clear removes the files that Blazar has written to the folder, and no others.
func (c *Cache) Clear() (removed CacheUsage, err error) { return c.disk.Clear() }

// selfTest is cpu.SelfTest, but remembers a pass. A failure may have had a transient cause, such as a lack of memory.
func (c *Cache) selfTest(isa string) error {
	key := fmt.Sprintln("self-test", isa, cpu.Processor())
	if _, passed := c.disk.Get(key); passed {
		return nil
	}
	err := cpu.SelfTest(isa)
	if err == nil {
		c.disk.Put(key, nil)
	}
	return err
}
