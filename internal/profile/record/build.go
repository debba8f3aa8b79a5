package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
	"github.com/blazar-lang/blazar/internal/source"
)

// builder merges what the cursors of a run have seen.
type builder struct {
	*profile.Profile
	functions map[profile.Function]int
	paths     map[pathKey]int
	kernels   map[kernelKey]*profile.Kernel

	compilations map[place]*profile.Compilation
	allocations  map[place]*profile.Allocation
	transfers    map[direction]*profile.Transfer
	// inclusive has the time of each line with all that it calls, and scattered what it spends on gathers itself.
	inclusive map[place][classCount]time.Duration
	scattered map[place]time.Duration
	suspects  []suspect
	cursors   int
}

type pathKey struct{ parent, function, line int }

type kernelKey struct {
	name, device string
	place
}

func newBuilder(duration time.Duration) *builder {
	return &builder{
		Profile:   &profile.Profile{Duration: duration, Sources: map[string]string{}},
		functions: map[profile.Function]int{}, paths: map[pathKey]int{}, kernels: map[kernelKey]*profile.Kernel{},
		compilations: map[place]*profile.Compilation{}, allocations: map[place]*profile.Allocation{}, transfers: map[direction]*profile.Transfer{},
		inclusive: map[place][classCount]time.Duration{}, scattered: map[place]time.Duration{},
	}
}

// entry returns the value for a key, which it makes if need be.
func entry[K comparable, V any](m map[K]*V, key K, first V) *V {
	if m[key] == nil {
		m[key] = &first
	}
	return m[key]
}

func (b *builder) place(at place) profile.Place {
	if at.file == nil {
		return profile.Place{}
	}
	b.Sources[at.file.Name] = at.file.Text
	return profile.Place{File: at.file.Name, Line: at.line}
}

func (b *builder) add(c *Cursor) {
	for _, r := range c.regions {
		b.addKernels(r, r.spread())
	}
	numbers := map[*Line]int{nil: profile.NoParent}
	for _, a := range c.activations { // each comes after its caller's
		for _, line := range a.lines {
			if line != nil {
				numbers[line] = b.addLine(line, numbers[a.caller])
			}
		}
	}
	for at, total := range c.compilations {
		merged := entry(b.compilations, at, profile.Compilation{Place: b.place(at)})
		stake := b.inclusive[at]
		stake[compiling] += total.time
		b.inclusive[at] = stake
		merged.Requests, merged.Misses, merged.Time = merged.Requests+total.requests, merged.Misses+total.misses, merged.Time+total.time
	}
	for way, total := range c.transfers {
		merged := entry(b.transfers, way, profile.Transfer{Place: b.place(way.place), ToDevice: way.toDevice})
		merged.Count, merged.Bytes, merged.Time = merged.Count+total.count, merged.Bytes+total.bytes, merged.Time+total.time
	}
	b.suspects = append(b.suspects, c.suspects...)
	suffix := ""
	if b.cursors++; b.cursors > 1 {
		suffix = fmt.Sprintf(" of caller %d", b.cursors)
	}
	b.addTrack(c, "main"+suffix, &c.own)
	for _, name := range slices.SortedFunc(maps.Keys(c.workers), func(x, y string) int { return cmp.Or(len(x)-len(y), cmp.Compare(x, y)) }) {
		b.addTrack(c, name+suffix, c.workers[name])
	}
}

