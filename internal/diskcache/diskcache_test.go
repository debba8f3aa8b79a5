package diskcache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newCache(t *testing.T, limit int64) *Cache {
	c := New(filepath.Join(t.TempDir(), "parent", "cache"), limit)
	c.build = func() ([]byte, error) { return []byte("one build"), nil }
	return c
}

func (c *Cache) pathOf(key string) string {
	address, _ := c.address(key)
	return filepath.Join(c.dir, entryName(address))
}

func (c *Cache) holds(key, want string) bool {
	data, ok := c.Get(key)
	return ok && string(data) == want
}

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func TestOnlyPutTouchesTheDisk(t *testing.T) {
	c := newCache(t, DefaultLimit)
	_, hit := c.Get("key")
	removed, err := c.Clear()
	if info := c.Info(); hit || err != nil || removed != (Usage{}) || info.Problem != nil || info.Entries != 0 {
		t.Errorf("a missing folder gives %v, %v, %v, %+v", hit, removed, err, info)
	}
	if _, err := os.Stat(filepath.Dir(c.dir)); err == nil {
		t.Error("a folder was made")
	}
	if c.Put("key", []byte("data")); !c.holds("key", "data") {
		t.Error("the entry is not found")
	}
	for path, want := range map[string]os.FileMode{c.dir: 0o700, c.pathOf("key"): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s is not of mode %v: %v, %v", path, want, info, err)
		}
	}
}

func TestBuildsKeepApart(t *testing.T) {
	c := newCache(t, DefaultLimit)
	c.Put("key", []byte("data"))
	c.build = func() ([]byte, error) { return []byte("another"), nil }
	if _, hit := c.Get("key"); hit {
		t.Error("the entry of another build is a hit")
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c := newCache(t, DefaultLimit)
	c.Put("other", []byte("other data"))
	c.Put("key", []byte("data"))
	sound, err := os.ReadFile(c.pathOf("key"))
	must(t, err)
	misnamed, err := os.ReadFile(c.pathOf("other"))
	must(t, err)
	damaged := [][]byte{misnamed, append(bytes.Clone(sound), 0)}
	for i := range sound {
		flipped := bytes.Clone(sound)
		flipped[i] ^= 1
		damaged = append(damaged, flipped, sound[:i])
	}
	for _, content := range damaged {
		must(t, os.WriteFile(c.pathOf("key"), content, 0o600))
		if _, hit := c.Get("key"); hit {
			t.Fatalf("%x is a hit", content)
		}
	}
	if c.Put("key", []byte("data")); !c.holds("key", "data") {
		t.Error("the entry is not mended")
	}
}

func TestDistrusts(t *testing.T) {
	const someoneElse = 65534
	for name, spoil := range map[string]func(entry, dir string) error{
		"a shared entry":        func(entry, _ string) error { return os.Chmod(entry, 0o620) },
		"a shared folder":       func(_, dir string) error { return os.Chmod(dir, 0o703) },
		"another user's entry":  func(entry, _ string) error { return os.Chown(entry, someoneElse, -1) },
		"another user's folder": func(_, dir string) error { return os.Chown(dir, someoneElse, -1) },
		"a pipe":                func(entry, _ string) error { must(t, os.Remove(entry)); return syscall.Mkfifo(entry, 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			c := newCache(t, DefaultLimit)
			c.Put("key", []byte("data"))
			if err := spoil(c.pathOf("key"), c.dir); err != nil {
				t.Skip(err) // only root gives files away
			}
			if _, hit := c.Get("key"); hit {
				t.Error("it is a hit")
			}
			c.Put("new", nil)
			_, err := os.Stat(c.pathOf("new"))
			if refused := strings.HasSuffix(name, "folder"); (err != nil) != refused || (c.Info().Problem != nil) != refused {
				t.Errorf("a new entry gives %v, and the problem is %v", err, c.Info().Problem)
			}
		})
	}
}

func TestLeastRecentlyUsedGoFirst(t *testing.T) {
	const room = 8
	c := newCache(t, room*blockBytes)
	for i := range room {
		c.Put(fmt.Sprint(i), nil)
		age(t, c.pathOf(fmt.Sprint(i)), time.Duration(room-i)*time.Hour)
	}
	c.Get("0")
	c.Put("new", nil)
	for key, want := range map[string]bool{"0": true, "1": false, "3": false, "4": true, "7": true, "new": true} {
		if c.holds(key, "") != want {
			t.Errorf("entry %s is kept: %v", key, !want)
		}
	}
}

func TestSizeIsBounded(t *testing.T) {
	c := newCache(t, 20*blockBytes)
	for i := range 200 {
		if i%37 == 36 {
			must(t, os.Remove(filepath.Join(c.dir, tallyName)))
		}
		if c.Put(fmt.Sprint(i), make([]byte, i*i*i%(6*blockBytes))); c.Info().Bytes > c.limit {
			t.Fatalf("after entry %d the cache is %+v", i, c.Info())
		}
	}
	before := c.Info()
	if c.Put("huge", make([]byte, c.limit)); c.Info() != before || before.Entries == 0 {
		t.Errorf("an entry that cannot fit has made %+v of %+v", c.Info(), before)
	}
}

func TestSweepsAndClearsOnlyItsOwn(t *testing.T) {
	c := newCache(t, 8*blockBytes)
	must(t, os.MkdirAll(c.dir, 0o700))
	abandoned := strings.TrimSuffix(c.pathOf("key"), suffix) + ".KILLED" + suffix
	foreign := []string{filepath.Join(c.dir, "notes"+suffix), strings.TrimSuffix(c.pathOf("key"), suffix), c.pathOf("key") + ".bak"}
	for _, path := range append(foreign, abandoned) {
		must(t, os.WriteFile(path, []byte("text"), 0o600))
		age(t, path, time.Hour)
	}
	c.Put("key", nil)
	if _, err := os.Stat(abandoned); err == nil {
		t.Error("a killed writer's file is still there")
	}
	removed, err := c.Clear()
	left, _ := os.ReadDir(c.dir)
	if err != nil || removed != (Usage{1, blockBytes}) || len(left) != len(foreign) {
		t.Errorf("Clear gives %v, %v and leaves %v", removed, err, left)
	}
}

func TestReadersSeeWholeEntries(t *testing.T) {
	c := newCache(t, 16*blockBytes)
	var users sync.WaitGroup
	for user := range 8 {
		users.Go(func() {
			for i := range 100 {
				key := fmt.Sprint((i + user) % 12)
				want := bytes.Repeat([]byte(key), 3000)
				if data, hit := c.Get(key); hit && !bytes.Equal(data, want) {
					t.Errorf("entry %s is wrong", key)
				}
				c.Put(key, want)
			}
		})
	}
	users.Wait()
}
