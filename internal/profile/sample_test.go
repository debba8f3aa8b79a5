package profile

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

const ms = time.Millisecond

// sample has something in every part of the model. testdata/version1.pprof holds it.
func sample() *Profile {
	const main, blur, fib, imfilter, sum, lambda = 0, 1, 2, 3, 4, 5
	at := func(line int) Place { return Place{"work/blur.q", line} }
	return &Profile{
		Command: "blur.q photo.png", Ending: "interrupted", Duration: 1000 * ms,
		Functions: []Function{{"main", "work/blur.q", 7}, {"blur", "work/blur.q", 1}, {"fib", "work/blur.q", 6},
			{"imfilter", "stdlib/image.q", 10}, {"sum", "", 0}, {"<lambda>", "work/blur.q", 11}},
		Paths: []Path{
			{Parent: NoParent, Function: main, Line: 9, Calls: 1, Time: 10 * ms},
			{Parent: 0, Function: blur, Line: 2, Calls: 20, Time: 5 * ms},
			{Parent: 1, Function: imfilter, Line: 12, Calls: 20, Time: 595 * ms, OnGPU: true},
			{Parent: 0, Function: blur, Line: 3, Time: 150 * ms, Estimated: true},
			{Parent: 0, Function: blur, Line: 4, Time: 50 * ms, Estimated: true},
			{Parent: NoParent, Function: main, Line: 11},
			{Parent: 5, Function: sum, Calls: 1, Time: 40 * ms},
			{Parent: 6, Function: lambda, Line: 11, Calls: 1000, Time: 250 * time.Microsecond},
			{Parent: NoParent, Function: main, Line: 12, Time: 750 * time.Microsecond},
			{Parent: 8, Function: fib, Line: 6, Calls: 1, Time: 1 * ms},
			{Parent: 9, Function: fib, Line: 6, Calls: 176, Time: 148 * ms},
		},
		Sources: map[string]string{"work/blur.q": `function y = blur(x)
	y = imfilter(x, ones(5, 5) / 25)
	y = y .* y
	y = y + x
endfunction
fib = n -> n < 2 ? n : fib(n - 1) + fib(n - 2)
function [] = main(name)
	for i = 1..20
		x = blur(imread(name))
	endfor
	print sum(x, v -> v * v)
	print fib(10)
endfunction
`},
		Libraries: map[string]bool{"stdlib/image.q": true},
		Devices:   []Device{{"cpu", "A processor, 4 threads", 20e9, 200e9}, {"cuda", "A graphics card", 400e9, 8e12}},
		Kernels: []Kernel{{"blur", at(3), "cpu", 20, 200 * ms, 3e9, 0.5e9},
			{"imfilter", Place{"stdlib/image.q", 12}, "cuda", 20, 500 * ms, 50e9, 625e9}},
		Compilations: []Compilation{{at(2), 3, 2, 4 * ms}},
		Allocations:  []Allocation{{at(3), 20, 80 << 20}, {at(2), 40, 160 << 20}},
		Transfers:    []Transfer{{at(2), true, 20, 80 << 20, 50 * ms}, {at(3), false, 20, 80 << 20, 45 * ms}},
		Advice: []Advice{{at(2), 95 * ms,
			"x is copied to the GPU and back in each of 20 iterations of the loop on line 8. Load the image once, in front of the loop."}},
		Timeline: []Track{
			{Name: "main", Dropped: 3, Spans: []Span{{"blur", "compile", at(2), 1500, 4 * ms}, {"blur", "kernel", at(3), 40 * ms, 10 * ms}, {"blur", "kernel", at(3), 90 * ms, 9 * ms}}},
			{Name: "GPU 0", Spans: []Span{{"imfilter", "kernel", at(2), 5 * ms, 25 * ms}}},
		},
	}
}

// randomProfile has recursion, several roots and several lines in each function.
func randomProfile(seed uint64, functions, paths int) *Profile {
	random := rand.New(rand.NewPCG(seed, 0))
	b := builder{Profile: &Profile{}}
	for range paths {
		f := random.IntN(functions)
		function := b.function(Function{fmt.Sprint("f", f), fmt.Sprint("dir/file", f%3, ".q"), 1 + 10*f})
		i := b.path(random.IntN(len(b.Paths)+1)-1, function, 1+10*f+random.IntN(3))
		b.Paths[i].add(Path{Calls: 1 + random.Int64N(5), Time: time.Duration(random.ExpFloat64() * 1e6), OnGPU: random.IntN(9) == 0})
	}
	return b.Profile
}

// flatten forgets the paths, as cProfile does.
func flatten(p *Profile) *Profile { return &Profile{Functions: p.Functions, Flat: p.Table()} }

// stacks describes the paths whatever their order.
func stacks(p *Profile) []string {
	names := make([]string, len(p.Paths))
	var described []string
	for i, path := range p.Paths {
		if path.Parent != NoParent {
			names[i] = names[path.Parent]
		}
		names[i] += fmt.Sprint(" > ", p.Functions[path.Function], "@", path.Line)
		described = append(described, fmt.Sprint(names[i], path.Calls, path.Time, path.OnGPU, path.Estimated))
	}
	slices.Sort(described)
	return described
}

// figuresByName describes a table whatever its order. An edge is "caller>callee".
func figuresByName(p *Profile) map[string]Figures {
	table, named := p.Table(), map[string]Figures{}
	for f, figures := range table.Functions {
		named[p.Functions[f].Name] = figures
	}
	for _, edge := range table.Edges {
		named[p.Functions[edge.Caller].Name+">"+p.Functions[edge.Callee].Name] = edge.Figures
	}
	return named
}
