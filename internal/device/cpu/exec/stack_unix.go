//go:build linux || darwin

package exec

import (
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// stackBytes returns the size of a thread's stack. Only the part that is used takes memory, but ulimit counts all of it.
var stackBytes = sync.OnceValue(func() int {
	const largest, smallest, share = 256 << 20, 16 << 20, 16
	bytes := uint64(largest)
	for _, resource := range []int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			bytes = min(bytes, limit.Cur/share/uint64(runtime.NumCPU()))
		}
	}
	return int(max(bytes&^(smallest-1), smallest))
})
