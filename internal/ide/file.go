package ide

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"

	"github.com/blazar-lang/blazar/internal/source"
)

// snapshot is a file at one moment.
type snapshot struct {
	data []byte
	info fs.FileInfo
}

// version identifies the content. It is empty for a file that does not exist.
func (s snapshot) version() string {
	if s.info == nil {
		return ""
	}
	return digest(s.data)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

var (
	errTooLarge = refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("it is larger than %d MB", source.MaxSize>>20)}
	errChanged  = refusal{http.StatusPreconditionFailed, "it has changed on disk"}
)

// openFile opens a regular file to read.
func (f *folder) openFile(name string) (*os.File, fs.FileInfo, error) {
	if err := checkName(name); err != nil {
		return nil, nil, err
	}
	file, err := f.open(name)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = refusal{http.StatusUnsupportedMediaType, "it is not a regular file"}
	}
	if err != nil {
		_ = file.Close() // only opened
		return nil, nil, err
	}
	return file, info, nil
}

func (f *folder) read(name string) (snapshot, error) {
	file, info, err := f.openFile(name)
	if err != nil {
		return snapshot{}, err
	}
	defer func() { _ = file.Close() }() // only read from
	if info.Size() > source.MaxSize {
		return snapshot{}, errTooLarge
	}
	data, err := readAtMost(file)
	return snapshot{data, info}, err
}

func readAtMost(in io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(in, source.MaxSize+1))
	if len(data) > source.MaxSize {
		return nil, errTooLarge
	}
	return data, err
}

// expect reads a file that should have a version.
func (f *folder) expect(name, version string) (snapshot, error) {
	found, err := f.read(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return found, err
	}
	if found.version() != version {
		return found, errChanged
	}
	return found, nil
}

// saved describes a file after a save.
type saved struct {
	Version string `json:"version"`
	Format  string `json:"format"`
}

// edit is new content for a file that should still have a version.
type edit struct {
	version, content string
	// format is for a file that does not exist.
	format string
	asUTF8 bool
}

// save keeps a file's line ends, its mode and, unless it is to become UTF-8, its charset. A link is written through.
func (f *folder) save(name string, e edit) (saved, error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	old, err := f.expect(name, e.version)
	if err != nil {
		return saved{}, err
	}
	former := textIn(e.format)
	if old.info != nil {
		if former, err = decode(old.data); err != nil {
			return saved{}, err
		}
	}
	if e.asUTF8 {
		former.charset = plainUTF8()
	}
	edited := former.edited(e.content)
	data, err := edited.encode()
	switch {
	case err != nil:
		return saved{}, err
	case len(data) > source.MaxSize:
		return saved{}, errTooLarge
	case old.info == nil:
		err = f.root.MkdirAll(path.Dir(name), 0o777)
	default:
		err = f.checkWritable(name, old.info)
	}
	if err != nil {
		return saved{}, err
	}
	err = replace(f.root, f.target(name), data, old.info, func() error {
		_, err := f.expect(name, e.version) // writing may have taken a while
		return err
	})
	return saved{digest(data), edited.format()}, err
}

// checkWritable refuses a file that could be replaced but is not meant to be written.
func (f *folder) checkWritable(name string, info fs.FileInfo) error {
	if info.Mode()&0o222 == 0 {
		return refusal{http.StatusForbidden, "it is read-only"}
	}
	file, err := f.root.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// target follows links to the name of the file itself. It does not clean the name: `..` after a link is not lexical.
func (f *folder) target(name string) string {
	const maxLinks = 40
	for range maxLinks {
		link, err := f.root.Readlink(name)
		if err != nil {
			break
		}
		dir, _ := path.Split(name)
		name = dir + filepath.ToSlash(link)
	}
	return name
}

// replace puts data under a name whole or not at all, with the mode and the owner of the file that it is like, if any.
// Ready, if not nil, may call it off at the last moment.
func replace(root *os.Root, name string, data []byte, like fs.FileInfo, ready func() error) error {
	dir, _ := path.Split(name)
	temporary, mode := dir+".blazar-"+rand.Text(), fs.FileMode(0o666)
	if like != nil {
		mode = 0o600 // until it has the other's
	}
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && like != nil {
		keepOwner(file, like)
		err = file.Chmod(like.Mode())
	}
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil && ready != nil {
		err = ready()
	}
	if err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary) // the first error is the one to report
	}
	return err
}
