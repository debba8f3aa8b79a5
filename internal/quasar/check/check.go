// Package check finds the faults that a program's results may hide: data races, reads of memory that nothing has
// set, and the first NaN. The interpreter tells a Checker of each access, in the order that it makes them.
//
// Races are found by the rules of the language and not by luck. The interpreter runs threads one after another, and
// two accesses race if nothing but that order separates them, so a run finds every race among the accesses it makes.
//
// Each method returns a finding, or nil. A place reports each kind of fault once.
package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Checker watches one run. The zero value is ready.
type Checker struct {
	sites []*Site
	unset unsetArrays
	// groups holds the active ones, outermost first, and beyond its length those that can be used again.
	groups []*Group
	nan    nanState
}

// Site is a place in the program that reaches memory or computes.
type Site struct {
	At source.Span
	// Name is what the program calls the memory there.
	Name string

	number   int
	reported fault
}

// fault is a set of kinds of fault.
type fault uint8

const (
	raceFault fault = 1 << iota
	unsetFault
	strayFault
	nanFault
)

// NewSite returns the site for a place.
func (c *Checker) NewSite(at source.Span, name string) *Site {
	const longestName = 40
	if len(name) > longestName || strings.Contains(name, "\n") {
		name = "the array"
	}
	s := &Site{At: at, Name: name, number: len(c.sites)}
	c.sites = append(c.sites, s)
	return s
}

// isFirst notes a fault, and reports whether the site has had none of its kind.
func (s *Site) isFirst(kind fault) bool {
	first := s.reported&kind == 0
	s.reported |= kind
	return first
}

// Access is what is done to memory.
type Access uint8

// The kinds of access.
const (
	Read Access = iota
	Write
	// Update is a compound assignment, which is atomic.
	Update
	// Rewrite is a Write that leaves the value as it was.
	Rewrite
)

// Watches reports whether accesses to the elements of an array or cell array are of any interest.
func (c *Checker) Watches(v value.Value) bool {
	return c.unset.find(v.Array()) != nil || slices.ContainsFunc(c.groups, func(g *Group) bool { return g.memories[identity(v)] != nil })
}

// Element notes an access to the element at a row-major position of an array or cell array.
func (c *Checker) Element(site *Site, v value.Value, position int, access Access) *source.Diagnostic {
	var finding *source.Diagnostic
	if u := c.unset.find(v.Array()); u != nil && u.has(position) {
		if access == Read || access == Update {
			finding = c.unsetRead(site, u, v, position)
		}
		if access != Read {
			c.unset.set(u, position)
		}
	}
	for _, g := range c.groups {
		if m := g.memories[identity(v)]; m != nil {
			if other := g.access(m, position, access, site); other.found && site.isFirst(raceFault) {
				finding = c.race(g, site, access, site.element(v, position), other)
			}
		}
	}
	return finding
}

// Whole notes a read of all of an array. It takes constant time.
func (c *Checker) Whole(site *Site, v value.Value) *source.Diagnostic {
	if u := c.unset.find(v.Array()); u != nil {
		finding := c.unsetRead(site, u, v, u.first())
		c.unset.forget(u) // what is made from it would repeat the finding everywhere
		return finding
	}
	for _, g := range c.groups {
		if m := g.memories[identity(v)]; m != nil {
			if other := g.readWhole(m, site); other.found && site.isFirst(raceFault) {
				return c.race(g, site, Read, site.element(v, m.changedAt), other)
			}
		}
	}
	return nil
}

// Output notes an access to an output of the running kernel, by its place among them.
func (c *Checker) Output(site *Site, output int, access Access) *source.Diagnostic {
	for _, g := range slices.Backward(c.groups) {
		if g.outputs == nil {
			continue
		}
		if other := g.access(g.outputs, output, access, site); other.found && site.isFirst(raceFault) {
			return c.race(g, site, access, "the output `"+site.Name+"`", other)
		}
		break
	}
	return nil
}

// Stray returns the finding for an index outside an array. It is an error for an access that was promised to be
// inside, and otherwise a warning, since the language says what becomes of it.
func (c *Checker) Stray(site *Site, index, size string, access Access, promised bool) *source.Diagnostic {
	if !site.isFirst(strayFault) {
		return nil
	}
	d := source.Errorf(site.At, "stray index%s: %s is outside %s, of size %s", c.where(), index, site.Name, size)
	switch {
	case promised:
		return d.Note(source.Span{}, "'unchecked promises that every index is inside")
	case access == Read:
		d = d.Note(source.Span{}, "this reads 0; if that is meant, declare the array 'safe")
	default:
		d = d.Note(source.Span{}, "this store is dropped; if that is meant, declare the array 'safe")
	}
	d.Severity = source.Warning
	return d
}

// where names the running thread of the innermost kernel, for the middle of a message.
func (c *Checker) where() string {
	for _, g := range slices.Backward(c.groups) {
		if g.IsKernel {
			return " in " + g.Describe(g.thread())
		}
	}
	return ""
}

func (s *Site) element(v value.Value, position int) string {
	index := FormatIndex(v.Shape(), position)
	if strings.Contains(s.Name, " ") {
		return fmt.Sprintf("element %s of %s", index, s.Name)
	}
	return s.Name + index
}

// FormatIndex writes a row-major position as the indices of an array, of which a vec has one: [3, 4].
func FormatIndex(shape []int, position int) string {
	if value.Rank(shape) == 1 {
		shape = shape[1:]
	}
	return FormatPoint(shape, position)
}

// FormatPoint writes a row-major position within some extents as one coordinate for each.
func FormatPoint(extents []int, position int) string {
	coordinates := make([]string, len(extents))
	for d, extent := range slices.Backward(extents) {
		coordinates[d], position = strconv.Itoa(position%extent), position/extent
	}
	return "[" + strings.Join(coordinates, ", ") + "]"
}
