package array

import (
	"testing"
	"testing/fstest"
)

func TestFreeMemory(t *testing.T) {
	const meminfo = "MemTotal: 900 kB\nMemAvailable:   8 kB\n"
	tests := map[string]struct {
		files map[string]string
		want  int64
	}{
		"nothing known": {nil, unlimited},
		"no groups":     {map[string]string{"proc/meminfo": meminfo}, 8192},
		"version 2, limited by a parent": {map[string]string{
			"proc/meminfo":                   meminfo,
			"proc/self/cgroup":               "0::/a/b\n",
			"sys/fs/cgroup/a/b/memory.max":   "max\n",
			"sys/fs/cgroup/a/memory.max":     "5000\n",
			"sys/fs/cgroup/a/memory.current": "3000\n",
			"sys/fs/cgroup/a/memory.stat":    "anon 2700\nactive_file 100\ninactive_file 200\n",
		}, 2300},
		"version 1, in a container": {map[string]string{
			"proc/meminfo":     meminfo,
			"proc/self/cgroup": "5:cpu:/\n4:memory:/not/mounted\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "4000\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "1000\n",
			"sys/fs/cgroup/memory/memory.stat":           "inactive_file 1\ntotal_inactive_file 50\n",
		}, 3050},
	}
	for name, test := range tests {
		root := fstest.MapFS{}
		for file, text := range test.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := freeMemory(root); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func TestAllocateRefusesMoreThanTheMachineHas(t *testing.T) {
	if _, err := Allocate(1 << 50); err == nil {
		t.Error("a petabyte was granted")
	}
}
