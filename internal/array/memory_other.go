//go:build !linux && !darwin && !windows

package array

import "math"

// heapCapacity knows no limit on this system.
func heapCapacity() int64 { return math.MaxInt64 }

func adviseHugePages([]byte) {}
