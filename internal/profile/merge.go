package profile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// builder adds functions and paths to a profile, each once.
type builder struct {
	*Profile
	functions map[Function]int
	paths     map[[3]int]int
	nameBytes int
}

func (b *builder) function(f Function) int {
	b.nameBytes += len(f.Name) + len(f.File)
	return intern(&b.functions, &b.Functions, f, f)
}

func (b *builder) path(parent, function, line int) int {
	return intern(&b.paths, &b.Paths, [3]int{parent, function, line}, Path{Parent: parent, Function: function, Line: line})
}

// overflow lets a reader give up before a small file has unfolded into a huge profile.
func (b *builder) overflow() error {
	if len(b.Functions) > maxFunctions || len(b.Paths) > maxPaths || b.nameBytes > maxNameBytes {
		return fmt.Errorf("it has more than %d functions, %d call paths or %d MiB of names", maxFunctions, maxPaths, maxNameBytes>>20)
	}
	return nil
}

// Merge adds up the functions and calls of profiles, and leaves out the rest. Each file's name first passes through
// rename, and functions that then collide become one. If any profile is flat, so is the result.
func Merge(rename func(file string) string, profiles ...*Profile) (*Profile, error) {
	first := profiles[0]
	b := builder{Profile: &Profile{Command: first.Command, Measure: first.Measure, Unit: first.Unit, Libraries: map[string]bool{}}}
	if slices.ContainsFunc(profiles, func(p *Profile) bool { return p.Flat != nil }) {
		b.Flat = &Table{}
	}
	var edges edgeSet
	for _, p := range profiles {
		if p.Unit != first.Unit {
			return nil, fmt.Errorf("one measures %q and another %q", cmp.Or(first.Unit, "time"), cmp.Or(p.Unit, "time"))
		}
		if p.Total() > maxAmount-b.Total() {
			return nil, errors.New("their sum is absurdly large")
		}
		b.Duration += p.Duration
		b.Uncounted = b.Uncounted || p.Uncounted
		indices := make([]int, len(p.Functions))
		for i, f := range p.Functions {
			if library := p.Libraries[f.File]; f.File != "" {
				f.File = rename(f.File)
				b.Libraries[f.File] = library
			}
			indices[i] = b.function(f)
		}
		if b.Flat != nil {
			b.addTable(p.Table(), indices, &edges)
		} else {
			b.addPaths(p.Paths, indices)
		}
	}
	return b.Profile, b.Validate()
}

// SameName is the renaming for Merge that changes nothing.
func SameName(file string) string { return file }

func (b *builder) addTable(table *Table, functions []int, edges *edgeSet) {
	b.Flat.Functions = append(b.Flat.Functions, make([]Figures, len(b.Functions)-len(b.Flat.Functions))...)
	for i, figures := range table.Functions {
		b.Flat.Functions[functions[i]].add(figures)
	}
	for _, edge := range table.Edges {
		edges.add(functions[edge.Caller], functions[edge.Callee], edge.Figures)
	}
	b.Flat.Edges = edges.list
	b.Flat.EdgesEstimated = b.Flat.EdgesEstimated || table.EdgesEstimated
}

func (b *builder) addPaths(paths []Path, functions []int) {
	indices := make([]int, len(paths))
	for i, path := range paths {
		parent := NoParent
		if path.Parent != NoParent {
			parent = indices[path.Parent]
		}
		indices[i] = b.path(parent, functions[path.Function], path.Line)
		b.Paths[indices[i]].add(path)
	}
}

func (p *Path) add(other Path) {
	p.Calls += other.Calls
	p.Time += other.Time
	p.OnGPU = p.OnGPU || other.OnGPU
	p.Estimated = p.Estimated || other.Estimated
}
