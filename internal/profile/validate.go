package profile

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// The limits of a profile.
const (
	maxFunctions = 1 << 20
	maxPaths     = 4 << 20 // and edges
	maxNameBytes = 1 << 30 // of the names of all functions and their files, each time that a file mentions them
	maxLine      = math.MaxInt32
	// maxAmount bounds each sum of times, calls or bytes, so that no view overflows. In nanoseconds it is 36 years.
	maxAmount = 1 << 60
)

// Validate says what is wrong with a profile, if anything. The views of one that passes cannot fail.
func (p *Profile) Validate() error {
	var c checker
	c.require(len(p.Functions) <= maxFunctions, "it has more than %d functions", maxFunctions)
	c.require(len(p.Paths) <= maxPaths, "it has more than %d call paths", maxPaths)
	c.amounts("the length of the run", int64(p.Duration))
	for _, f := range p.Functions {
		c.line(f.Line)
	}
	c.paths(p)
	if p.Flat != nil {
		c.table(p)
	}
	c.events(p)
	c.timeline(p.Timeline)
	return c.err
}

// checker keeps the first fault that it is shown.
type checker struct {
	err  error
	sums map[string]*[3]int64
}

func (c *checker) require(holds bool, format string, limit int) {
	if !holds && c.err == nil {
		c.err = fmt.Errorf(format, limit)
	}
}

func (c *checker) line(line int) {
	c.require(0 <= line && line <= maxLine, "%d is not a line number", line)
}

// amounts checks up to three values, and their sums over all calls with the same subject.
func (c *checker) amounts(subject string, values ...int64) {
	sums := c.sums[subject]
	if sums == nil {
		if c.sums == nil {
			c.sums = map[string]*[3]int64{}
		}
		sums = new([3]int64)
		c.sums[subject] = sums
	}
	for i, value := range values {
		if (value < 0 || value > maxAmount-sums[i]) && c.err == nil {
			c.err = errors.New("a figure of " + subject + " is negative or absurdly large")
		}
		sums[i] += value
	}
}

func (c *checker) rates(values ...float64) {
	for _, value := range values {
		if !(0 <= value && value <= 1e30) && c.err == nil {
			c.err = fmt.Errorf("%g is not a number of bytes or operations", value)
		}
	}
}

func (c *checker) paths(p *Profile) {
	for i, path := range p.Paths {
		c.require(NoParent <= path.Parent && path.Parent < i, "call path %d does not follow its parent", i)
		c.require(0 <= path.Function && path.Function < len(p.Functions), "call path %d is in no function", i)
		c.line(path.Line)
		c.amounts("the call paths", path.Calls, int64(path.Time))
	}
}

func (c *checker) table(p *Profile) {
	count := len(p.Functions)
	c.require(len(p.Paths) == 0, "it has a flat table as well as %d call paths", len(p.Paths))
	c.require(len(p.Flat.Functions) == count, "its table does not have a row for each of %d functions", count)
	c.require(len(p.Flat.Edges) <= maxPaths, "it has more than %d edges", maxPaths)
	figures := func(subject string, f Figures) {
		c.amounts(subject, f.Calls, f.Primitive)
		c.amounts(subject+"' times", int64(f.Own), int64(f.Cumulative))
	}
	for _, f := range p.Flat.Functions {
		figures("the functions", f)
	}
	for i, edge := range p.Flat.Edges {
		c.require(0 <= min(edge.Caller, edge.Callee) && max(edge.Caller, edge.Callee) < count, "edge %d names no function", i)
		figures("the edges", edge.Figures)
	}
}

func (c *checker) events(p *Profile) {
	event := func(subject string, at Place, count, size int64, length time.Duration) {
		c.line(at.Line)
		c.amounts(subject, count, size, int64(length))
	}
	for _, d := range p.Devices {
		c.rates(d.BytesPerSecond, d.FlopsPerSecond)
	}
	for _, k := range p.Kernels {
		event("the kernels", k.Place, k.Calls, 0, k.Time)
		c.rates(k.Bytes, k.Flops)
	}
	for _, e := range p.Compilations {
		event("the compilations", e.Place, int64(e.Requests), int64(e.Misses), e.Time)
	}
	for _, a := range p.Allocations {
		event("the allocations", a.Place, a.Count, a.Bytes, 0)
	}
	for _, t := range p.Transfers {
		event("the transfers", t.Place, t.Count, t.Bytes, t.Time)
	}
	for _, a := range p.Advice {
		event("the advice", a.Place, 0, 0, a.Cost)
	}
}

func (c *checker) timeline(tracks []Track) {
	for i, track := range tracks {
		c.amounts("the timeline", track.Dropped)
		for _, span := range track.Spans {
			c.line(span.Line)
			c.require(0 <= min(span.Start, span.Length) && max(span.Start, span.Length) <= maxAmount,
				"track %d of the timeline has a span with an impossible time", i)
		}
	}
}
