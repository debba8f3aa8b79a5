package diskcache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// blockBytes is the unit in which files take up a disk.
	blockBytes = 4 << 10
	// tallyName is a file with a byte for each block in use. A writer appends to it first, which is atomic, so
	// nobody lists the folder until it may be full, and what a killed writer leaves behind has been counted.
	tallyName = "tally" + suffix
	// abandonedAfter is the age at which a temporary file no longer has a writer.
	abandonedAfter = time.Minute
)

func blocks(size int64) int64 { return (size + blockBytes - 1) / blockBytes }

// reserve makes room for a file, and reports whether it may be written.
func (c *Cache) reserve(root *os.Root, size int64) bool {
	// Trimming well below the limit makes it rare.
	wanted, most := blocks(size), c.limit/blockBytes
	afterTrim := most * 3 / 4
	if wanted > afterTrim {
		return false
	}
	tally, err := root.OpenFile(tallyName, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return false
	}
	defer closeQuietly(tally) // a lost count is made good by the next trim
	if _, err := tally.Write(make([]byte, wanted)); err != nil {
		return false
	}
	info, err := tally.Stat()
	if err != nil {
		return false
	}
	if isNew := info.Size() == wanted; !isNew && info.Size() <= most {
		return true
	}
	used, err := trim(root, afterTrim-wanted)
	return err == nil && setTally(root, used+wanted) == nil
}

// setTally opens the file again, since on Windows one that is open for appending cannot be cut.
func setTally(root *os.Root, blocks int64) error {
	tally, err := root.OpenFile(tallyName, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	return errors.Join(tally.Truncate(blocks), tally.Close())
}

// trim removes abandoned files, and the least recently used beyond so many blocks. It returns the blocks that remain.
func trim(root *os.Root, most int64) (used int64, err error) {
	files, err := ownFiles(root)
	slices.SortFunc(files, func(x, y fs.FileInfo) int { return y.ModTime().Compare(x.ModTime()) })
	var met int64
	for _, file := range files {
		abandoned := !isEntry(file) && time.Since(file.ModTime()) > abandonedAfter
		if !abandoned {
			met += blocks(file.Size())
		}
		if !abandoned && met <= most || remove(root, file.Name()) != nil {
			used += blocks(file.Size())
		}
	}
	return used, err
}

// remove does not mind if another process was quicker.
func remove(root *os.Root, name string) error {
	if err := root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

const addressDigits = 2 * sha256.Size

// ownFiles lists the entries and the temporary files. The folder may hold anything else too.
func ownFiles(root *os.Root) ([]fs.FileInfo, error) {
	listed, err := fs.ReadDir(root.FS(), ".")
	var files []fs.FileInfo
	for _, item := range listed {
		address, _, _ := strings.Cut(item.Name(), ".")
		isAddress := len(address) == addressDigits && strings.Trim(address, "0123456789abcdef") == ""
		if !isAddress || !strings.HasSuffix(item.Name(), suffix) || !item.Type().IsRegular() {
			continue
		}
		if info, err := item.Info(); err == nil {
			files = append(files, info)
		}
	}
	return files, err
}

func isEntry(file fs.FileInfo) bool { return len(file.Name()) == addressDigits+len(suffix) }

// Usage is what a folder holds, from all builds.
type Usage struct {
	Entries int
	// Bytes is the space on disk, in whole blocks.
	Bytes int64
}

func (u *Usage) add(file fs.FileInfo) {
	if u.Bytes += blocks(file.Size()) * blockBytes; isEntry(file) {
		u.Entries++
	}
}

// Info describes a cache.
type Info struct {
	Dir   string
	Limit int64
	Usage
	// Problem says why entries cannot be read or added, or is nil.
	Problem error
}

// Info looks at the folder.
func (c *Cache) Info() Info {
	info := Info{Dir: c.dir, Limit: c.limit}
	_, info.Problem = c.build()
	if err := c.measure(&info.Usage); err != nil && !errors.Is(err, fs.ErrNotExist) {
		info.Problem = err
	}
	return info
}

func (c *Cache) measure(usage *Usage) error {
	root, err := c.open()
	if err != nil {
		return err
	}
	defer closeQuietly(root)
	files, err := ownFiles(root)
	if err != nil {
		return err
	}
	for _, file := range files {
		usage.add(file)
	}
	if err := checkWritable(c.dir); err != nil {
		return fmt.Errorf("no entries can be added: %w", err)
	}
	return nil
}

// Clear removes the files that any build has written, and no others. It returns what it removed.
func (c *Cache) Clear() (removed Usage, err error) {
	root, err := os.OpenRoot(c.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return removed, nil
	} else if err != nil {
		return removed, err
	}
	defer closeQuietly(root)
	files, err := ownFiles(root)
	if err != nil {
		return removed, err
	}
	for _, file := range files {
		if err := remove(root, file.Name()); err != nil {
			return removed, err
		}
		removed.add(file)
	}
	return removed, remove(root, tallyName)
}
