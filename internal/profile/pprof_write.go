package profile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"

	pprof "github.com/google/pprof/profile"
)

// The names of the values and labels of a sample.
const (
	callsType   = "calls"
	wallType    = "wall"
	deviceLabel = "device"
	timingLabel = "timing"
)

// Pprof is the Format of pprof. Paths become samples, and the rest of the profile goes into a comment.
func Pprof(w io.Writer, p *Profile) error {
	extras, err := p.extras()
	if err != nil {
		return err
	}
	file := &pprof.Profile{DurationNanos: int64(p.Duration), Comments: []string{extras}}
	if !p.Uncounted {
		file.SampleType = append(file.SampleType, &pprof.ValueType{Type: callsType, Unit: "count"})
	}
	file.SampleType = append(file.SampleType, &pprof.ValueType{Type: cmp.Or(p.Measure, wallType), Unit: cmp.Or(p.Unit, "nanoseconds")})
	// A mapping that has everything keeps pprof from looking for a binary.
	file.Mapping = []*pprof.Mapping{{ID: 1, File: "blazar", HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}}
	for i, f := range p.Functions {
		// Without a SystemName, pprof does not take <lambda> for a C++ template.
		file.Function = append(file.Function, &pprof.Function{ID: uint64(i + 1), Name: f.Name, Filename: f.File, StartLine: int64(f.Line)})
	}
	paths := p.Paths
	if p.Flat != nil {
		paths = p.estimatePaths()
	}
	if err := addSamples(file, paths); err != nil {
		return err
	}
	var plain bytes.Buffer
	if err := cmp.Or(file.CheckValid(), file.WriteUncompressed(&plain)); err != nil {
		return err
	}
	if plain.Len() > maxFileBytes {
		return errTooLarge
	}
	compressed := gzip.NewWriter(w)
	_, err = plain.WriteTo(compressed)
	return cmp.Or(err, compressed.Close())
}

func addSamples(file *pprof.Profile, paths []Path) error {
	var indices map[frame]int
	locations := make([]*pprof.Location, len(paths))
	isCaller := make([]bool, len(paths))
	for i, path := range paths {
		location := &pprof.Location{ID: uint64(len(file.Location) + 1), Mapping: file.Mapping[0],
			Line: []pprof.Line{{Function: file.Function[path.Function], Line: int64(path.Line)}}}
		at := intern(&indices, &file.Location, frame{path.Function, path.Line}, location)
		locations[i] = file.Location[at]
		if path.Parent != NoParent {
			isCaller[path.Parent] = true
		}
	}
	frames := 0
	for _, i := range depthFirst(len(paths), func(i int) int { return paths[i].Parent }, cmp.Compare) {
		path := paths[i]
		if isCaller[i] && path.Calls == 0 && path.Time == 0 && !path.OnGPU && !path.Estimated {
			continue
		}
		values := []int64{path.Calls, int64(path.Time)}
		sample := &pprof.Sample{Value: values[len(values)-len(file.SampleType):], Label: map[string][]string{}}
		for at := i; at != NoParent; at = paths[at].Parent {
			sample.Location = append(sample.Location, locations[at])
		}
		if frames += len(sample.Location); frames > maxFrames {
			return fmt.Errorf("its stacks have more than %d frames", maxFrames)
		}
		if path.OnGPU {
			sample.Label[deviceLabel] = []string{"gpu"}
		}
		if path.Estimated {
			sample.Label[timingLabel] = []string{"estimated"}
		}
		file.Sample = append(file.Sample, sample)
	}
	return nil
}
