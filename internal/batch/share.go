package batch

import (
	"fmt"
	"strconv"
	"strings"
)

// Share is the part of a list that one of several processes takes. The zero value is all of it.
type Share struct {
	// Index counts from 0, and is less than Count.
	Index, Count int
	// Job is the same for processes that were started together, if that is known.
	Job string
}

// Has reports whether the share has the item with a number, counted from 0. Neighbours go to different shares,
// since they tend to be equally costly.
func (s Share) Has(item int) bool { return s.Count <= 1 || item%s.Count == s.Index }

func (s Share) of(files []file) (mine []file) {
	for i, f := range files {
		if s.Has(i) {
			mine = append(mine, f)
		}
	}
	return mine
}

// ParseShare reads K/N, where K counts from 1.
func ParseShare(text string) (Share, error) {
	first, second, _ := strings.Cut(text, "/")
	k, _ := strconv.ParseInt(first, 10, 32) // 0 if it is no number
	n, _ := strconv.ParseInt(second, 10, 32)
	if k < 1 || k > n {
		return Share{}, fmt.Errorf("%q is no share: write K/N, with K from 1 to N", text)
	}
	return Share{Index: int(k - 1), Count: int(n)}, nil
}

// SlurmShare returns the share of this task of a Slurm job array. Outside one it is the whole list.
func SlurmShare(getenv func(string) string) (Share, error) {
	if getenv("SLURM_ARRAY_TASK_ID") == "" {
		return Share{}, nil
	}
	var id, first, last, tasks, job int
	for _, variable := range []struct {
		name   string
		number *int
	}{{"TASK_ID", &id}, {"TASK_MIN", &first}, {"TASK_MAX", &last}, {"TASK_COUNT", &tasks}, {"JOB_ID", &job}} {
		name := "SLURM_ARRAY_" + variable.name
		number, err := strconv.Atoi(getenv(name))
		if *variable.number = number; err != nil && (variable.number != &job || getenv(name) != "") {
			return Share{}, fmt.Errorf("%s is %q, so this task's share is unknown; give --share K/N", name, getenv(name))
		}
	}
	// Slurm does not list the other tasks. If they are uneven, at least one of them is off this grid, and fails.
	step := max(1, (last-first)/max(1, tasks-1))
	if id < first || id > last || (id-first)%step != 0 || first+step*(tasks-1) != last {
		return Share{}, fmt.Errorf("the %d tasks of this job array are not evenly spaced from %d to %d, so this task's share is unknown; give --share K/N", tasks, first, last)
	}
	return Share{Index: (id - first) / step, Count: tasks, Job: strconv.Itoa(job)}, nil
}
