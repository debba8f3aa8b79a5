package check

import (
	"unsafe"

	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Threads says what runs side by side: the points of a launch, or the rounds of a parallel loop.
type Threads struct {
	IsKernel bool
	// InOrder marks threads that the program has asked to run one after another, and which so cannot race.
	InOrder     bool
	HasBarriers bool
	// Describe names a thread by its number.
	Describe func(thread int) string
}

// Group is Threads while they run.
//
// A turn is a thread's run up to its next barrier. Turns are numbered in order, block by block and within a block
// phase by phase, so the number alone says whether an earlier access is ordered before the present one. Each element
// keeps one access of each kind: the one that races with the most of what is still to come.
type Group struct {
	Threads
	memories map[unsafe.Pointer]*memory
	outputs  *memory
	shared   []unsafe.Pointer // the memories of the current block

	// The current turn, and the first of the phase and of the block. They count from 1.
	turn, phase, block uint64
	threadOf           []uint32 // by turn
	spare              []*page
}

// record is an access: its turn, above the number of its site.
type record uint64

const siteBits = 24

func (r record) turn() uint64 { return uint64(r >> siteBits) }

const pageSize = 1024

type page [pageSize]record

// memory is the history of an array that the threads have in common.
type memory struct {
	pages [Update + 1][]*page // by kind of access
	// wholeRead is a read of all the elements, and changed a store to any one, which is that at changedAt.
	wholeRead, changed record
	changedBy          Access
	changedAt          int
}

// conflict is an earlier access that races with the present one.
type conflict struct {
	found  bool
	record record
	access Access
}

// identity is the same for all values that refer to the elements of v, and nil if v has none or is a value itself.
func identity(v value.Value) unsafe.Pointer {
	if a := v.Array(); a != nil && !v.IsShort() {
		return unsafe.Pointer(a.Storage())
	}
	return unsafe.Pointer(v.Cell())
}

// Begin starts a group, whose threads have in common all that some variables lead to.
func (c *Checker) Begin(threads Threads, variables []value.Value) *Group {
	if depth := len(c.groups); depth < cap(c.groups) && c.groups[:depth+1][depth] != nil {
		c.groups = c.groups[:depth+1]
	} else {
		c.groups = append(c.groups, &Group{memories: map[unsafe.Pointer]*memory{}})
	}
	g := c.Innermost()
	g.Threads, g.turn, g.threadOf = threads, 0, append(g.threadOf[:0], 0)
	if threads.IsKernel {
		g.outputs = &memory{}
	}
	if !threads.InOrder {
		g.watch(variables)
	}
	return g
}

// Innermost returns the group that has begun last.
func (c *Checker) Innermost() *Group { return c.groups[len(c.groups)-1] }

// End ends the innermost group.
func (c *Checker) End() {
	g := c.Innermost()
	for key := range g.memories {
		g.drop(key)
	}
	g.outputs, g.shared, c.groups = nil, nil, c.groups[:len(c.groups)-1]
}

// watch keeps histories for the arrays that some values lead to. Any other array is a thread's own.
func (g *Group) watch(values []value.Value) {
	seen := map[value.Value]bool{}
	for pending := [][]value.Value{values}; len(pending) > 0; {
		values, pending = pending[len(pending)-1], pending[:len(pending)-1]
		for _, v := range values {
			if v.IsNumber() || v.Kind() == value.StringKind || seen[v] {
				continue
			}
			if seen[v] = true; identity(v) != nil {
				g.memories[identity(v)] = &memory{}
			}
			pending = append(pending, contents(v))
		}
	}
}

func contents(v value.Value) (inside []value.Value) {
	if c := v.Cell(); c != nil {
		return c.Items
	}
	if o := v.Object(); o != nil {
		return o.Values
	}
	for _, c := range value.Candidates(v) {
		for i := range c.Captured {
			inside = append(inside, c.Capture(i))
		}
	}
	return inside
}

func (g *Group) drop(key unsafe.Pointer) {
	for _, pages := range g.memories[key].pages {
		for _, p := range pages {
			if p != nil {
				g.spare = append(g.spare, p)
			}
		}
	}
	delete(g.memories, key)
}

// Share adds an array that the threads of the current block have in common.
func (g *Group) Share(v value.Value) {
	if key := identity(v); !g.InOrder {
		g.memories[key], g.shared = &memory{}, append(g.shared, key)
	}
}

// NextBlock starts a block, or a thread that belongs to none.
func (g *Group) NextBlock() {
	for _, key := range g.shared {
		g.drop(key)
	}
	g.block, g.phase, g.shared = g.turn+1, g.turn+1, g.shared[:0]
}

// NextPhase notes that the threads of the block have met at a barrier.
func (g *Group) NextPhase() { g.phase = g.turn + 1 }

// Resume starts a turn of a thread.
func (g *Group) Resume(thread int) {
	g.turn++
	g.threadOf = append(g.threadOf, uint32(thread))
}

func (g *Group) thread() int { return int(g.threadOf[len(g.threadOf)-1]) }

// races reports whether nothing orders an earlier access before the present one.
func (g *Group) races(r record) bool {
	turn := r.turn()
	return turn > 0 && turn != g.turn && (turn < g.block || turn >= g.phase) && !g.InOrder
}

// note records the present access unless the one there is as good, and reports whether it has.
func (g *Group) note(r *record, site *Site) bool {
	if turn := r.turn(); turn > 0 && (turn < g.block || turn >= g.phase) {
		return false
	}
	*r = record(g.turn<<siteBits | uint64(site.number%(1<<siteBits)))
	return true
}

// clashes says which kinds of earlier access each kind races with. Stores of one value may come in any order.
var clashes = [...][]Access{Read: {Write, Update}, Write: {Write, Update, Read}, Update: {Write, Read}, Rewrite: {Update, Read}}

func (g *Group) access(m *memory, position int, access Access, site *Site) (other conflict) {
	number, offset := position/pageSize, position%pageSize
	for _, kind := range clashes[access] {
		if pages := m.pages[kind]; number < len(pages) && pages[number] != nil && g.races(pages[number][offset]) {
			other = conflict{true, pages[number][offset], kind}
			break
		}
	}
	if access == Rewrite {
		access = Write
	}
	if access != Read {
		if !other.found && g.races(m.wholeRead) {
			other = conflict{true, m.wholeRead, Read}
		}
		if g.note(&m.changed, site) {
			m.changedBy, m.changedAt = access, position
		}
	}
	g.note(&g.page(&m.pages[access], number)[offset], site)
	return other
}

func (g *Group) page(pages *[]*page, number int) *page {
	if missing := number + 1 - len(*pages); missing > 0 {
		*pages = append(*pages, make([]*page, missing)...)
	}
	if (*pages)[number] == nil {
		(*pages)[number] = g.newPage()
	}
	return (*pages)[number]
}

func (g *Group) newPage() *page {
	if len(g.spare) == 0 {
		return new(page)
	}
	p := g.spare[len(g.spare)-1]
	g.spare = g.spare[:len(g.spare)-1]
	clear(p[:])
	return p
}

func (g *Group) readWhole(m *memory, site *Site) conflict {
	g.note(&m.wholeRead, site)
	return conflict{g.races(m.changed), m.changed, m.changedBy}
}

var verbs = [...]string{Read: "reads", Write: "writes", Update: "updates", Rewrite: "writes"}

func (c *Checker) race(g *Group, site *Site, access Access, what string, other conflict) *source.Diagnostic {
	first := g.Describe(int(g.threadOf[other.record.turn()]))
	d := source.Errorf(site.At, "data race on %s: %s %s it, and %s %s it", what, g.Describe(g.thread()), verbs[access], first, verbs[other.access])
	otherSite := c.sites[other.record%(1<<siteBits)]
	if otherSite.reported |= raceFault; otherSite != site { // which would name the same pair again
		d = d.Note(otherSite.At, "%s %s it here", first, verbs[other.access])
	}
	switch inOneBlock := other.record.turn() >= g.block; {
	case inOneBlock && (g.HasBarriers || len(g.shared) > 0):
		d = d.Note(source.Span{}, "the threads are in one block, and no `syncthreads` comes between the two")
	case g.HasBarriers:
		d = d.Note(source.Span{}, "the threads are in different blocks, which `syncthreads` does not order")
	case access != Update && other.access != Update && sameLine(site.At, otherSite.At) && site != otherSite:
		d = d.Note(source.Span{}, "store the results in another array, or for a sum use +=, which is atomic")
	}
	return d
}

func sameLine(a, b source.Span) bool {
	lineA, _ := a.Position()
	lineB, _ := b.Position()
	return a.File == b.File && lineA == lineB
}
