// Package view gathers what the profile page shows, ready to be written as JSON. The page only draws it:
// web/src/profile/data.ts declares the same shapes.
package view

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
	"github.com/blazar-lang/blazar/internal/profile/report"
)

// Data is what the page needs in order to open. Times are nanoseconds.
type Data struct {
	Command   string        `json:"command"`
	Ending    string        `json:"ending"`
	Measure   string        `json:"measure"`
	Unit      string        `json:"unit"`
	Duration  time.Duration `json:"duration"`
	Total     time.Duration `json:"total"`
	Uncounted bool          `json:"uncounted"`
	Flat      bool          `json:"flat"`
	// EdgesEstimated says that the times of Edges were shared out by their calls.
	EdgesEstimated bool `json:"edgesEstimated"`

	Functions    columns `json:"functions"`
	Edges        columns `json:"edges"`
	Lines        columns `json:"lines"`
	HottestLines columns `json:"hottestLines"`
	Sources      columns `json:"sources"`

	Devices      columns `json:"devices"`
	Kernels      columns `json:"kernels"`
	Compilations columns `json:"compilations"`
	Allocations  columns `json:"allocations"`
	Transfers    columns `json:"transfers"`
	Advice       columns `json:"advice"`
	Timeline     []track `json:"timeline"`
}

// Calls is the rest, which takes longer to derive.
type Calls struct {
	Tree columns `json:"tree"`
	// Graphs has the call graph in rising detail.
	Graphs []graph `json:"graphs"`
}

type function struct {
	profile.Function
	profile.Figures
	Library bool
}

type source struct{ File, Text string }

type graph struct {
	Nodes columns       `json:"nodes"`
	Edges columns       `json:"edges"`
	Shown time.Duration `json:"shown"`
}

type track struct {
	Name    string  `json:"name"`
	Spans   columns `json:"spans"`
	Dropped int64   `json:"dropped"`
}

// details are the graphs on offer. The first can be read on one screen.
var details = []profile.Pruning{
	{Nodes: 20, NodeShare: profile.DefaultPruning.NodeShare, EdgeShare: 0.01},
	{Nodes: 50, EdgeShare: 0.002},
	{Nodes: 150, EdgeShare: profile.DefaultPruning.EdgeShare},
}

const (
	// maxTreeNodes keeps the page of a profile with millions of paths small enough to open.
	maxTreeNodes = 200_000
	hottestLines = 10
)

// Of sums up a valid profile.
func Of(p *profile.Profile) *Data {
	d := &Data{
		Command: p.Command, Ending: p.Ending, Measure: p.Measure, Unit: p.Unit, Duration: p.Duration, Total: p.Total(),
		Uncounted: p.Uncounted, Flat: p.Flat != nil, Timeline: []track{},
		Devices: byColumn(p.Devices), Kernels: byColumn(p.Kernels), Compilations: byColumn(p.Compilations),
		Allocations: byColumn(p.Allocations), Transfers: byColumn(p.Transfers), Advice: byColumn(p.Advice),
	}
	var views sync.WaitGroup
	defer views.Wait()
	views.Go(func() {
		lines := p.Lines()
		hottest := report.HottestLines(lines)
		d.Lines, d.HottestLines = byColumn(lines), byColumn(hottest[:min(len(hottest), hottestLines)])
	})

	table := p.Table()
	functions := make([]function, len(p.Functions))
	for i, f := range p.Functions {
		functions[i] = function{f, table.Functions[i], p.Libraries[f.File]}
	}
	d.Functions, d.Edges, d.EdgesEstimated = byColumn(functions), byColumn(table.Edges), table.EdgesEstimated
	var sources []source
	for _, file := range slices.Sorted(maps.Keys(p.Sources)) {
		sources = append(sources, source{file, p.Sources[file]})
	}
	d.Sources = byColumn(sources)
	for _, t := range p.Timeline {
		d.Timeline = append(d.Timeline, track{t.Name, byColumn(t.Spans), t.Dropped})
	}
	return d
}

// CallsOf derives the tree and the graphs of a valid profile. It uses one core, and leaves the others to the browser.
func CallsOf(p *profile.Profile) *Calls {
	calls := &Calls{Tree: byColumn(heaviestNodes(p.Tree(), maxTreeNodes))}
	for _, pruning := range details {
		g := p.Graph(pruning)
		calls.Graphs = append(calls.Graphs, graph{byColumn(g.Nodes), byColumn(g.Edges), g.Shown})
	}
	return calls
}

// heaviestNodes keeps the order of a tree. No node outweighs its parent, so what is left is a tree too.
func heaviestNodes(tree []profile.Node, most int) (kept []profile.Node) {
	if len(tree) <= most {
		return tree
	}
	weights := make([]time.Duration, len(tree))
	for i, node := range tree {
		weights[i] = node.Cumulative
	}
	slices.Sort(weights)
	weights = weights[len(tree)-most:]
	least := weights[0]
	ties, _ := slices.BinarySearch(weights, least+1)
	position := make([]int, len(tree))
	for i, node := range tree {
		if node.Cumulative == least {
			ties--
		}
		if node.Cumulative > least || node.Cumulative == least && ties >= 0 {
			if node.Parent != profile.NoParent {
				node.Parent = position[node.Parent]
			}
			position[i], kept = len(kept), append(kept, node)
		}
	}
	return kept
}
