package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// FormKind is the class of a Form. Each comment gives the leaves.
type FormKind uint8

// The kinds of form.
const (
	UnboundForm   FormKind = iota // none
	NumberForm                    // its parts
	ArrayForm                     // the buffer, then the extents
	SmallForm                     // the parts of each element
	ConstantForm                  // none
	InputForm                     // none
	OpaqueForm                    // the number of the value
	TupleForm                     // those of each part, as for the next four
	ListForm                      // a cell vector
	RecordForm                    // an instance
	ClosureForm                   // the parts are its captures
	OverloadsForm                 // the parts are the functions
	OneOfForm                     // which of the parts it is, then the leaves of each
	ObjectBoxForm                 // the box, and whether there is one
	CellBoxForm                   // the box, then the extents
)

// What a Form's Shape says of an extent that it does not fix.
const (
	AnyExtent = -1
	Several   = -2 // at least 2
)

// Form is how a value is taken apart into IR values, its leaves, to cross a merge, a call or the
// border of a region. It is immutable.
type Form struct {
	Kind FormKind
	// Optional adds a first leaf that says whether there is a value.
	Optional bool
	Elem     array.Elem
	Shape    []int
	Short    bool
	Constant value.Value
	Input    *Input
	Class    *value.Class
	Layout   *Layout
	Parts    []*Form

	// lender adds to a SmallForm a last leaf that says whether the array is that input.
	lender *Input

	fn    *syntax.Function
	outer *activation
}

// Leaves returns the types of the leaves.
func (f *Form) Leaves() []ir.Type {
	var types []ir.Type
	if f.Optional {
		types = append(types, ir.Bool)
	}
	numbers := func(count int) []ir.Type {
		return append(types, slices.Repeat([]ir.Type{numeric.PartType(f.Elem)}, count*partsOf(f.Elem))...)
	}
	extents := slices.Repeat([]ir.Type{ir.I32}, len(f.Shape))
	switch f.Kind {
	case NumberForm:
		return numbers(1)
	case SmallForm:
		if f.lender != nil {
			return append(numbers(product(f.Shape)), ir.Bool)
		}
		return numbers(product(f.Shape))
	case ArrayForm:
		return append(append(types, ir.BufferOf(f.Elem.Part())), extents...)
	case CellBoxForm:
		return append(append(types, ir.BufferOf(array.Int64)), extents...)
	case ObjectBoxForm:
		return append(types, ir.BufferOf(array.Int64), ir.Bool)
	case OpaqueForm:
		return append(types, ir.I32)
	case OneOfForm:
		types = append(types, ir.I32)
	}
	for _, part := range f.Parts {
		types = append(types, part.Leaves()...)
	}
	return types
}

func partsOf(elem array.Elem) int { return elem.Size() / elem.Part().Size() }

func product(shape []int) int {
	count := 1
	for _, extent := range shape {
		count *= extent
	}
	return count
}

// String describes the form for a remark.
func (f *Form) String() string {
	switch f.Kind {
	case NumberForm:
		return value.Describe(value.Cast(value.Int(0), f.Elem))
	case ArrayForm, SmallForm:
		return "an array of " + value.NumberOf(f.Elem).String()
	case ConstantForm:
		return value.Describe(f.Constant)
	case InputForm:
		return value.Describe(f.Input.sample)
	case OpaqueForm:
		return "a string"
	case ListForm, CellBoxForm:
		return "a cell array"
	case RecordForm, ObjectBoxForm:
		return "an object"
	case ClosureForm, OverloadsForm, OneOfForm:
		return "a function"
	case TupleForm:
		return "several values"
	default:
		return "no value"
	}
}

// signature appends text that is equal for equal forms.
func (f *Form) signature(text *strings.Builder) {
	fmt.Fprintf(text, "(%d %t %d %v %t %p %p %p %p", f.Kind, f.Optional, f.Elem, f.Shape, f.Short, f.Input, f.Class, f.Layout, f.fn)
	if f.Kind == ConstantForm {
		text.WriteString(f.Constant.String())
	}
	for _, part := range f.Parts {
		part.signature(text)
	}
	text.WriteByte(')')
}

