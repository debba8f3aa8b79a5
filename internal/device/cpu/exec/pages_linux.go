//go:build amd64 || arm64

package exec

import "golang.org/x/sys/unix"

// populate maps pages at once that are about to be written.
const populate = unix.MAP_POPULATE

// avoidHugePages keeps the first touch from clearing 2 MB. Kernels that have none refuse the advice.
func avoidHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE) }
