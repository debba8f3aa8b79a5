package lower

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// maxHostSmall is the most elements that host code computes one by one in registers. More do better as loops.
	maxHostSmall = 16
	// maxSmall is the most elements that a literal keeps in registers.
	maxSmall = 64
)

// lazy is an array that is computed where its elements are used.
type lazy struct {
	arrayHeader
	recipe

	reads  []*ir.Value // the buffers that the elements come from
	stores int         // how many stores came before it
	block  *ir.Block
	site   *source.Site
	loops  int
	uses   int
	origin *decision
	stored *dense // once it has been put in memory
	// transposes is the matrix of which this is the transpose, if it is one.
	transposes tensor
}

// recipe says how to compute the elements of an array.
type recipe struct {
	operands []tensor
	element  func(*position) number
	// flat says that element takes positions that are only an offset.
	flat bool
	// copies says that the elements are those of the one operand, in their order.
	copies bool
	// work is the cost of an element, given those of the operands.
	work int
	// across is 1 more than the dimension that runs along an operand's memory, or 0 if that is the last one.
	across int
}

// position is an element of an array: its row-major offset, or else one index for each extent.
type position struct {
	offset  *ir.Value
	indices []*ir.Value
	known   map[tensor]number
}

// compute returns an array from its recipe.
func (l *lowerer) compute(h arrayHeader, r recipe) tensor {
	if shape, ok := constantShape(h.extents); ok && l.fitsRegisters(shape) {
		items := make([]number, product(shape))
		for i := range items {
			items[i] = r.element(&position{indices: l.coordinates(l.b.Int(i), h.extents)})
		}
		return l.newSmall(h, items)
	}
	t := &lazy{arrayHeader: h, recipe: r, stores: len(l.stores), block: l.b.Block(), site: l.b.Site, loops: l.loops, origin: l.nextDecision()}
	for _, operand := range r.operands {
		switch operand := operand.(type) {
		case *dense:
			t.reads = appendNew(t.reads, operand.buffer)
		case *lazy:
			t.reads, t.across = appendNew(t.reads, operand.reads...), cmp.Or(t.across, operand.across)
		}
	}
	if t.origin.inMemory {
		return l.materialise(t)
	}
	return t
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (l *lowerer) fitsRegisters(shape []int) bool {
	limit := maxHostSmall
	if l.isDevice() {
		limit = value.MaxShort
	}
	return slices.Min(shape) >= 0 && slices.Max(shape) <= limit && product(shape) <= limit
}

// newSmall returns an array of the given elements, in memory if that has proved necessary.
func (l *lowerer) newSmall(h arrayHeader, items []number) tensor {
	t := &small{arrayHeader: h, items: items, onHost: !l.isDevice(), origin: l.nextDecision()}
	if t.origin.inMemory || len(items) > maxSmall {
		return l.materialise(t)
	}
	return t
}

// vector returns a vec of numbers that have one type.
func (l *lowerer) vector(elem array.Elem, items []number) tensor {
	return l.newSmall(arrayHeader{elem: elem, extents: l.ints([]int{1, len(items)})}, items)
}

// shortOf returns the elements that a vec of constant length has now, as a value.
func (l *lowerer) shortOf(t tensor) *small {
	if v, ok := t.(*small); ok && v.short {
		return v
	}
	h := t.header()
	return &small{arrayHeader: *h, items: l.itemsOf(t, int(l.count(h.extents).Int)), short: true}
}

// itemsOf returns the elements of an array that has that many, or a number that many times.
func (l *lowerer) itemsOf(s symbol, count int) []number {
	switch s := s.(type) {
	case number:
		return slices.Repeat([]number{s}, count)
	case *small:
		return s.items
	}
	t, items := l.current(s.(tensor)), make([]number, count)
	if isLazy(t) {
		t = l.inMemory(t)
	}
	for i := range items {
		items[i] = l.element(t, &position{offset: l.b.Int(i)})
	}
	return items
}

// clock is noted as a store by tic and toc. It makes every lazy array stale, so that work stays where the program times it.
var clock = new(ir.Value)

// current returns an array in the state that it may be read in here.
func (l *lowerer) current(t tensor) tensor {
	z, ok := t.(*lazy)
	if !ok {
		return t
	}
	if z.stored != nil {
		return z.stored
	}
	// In a loop, a store that comes later in the text may come first.
	stale := l.loops > z.loops && (z.reads != nil || z.cost() > loadCost)
	for _, written := range l.stores[z.stores:] {
		stale = stale || written == clock || slices.ContainsFunc(z.reads, func(read *ir.Value) bool { return l.mayAlias(read, written) })
	}
	if stale {
		l.moveToMemory(z.origin)
	}
	return z
}

// mayAlias reports whether two buffers could be the same. A nil one is any.
func (l *lowerer) mayAlias(x, y *ir.Value) bool {
	if x == y || x == nil || y == nil {
		return true
	}
	if x.ID > y.ID {
		x, y = y, x
	}
	_, xGiven := l.argumentOf[x]
	_, yGiven := l.argumentOf[y]
	return x.Type == y.Type && y.Op != ir.OpAlloc && (!yGiven || !xGiven && x.Op != ir.OpAlloc)
}

// moveToMemory decides that the array made at a place is stored at once.
func (l *lowerer) moveToMemory(origin *decision) {
	if !origin.inMemory {
		l.revise(&origin.inMemory)
		for _, source := range origin.sources {
			l.moveToMemory(source)
		}
	}
}

// holders counts the references to a small array. Of the current function's variables only live ones count.
func (l *lowerer) holders(v *small, live slotSet) int {
	count := 0
	if v.kept {
		count = 2
	}
	for frame := l.frame; frame != nil; frame = frame.caller {
		for slot, s := range frame.slots {
			if sometimes, ok := s.(partial); ok {
				s = sometimes.value
			}
			if s == symbol(v) && (frame != l.frame || live == nil || live.has(slot)) {
				count++
			}
		}
	}
	return count
}

// inMemory returns the memory of an array, which all who refer to the array share. A short vector is copied.
func (l *lowerer) inMemory(t tensor) *dense {
	switch t := l.current(t).(type) {
	case *lazy:
		if t.block != l.b.Block() {
			l.moveToMemory(t.origin)
		}
		t.stored = l.materialise(t)
		return t.stored
	case *small:
		if !t.short && l.holders(t, nil) > 0 {
			l.moveToMemory(t.origin)
		}
		return l.materialise(t)
	default:
		return t.(*dense)
	}
}

// materialise returns a new array in memory with the elements of another.
func (l *lowerer) materialise(t tensor) *dense {
	if z, ok := t.(*lazy); ok {
		defer func(site *source.Site) { l.b.Site = site }(l.b.Site)
		l.b.Site = z.site
	} else if v, ok := t.(*small); ok {
		l.recall(v.lender)
	}
	h := *t.header()
	h.steps = nil
	a := l.allocate(h, false)
	l.eachElement(h.extents, []tensor{t}, func(p *position) {
		l.storeElement(a.elem, l.placeAt(a, p), l.element(t, p), numeric.Unchecked)
	})
	return a
}

func (l *lowerer) allocate(h arrayHeader, zeroed bool) *dense {
	return &dense{h, l.b.Alloc(h.elem.Part(), zeroed, l.withParts(h.elem, h.extents)...)}
}

// withParts adds the last extent that an array of complex numbers has in the IR.
func (l *lowerer) withParts(elem array.Elem, extents []*ir.Value) []*ir.Value {
	if elem.IsComplex() {
		return append(slices.Clip(extents), l.b.Int(2))
	}
	return extents
}

func isFlat(t tensor) bool {
	z, ok := t.(*lazy)
	return !ok || z.flat
}

// element returns an element of an array that current has given.
func (l *lowerer) element(t tensor, p *position) number {
	if n, ok := p.known[t]; ok {
		return n
	}
	var n number
	switch t := t.(type) {
	case *dense:
		n = l.loadElement(t.elem, l.placeAt(t, p))
	case *small:
		n = l.pick(t, l.offsetOf(p, t.extents))
	case *lazy:
		if !l.repeatsUse {
			if t.uses++; t.isWorthStoring() {
				l.moveToMemory(t.origin)
			}
		}
		// An array that is going to be stored uses its operands once.
		l.repeating(t.origin.inMemory && t.uses > 1, func() { n = t.element(p) })
	}
	if p.known == nil {
		p.known = map[tensor]number{}
	}
	p.known[t] = n
	return n
}

// repeating runs emit, whose reads of lazy arrays are not counted if they only repeat others for further elements.
func (l *lowerer) repeating(repeats bool, emit func()) {
	defer func(before bool) { l.repeatsUse = before }(l.repeatsUse)
	l.repeatsUse = l.repeatsUse || repeats
	emit()
}

// pick returns the element of a small array at an offset, or 0 if there is none.
func (l *lowerer) pick(t *small, offset *ir.Value) number {
	if offset.IsConst() && offset.Int >= 0 && offset.Int < int64(len(t.items)) {
		return t.items[offset.Int]
	}
	n := l.cast(l.int(0), t.elem)
	for i, item := range slices.Backward(t.items) {
		n = l.selectNumber(l.b.Eq(offset, l.b.Int(i)), item, n)
	}
	return n
}

func (l *lowerer) selectNumber(condition *ir.Value, x, y number) number {
	parts := x.Parts()
	for i, other := range y.Parts() {
		parts[i] = l.b.Select(condition, parts[i], other)
	}
	return numeric.TermOf(x.Elem, parts...)
}
