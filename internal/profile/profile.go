// Package profile says where the time of a run went. One model, Profile, feeds every report and file format.
//
// All times are wall-clock: while several threads work they share each moment, so the times of a profile add up
// to the length of the run.
//
// Table, Tree, Lines and Graph derive the views of a profile, which must have passed Validate. Read and Write
// know the file formats. The package report prints the views, and record makes profiles.
package profile

import (
	"fmt"
	"strings"
	"time"
)

// Profile is one run. All but its functions and paths may be missing.
type Profile struct {
	// Command is what ran, and Ending why it stopped early, if it did.
	Command, Ending string
	Duration        time.Duration
	// Measure names what another profiler measured, such as "cpu" or "alloc_space". It is empty for wall time.
	Measure string
	// Unit is empty for time. Otherwise the times of Paths hold amounts of this unit, such as "bytes" or "count".
	Unit string
	// Uncounted says that the profile was only sampled, so that all numbers of calls are zero.
	Uncounted bool

	Functions []Function
	// Paths is the call tree, each parent before its children.
	Paths []Path
	// Flat takes the place of Paths in a profile that knows only direct callers and no lines, as Python's does.
	Flat *Table
	// Sources has the text of the files that Functions name, where it is known.
	Sources map[string]string
	// Libraries has the files that are not the user's own.
	Libraries map[string]bool

	Devices      []Device
	Kernels      []Kernel
	Compilations []Compilation
	Allocations  []Allocation
	Transfers    []Transfer
	// Advice is in the order of its cost, the largest first.
	Advice   []Advice
	Timeline []Track
}

// Function is identified by all three fields. A built-in one has no File.
type Function struct {
	Name, File string
	Line       int
}

// String gives the name that Python's pstats prints: file:line(name), or the name alone if it is built in.
func (f Function) String() string {
	switch {
	case f.File != "":
		return fmt.Sprintf("%s:%d(%s)", f.File, f.Line, f.Name)
	case strings.HasPrefix(f.Name, "<") && strings.HasSuffix(f.Name, ">"):
		return "{" + f.Name[1:len(f.Name)-1] + "}"
	}
	return f.Name
}

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

// NoParent is the Parent of a path that nothing calls.
const NoParent = -1

// Path is one line of a function, as reached through the call on its parent's line. Recursion is folded, so that a
// path repeats few functions, but it always holds just those that were active. The calls of a function that is
// also above it on the path are not primitive.
type Path struct {
	Parent, Function int // indices
	Line             int
	// Calls counts entries of the function, whichever of its lines holds them.
	Calls int64
	// Time is spent on this line itself, and not in what it calls.
	Time time.Duration
	// OnGPU says that the line ran on a GPU.
	OnGPU bool
	// Estimated says that Time is the line's share, by its operations, of a loop that was timed as a whole.
	Estimated bool
}

// Device is something that kernels ran on, with the best rates that were measured on it, or zeros.
type Device struct {
	Name, Description              string
	BytesPerSecond, FlopsPerSecond float64
}

// Kernel sums up the launches of one parallel loop on one device.
type Kernel struct {
	Name string
	Place
	Device string
	Calls  int64
	Time   time.Duration
	// Bytes is the memory that the launches had to read and write, and Flops their floating-point operations.
	Bytes, Flops float64
}

// Compilation sums up the requests for the region that starts at a place.
type Compilation struct {
	Place
	// Requests counts translations, and Misses those that no cache had.
	Requests, Misses int
	Time             time.Duration
}

// Allocation sums up the arrays that a line has made.
type Allocation struct {
	Place
	Count, Bytes int64
}

// Transfer sums up the copies in one direction between the host and a GPU that a line has caused.
type Transfer struct {
	Place
	ToDevice     bool
	Count, Bytes int64
	Time         time.Duration
}

// Advice says what to change on a line, and how much time is at stake.
type Advice struct {
	Place
	Cost time.Duration
	Text string
}

// Track is what one thread, or one queue of a GPU, did. Its spans are in order and do not overlap.
type Track struct {
	Name  string
	Spans []Span
	// Dropped counts the later spans that there was no room for.
	Dropped int64
}

// Span is a stretch of work, from a time after the start of the run.
type Span struct {
	Name string
	// Kind is "kernel", "host", "interpreter", "compile" or "transfer".
	Kind string
	Place
	Start, Length time.Duration
}
