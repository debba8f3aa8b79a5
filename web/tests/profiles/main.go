// Profiles writes the made-up profiles that the browser tests open, into the folder that it is given.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
)

const ms = time.Millisecond

func main() {
	sampled := story()
	sampled = &profile.Profile{Measure: "alloc_space", Unit: "bytes", Uncounted: true, Functions: sampled.Functions, Paths: sampled.Paths}
	for i := range sampled.Paths {
		sampled.Paths[i].Calls = 0
	}
	for _, file := range []struct {
		name    string
		profile *profile.Profile
		format  profile.Format
	}{
		{"story", story(), profile.Pprof}, {"python", story(), profile.Pstats}, {"sampled", sampled, profile.Pprof},
		{"names", names(), profile.Pprof}, {"large", large(), profile.Pprof}, {"empty", &profile.Profile{}, profile.Pprof},
	} {
		if err := profile.WriteAs(filepath.Join(os.Args[1], file.name), file.profile, file.format); err != nil {
			log.Fatal(err)
		}
	}
}

const storySource = `function y = blur(x)
    y = imfilter(x, ones(3, 3) / 9)
end
function y = sharpen(x)
    y = 2 * x - blur(x) % unsharp mask
end
function [] = main()
    x = imread("photo.png")
    for i = 1..10
        x = sharpen(blur(x))
    end
end
`

// story has some of everything, in a run of one second.
func story() *profile.Profile {
	at := func(line int) profile.Place { return profile.Place{File: "story.q", Line: line} }
	const main, blur, sharpen, imfilter, imread = 0, 1, 2, 3, 4
	return &profile.Profile{
		Command: "blazar run story.q", Duration: time.Second,
		Functions: []profile.Function{
			{Name: "main", File: "story.q", Line: 7}, {Name: "blur", File: "story.q", Line: 1}, {Name: "sharpen", File: "story.q", Line: 4},
			{Name: "imfilter", File: "filters.q", Line: 20}, {Name: "imread"},
		},
		Paths: []profile.Path{
			{Parent: profile.NoParent, Function: main, Line: 8, Calls: 1},
			{Parent: 0, Function: imread, Calls: 1, Time: 100 * ms},
			{Parent: profile.NoParent, Function: main, Line: 10},
			{Parent: 2, Function: blur, Line: 2, Calls: 10},
			{Parent: 3, Function: imfilter, Line: 24, Calls: 10, Time: 400 * ms, OnGPU: true},
			{Parent: 2, Function: sharpen, Line: 5, Calls: 10, Time: 200 * ms, Estimated: true},
			{Parent: 5, Function: blur, Line: 2, Calls: 10},
			{Parent: 6, Function: imfilter, Line: 24, Calls: 10, Time: 300 * ms, OnGPU: true},
		},
		Sources:   map[string]string{"story.q": storySource},
		Libraries: map[string]bool{"filters.q": true},
		Devices:   []profile.Device{{Name: "gpu", Description: "A made-up card", BytesPerSecond: 100e9, FlopsPerSecond: 1e12}},
		Kernels: []profile.Kernel{
			{Name: "mask", Place: at(5), Device: "cpu", Calls: 10, Time: 200 * ms},
			{Name: "filter", Place: at(2), Device: "gpu", Calls: 20, Time: 700 * ms, Bytes: 35e9, Flops: 70e9},
		},
		Compilations: []profile.Compilation{{Place: at(9), Requests: 2, Misses: 1, Time: 5 * ms}},
		Allocations:  []profile.Allocation{{Place: at(8), Count: 1, Bytes: 3 << 20}},
		Transfers:    []profile.Transfer{{Place: at(5), Count: 10, Bytes: 30 << 20, Time: 40 * ms}},
		Advice:       []profile.Advice{{Place: at(5), Cost: 40 * ms, Text: "This line copies from the GPU in every round of a loop."}},
		Timeline: []profile.Track{
			{Name: "Thread 0", Spans: []profile.Span{
				{Name: "imread", Kind: "interpreter", Place: at(8), Length: 100 * ms},
				{Name: "mask", Kind: "kernel", Place: at(5), Start: 800 * ms, Length: 200 * ms},
			}},
			{Name: "GPU 0", Dropped: 3, Spans: []profile.Span{{Name: "filter", Kind: "kernel", Place: at(2), Start: 100 * ms, Length: 700 * ms}}},
		},
	}
}

// names has markup wherever a profile has text.
func names() *profile.Profile {
	const markup = `</script><!--<img id="made" src="x">&amp;`
	at := profile.Place{File: markup, Line: 1}
	p := &profile.Profile{
		Command: markup, Ending: markup, Sources: map[string]string{markup: markup},
		Devices:  []profile.Device{{Name: markup, Description: markup, BytesPerSecond: 1, FlopsPerSecond: 1}},
		Kernels:  []profile.Kernel{{Name: "<script>", Place: at, Device: markup, Calls: 1, Time: ms}},
		Advice:   []profile.Advice{{Place: at, Cost: ms, Text: markup}},
		Timeline: []profile.Track{{Name: "<script>", Spans: []profile.Span{{Name: markup, Kind: markup, Place: at, Length: ms}}}},
	}
	for i, name := range []string{"<script>", "<lambda>", "a\x00b", "__proto__", markup} {
		p.Functions = append(p.Functions, profile.Function{Name: name, File: markup, Line: i + 1})
		p.Paths = append(p.Paths, profile.Path{Parent: i - 1, Function: i, Line: i + 1, Calls: 1, Time: ms})
	}
	return p
}

// large has 20,000 functions, each on three call paths, with a long tail of times.
func large() *profile.Profile {
	const functions = 20_000
	random := rand.New(rand.NewPCG(1, 2))
	p := &profile.Profile{Paths: []profile.Path{{Parent: profile.NoParent, Line: 1, Calls: 1}}}
	for i := range functions {
		p.Functions = append(p.Functions, profile.Function{Name: fmt.Sprintf("step_%05d", i), File: fmt.Sprintf("part%d.q", i/100), Line: 1 + i%100})
	}
	for i := 1; i < 3*functions; i++ {
		p.Paths = append(p.Paths, profile.Path{
			Parent: random.IntN(i), Function: i % functions, Line: 1 + i%100, Calls: 1 + random.Int64N(1000),
			Time: time.Second / time.Duration(1+random.IntN(i)),
		})
	}
	return p
}
