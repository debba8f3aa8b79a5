package region

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// boxes pairs objects and cell arrays with the memory that stands in for them during one entry. Nothing here
// recurses, since a linked list may be long.
type boxes struct {
	byValue   map[value.Value]*box
	byStorage map[*array.Storage]*box
	all       []*box
	// pending are the boxes that have yet to be filled, or emptied.
	pending []*box
	// words counts what is copied, and for the rest of the work as many as would take that long.
	words int
}

type box struct {
	value  value.Value
	layout *lower.Layout
	memory *array.Array
	filled []uint64 // the words as they were on entry; nil for a box that compiled code made
}

func (e *entry) startBoxes() {
	const wordsToStart = 64
	e.boxes = boxes{words: wordsToStart, byValue: map[value.Value]*box{}, byStorage: map[*array.Storage]*box{}}
	e.call.Handles = map[uintptr]*array.Storage{}
}

// contents returns the fields or elements of the value, and what gives the form of each.
func (b *box) contents() ([]value.Value, func(int) *lower.Form) {
	if c := b.value.Cell(); c != nil {
		return c.Items, func(int) *lower.Form { return b.layout.Forms[0] }
	}
	return b.value.Object().Values, func(i int) *lower.Form { return b.layout.Forms[i] }
}

func (e *entry) track(b *box) {
	e.boxes.byValue[b.value], e.boxes.byStorage[b.memory.Storage()] = b, b
	e.boxes.all, e.boxes.pending = append(e.boxes.all, b), append(e.boxes.pending, b)
}

// box returns the memory for an object or cell array, and whether it has the layout. It is filled later.
func (e *entry) box(v value.Value, layout *lower.Layout) (*array.Storage, bool) {
	if known := e.boxes.byValue[v]; known != nil {
		return known.memory.Storage(), known.layout == layout
	}
	words := layout.Offset(len(layout.Forms))
	if c := v.Cell(); c != nil && layout.Elem != nil && c.Elem.Equal(layout.Elem) {
		words *= len(c.Items)
	} else if o := v.Object(); o == nil || layout.Elem != nil || o.Class != layout.Class || !slices.Equal(o.Names, layout.Names) {
		return nil, false
	}
	memory, err := array.New(array.Int64, words)
	if err != nil {
		return nil, false
	}
	e.boxes.words += words
	e.track(&box{value: v, layout: layout, memory: memory})
	return memory.Storage(), true
}

func (e *entry) nextPending() *box {
	last := len(e.boxes.pending) - 1
	b := e.boxes.pending[last]
	e.boxes.pending = e.boxes.pending[:last]
	return b
}

// fillBoxes copies values into their boxes, and reports whether all fit their layouts.
func (e *entry) fillBoxes() bool {
	var leaves []device.Value
	for len(e.boxes.pending) > 0 {
		b := e.nextPending()
		values, formOf := b.contents()
		leaves = leaves[:0]
		for i, v := range values {
			fits := formOf(i) != nil
			if fits {
				leaves, fits = e.appendLeaves(leaves, v, formOf(i))
			}
			if !fits {
				return false
			}
		}
		words := array.Overwrite[uint64](b.memory)
		for i, leaf := range leaves {
			if words[i] = uint64(leaf.Bits); leaf.Storage != nil {
				words[i], e.call.Handles[leaf.Storage.Address()] = uint64(leaf.Storage.Address()), leaf.Storage
			}
		}
		if e.calling.WritesBoxes {
			b.filled = slices.Clone(words)
		}
	}
	return true
}

// reopenBoxes has every box looked at for changes.
func (e *entry) reopenBoxes() { e.boxes.pending = slices.Clone(e.boxes.all) }

// unbox returns the value that memory stands for. A new object gets its fields later.
func (e *entry) unbox(storage *array.Storage, layout *lower.Layout) value.Value {
	if known := e.boxes.byStorage[storage]; known != nil {
		return known.value
	}
	o := value.OfObject(&value.Object{Class: layout.Class, Names: layout.Names, Values: make([]value.Value, len(layout.Names))})
	e.track(&box{value: o, layout: layout, memory: array.Over(storage, array.Int64, layout.Offset(len(layout.Forms)))})
	return o
}

// emptyBoxes copies what is new in the pending boxes to their values.
func (e *entry) emptyBoxes() {
	if len(e.boxes.pending) == 0 {
		return
	}
	types := map[*lower.Form][]ir.Type{}
	for len(e.boxes.pending) > 0 {
		b := e.nextPending()
		values, formOf := b.contents()
		if c := b.value.Cell(); c != nil {
			values = c.Writable()
		}
		words, start := array.Read[uint64](b.memory), 0
		for i := range values {
			form := formOf(i)
			if types[form] == nil {
				types[form] = form.Leaves()
			}
			end := start + len(types[form])
			if b.filled == nil || !slices.Equal(words[start:end], b.filled[start:end]) {
				leaves := e.leavesIn(words[start:end], types[form])
				values[i] = e.valueOf(form, &leaves)
			}
			start = end
		}
	}
}

func (e *entry) leavesIn(words []uint64, types []ir.Type) []device.Value {
	leaves := make([]device.Value, len(words))
	for i, word := range words {
		if leaves[i].Bits = ir.Bits(word); types[i].Kind == ir.KindBuffer {
			leaves[i] = device.Value{Storage: e.call.Handles[uintptr(word)]}
		}
	}
	return leaves
}
