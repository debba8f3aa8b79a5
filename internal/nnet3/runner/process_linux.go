package runner

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseProgram unmaps the pages of the program's file that are the same as on disk. Starting has touched all parts of
// Blazar, and job schedulers count them against a limit on memory. Those that are needed again come back from the cache.
func releaseProgram() {
	name, err := os.Executable()
	if err != nil {
		return
	}
	maps, _ := os.ReadFile("/proc/self/smaps") // without it the pages merely stay
	var start, end uintptr
	for line := range strings.Lines(string(maps)) {
		if strings.HasSuffix(line, " "+name+"\n") && !strings.Contains(line, " rw") {
			_, _ = fmt.Sscanf(line, "%x-%x", &start, &end)
		} else if size, found := strings.CutPrefix(line, "Anonymous:"); found {
			if start < end && strings.TrimSpace(size) == "0 kB" {
				release(start, end)
			}
			start, end = 0, 0
		}
	}
}

// release also cuts the mapping into stripes. Otherwise one touch would map a whole folio again, of up to 2 MB.
func release(start, end uintptr) {
	const stripe = 128 << 10
	for at := start; at+stripe < end; at += 2 * stripe {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, at, stripe, unix.MADV_RANDOM) // only advice
	}
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
}
