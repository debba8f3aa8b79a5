package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/blazar-lang/blazar/internal/profile"
)

// Graph prints the pruned call graph in Graphviz's DOT language. Red and thick mean much cumulative time, large type
// means much own time, and a dotted edge passes through functions that were dropped.
func Graph(w io.Writer, p *profile.Profile, pruning profile.Pruning) error {
	r, g := newPage(p), p.Graph(pruning)
	legend := []string{
		fmt.Sprintf("Total %s: %s", r.quantity(), r.amount(r.total)),
		fmt.Sprintf("Showing %d of %s, which hold %s of it", len(g.Nodes), counted(len(p.Functions), "function", "functions"), r.share(g.Shown)),
		fmt.Sprintf("Dropped %s and %s", counted(g.DroppedNodes, "function", "functions"), counted(g.DroppedEdges, "edge", "edges")),
	}
	if p.Command != "" {
		legend = append([]string{p.Command}, legend...)
	}
	if p.Flat != nil && g.DroppedNodes > 0 {
		legend = append(legend, "The times of dotted edges are estimates")
	}
	if p.Flat != nil && p.Flat.EdgesEstimated {
		legend = append(legend, "The times of edges are estimated from their calls")
	}
	r.line("digraph profile {")
	r.line(`  graph [label=%s, labelloc=t, fontname="Helvetica"];`, dotLabel(legend...))
	r.line(`  node [shape=box, style="filled,rounded", fontname="Helvetica"];`)
	r.line(`  edge [fontname="Helvetica", fontsize=10];`)
	for _, node := range g.Nodes {
		r.dotNode(node)
	}
	for _, edge := range g.Edges {
		r.dotEdge(edge)
	}
	r.line("}")
	return r.writeTo(w)
}

func (r *page) dotNode(node profile.GraphNode) {
	f := r.Functions[node.Function]
	label := []string{shortName(f)}
	if f.File != "" {
		label = append(label, fmt.Sprintf("%s:%d", BaseName(f.File), f.Line))
	}
	label = append(label, fmt.Sprintf("%s (%s)", r.amount(node.Cumulative), r.share(node.Cumulative)),
		fmt.Sprintf("own %s (%s)", r.amount(node.Own), r.share(node.Own)))
	if !r.Uncounted {
		label = append(label, counted(node.Calls, "call", "calls"))
	}
	heat := heatOf(r.fraction(node.Cumulative))
	r.line(`  f%d [label=%s, fontsize=%.0f, color="%s", fillcolor="%s"];`, node.Function, dotLabel(label...),
		10+10*math.Sqrt(r.fraction(node.Own)), heatColour(heat, 1), heatColour(heat, 0.3))
}

func (r *page) dotEdge(edge profile.GraphEdge) {
	label, style := []string{" " + r.amount(edge.Cumulative)}, "solid"
	if edge.Bridge {
		style = "dotted"
	} else if !r.Uncounted {
		label = append(label, " "+counted(edge.Calls, "call", "calls"))
	}
	heat := heatOf(r.fraction(edge.Cumulative))
	r.line(`  f%d -> f%d [label=%s, style=%s, penwidth=%.1f, color="%s"];`, edge.Caller, edge.Callee, dotLabel(label...), style, 1+3*heat, heatColour(heat, 1))
}

// heatOf spreads out the small shares, which most functions have.
func heatOf(share float64) float64 { return math.Sqrt(min(share, 1)) }

// heatColour runs from grey through amber to red as heat goes from 0 to 1, and fades to white as strength goes to 0.
func heatColour(heat, strength float64) string {
	stops := [...][3]float64{{130, 140, 150}, {230, 150, 20}, {200, 20, 20}}
	stop := min(int(2*heat), 1)
	along := 2*heat - float64(stop)
	colour := "#"
	for channel, from := range stops[stop] {
		full := from + along*(stops[stop+1][channel]-from)
		colour += fmt.Sprintf("%02x", int(math.Round(255-strength*(255-full))))
	}
	return colour
}

// dotLabel quotes lines. Graphviz reads both backslashes and HTML entities in them.
func dotLabel(lines ...string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	var quoted []string
	for _, line := range lines {
		quoted = append(quoted, escape.Replace(printable(shorten(line, excerptWidth))))
	}
	return `"` + strings.Join(quoted, `\n`) + `"`
}
