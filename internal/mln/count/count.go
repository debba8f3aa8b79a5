// Package count finds interchangeable constants in a graph of factors, and replaces them by counts.
//
// The variables that one constant owns form a unit, whose joint values are its types. Two units are interchangeable if
// swapping them maps every table to an equal one. That is tested on the numbers, so it holds whatever formulas and
// evidence made them. The score of a world then depends only on how many units of each class have each type, and one
// variable for each class, whose values are those histograms, takes the place of them all. The lifted graph is an
// ordinary one.
//
// In a mixed class the units treat each other alike, but differ in their own tables, as evidence or a formula about one
// constant makes them. The weight of a histogram then comes from a recurrence over the members.
//
// Where no table reaches more than two units, a Walk can visit the histograms of all classes together instead. That
// takes no memory, passes over what is too improbable to matter, and is the one method that allows signed variables.
//
// Limits: a unit has at most 256 types, and a class of n units with k types has (n+k-1 choose n) histograms.
package count

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/blazar-lang/blazar/internal/mln/factor"
)

const (
	maxTypes = 256
	// maxCells bounds the tables between units, in all.
	maxCells = 1 << 26
	// maxTries is how many classes a unit is compared with.
	maxTries = 256
)

// Classes is a partition of a graph's units into interchangeable ones.
type Classes struct {
	Search
	graph   *factor.Graph
	units   []unit
	unitOf  []int32 // by variable
	bonds   []bond
	classes [][]int32
	kinds   []kind
	kindsOf [][]int32 // by class, the largest first
	orbits  []orbit

	bondOf  factor.Scopes
	scratch []int32
}

type unit struct {
	variables []int32
	// types has the cells of a table over the variables that the unit's own factors allow.
	types []int32
	// signs is by type, or nil if no variable is signed.
	signs       []sign
	bonds       []int32
	class, kind int32
}

// sign says which type another becomes when its signed variables give up their last values, and whether that turns the
// sign of its scores.
type sign struct {
	base       int
	isNegative bool
}

// bond is the sum of the factors that reach just some units. Its table has the types of the last running fastest.
type bond struct {
	units   []int32
	factors []int32
	log     []float64
}

// Search says which classes to look for.
type Search struct {
	// ByOwner forms units of all that a constant owns, and not of single variables.
	ByOwner bool
	// Mixed lets the members of a class differ in their own tables.
	Mixed bool
}

// Find returns the classes of a graph, or nil if the search finds nothing that a plainer one would not.
func Find(g *factor.Graph, search Search) *Classes {
	c := &Classes{graph: g, Search: search}
	if c.formUnits(c.ByOwner); c.ByOwner && len(c.units) == len(g.Variables) || !c.formBonds() {
		return nil
	}
	if c.formClasses(); len(c.classes) == len(c.units) && !g.HasSigns() || c.formKinds() != c.Mixed {
		return nil
	}
	c.formOrbits()
	return c
}

func (c *Classes) formUnits(byOwner bool) {
	g, owned := c.graph, map[int32][]int32{}
	for v, variable := range g.Variables {
		owned[variable.Owner] = append(owned[variable.Owner], int32(v))
	}
	c.unitOf = make([]int32, len(g.Variables))
	for v, variable := range g.Variables {
		members := owned[variable.Owner]
		if !byOwner || len(members) > maxTypes || g.Cells(members) > maxTypes {
			members = []int32{int32(v)}
		} else if members[0] != int32(v) {
			continue
		}
		members = slices.Clone(members)
		slices.SortStableFunc(members, func(x, y int32) int { return cmp.Compare(g.Variables[x].Role, g.Variables[y].Role) })
		for _, member := range members {
			c.unitOf[member] = int32(len(c.units))
		}
		types := factor.Spread([]int32{0}, int(g.Cells(members)), func(i int) int32 { return int32(i) })
		c.units = append(c.units, unit{variables: members, types: types})
	}
}

func (c *Classes) bond(units []int32) *bond {
	at, isNew := c.bondOf.Number(units)
	if isNew {
		c.bonds = factor.Push(c.bonds, bond{units: c.bondOf.Lists[at]})
		for _, u := range units {
			c.units[u].bonds = append(c.units[u].bonds, at)
		}
	}
	return &c.bonds[at]
}

// formBonds reports whether their tables fit. The bond of a unit alone has the number of that unit.
func (c *Classes) formBonds() bool {
	for u := range c.units {
		c.bond([]int32{int32(u)})
	}
	var units []int32
	for i, f := range c.graph.Factors {
		units = units[:0]
		for _, v := range f.Scope {
			units = append(units, c.unitOf[v])
		}
		slices.Sort(units)
		b := c.bond(slices.Compact(units))
		b.factors = append(b.factors, int32(i))
	}
	for u := range c.units {
		own := c.tabulate(c.bonds[u].units, c.bonds[u].factors)
		if c.units[u].types = slices.DeleteFunc(c.units[u].types, func(t int32) bool { return factor.IsForbidden(own[t]) }); len(c.units[u].types) == 0 {
			return false
		}
		c.units[u].signs = c.signsOf(&c.units[u])
	}
	total := 0.0
	for _, b := range c.bonds {
		total += c.tuples(b.units)
	}
	for i := 0; i < len(c.bonds) && total <= maxCells; i++ {
		c.bonds[i].log = c.tabulate(c.bonds[i].units, c.bonds[i].factors)
	}
	return total <= maxCells
}

