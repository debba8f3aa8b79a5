package kaldiio

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a pipe hold a whole utterance, so that its two ends seldom wait for each other.
func widen(pipe *os.File) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 1<<20) // the default size works too
}
