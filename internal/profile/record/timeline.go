package record

import (
	"cmp"
	"strings"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// mostSpans bounds one track.
	mostSpans = 20_000
	// shortestGap is what a timeline shows between two stretches of the same work.
	shortestGap = 2 * time.Microsecond
)

const (
	interpreterKind = "interpreter"
	hostKind        = "host"
	compileKind     = "compile"
	kernelKind      = "kernel"
	transferKind    = "transfer"
)

// activity is what a span shows.
type activity struct {
	kind, name string
	place      place
}

func (l *Line) activity() activity {
	switch {
	case l.region != nil:
		return activity{kind: hostKind, name: l.function.name, place: l.place()}
	case l.function.name == compilerName:
		return activity{kind: compileKind, name: compilerName}
	default:
		return activity{kind: interpreterKind, name: l.function.name, place: l.entry.place()}
	}
}

// span is small, since short launches make hundreds in a millisecond. It has either a kernel or an activity.
type span struct {
	kernel     *source.Site
	activity   *activity
	start, end time.Duration
}

// Track is what one thread, or one queue of a GPU, does.
type Track struct {
	spans   []span
	dropped int64
}

// Worked adds a stretch of a kernel, which must not come before the last.
func (t *Track) Worked(kernel *source.Site, start, end time.Duration) {
	if last := t.continued(start); last != nil && last.kernel == kernel {
		last.end = max(last.end, end)
	} else {
		t.add(span{kernel: kernel, start: start, end: end})
	}
}

func (t *Track) extend(a activity, start, end time.Duration) {
	if last := t.continued(start); last != nil && last.activity != nil && *last.activity == a {
		last.end = max(last.end, end)
	} else {
		t.add(span{activity: new(a), start: start, end: end})
	}
}

// continued returns the last span if it ends just before a time.
func (t *Track) continued(at time.Duration) *span {
	if last := len(t.spans) - 1; last >= 0 && at-t.spans[last].end < shortestGap {
		return &t.spans[last]
	}
	return nil
}

func (t *Track) add(s span) {
	switch n := len(t.spans); n {
	case mostSpans:
		t.dropped++
		return
	case 0:
		t.spans = make([]span, 0, mostSpans) // growing would copy, in the middle of what is measured
	default:
		s.start = max(s.start, t.spans[n-1].end)
	}
	s.end = max(s.start, s.end)
	t.spans = append(t.spans, s)
}

func (b *builder) addTrack(c *Cursor, name string, t *Track) {
	shown, kernels := profile.Track{Name: name, Dropped: t.dropped}, map[*source.Site]*activity{}
	for _, s := range t.spans {
		if s.activity == nil && kernels[s.kernel] == nil {
			title, at := c.describeKernel(s.kernel)
			kernels[s.kernel] = &activity{kernelKind, title, at}
		}
		a := cmp.Or(s.activity, kernels[s.kernel])
		shown.Spans = append(shown.Spans, profile.Span{Name: a.name, Kind: a.kind, Place: b.place(a.place), Start: s.start, Length: s.end - s.start})
	}
	b.Timeline = append(b.Timeline, shown)
}

// describeKernel returns the name of a parallel loop, and the user's line that it belongs to.
func (c *Cursor) describeKernel(site *source.Site) (name string, at place) {
	const longest = 32
	for ; site != nil && (site.Span.File == nil || site.Span.File.Library); site = site.Caller {
		if !strings.HasPrefix(site.Function, "_") && !strings.HasPrefix(site.Function, "<") {
			name = site.Function
		}
	}
	if site == nil {
		return "in " + name, place{}
	}
	at = place{site.Span.File, lineOf(site.Span)}
	if f := c.functionAt(site); f != nil && f.header.Start == site.Span.Start && f.header.End == site.Span.End {
		return f.name, at
	}
	text, _, _ := strings.Cut(site.Span.Text(), "\n")
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest-1]) + "…"
	}
	return text, at
}
