package array

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hugePageSize = 2 << 20
	// unlimited stands for a limit that is absent. Sizes can be added to it without overflow.
	unlimited = math.MaxInt64 / 2
)

// adviseHugePages asks for huge pages under the whole ones that a block covers.
func adviseHugePages(block []byte) {
	if len(block) < 2*hugePageSize {
		return
	}
	block = block[-uintptr(unsafe.Pointer(&block[0]))%hugePageSize:]
	// A kernel without transparent huge pages refuses, and the block works as it is.
	_ = unix.Madvise(block[:len(block)&^(hugePageSize-1)], unix.MADV_HUGEPAGE)
}

// heapCapacity returns the most bytes that the heap's objects may take together. It counts what the
// process holds as well as what is free, so that an array whose pages are still untouched is charged.
func heapCapacity() int64 {
	root := os.DirFS("/")
	status := readTable(root, "proc/self/status")
	capacity := freeMemory(root) + status["RssAnon:"]<<10
	for resource, used := range map[int]string{unix.RLIMIT_AS: "VmSize:", unix.RLIMIT_DATA: "VmData:"} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur < unlimited {
			// Go maps its heap in steps, and needs more beside it for its own accounts as it grows.
			const step, accountsShare = 64 << 20, 16
			room := int64(limit.Cur) - status[used]<<10 + heapMetric("/memory/classes/total:bytes") - step
			capacity = min(capacity, room-room/accountsShare)
		}
	}
	return capacity
}

// cgroupLayout says where one version of control groups keeps its memory accounts.
type cgroupLayout struct {
	mount, limit, usage, statPrefix string
}

// cgroupLayouts is keyed by the controller field of /proc/self/cgroup, which version 2 leaves empty.
var cgroupLayouts = map[string]cgroupLayout{
	"":       {"sys/fs/cgroup", "memory.max", "memory.current", ""},
	"memory": {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"},
}

// freeMemory returns the least of what the system and each enclosing control group have left.
func freeMemory(root fs.FS) int64 {
	free := int64(unlimited)
	if kilobytes, known := readTable(root, "proc/meminfo")["MemAvailable:"]; known {
		free = kilobytes << 10
	}
	for line := range strings.Lines(readText(root, "proc/self/cgroup")) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		layout, known := cgroupLayouts[controller]
		if !known {
			continue
		}
		for folder := path.Join(layout.mount, group); strings.HasPrefix(folder, layout.mount); folder = path.Dir(folder) {
			free = min(free, layout.free(root, folder))
		}
	}
	return free
}

// free returns what one group has left, counting its page cache as free.
func (l cgroupLayout) free(root fs.FS, folder string) int64 {
	limit, err := strconv.ParseInt(readText(root, path.Join(folder, l.limit)), 10, 64)
	if err != nil || limit >= unlimited {
		return unlimited
	}
	usage, err := strconv.ParseInt(readText(root, path.Join(folder, l.usage)), 10, 64)
	if err != nil {
		return limit
	}
	stat := readTable(root, path.Join(folder, "memory.stat"))
	return limit - usage + stat[l.statPrefix+"active_file"] + stat[l.statPrefix+"inactive_file"]
}

// readText returns nothing for a file that this system does not have.
func readText(root fs.FS, name string) string {
	text, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(text))
}

// readTable reads the lines of a file that start with a name and a number.
func readTable(root fs.FS, name string) map[string]int64 {
	table := map[string]int64{}
	for line := range strings.Lines(readText(root, name)) {
		if fields := strings.Fields(line); len(fields) >= 2 {
			if number, err := strconv.ParseInt(fields[1], 10, 64); err == nil {
				table[fields[0]] = number
			}
		}
	}
	return table
}
