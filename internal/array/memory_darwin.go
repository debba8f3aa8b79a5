package array

import (
	"math"

	"golang.org/x/sys/unix"
)

// heapCapacity returns the machine's memory. macOS compresses and swaps out what other programs hold.
func heapCapacity() int64 {
	bytes, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.MaxInt64
	}
	return int64(bytes)
}

func adviseHugePages([]byte) {}
