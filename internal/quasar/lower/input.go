package lower

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

const (
	// maxFixedExtent is the largest extent that is a constant of the code in an array of any size.
	maxFixedExtent = 4
	// An extent up to maxFixedDepth is one too if it is a depth: that of a stack, say, with so many elements in each layer.
	maxFixedDepth, leastLayer = 32, 4096
	// maxFixedNumber is the largest structural number that is a constant of the code.
	maxFixedNumber = 16
	// maxTinyLength is the most elements of an array, such as a mask, whose whole shape is a constant of the code.
	maxTinyLength = 128
	// maxCommonSize leaves sums and small multiples of a size exact, as ints and as scalars.
	maxCommonSize = 1 << 22
)

// The ranges that a whole number is promised to lie in. It gets the first of its list that holds it.
var (
	sizeClasses = []ir.Range{
		{Min: maxFixedExtent + 1, Max: maxCommonSize}, {Min: maxFixedExtent + 1, Max: array.MaxNumbers}, {Min: -maxCommonSize, Max: maxCommonSize},
	}
	looseExtentClasses = []ir.Range{{Min: 2, Max: maxCommonSize}, {Min: 2, Max: array.MaxNumbers}}
	looseClasses       = []ir.Range{{Min: 0, Max: maxCommonSize}, {Min: -maxCommonSize, Max: maxCommonSize}, {Min: 0, Max: array.MaxNumbers}}
)

// step leads from an input, or from nothing, to another.
type step struct {
	origin   Origin
	index    int
	name     string
	constant value.Value
}

// PartPath names a part of the input. It is the same for the same input of another translation of the region.
func (in *Input) PartPath(part int) string { return in.path + "#" + strconv.Itoa(part) }

// forget drops the values that the inputs below in were translated for, which may be large.
func (in *Input) forget() {
	for _, child := range in.children {
		child.forget()
	}
	in.sample, in.children = value.Value{}, nil
}

// Fetch finds the input's value, given its parent's.
func (in *Input) Fetch(parent value.Value, slots, operands []value.Value) value.Value {
	switch in.Origin {
	case FromSlot:
		return slots[in.Index]
	case FromOperand:
		return operands[in.Index]
	case FromCapture:
		return parent.Closure().Capture(in.Index)
	case FromOverload:
		return value.OfFunction(value.Candidates(parent)[in.Index])
	case FromItem:
		if items := parent.Cell().Items; in.Index < len(items) {
			return items[in.Index]
		}
		return value.Value{}
	case FromField:
		var v value.Value
		if host := parent.Host(); host != nil {
			v, _ = host.Field(in.Name)
		} else {
			v, _ = parent.Object().Get(in.Name)
		}
		return v
	default:
		return in.Constant
	}
}

// input returns the input that a step leads to. It is the same in every pass.
func (l *lowerer) input(parent *Input, s step) *Input {
	from := parent
	if from == nil {
		from = &l.roots
	}
	in := from.children[s]
	if in == nil {
		in = &Input{Origin: s.origin, Parent: parent, Index: s.index, Name: s.name, Constant: s.constant}
		in.path = fmt.Sprintf("%s/%d.%d%s", from.path, s.origin, s.index, s.name)
		in.sample = in.Fetch(from.sample, l.region.Frame.Slots, l.region.Operands)
		if from.children == nil {
			from.children = map[step]*Input{}
		}
		from.children[s] = in
	}
	return in
}

// fetched makes sure that the program's caller finds an input.
func (l *lowerer) fetched(in *Input) {
	if in.Position < len(l.calling.Inputs) && l.calling.Inputs[in.Position] == in {
		return
	}
	if in.Parent != nil {
		l.load(in.Parent)
	}
	in.Position, in.Guard = len(l.calling.Inputs), Guard{}
	l.calling.Inputs = append(l.calling.Inputs, in)
}

// load returns what s stands for, looking at it first if it is an input.
func (l *lowerer) load(s symbol) symbol {
	in, ok := s.(*Input)
	if !ok {
		return s
	}
	loaded, known := l.loaded[in]
	if !known {
		if l.fetched(in); !in.Checked {
			l.specialise(in)
		}
		loaded = l.symbolOf(in)
		l.loaded[in] = loaded
	}
	return loaded
}

