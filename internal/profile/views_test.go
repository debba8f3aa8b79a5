package profile

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The oracle looks at each whole stack on its own.
func TestTableFollowsTheDefinitions(t *testing.T) {
	for seed := range uint64(30) {
		p := randomProfile(seed, 6, 80)
		want := map[string]Figures{}
		for _, leaf := range p.Paths {
			var functions, edges []string
			for path := leaf; ; path = p.Paths[path.Parent] {
				functions = append(functions, p.Functions[path.Function].Name)
				if path.Parent == NoParent {
					break
				}
				edges = append(edges, p.Functions[p.Paths[path.Parent].Function].Name+">"+functions[len(functions)-1])
			}
			for _, keys := range [][]string{functions, edges} {
				for i, key := range keys {
					figures := want[key]
					if i == 0 {
						figures.add(Figures{Calls: leaf.Calls, Own: leaf.Time})
					}
					if !slices.Contains(keys[i+1:], key) {
						figures.Cumulative += leaf.Time
						if i == 0 {
							figures.Primitive += leaf.Calls
						}
					}
					want[key] = figures
				}
			}
		}
		if got := figuresByName(p); !maps.Equal(got, want) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
}

// chain makes a profile of stacks such as "main a f", each with its time in milliseconds.
func chain(times map[string]int) *Profile {
	b := builder{Profile: &Profile{}}
	for _, stack := range slices.Sorted(maps.Keys(times)) {
		at := NoParent
		for name := range strings.FieldsSeq(stack) {
			at = b.path(at, b.function(Function{name, "a.q", 1}), 1)
			b.Paths[at].Calls = 1
		}
		b.Paths[at].Time = time.Duration(times[stack]) * ms
	}
	return b.Profile
}

func describeTree(p *Profile) string {
	var names, parts []string
	for _, node := range p.Tree() {
		name := p.Functions[node.Function].Name
		if node.Parent != NoParent {
			name = names[node.Parent] + "/" + name
		}
		names = append(names, name)
		if node.Estimated {
			name += "~"
		}
		parts = append(parts, fmt.Sprint(name, " ", node.Cumulative))
	}
	return strings.Join(parts, ", ")
}

func TestTreeIsExactFromPathsAndMarkedOtherwise(t *testing.T) {
	p := chain(map[string]int{"a f x": 900, "b f y": 100})
	if got, want := describeTree(p), "a 900ms, a/f 900ms, a/f/x 900ms, b 100ms, b/f 100ms, b/f/y 100ms"; got != want {
		t.Errorf("from paths: got %s, want %s", got, want)
	}
	if got, want := describeTree(flatten(p)), "a 900ms, a/f 900ms, a/f/x~ 810ms, a/f/y~ 90ms, b 100ms, b/f 100ms, b/f/x~ 90ms, b/f/y~ 10ms"; got != want {
		t.Errorf("from edges: got %s, want %s", got, want)
	}
}

// Python's exec starts a program, and is also called by its imports.
func TestRootThatIsAlsoCalled(t *testing.T) {
	p := flatten(chain(map[string]int{"exec main": 10, "exec main import exec module": 30}))
	if got := describeTree(p); got != "exec~ 40ms, exec/main~ 40ms, exec/main/import~ 30ms, exec/main/import/exec~ 30ms, exec/main/import/exec/module~ 30ms" {
		t.Errorf("got %s", got)
	}
}

// The tree is cut off far above the ladder's foot, which has all the time.
func TestFlatLinesKeepWhatTheTreeLeavesOut(t *testing.T) {
	p := ladder(60)
	p.Functions[0].File, p.Functions[1].File, p.Libraries = "0.py", "0.py", map[string]bool{"a.py": true}
	if lines := p.Lines(); lines[0].Time+lines[1].Time < p.Total()/2 {
		t.Errorf("the roots have %v and %v of %v", lines[0].Time, lines[1].Time, p.Total())
	}
}

// ladder has 2^depth call paths.
func ladder(depth int) *Profile {
	p := &Profile{Flat: &Table{}}
	const half = time.Duration(1) << 40
	for f := range 2 * depth {
		p.Functions = append(p.Functions, Function{fmt.Sprint("f", f), "a.py", f})
		figures := Figures{Calls: 2, Primitive: 2, Cumulative: half}
		if f/2 == depth-1 {
			figures.Own = half
		}
		p.Flat.Functions = append(p.Flat.Functions, figures)
		for caller := f&^1 - 2; 0 <= caller && caller < f&^1; caller++ {
			p.Flat.Edges = append(p.Flat.Edges, Edge{caller, f, Figures{1, 1, figures.Own / 2, half / 2}})
		}
	}
	return p
}

func TestEstimatedTreeIsBounded(t *testing.T) {
	if count := len(ladder(60).Tree()); count < maxEstimatedNodes/2 || count > maxEstimatedNodes+2 {
		t.Errorf("%d nodes", count)
	}
}

// checkViews holds for every valid profile.
func checkViews(t *testing.T, p *Profile) {
	t.Helper()
	tree := p.Tree()
	used := make([]time.Duration, len(tree))
	for i, node := range slices.Backward(tree) {
		used[i] += node.Own
		if node.Parent >= i || node.Own < 0 || used[i] > node.Cumulative || p.Flat == nil && used[i] != node.Cumulative {
			t.Fatalf("node %d is %+v, and holds %v", i, node, used[i])
		}
		if node.Parent != NoParent {
			used[node.Parent] += node.Cumulative
		}
	}
	for _, line := range p.Lines() {
		if line.Own > line.Time || p.Flat == nil && line.Cumulative > p.Total() {
			t.Fatalf("line %+v", line)
		}
	}
	g := p.Graph(Pruning{Nodes: 8, NodeShare: 0.005, EdgeShare: 0.001})
	if len(g.Nodes) > 8 || len(g.Edges) > edgesPerNode*len(g.Nodes) || g.DroppedEdges < 0 {
		t.Fatalf("graph %+v", g)
	}
	for _, edge := range g.Edges {
		for _, end := range []int{edge.Caller, edge.Callee} {
			if !slices.ContainsFunc(g.Nodes, func(node GraphNode) bool { return node.Function == end }) {
				t.Fatalf("edge %+v lacks a node", edge)
			}
		}
	}
}

func TestViewsAddUp(t *testing.T) {
	for seed := range uint64(20) {
		p := randomProfile(seed, 3+int(seed), 60)
		checkViews(t, p)
		checkViews(t, flatten(p))
	}
	checkViews(t, &Profile{})
}

func TestLibraryTimeCountsOnTheCallingLine(t *testing.T) {
	var got []string
	for _, line := range sample().Lines() {
		got = append(got, fmt.Sprint(line.Line, line.Own, line.Time, line.Cumulative, line.Library, line.OnGPU, line.Estimated))
	}
	want := []string{
		"12 595ms 595ms 595ms true true false",
		"2 5ms 600ms 600ms false true false",
		"3 150ms 150ms 150ms false false true",
		"4 50ms 50ms 50ms false false true",
		"6 149ms 149ms 149ms false false false",
		"9 10ms 10ms 810ms false false false",
		"11 250µs 40.25ms 40.25ms false false false",
		"12 750µs 750µs 149.75ms false false false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestGraphBridgesAChain(t *testing.T) {
	exact := chain(map[string]int{"main link1 link2 fork x": 60, "main link1 link2 fork y": 40})
	for _, p := range []*Profile{exact, flatten(exact)} {
		g := p.Graph(Pruning{Nodes: 4})
		var got []string
		for _, edge := range g.Edges {
			got = append(got, fmt.Sprint(p.Functions[edge.Caller].Name, ">", p.Functions[edge.Callee].Name, " ", edge.Cumulative, edge.Bridge))
		}
		if want := []string{"main>fork 100ms true", "fork>x 60ms false", "fork>y 40ms false"}; !slices.Equal(got, want) || g.DroppedNodes != 2 || g.DroppedEdges != 3 {
			t.Errorf("got %v of %+v", got, g)
		}
	}
}

func TestLargeGraphStaysSmallAndJoined(t *testing.T) {
	exact := randomProfile(1, 3000, 6000)
	exact.Functions = append(exact.Functions, Function{Name: "main"})
	main := len(exact.Functions) - 1
	exact.Paths = slices.Insert(exact.Paths, 0, Path{Parent: NoParent - 1, Function: main, Calls: 1})
	for i := range exact.Paths {
		exact.Paths[i].Parent++
	}
	for _, p := range []*Profile{exact, flatten(exact)} {
		g := p.Graph(DefaultPruning)
		callees := map[int][]int{}
		for _, edge := range g.Edges {
			callees[edge.Caller] = append(callees[edge.Caller], edge.Callee)
		}
		if len(g.Nodes) != DefaultPruning.Nodes || len(g.Edges) > edgesPerNode*len(g.Nodes) {
			t.Errorf("%d nodes and %d edges", len(g.Nodes), len(g.Edges))
		}
		for _, node := range g.Nodes {
			if !reaches(callees, main, node.Function, map[int]bool{}) {
				t.Errorf("no edges lead from main to %v", p.Functions[node.Function])
			}
		}
	}
}

func TestMergeAddsUp(t *testing.T) {
	p := randomProfile(3, 5, 40)
	want := figuresByName(p)
	for name, figures := range want {
		figures.add(figures)
		want[name] = figures
	}
	moved := flatten(p)
	moved.Functions = slices.Clone(p.Functions)
	for i := range moved.Functions {
		moved.Functions[i].File = "other/" + moved.Functions[i].File
	}
	for _, other := range []*Profile{p, moved} {
		merged, err := Merge(filepath.Base, p, other)
		if err != nil || !maps.Equal(figuresByName(merged), want) {
			t.Errorf("got %v, %v", merged, err)
		}
	}
	if _, err := Merge(SameName, p, &Profile{Unit: "bytes"}); err == nil {
		t.Error("added time and bytes")
	}
}

func TestValidateRefuses(t *testing.T) {
	for want, damage := range map[string]func(*Profile){
		"does not follow its parent": func(p *Profile) { p.Paths[1].Parent = 1 },
		"is in no function":          func(p *Profile) { p.Paths[1].Function = 99 },
		"paths is negative":          func(p *Profile) { p.Paths[1].Time = -1 },
		"absurdly large":             func(p *Profile) { p.Paths[1].Time, p.Paths[2].Time = maxAmount-1, maxAmount-1 },
		"is not a line number":       func(p *Profile) { p.Advice[0].Line = -2 },
		"NaN is not":                 func(p *Profile) { p.Kernels[0].Flops = math.NaN() },
		"impossible time":            func(p *Profile) { p.Timeline[0].Spans[0].Length = -1 },
		"as well as":                 func(p *Profile) { p.Flat = p.Table() },
		"a row for each":             func(p *Profile) { p.Paths, p.Flat = nil, &Table{} },
		"names no function":          func(p *Profile) { *p = *flatten(p); p.Flat.Edges[0].Caller = -1 },
	} {
		p := sample()
		damage(p)
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLoadSourcesReadsOnlySourceFiles(t *testing.T) {
	folder := t.TempDir()
	p := &Profile{}
	for i, name := range []string{"a.py", "notes.txt", "missing.py"} {
		p.Functions = append(p.Functions, Function{"f", name, 1})
		p.Paths = append(p.Paths, Path{Parent: NoParent, Function: i, Line: 1})
	}
	for _, name := range []string{"a.py", "notes.txt"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("text"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if p.LoadSources(folder); !maps.Equal(p.Sources, map[string]string{"a.py": "text"}) {
		t.Errorf("got %v", p.Sources)
	}
}