func (f *Form) equal(g *Form) bool {
	return f.Kind == g.Kind && f.Optional == g.Optional && f.Elem == g.Elem && slices.Equal(f.Shape, g.Shape) &&
		f.Short == g.Short && sameConstant(f.Constant, g.Constant) && f.Input == g.Input && f.lender == g.lender &&
		f.Class == g.Class && f.Layout == g.Layout && f.fn == g.fn && slices.EqualFunc(f.Parts, g.Parts, (*Form).equal)
}

func sameConstant(x, y value.Value) bool {
	return x.Same(y) || x.Kind() == value.TypeKind && y.Kind() == value.TypeKind && x.Type().Equal(y.Type())
}

func (l *lowerer) formOf(s symbol) *Form {
	parts := func(symbols []symbol) []*Form { return mapped(symbols, l.formOf) }
	switch s := s.(type) {
	case number:
		return &Form{Kind: NumberForm, Elem: s.Elem}
	case *small:
		if shape, _ := constantShape(s.extents); s.short || !s.origin.inMemory {
			return &Form{Kind: SmallForm, Elem: s.elem, Shape: shape, Short: s.short, lender: s.lender}
		}
		return arrayForm(s.header())
	case tensor:
		return arrayForm(s.header())
	case constant:
		return &Form{Kind: ConstantForm, Constant: s.Value}
	case *Input:
		return &Form{Kind: InputForm, Input: s}
	case opaque:
		return &Form{Kind: OpaqueForm}
	case partial:
		return optional(l.formOf(s.value))
	case *tuple:
		return &Form{Kind: TupleForm, Parts: parts(s.results)}
	case *list:
		return &Form{Kind: ListForm, Parts: parts(s.items)}
	case *record:
		return &Form{Kind: RecordForm, Class: s.class, Parts: parts(s.fields)}
	case *closure:
		return &Form{Kind: ClosureForm, fn: s.fn, outer: s.outer, Parts: parts(s.captured)}
	case *overloads:
		return &Form{Kind: OverloadsForm, Parts: parts(s.funcs)}
	case *oneOf:
		return &Form{Kind: OneOfForm, Parts: parts(s.alternatives)}
	case boxedObject:
		return &Form{Kind: ObjectBoxForm, Layout: s.layout}
	case *boxedCell:
		return &Form{Kind: CellBoxForm, Layout: s.layout, Shape: mapped(s.extents, extentClass)}
	case *spilled:
		return l.formOf(l.unspilled(s))
	case *common:
		return l.formOf(l.readCommon(s))
	}
	return &Form{}
}

func arrayForm(h *arrayHeader) *Form {
	return &Form{Kind: ArrayForm, Elem: h.elem, Shape: mapped(h.extents, extentClass)}
}

func extentClass(extent *ir.Value) int {
	if extent.IsConst() {
		return classOfExtent(int(extent.Int))
	}
	if extent.Range.Min >= 2 {
		return Several
	}
	return AnyExtent
}

func classOfExtent(extent int) int {
	if extent > maxFixedExtent {
		return Several
	}
	return max(extent, AnyExtent)
}

func optional(f *Form) *Form {
	changed := *f
	changed.Optional = f.Kind != UnboundForm
	return &changed
}

// fits reports whether leavesOf can take s apart by the form.
func (l *lowerer) fits(s symbol, f *Form) bool {
	joined := l.join(f, l.formOf(s))
	return joined != nil && joined.equal(f)
}

// join returns the narrowest form that holds the values of two others, or nil.
func (l *lowerer) join(f, g *Form) *Form {
	if f.equal(g) {
		return f
	}
	if f, g = l.opened(f), l.opened(g); f.Kind > g.Kind && (f.Kind != OneOfForm || g.Kind == UnboundForm) {
		f, g = g, f
	}
	if f.Kind == UnboundForm {
		return optional(g)
	}
	joined := l.joinValues(*f, *g)
	if joined != nil && (f.Optional || g.Optional) {
		return optional(joined)
	}
	return joined
}

// opened looks into an input, so that it can be joined with something else.
func (l *lowerer) opened(f *Form) *Form {
	if f.Kind != InputForm {
		return f
	}
	if f.Optional {
		return optional(l.formOf(l.read(f.Input)))
	}
	return l.formOf(l.read(f.Input))
}

