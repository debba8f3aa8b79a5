// Package diskcache keeps what one build of this program has worked out, such as machine code, for later runs.
//
// An entry is a file, named by the hash of its key and of the build. It is written under a temporary name and
// renamed, so any number of processes share a folder without locks. It starts with a checksum, so it needs no
// fsync: whatever is truncated, damaged or misnamed is a miss. Since entries are executed, a folder or file
// that another user could have written is ignored. The checksum is no defence against the user's own programs.
//
// Nothing that goes wrong in Get or Put is reported, for the cache only ever saves time. Info says what is wrong.
package diskcache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"
)

// DefaultLimit is room for some ten thousand typical kernels.
const DefaultLimit = 64 << 20

const (
	suffix = ".blazar"
	// useInterval is how closely an entry's modification time follows its last use.
	useInterval = time.Minute
)

// Cache is a folder of entries. It is safe for concurrent use.
type Cache struct {
	dir   string
	limit int64
	build func() ([]byte, error)
	// writing keeps a trim from missing a file that has been counted, but is not yet there.
	writing sync.Mutex
}

// New returns the cache in a folder, which holds up to limit bytes. It touches no file; the first Put makes the folder.
func New(dir string, limit int64) *Cache {
	return &Cache{dir: dir, limit: limit, build: sync.OnceValues(buildIdentity)}
}

// buildIdentity differs between any two builds of the running program. The head of an executable holds Go's build
// ID, which is a hash of the rest; the size and time cover a build that was made without one, or was patched.
func buildIdentity() ([]byte, error) {
	const headBytes = 8 << 10
	self, err := openExecutable()
	if err != nil {
		return nil, fmt.Errorf("this build cannot be told from others: %w", err)
	}
	defer closeQuietly(self)
	info, err := self.Stat()
	if err != nil {
		return nil, err
	}
	head := make([]byte, headBytes)
	if _, err := io.ReadFull(self, head); err != nil {
		return nil, err
	}
	var version string // tells this program from a later one that has been installed over it
	if built, ok := debug.ReadBuildInfo(); ok {
		version = built.Main.Version
	}
	sum := sha256.Sum256(fmt.Appendln(head, info.Size(), info.ModTime().UnixNano(), version))
	return sum[:], nil
}

func openExecutable() (*os.File, error) {
	if runtime.GOOS == "linux" {
		return os.Open("/proc/self/exe") // still this program after another has taken its name
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// closeQuietly closes what has only been read.
func closeQuietly(c io.Closer) { _ = c.Close() }

// digest hashes a prefix of fixed length and the rest.
func digest(prefix, rest []byte) []byte {
	h := sha256.New()
	h.Write(prefix)
	h.Write(rest)
	return h.Sum(nil)
}

// address returns what names the entry for a key.
func (c *Cache) address(key string) ([]byte, error) {
	build, err := c.build()
	return digest(build, []byte(key)), err
}

func entryName(address []byte) string { return fmt.Sprintf("%x%s", address, suffix) }

// open returns the folder if it is private. All access goes through the result, so the folder cannot be swapped after the test.
func (c *Cache) open() (*os.Root, error) {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return nil, err
	}
	folder, err := root.Open(".")
	if err == nil {
		defer closeQuietly(folder)
		if !isPrivate(folder) {
			err = errors.New("the folder is ignored, because another user could write to it")
		}
	}
	if err != nil {
		closeQuietly(root)
		return nil, err
	}
	return root, nil
}

// Get returns the data that this build has put under a key, if it is still there and sound.
func (c *Cache) Get(key string) (data []byte, ok bool) {
	address, err := c.address(key)
	if err != nil {
		return nil, false
	}
	root, err := c.open()
	if err != nil {
		return nil, false
	}
	defer closeQuietly(root)
	file, err := root.OpenFile(entryName(address), os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe must not hold up the run
	if err != nil {
		return nil, false
	}
	defer closeQuietly(file)
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || !isPrivate(file) || info.Size() < sha256.Size || info.Size() > c.limit {
		return nil, false
	}
	content := make([]byte, info.Size())
	checksum, data := content[:sha256.Size], content[sha256.Size:]
	if _, err := io.ReadFull(file, content); err != nil || !bytes.Equal(checksum, digest(address, data)) {
		return nil, false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > useInterval {
		_ = root.Chtimes(entryName(address), now, now) // a read-only folder still serves
	}
	return data, true
}

// Put stores data under a key, if it can.
func (c *Cache) Put(key string, data []byte) {
	address, err := c.address(key)
	if err != nil || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	root, err := c.open()
	if err != nil {
		return
	}
	defer closeQuietly(root)
	content := append(digest(address, data), data...)
	c.writing.Lock()
	defer c.writing.Unlock()
	if !c.reserve(root, int64(len(content))) {
		return
	}
	temporary := fmt.Sprintf("%x.%s%s", address, rand.Text(), suffix)
	if root.WriteFile(temporary, content, 0o600) != nil || root.Rename(temporary, entryName(address)) != nil {
		_ = root.Remove(temporary) // or else a later trim does
	}
}
