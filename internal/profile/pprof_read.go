package profile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"
)

// The limits of a pprof file, whose parts are much larger in memory than on disk.
const (
	maxRecords = 6 << 20  // samples, locations, functions and strings
	maxFrames  = 64 << 20 // of all stacks
)

var timeUnits = map[string]time.Duration{
	"nanoseconds": time.Nanosecond, "ns": time.Nanosecond, "microseconds": time.Microsecond, "us": time.Microsecond,
	"milliseconds": time.Millisecond, "ms": time.Millisecond, "seconds": time.Second, "s": time.Second,
}

func decodePprof(data []byte, measure string) (*Profile, error) {
	if countRecords(data) > maxRecords {
		return nil, fmt.Errorf("it has more than %d samples, locations and names", maxRecords)
	}
	file, err := pprof.ParseUncompressed(data)
	if err == nil {
		err = file.CheckValid()
	}
	if err == nil && len(file.SampleType) == 0 {
		err = errors.New("it measures nothing")
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged, or neither a pprof nor a pstats file (%w)", err)
	}
	r := sampleReader{builder: builder{Profile: &Profile{Duration: time.Duration(file.DurationNanos)}}, frames: map[*pprof.Location][]frame{}}
	ours, err := r.restoreExtras(file.Comments)
	if err != nil {
		return nil, err
	}
	if r.column, err = chooseColumn(file, measure, ours); err != nil {
		return nil, err
	}
	kind := file.SampleType[r.column]
	r.calls = slices.IndexFunc(file.SampleType, func(t *pprof.ValueType) bool { return t.Type == callsType })
	r.scale, r.Uncounted = timeUnits[kind.Unit], r.calls < 0
	if kind.Type != wallType {
		r.Measure = kind.Type
	}
	if r.scale == 0 {
		r.scale, r.Unit = 1, cmp.Or(strings.ToLower(kind.Unit), "count")
	}
	if r.Flat != nil {
		return r.Profile, nil
	}
	r.paths = make(map[[3]int]int, len(file.Sample))
	for _, sample := range file.Sample {
		if err := r.addSample(sample); err != nil {
			return nil, err
		}
	}
	if !ours {
		r.guessLibraries(goLibraries(r.Functions))
		if len(file.Mapping) > 0 && file.Mapping[0].File != "" {
			r.Command = path.Base(file.Mapping[0].File)
		}
	}
	return r.Profile, nil
}

// countRecords counts the outermost fields of a protocol buffer, as far as it is one.
func countRecords(data []byte) (count int) {
	const lengthFollows = 2
	for ; len(data) > 0 && count <= maxRecords; count++ {
		key, n := binary.Uvarint(data)
		if n <= 0 {
			break
		}
		value, m := binary.Uvarint(data[n:])
		if m <= 0 {
			break
		}
		if data = data[n+m:]; key&7 == lengthFollows {
			data = data[min(value, uint64(len(data))):]
		}
	}
	return count
}

// chooseColumn finds a measure among the values of a sample. Blazar's files have one, after the calls.
func chooseColumn(file *pprof.Profile, measure string, ours bool) (int, error) {
	var names []string
	for _, kind := range file.SampleType {
		names = append(names, kind.Type)
	}
	last := len(names) - 1
	if ours {
		names = names[last:]
	}
	if i := slices.Index(names, cmp.Or(measure, file.DefaultSampleType)); i >= 0 {
		return len(file.SampleType) - len(names) + i, nil
	}
	if measure != "" {
		return 0, fmt.Errorf("it does not measure %q, but %q", measure, names)
	}
	return last, nil
}

type frame struct{ function, line int }

// step is a location of a stack, with the path that ends there.
type step struct {
	location *pprof.Location
	path     int
}

// sampleReader turns the stacks of samples into paths.
type sampleReader struct {
	builder
	column, calls int // of a sample's values; calls is -1 if there is none
	scale         time.Duration
	frames        map[*pprof.Location][]frame
	frameCount    int
	last          []step // from the root down
	sum           Path
}