func (c *Classes) signsOf(u *unit) (signs []sign) {
	if !slices.ContainsFunc(u.variables, func(v int32) bool { return c.graph.Variables[v].Signed }) {
		return nil
	}
	for unitType, cell := range u.types {
		isNegative := false
		for _, v := range u.variables {
			if last := c.graph.Variables[v].Size - 1; c.graph.Variables[v].Signed && c.value(v, unitType) == last {
				cell, isNegative = cell-last*int32(c.graph.Stride(u.variables, v)), !isNegative
			}
		}
		signs = append(signs, sign{slices.Index(u.types, cell), isNegative})
	}
	return signs
}

// tuples counts the ways to give some units a type each.
func (c *Classes) tuples(units []int32) float64 {
	count := 1.0
	for _, u := range units {
		count *= float64(len(c.units[u].types))
	}
	return count
}

// value returns that of a variable when its unit has a type.
func (c *Classes) value(v int32, unitType int) int32 {
	u := &c.units[c.unitOf[v]]
	return u.types[unitType] / int32(c.graph.Stride(u.variables, v)) % c.graph.Variables[v].Size
}

// cells returns the cell of a factor for each tuple of types of its units. They are good until the next call.
func (c *Classes) cells(f *factor.Factor, units []int32) []int32 {
	c.scratch = append(c.scratch[:0], 0)
	for _, u := range units {
		c.scratch = factor.Spread(c.scratch, len(c.units[u].types), func(unitType int) (offset int32) {
			for _, v := range f.Scope {
				if offset *= c.graph.Variables[v].Size; c.unitOf[v] == u {
					offset += c.value(v, unitType)
				}
			}
			return offset
		})
	}
	return c.scratch
}

func (c *Classes) tabulate(units, factors []int32) []float64 {
	log := make([]float64, int(c.tuples(units)))
	for _, i := range factors {
		f := &c.graph.Factors[i]
		for tuple, cell := range c.cells(f, units) {
			log[tuple] += f.Log[cell]
		}
	}
	return log
}

// formClasses compares a unit only with those that have its neighbours, or with which it shares all others.
func (c *Classes) formClasses() {
	type look struct {
		types, bonds int
		neighbours   uint64
	}
	alike, seenBy := map[look][]int32{}, slices.Repeat([]int{-1}, len(c.units))
	for i := range c.units {
		u, all := &c.units[i], uint64(0)
		for _, b := range u.bonds {
			for _, other := range c.bonds[b].units {
				if seenBy[other] != i {
					seenBy[other], all = i, all+scramble(other)
				}
			}
		}
		joined, apart := look{len(u.types), len(u.bonds), all}, look{len(u.types), len(u.bonds), all - scramble(int32(i))}
		recent := func(l look) []int32 { return alike[l][max(0, len(alike[l])-maxTries):] }
		candidates := slices.Concat(recent(joined), recent(apart))
		if at := slices.IndexFunc(candidates, func(class int32) bool { return c.canSwap(int32(i), c.classes[class][0]) }); at >= 0 {
			u.class = candidates[at]
		} else {
			u.class, c.classes = int32(len(c.classes)), append(c.classes, nil)
			alike[joined], alike[apart] = append(alike[joined], u.class), append(alike[apart], u.class)
		}
		c.classes[u.class] = append(c.classes[u.class], int32(i))
	}
}

// scramble gives numbers whose sums seldom agree by chance.
func scramble(unit int32) uint64 {
	high, low := bits.Mul64(uint64(unit+1)*0x9e3779b97f4a7c15, uint64(unit+1)*0xbf58476d1ce4e5b9)
	return high ^ low
}

// canSwap tests two units that have as many types and bonds.
func (c *Classes) canSwap(x, y int32) bool {
	if !slices.Equal(c.units[x].signs, c.units[y].signs) {
		return false
	}
	var image, sorted []int32
	for _, at := range c.units[x].bonds {
		b := &c.bonds[at]
		if c.Mixed && len(b.units) == 1 {
			continue
		}
		image = append(image[:0], b.units...)
		for i, u := range image {
			if u == x || u == y {
				image[i] = x + y - u
			}
		}
		sorted = append(sorted[:0], image...)
		slices.Sort(sorted)
		other := c.bondOf.Find(sorted)
		if other < 0 {
			return false
		}
		c.scratch = append(c.scratch[:0], 0)
		for _, u := range image {
			stride := int32(c.tuples(sorted[slices.Index(sorted, u)+1:]))
			c.scratch = factor.Spread(c.scratch, len(c.units[u].types), func(i int) int32 { return int32(i) * stride })
		}
		for tuple, cell := range c.scratch {
			if !factor.AreClose(b.log[tuple], c.bonds[other].log[cell]) {
				return false
			}
		}
	}
	return true
}
