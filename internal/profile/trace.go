package profile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"
)

type traceEvent struct {
	Phase    string            `json:"ph"`
	Name     string            `json:"name"`
	Category string            `json:"cat,omitempty"`
	Process  int               `json:"pid"`
	Thread   int               `json:"tid"`
	Start    float64           `json:"ts"` // in microseconds
	Length   float64           `json:"dur"`
	Args     map[string]string `json:"args,omitempty"`
}

// Trace is the Format of Chrome's trace events, which Perfetto and speedscope read. Each track is a thread.
// A profile without a timeline gives its call tree instead, with the heaviest calls first.
func Trace(w io.Writer, p *Profile) error {
	if p.Unit != "" {
		return fmt.Errorf("a trace holds times, but this profile measures %q", p.Unit)
	}
	tracks := p.Timeline
	if !slices.ContainsFunc(tracks, func(t Track) bool { return len(t.Spans) > 0 }) {
		tracks = []Track{{Name: "call tree (not in the order of time)", Spans: p.treeSpans()}}
	}
	var err error
	before := `{"traceEvents":[` + "\n"
	emit := func(event traceEvent) {
		event.Process = 1
		text, encodeErr := json.Marshal(event)
		_, writeErr := fmt.Fprintf(w, "%s%s", before, text)
		before, err = ",\n", cmp.Or(err, encodeErr, writeErr)
	}
	emit(traceEvent{Phase: "M", Name: "process_name", Args: map[string]string{"name": cmp.Or(p.Command, "profile")}})
	for i, track := range tracks {
		if track.Dropped > 0 {
			track.Name += fmt.Sprintf(" (%d later spans were not kept)", track.Dropped)
		}
		emit(traceEvent{Phase: "M", Name: "thread_name", Thread: i + 1, Args: map[string]string{"name": track.Name}})
		for _, span := range track.Spans {
			event := traceEvent{Phase: "X", Name: span.Name, Category: span.Kind, Thread: i + 1,
				Start: float64(span.Start) / 1e3, Length: float64(span.Length) / 1e3}
			if span.File != "" {
				event.Args = map[string]string{"at": fmt.Sprintf("%s:%d", span.File, span.Line)}
			}
			emit(event)
		}
	}
	_, writeErr := io.WriteString(w, "\n]}\n")
	return cmp.Or(err, writeErr)
}

// treeSpans lays the call tree out as nested spans. It gives at least one, since speedscope refuses none.
func (p *Profile) treeSpans() []Span {
	tree := p.Tree()
	spans := []Span{{Name: "total", Kind: "function"}}
	next := make([]time.Duration, len(tree)+1) // where the next child of each node starts; the roots come first
	for i, node := range tree {
		f := p.Functions[node.Function]
		next[i+1] = next[node.Parent+1]
		next[node.Parent+1] += node.Cumulative
		spans = append(spans, Span{f.Name, "function", Place{f.File, f.Line}, next[i+1], node.Cumulative})
	}
	spans[0].Length = next[0]
	return spans
}