func (r *sampleReader) addSample(sample *pprof.Sample) error {
	leaf := Path{OnGPU: sample.HasLabel(deviceLabel, "gpu"), Estimated: sample.HasLabel(timingLabel, "estimated")}
	if r.calls >= 0 {
		leaf.Calls = sample.Value[r.calls]
	}
	value := time.Duration(sample.Value[r.column])
	switch {
	case value < 0 || leaf.Calls < 0:
		return errors.New("it has negative values, as the difference of two profiles does; give `blazar profile diff` the two")
	case value > (maxAmount-r.sum.Time)/r.scale || leaf.Calls > maxAmount-r.sum.Calls:
		return errors.New("its values are absurdly large")
	case value == 0 && r.Uncounted:
		return nil
	}
	leaf.Time = value * r.scale
	r.sum.add(leaf)
	at, err := r.follow(sample.Location)
	if err == nil {
		r.Paths[at].add(leaf)
	}
	return err
}

// follow returns the path of a stack. It starts from what that shares with the stack before it, which is most.
func (r *sampleReader) follow(stack []*pprof.Location) (int, error) {
	if len(stack) == 0 {
		return r.path(NoParent, r.function(Function{Name: "<no stack>"}), 0), nil
	}
	at := NoParent
	for depth := range stack {
		location := stack[len(stack)-1-depth]
		if depth < len(r.last) && r.last[depth].location == location {
			at = r.last[depth].path
			continue
		}
		frames := r.framesAt(location)
		if r.frameCount += len(frames); r.frameCount > maxFrames {
			return 0, fmt.Errorf("its stacks have more than %d frames", maxFrames)
		}
		for _, f := range frames {
			at = r.path(at, f.function, f.line)
		}
		if err := r.overflow(); err != nil {
			return 0, err
		}
		r.last = append(r.last[:depth], step{location, at})
	}
	return at, nil
}

// framesAt gives the calls at a location, which are several where functions were inlined, the outermost first.
func (r *sampleReader) framesAt(location *pprof.Location) []frame {
	frames, known := r.frames[location]
	if known {
		return frames
	}
	for _, line := range slices.Backward(location.Line) {
		if r.overflow() != nil {
			break
		}
		f := Function{line.Function.Name, line.Function.Filename, max(int(line.Function.StartLine), 0)}
		if f.Name == "" {
			f.Name = line.Function.SystemName
		}
		frames = append(frames, frame{r.function(f), max(int(line.Line), 0)})
	}
	if len(frames) == 0 {
		frames = []frame{{function: r.function(Function{Name: fmt.Sprintf("%#x", location.Address)})}}
	}
	r.frames[location] = frames
	return frames
}

// guessLibraries fills Libraries for a profile that does not say.
func (p *Profile) guessLibraries(isLibrary func(Function) bool) {
	p.Libraries = map[string]bool{}
	for _, f := range p.Functions {
		if isLibrary(f) {
			p.Libraries[f.File] = true
		}
	}
}

// goLibraries recognises downloaded modules, and Go's standard library by where its runtime is.
func goLibraries(functions []Function) func(Function) bool {
	var isGo bool
	var root, module string
	for _, f := range functions {
		if before, found := strings.CutSuffix(path.Dir(f.File), "runtime"); found && strings.HasPrefix(f.Name, "runtime.") {
			isGo, root = true, before
		} else if strings.HasPrefix(f.Name, "main.") {
			module, _, _ = strings.Cut(f.File, "/")
		}
	}
	return func(f Function) bool {
		// After -trimpath there is no root, but only standard packages and local modules start without a domain.
		top, _, _ := strings.Cut(f.File, "/")
		standard := strings.HasPrefix(f.File, root) && (root != "" || top != module && !strings.Contains(top, "."))
		return isGo && standard || strings.Contains(f.File, "@v")
	}
}