func (b *builder) addLine(line *Line, parent int) (number int) {
	header := b.place(line.entry.place())
	f := profile.Function{Name: line.function.name, File: header.File, Line: header.Line}
	if _, known := b.functions[f]; !known {
		b.functions[f], b.Functions = len(b.Functions), append(b.Functions, f)
	}
	key := pathKey{parent, b.functions[f], line.number}
	if _, known := b.paths[key]; !known {
		b.paths[key], b.Paths = len(b.Paths), append(b.Paths, profile.Path{Parent: parent, Function: key.function, Line: line.number})
	}
	path := &b.Paths[b.paths[key]]
	if line == line.entry {
		path.Calls += line.calls
	}
	path.OnGPU, path.Estimated = path.OnGPU || line.onGPU, path.Estimated || line.isEstimated
	for _, d := range line.spent {
		path.Time += d
	}
	if at := line.place(); line.arrays > 0 {
		made := entry(b.allocations, at, profile.Allocation{Place: b.place(at)})
		made.Count, made.Bytes = made.Count+line.arrays, made.Bytes+line.bytes
	}
	if line.spent != [classCount]time.Duration{} {
		b.scattered[line.place()] += line.spent[scattering]
		b.include(line)
	}
	return b.paths[key]
}

// include adds a line's time to each line of its path, once.
func (b *builder) include(line *Line) {
	spent := line.spent
	spent[builtIn] = max(0, spent[interpreting]-time.Duration(line.visits)*slowestVisit)
	spent[interpreting] -= spent[builtIn]
	seen := map[place]bool{}
	for above := line; above != nil; above = above.caller {
		if at := above.place(); !seen[at] {
			total := b.inclusive[at]
			for kind, d := range spent {
				total[kind] += d
			}
			b.inclusive[at], seen[at] = total, true
		}
	}
}

func (b *builder) addKernels(r *Region, times []time.Duration) {
	launches := slices.Clone(r.others)
	for kernel, d := range times {
		launch := Launch{Site: r.layout.Kernels[kernel], Device: r.layout.Device, Time: d}
		for _, probe := range r.probes {
			tally := probe[TallyOf(kernel):]
			launch.calls, launch.Bytes, launch.Flops = launch.calls+tally[TallyCalls], launch.Bytes+float64(tally[TallyBytes]), launch.Flops+float64(tally[TallyFlops])
		}
		launches = append(launches, launch)
	}
	for _, launch := range launches {
		if launch.calls == 0 {
			continue
		}
		name, at := r.cursor.describeKernel(launch.Site)
		if at.file == nil {
			at = r.from.place()
		}
		k := entry(b.kernels, kernelKey{name, launch.Device, at}, profile.Kernel{Name: name, Place: b.place(at), Device: launch.Device})
		k.Calls, k.Time, k.Bytes, k.Flops = k.Calls+launch.calls, k.Time+launch.Time, k.Bytes+launch.Bytes, k.Flops+launch.Flops
	}
}

func (b *builder) finish() *profile.Profile {
	for _, k := range b.kernels {
		b.Kernels = append(b.Kernels, *k)
	}
	slices.SortFunc(b.Kernels, func(x, y profile.Kernel) int {
		return cmp.Or(cmp.Compare(y.Time, x.Time), cmp.Compare(x.File, y.File), x.Line-y.Line, cmp.Compare(x.Name, y.Name), cmp.Compare(x.Device, y.Device))
	})
	for _, at := range sortedPlaces(b.compilations) {
		b.Compilations = append(b.Compilations, *b.compilations[at])
	}
	for _, at := range sortedPlaces(b.allocations) {
		b.Allocations = append(b.Allocations, *b.allocations[at])
	}
	for _, way := range slices.SortedFunc(maps.Keys(b.transfers), func(x, y direction) int {
		return cmp.Or(comparePlaces(x.place, y.place), cmp.Compare(fmt.Sprint(x.toDevice), fmt.Sprint(y.toDevice)))
	}) {
		b.Transfers = append(b.Transfers, *b.transfers[way])
	}
	b.advise()
	return b.Profile
}

func comparePlaces(x, y place) int {
	none := &source.File{}
	return cmp.Or(cmp.Compare(cmp.Or(x.file, none).Name, cmp.Or(y.file, none).Name), x.line-y.line)
}

func sortedPlaces[V any](m map[place]V) []place {
	return slices.SortedFunc(maps.Keys(m), comparePlaces)
}
