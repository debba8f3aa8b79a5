//go:build unix

package diskcache

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// isPrivate reports whether a file or folder is the user's, and no other can write to it.
func isPrivate(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}

func checkWritable(dir string) error { return unix.Access(dir, unix.W_OK) }
