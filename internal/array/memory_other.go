//go:build !linux

package array

import "math"

// heapCapacity knows no limit outside Linux.
func heapCapacity() int64 { return math.MaxInt64 }

func adviseHugePages([]byte) {}
