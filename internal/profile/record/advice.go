package record

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
	"github.com/blazar-lang/blazar/internal/source"
)

// class is a way of spending time.
type class uint8

const (
	interpreting class = iota
	builtIn            // what a line takes beyond all that interpreting it could
	compiling
	hostScalars // on one thread, without vectors
	kernelScalars
	scattering
	vectors
	classCount
)

func (l *Line) class() class {
	if l.function.name == compilerName {
		return compiling
	}
	return interpreting
}

// Fault is something about the user's code that may cost time.
type Fault uint8

// The faults.
const (
	Interpreted Fault = iota
	Serial
	Unvectorised
	Recompiled
	// Unused is reported if it has made an array or costs something, and UnusedArray even if the compiler has dropped it.
	Unused
	UnusedArray
)

// stakes has the kinds of time that mending a fault would save some of.
var stakes = [...][]class{
	Interpreted: {interpreting}, Serial: {hostScalars}, Unvectorised: {hostScalars, kernelScalars}, Recompiled: {compiling},
	Unused: running, UnusedArray: running,
}

var running = []class{interpreting, builtIn, hostScalars, kernelScalars, scattering, vectors}

const (
	// notable is the least share of a run that earns advice.
	notable = 0.03
	// slowestVisit is about the most that the interpreter itself needs for a line.
	slowestVisit = 2 * time.Microsecond
	// manyTransfers shows that a line copies in every round of a loop.
	manyTransfers = 8
)

type suspect struct {
	fault Fault
	span  source.Span
	text  string
}

// Suspect offers advice on some lines, which the profile keeps if they turn out to cost enough.
func (c *Cursor) Suspect(fault Fault, span source.Span, text string) {
	c.suspects = append(c.suspects, suspect{fault, span, text})
}

func (b *builder) isNotable(cost time.Duration) bool {
	return float64(cost) >= notable*float64(b.Duration)
}

// cost returns the time at stake in the lines of a suspect, with what they call.
func (b *builder) cost(s suspect) (total time.Duration) {
	last := lineOf(source.Span{File: s.span.File, Start: max(s.span.End-1, s.span.Start)})
	for line := lineOf(s.span); line <= last; line++ {
		for _, kind := range stakes[s.fault] {
			total += b.inclusive[place{s.span.File, line}][kind]
		}
	}
	return min(total, b.Duration)
}

func (b *builder) advise() {
	// Of nested loops with the same fault, the inner one is to blame if it has most of the cost.
	slices.SortStableFunc(b.suspects, func(x, y suspect) int { return cmp.Compare(x.span.End-x.span.Start, y.span.End-y.span.Start) })
	var blamed []suspect
	isBlamed := map[suspect]bool{}
	for _, s := range b.suspects {
		at, cost := place{s.span.File, lineOf(s.span)}, b.cost(s)
		isAlwaysNamed := s.fault == UnusedArray || s.fault == Unused && b.allocations[at] != nil
		if isBlamed[s] || !isAlwaysNamed && !b.isNotable(cost) {
			continue
		}
		unexplained := cost
		for _, inner := range blamed {
			if !isAlwaysNamed && inner.span.File == s.span.File && inner.span.Start >= s.span.Start && inner.span.End <= s.span.End && stakes[inner.fault][0] == stakes[s.fault][0] {
				unexplained -= b.cost(inner)
			}
		}
		if isAlwaysNamed || b.isNotable(unexplained) && 2*unexplained > cost {
			blamed, isBlamed[s] = append(blamed, s), true
			b.Advice = append(b.Advice, profile.Advice{Place: b.place(at), Cost: cost, Text: s.text})
		}
	}
	for _, at := range sortedPlaces(b.scattered) {
		if b.isNotable(b.scattered[at]) {
			const text = "it gathers or scatters elements that lie apart in memory; neighbouring iterations run fastest on neighbouring elements of the last dimension"
			b.Advice = append(b.Advice, profile.Advice{Place: b.place(at), Cost: b.scattered[at], Text: text})
		}
	}
	for _, t := range b.Transfers {
		if t.Count >= manyTransfers {
			way := map[bool]string{true: "to", false: "from"}[t.ToDevice]
			text := fmt.Sprintf("it copies an array %s the GPU %d times; arrays stay there for as long as only kernels and array expressions touch them", way, t.Count)
			b.Advice = append(b.Advice, profile.Advice{Place: t.Place, Cost: t.Time, Text: text})
		}
	}
	slices.SortStableFunc(b.Advice, func(x, y profile.Advice) int { return cmp.Compare(y.Cost, x.Cost) })
}
