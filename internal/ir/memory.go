package ir

import "github.com/blazar-lang/blazar/internal/array"

// Alloc returns a new buffer with room for the product of the extents. Its contents are unspecified
// unless it is zeroed.
func (b *Builder) Alloc(elem array.Elem, zeroed bool, extents ...*Value) *Value {
	return b.Emit(OpAlloc, BufferOf(elem), int64(BoolBits(zeroed)), nil, extents...)
}

// View gives a buffer extents, the last of which runs fastest. The optimiser may read any element of
// a view as soon as its operands exist, so extents that are valid only after a check must be pinned.
func (b *Builder) View(buffer *Value, extents ...*Value) *Value {
	return b.Pure(OpView, Type{Kind: KindView, Elem: buffer.Type.Elem}, 0, nil, append([]*Value{buffer}, extents...)...)
}

// Handle returns the number by which Resolve and the caller know a buffer.
func (b *Builder) Handle(buffer *Value) *Value { return b.Emit(OpHandle, I64, 0, nil, buffer) }

// Resolve returns the buffer that a handle stands for.
func (b *Builder) Resolve(elem array.Elem, handle *Value) *Value {
	return b.Emit(OpResolve, BufferOf(elem), 0, nil, handle)
}

// Place is an element of a view. Where Valid is false there is none: it reads as 0 and ignores writes.
type Place struct {
	View    *Value
	Valid   *Value
	Indices []*Value
}

// Boundary says what an index outside its extent means.
type Boundary uint8

// The boundary modes. For an error, Check that a Safe place is Valid.
const (
	Inside Boundary = iota // the caller has made sure that there is none
	Safe
	Circular
	Mirrored
	Clamped
)

// At returns the element of a view at one i32 index for each extent.
func (b *Builder) At(view *Value, mode Boundary, indices ...*Value) Place {
	place := Place{View: view, Valid: b.Bool(true), Indices: make([]*Value, len(indices))}
	for d, index := range indices {
		extent := view.Extents()[d]
		switch mode {
		case Safe:
			place.Valid = b.And(place.Valid, b.Within(index, extent))
		case Circular:
			index = b.Wrap(index, extent)
		case Mirrored:
			index = b.Mirror(index, extent)
		case Clamped:
			index = b.Max(b.Min(index, b.AddInt(extent, -1)), b.Int(0))
		}
		if mode > Safe {
			place.Valid = b.And(place.Valid, b.Lt(b.Int(0), extent))
		}
		place.Indices[d] = index
	}
	return place
}

func (b *Builder) accessOperands(p Place) (args []*Value, possible bool) {
	valid := b.Decide(p.Valid)
	return append([]*Value{p.View, valid}, p.Indices...), !valid.IsFalse()
}

// Load reads an element.
func (b *Builder) Load(p Place) *Value {
	elem := p.View.Type.Elem
	args, possible := b.accessOperands(p)
	if !possible {
		return b.Zero(ValueOf(elem))
	}
	v := b.Emit(OpLoad, ValueOf(elem), 0, nil, args...)
	if elem.IsInteger() {
		v.Range = ElemRange(elem)
	}
	return v
}

// Store writes an element.
func (b *Builder) Store(p Place, x *Value) {
	if args, possible := b.accessOperands(p); possible {
		b.Emit(OpStore, Void, 0, nil, append(args, x)...)
	}
}

// Atomic replaces an element by update(old) in one step, and returns the new value. Update emits only
// pure operations, and may run more than once.
func (b *Builder) Atomic(p Place, update func(old *Value) *Value) *Value {
	return b.AtomicAs(Shared, p, update)
}

// AtomicAs is Atomic with a promise about other threads.
func (b *Builder) AtomicAs(sharing Sharing, p Place, update func(old *Value) *Value) *Value {
	t := ValueOf(p.View.Type.Elem)
	args, possible := b.accessOperands(p)
	if !possible {
		return b.Zero(t)
	}
	v := b.newValue(OpAtomic, Void, args)
	v.Int = int64(sharing)
	block := b.newBlock(v)
	old := b.newParam(block, t)
	b.fill(block, func() []*Value { return []*Value{update(old)} })
	return b.attach(v, []Type{t})[0]
}