// specialise decides what the code takes for granted about an input.
func (l *lowerer) specialise(in *Input) {
	v, loose := in.sample, l.Loose(in.PartPath(0)) || l.boundsSlice(in)
	in.Guard = Guard{Checked: true, Kind: v.Kind()}
	switch v.Kind() {
	case value.NumberKind:
		in.Elem, in.Parts = v.Elem(), l.numberParts(in, loose)
	case value.ArrayKind:
		in.Elem, in.Short = v.Array().Elem(), v.IsShort()
		in.Buffer = l.bufferPart(v.Array().Storage(), in.Elem.Part())
		in.Parts = l.extentParts(in)
	case value.CellKind:
		in.CellElem, in.Parts = v.Cell().Elem, l.extentParts(in)
		if in.boxed || l.boxesCells {
			in.Boxed, in.Buffer = l.boxedForm(in), l.bufferPart(v.Cell(), array.Int64)
		}
	case value.ObjectKind:
		if in.Class = v.Object().Class; in.boxed || l.objectLayout(v.Object().Class, v.Object().Names).stored {
			in.Boxed, in.Buffer = l.boxedForm(in), l.bufferPart(v.Object(), array.Int64)
		}
	case value.FunctionKind:
		if in.Candidates = len(value.Candidates(v)); in.Candidates == 0 {
			in.Same = v
		} else if in.Repeats = l.functions[v]; in.Repeats == nil {
			l.functions[v] = in
		}
		if v.Closure() != nil {
			in.Func = v.Closure().Func
		}
	case value.StringKind:
		if !loose {
			in.Same = v
		}
	case value.TypeKind, value.NullKind:
		in.Same = v
	}
}

func (l *lowerer) numberParts(in *Input, loose bool) []Part {
	n := in.sample.Number()
	t := numeric.PartType(n.Elem)
	x := n.Float64()
	whole := x == math.Trunc(x) && (x != 0 || !math.Signbit(x))
	switch {
	case n.Elem.IsComplex():
		return []Part{l.passed(t, n.Re), l.passed(t, n.Im)}
	case in.Origin == FromConstant, in.structural && !loose && (x == 0.5 || whole && (math.Abs(x) <= maxFixedNumber || l.isTinyExtent(x))):
		return []Part{{Role: Fixed, Bits: n.Re}}
	case in.structural && whole && math.Abs(x) <= maxCommonSize && (n.Elem == array.Int32 || n.Elem.IsFloat() && !loose):
		return []Part{l.sizePart(int64(x), loose)}
	case in.structural && n.Elem == array.Int32 && x > 0 && x <= array.MaxNumbers:
		return []Part{l.sizePart(int64(x), loose)}
	}
	return []Part{l.passed(t, n.Re)}
}

func isTiny(v value.Value) bool { return v.Len() > 0 && v.Len() <= maxTinyLength }

// isTinyExtent reports whether a number is an extent of a tiny array at hand, and so probably bounds a loop over it.
func (l *lowerer) isTinyExtent(x float64) bool {
	return x <= maxTinyLength && slices.ContainsFunc(l.region.Frame.Slots, func(v value.Value) bool {
		return v.Kind() == value.ArrayKind && isTiny(v) && slices.Contains(v.Shape(), int(x))
	})
}

// extentParts fixes the small extents, and all those of a tiny array. Whether an extent is 1 is always fixed.
func (l *lowerer) extentParts(in *Input) []Part {
	parts, tiny := make([]Part, len(in.sample.Shape())), isTiny(in.sample)
	for d, extent := range in.sample.Shape() {
		switch loose := l.Loose(in.PartPath(d)) && !in.Short; {
		case extent <= 1, !loose && (extent <= maxFixedExtent || tiny || extent <= maxFixedDepth && in.sample.Len() >= extent*leastLayer):
			parts[d] = Part{Role: Fixed, Bits: ir.Bits(extent)}
		case loose:
			parts[d] = l.boundedPart(int64(extent), looseExtentClasses)
		default:
			parts[d] = l.sizePart(int64(extent), false)
		}
	}
	return parts
}

// sizePart passes a whole number. Sizes that are equal now become one argument, which lets the passes
// see that a loop stays inside an array.
func (l *lowerer) sizePart(n int64, loose bool) Part {
	if loose {
		return l.boundedPart(n, looseClasses)
	}
	if arg, seen := l.sizes[n]; seen {
		return Part{Role: Repeated, Arg: arg}
	}
	part := l.boundedPart(n, sizeClasses)
	l.sizes[n] = part.Arg
	return part
}