// joinValues is join for two bound forms whose kinds are in order.
func (l *lowerer) joinValues(f, g Form) *Form {
	f.Optional, g.Optional = false, false
	switch {
	case f.equal(&g):
		return &f
	case f.Kind == NumberForm && (g.Kind == NumberForm || g.Short):
		g.Elem = numeric.Widest(f.Elem, g.Elem)
		return &g
	case f.Kind == SmallForm && g.Kind == SmallForm && slices.Equal(f.Shape, g.Shape):
		if f.lender = cmp.Or(f.lender, g.lender); g.lender != nil && g.lender != f.lender || f.Short || g.Short {
			l.recall(f.lender)
		}
		if f.Short = f.Short || g.Short; f.Short || f.Elem == g.Elem {
			f.Elem = widestElem(f.Elem, g.Elem)
			return &f
		}
	case (f.Kind == ArrayForm || f.Kind == SmallForm) && (g.Kind == ArrayForm || g.Kind == SmallForm):
		return joinArrays(f, g)
	case f.isString() && g.isString():
		return &Form{Kind: OpaqueForm}
	case f.Kind == CellBoxForm && g.Layout == f.Layout:
		f.Shape = joinShapes(f.Shape, g.Shape)
		return &f
	case f.alternatives() != nil && g.alternatives() != nil && (f.fn == nil || f.fn != g.fn):
		return l.joinFunctions(&f, &g)
	case f.Kind == g.Kind && f.Parts != nil && len(f.Parts) == len(g.Parts) && f.fn == g.fn && f.Class == g.Class:
		f.Parts = slices.Clone(f.Parts)
		for i, part := range g.Parts {
			if f.Parts[i] = l.join(f.Parts[i], part); f.Parts[i] == nil {
				return l.joinObjects(&g, &g)
			}
		}
		return &f
	default:
		return l.joinObjects(&f, &g)
	}
	return nil
}

func widestElem(x, y array.Elem) array.Elem {
	if x == y {
		return x
	}
	return numeric.Widest(x, y)
}

// joinArrays joins forms of which one at least is in memory, or whose shapes differ. A short vector and an
// array of its very shape give a short vector.
func joinArrays(f, g Form) *Form {
	if g.Kind == SmallForm && g.Short && f.Kind == ArrayForm && slices.Equal(f.Shape, g.Shape) {
		g.Elem = widestElem(f.Elem, g.Elem)
		return &g
	}
	if f.Elem != g.Elem {
		return nil
	}
	return &Form{Kind: ArrayForm, Elem: f.Elem, Shape: joinShapes(f.Shape, g.Shape), Short: f.Short && g.Short}
}

func joinShapes(x, y []int) []int {
	at := func(shape []int, d int) int {
		switch {
		case d >= len(shape):
			return 1
		case shape[d] < 0:
			return shape[d]
		}
		return classOfExtent(shape[d])
	}
	shape := make([]int, max(len(x), len(y)))
	for d := range shape {
		switch a, b := at(x, d), at(y, d); {
		case a == b:
			shape[d] = a
		case (a >= 2 || a == Several) && (b >= 2 || b == Several):
			shape[d] = Several
		default:
			shape[d] = AnyExtent
		}
	}
	return shape
}

func (f *Form) isString() bool {
	return f.Kind == OpaqueForm || f.Constant.Kind() == value.StringKind || f.Kind == InputForm && f.Input.Kind == value.StringKind
}

// joinObjects puts different objects of one layout, or an object and null, in boxes.
func (l *lowerer) joinObjects(f, g *Form) *Form {
	layoutOf := func(f *Form) *Layout {
		switch {
		case f.Kind == RecordForm:
			return l.objectLayout(f.Class, f.Class.Names)
		case f.Kind == InputForm && f.Input.Kind == value.ObjectKind:
			return l.objectLayout(f.Input.Class, f.Input.sample.Object().Names)
		case f.Kind == ObjectBoxForm:
			return f.Layout
		}
		return nil
	}
	if layout := layoutOf(g); layout != nil && (layout == layoutOf(f) || f.Constant.Kind() == value.NullKind) {
		return &Form{Kind: ObjectBoxForm, Layout: layout}
	}
	return nil
}
