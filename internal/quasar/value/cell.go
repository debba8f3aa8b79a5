package value

import (
	"fmt"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// MaxCellItems is the most elements that a cell array has.
const MaxCellItems = 1 << 26

// Cell is a dense row-major array of values that need not be numbers.
//
// A vector that is made by appending to another, or from most of it, may share that one's memory until either is stored into.
type Cell struct {
	// Items may be set directly in a new cell array. A store into any other goes through Writable.
	Items []Value
	Elem  *Type // what a store converts to
	Shape []int

	// spare counts the places at the end of the memory of Items that no vector has taken. It may be nil.
	spare  *atomic.Int64
	shared atomic.Bool
	row    [2]int // the Shape of a vector
}

// NewCell returns a cell array full of null. One extent makes a vector.
func NewCell(elem *Type, extents ...int) (*Cell, error) {
	if shape := Normalize(extents); Rank(shape) == 1 && uint(shape[1]) <= MaxShort {
		c := NewCellVector(shape[1])
		c.Elem = elem
		return c.nulled(), nil
	}
	shape := slices.Clone(Normalize(extents))
	if len(shape) > syntax.MaxRank {
		return nil, tooManyDimensions(len(shape))
	}
	n, err := array.Count(array.Uint8, shape)
	if err != nil {
		return nil, err
	}
	if n > MaxCellItems {
		return nil, cellTooLarge(shape)
	}
	if err := reserveItems(n); err != nil {
		return nil, err
	}
	return (&Cell{Elem: elem, Shape: shape, Items: make([]Value, n)}).nulled(), nil
}

// nulled fills a new cell array with null.
func (c *Cell) nulled() *Cell {
	for i := range c.Items {
		c.Items[i].tag = tag(NullKind)
	}
	return c
}

func cellTooLarge(shape []int) error {
	return fmt.Errorf("cannot allocate a cell array of size %s: the limit is %d elements", array.FormatShape(shape), MaxCellItems)
}

func reserveItems(n int) error { return array.Reserve(n * int(unsafe.Sizeof(Value{}))) }

// CellOf returns a cell vector that keeps items.
func CellOf(items ...Value) Value { return OfCell(vectorOf(Any, items)) }

func vectorOf(elem *Type, items []Value) *Cell {
	c := &Cell{Elem: elem, Items: items, row: [2]int{1, len(items)}}
	c.Shape = c.row[:]
	return c
}

// NewCellVector returns a vector of items that have no values yet.
func NewCellVector(count int) *Cell {
	c, items := WithRoom[Cell](count)
	c.Elem, c.Items, c.row = Any, items, [2]int{1, count}
	c.Shape = c.row[:]
	return c
}

// Writable returns the items, for a store that shows in no other cell array.
func (c *Cell) Writable() []Value {
	if c.shared.Load() {
		c.separate()
	}
	return c.Items
}

//go:noinline
func (c *Cell) separate() {
	c.Items, c.spare = slices.Clone(c.Items), nil
	c.shared.Store(false)
}

// sharing returns a vector of items that lie in the memory of c.
func (c *Cell) sharing(items []Value) *Cell {
	other := vectorOf(c.Elem, items)
	other.spare = c.spare
	if !c.shared.Load() {
		c.shared.Store(true)
	}
	other.shared.Store(true)
	return other
}

// Run returns a vector of count items from the first on.
func (c *Cell) Run(first, count int) *Cell {
	const worthSharing = 64
	// A store after sharing copies all of c, which must not cost much more than copying these would have.
	if items := c.Items[first : first+count]; count >= worthSharing && 4*count >= 3*len(c.Items) {
		return c.sharing(items)
	}
	part := NewCellVector(count)
	part.Elem = c.Elem
	copy(part.Items, c.Items[first:])
	return part
}

// Append returns a vector of the items of c and then some more, in constant time on average for each of those.
func (c *Cell) Append(more []Value) (*Cell, error) {
	size, room := len(c.Items)+len(more), int64(cap(c.Items)-len(c.Items))
	if size > MaxCellItems {
		return nil, cellTooLarge([]int{1, size})
	}
	if c.spare != nil && size <= cap(c.Items) && c.spare.CompareAndSwap(room, room-int64(len(more))) {
		return c.sharing(append(c.Items, more...)), nil
	}
	const leastCapacity = 4
	capacity := max(size, leastCapacity)
	if c.spare != nil { // it has been appended to before, and so may well be again
		capacity = min(2*size, MaxCellItems)
	}
	if err := reserveItems(capacity); err != nil {
		return nil, err
	}
	longer := vectorOf(c.Elem, append(append(make([]Value, 0, capacity), c.Items...), more...))
	longer.spare = new(atomic.Int64)
	longer.spare.Store(int64(capacity - size))
	return longer, nil
}