func (l *lowerer) boundedPart(n int64, classes []ir.Range) Part {
	for _, class := range classes {
		if class.Min <= n && n <= class.Max {
			return Part{Role: Bounded, Range: class, Arg: l.newArgument(argument{t: ir.I32, sample: ir.Bits(n), bounds: &class})}
		}
	}
	panic("lower: a size fits no class")
}

func (l *lowerer) passed(t ir.Type, sample ir.Bits) Part {
	return Part{Role: Passed, Arg: l.newArgument(argument{t: t, sample: sample})}
}

// bufferPart passes memory, once for all the inputs that share it.
func (l *lowerer) bufferPart(identity any, elem array.Elem) Part {
	if arg, seen := l.buffers[identity]; seen {
		return Part{Role: Repeated, Arg: arg}
	}
	part := l.passed(ir.BufferOf(elem), 0)
	l.buffers[identity] = part.Arg
	return part
}

// argument is a parameter of the entry function.
type argument struct {
	t      ir.Type
	bounds *ir.Range
	sample ir.Bits
	input  *Input // that it first came from
}

func (l *lowerer) newArgument(a argument) int {
	a.input = l.calling.Inputs[len(l.calling.Inputs)-1]
	l.arguments = append(l.arguments, a)
	l.parameter(l.entry, len(l.arguments)-1)
	return len(l.arguments) - 1
}

// parameter returns an argument of the entry function as a unit sees it. Any other unit gets it from its callers.
func (l *lowerer) parameter(u *unit, arg int) *ir.Value {
	param := u.parameters[arg]
	if param == nil {
		a := l.arguments[arg]
		if param = u.b.Param(a.t); a.bounds != nil {
			param.Range = *a.bounds
		}
		u.parameters[arg], l.argumentOf[param] = param, arg
		u.borrowed = append(u.borrowed, arg)
	}
	return param
}

// partOf returns what gives the parts of an input as values of a type.
func (l *lowerer) partOf(t ir.Type) func(Part) *ir.Value {
	return func(p Part) *ir.Value {
		if p.Role == Fixed {
			return l.b.Const(t, p.Bits)
		}
		return l.b.Convert(t, l.parameter(l.unit, p.Arg))
	}
}

func (l *lowerer) symbolOf(in *Input) symbol {
	switch {
	case in.Kind == value.Undefined:
		return nil
	case in.Repeats != nil:
		return in.Repeats
	case in.Same.IsDefined():
		return constant{in.Same}
	case in.Kind == value.NumberKind:
		return numeric.TermOf(numeric.ValueElem(in.Elem), mapped(in.Parts, l.partOf(numeric.PartType(in.Elem)))...)
	case in.Kind == value.ArrayKind:
		return &dense{arrayHeader{elem: in.Elem, extents: mapped(in.Parts, l.partOf(ir.I32))}, l.parameter(l.unit, in.Buffer.Arg)}
	case in.Boxed != nil && in.Kind == value.CellKind:
		return &boxedCell{in.Boxed.Layout, l.parameter(l.unit, in.Buffer.Arg), mapped(in.Parts, l.partOf(ir.I32))}
	case in.Boxed != nil:
		return boxedObject{in.Boxed.Layout, l.parameter(l.unit, in.Buffer.Arg), l.b.Bool(true)}
	}
	return in
}

// read is load for the value of an expression: a short vector is copied to registers.
func (l *lowerer) read(s symbol) symbol {
	loaded := l.load(s)
	if in, ok := s.(*Input); ok && in.Short {
		return l.shortOf(loaded.(*dense))
	}
	return l.unspilled(loaded)
}

// known returns a value that is the same for the whole run.
func (l *lowerer) known(v value.Value, name string) symbol {
	switch v.Kind() {
	case value.NumberKind:
		return numeric.Const(l.b, v.Number())
	case value.StringKind, value.TypeKind, value.NullKind:
		return constant{v}
	case value.FunctionKind:
		if value.Candidates(v) == nil {
			return constant{v}
		}
	}
	return l.read(l.input(nil, step{origin: FromConstant, name: name, constant: v}))
}

// wantConstant asks that the numbers from which values are computed be constants, or at least sizes.
func (l *lowerer) wantConstant(values ...*ir.Value) {
	for _, v := range values {
		if l.wanted[v] {
			continue
		}
		l.wanted[v] = true
		if arg, ok := l.argumentOf[v]; ok {
			if in := l.arguments[arg].input; in.Kind == value.NumberKind && !in.structural {
				in.structural, l.restart = true, true
			}
		} else if v.Op.IsPure() {
			l.wantConstant(v.Args...)
		}
	}
}
