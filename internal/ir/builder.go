package ir

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/source"
)

// Builder emits the body of one function.
type Builder struct {
	Func *Func
	// Site is given to the operations that follow.
	Site *source.Site

	block  *Block
	shared valueSet
	facts  facts
	values []Value  // slab
	args   []*Value // slab
	// operands is a stack for the values that are being folded, most of which are never kept.
	operands []*Value
}

// NewBuilder starts a new body for f. Values of an earlier body stay readable.
func NewBuilder(f *Func) *Builder {
	f.Body, f.numValues = &Block{}, 0
	return &Builder{Func: f, Site: f.Site, block: f.Body}
}

// Param adds a parameter to the function.
func (b *Builder) Param(t Type) *Value { return b.newParam(b.Func.Body, t) }

// BoundedParam adds an integer parameter that callers keep within r.
func (b *Builder) BoundedParam(t Type, r Range) *Value {
	param := b.Param(t)
	param.Range = r
	return param
}

// Finish ends the function with its results.
func (b *Builder) Finish(results ...*Value) { b.terminate(OpYield, results, nil) }

// Block returns the block that receives operations which stay in place.
func (b *Builder) Block() *Block { return b.block }

// Const returns a constant of any type.
func (b *Builder) Const(t Type, bits Bits) *Value {
	return b.share(&Value{Op: OpConst, Type: t, Int: int64(bits)})
}

// Zero returns 0, false or an empty buffer.
func (b *Builder) Zero(t Type) *Value { return b.Const(t, 0) }

// Int returns the i32 n.
func (b *Builder) Int(n int) *Value { return b.IntOf(I32, int64(n)) }

// IntOf returns n in the integer type t.
func (b *Builder) IntOf(t Type, n int64) *Value { return b.Const(t, IntBits(t, n)) }

// Float returns x in the float type t.
func (b *Builder) Float(t Type, x float64) *Value { return b.Const(t, FloatBits(t, x)) }

// Bool returns a truth value.
func (b *Builder) Bool(truth bool) *Value { return b.Const(Bool, BoolBits(truth)) }

// Pure returns the value of a pure operation, in its simplest form. Methods such as Add are shorthands for it.
func (b *Builder) Pure(op Op, t Type, immediate int64, aux any, args ...*Value) *Value {
	start := len(b.operands)
	b.operands = append(b.operands, args...)
	defer func() { b.operands = b.operands[:start] }()
	v := Value{Op: op, Type: t, Int: immediate, Aux: aux, Args: slices.Clip(b.operands[start:])}
	if len(args) == 2 && (op.IsCommutative() || t.IsInt() && (op == OpMin || op == OpMax)) && comesAfter(args[0], args[1]) {
		v.Args[0], v.Args[1] = args[1], args[0]
	}
	if simpler := b.fold(&v); simpler != nil {
		return simpler
	}
	return b.share(&v)
}

// comesAfter orders commutative operands: by age, with constants last.
func comesAfter(x, y *Value) bool {
	if x.IsConst() != y.IsConst() {
		return x.IsConst()
	}
	return x.ID > y.ID
}

// share returns the existing value that equals wanted, or places a new one as far out as its operands allow.
func (b *Builder) share(wanted *Value) *Value {
	slot := b.shared.find(wanted)
	if *slot != nil {
		return *slot
	}
	v := b.newValue(wanted.Op, wanted.Type, wanted.Args)
	v.Int, v.Aux, v.Block = wanted.Int, wanted.Aux, b.Func.Body
	if v.Type.IsInt() && !v.Type.IsVector() {
		if v.Range = rangeOf(v); v.Range.Min == v.Range.Max && v.Op != OpConst {
			return b.IntOf(v.Type, v.Range.Min)
		}
	}
	for _, arg := range v.Args {
		if arg.Block.Depth > v.Block.Depth {
			v.Block = arg.Block
		}
	}
	v.Block.Values = append(v.Block.Values, v)
	b.shared.insert(slot, v)
	return v
}

// Emit appends an operation that stays in place and has at most one result, exactly as given.
func (b *Builder) Emit(op Op, t Type, immediate int64, aux any, args ...*Value) *Value {
	v := b.newValue(op, t, args)
	v.Int, v.Aux = immediate, aux
	b.block.Values = append(b.block.Values, v)
	return v
}

// EmitCall appends a call, service or exit, and returns its results.
func (b *Builder) EmitCall(op Op, results []Type, immediate int64, aux any, args ...*Value) []*Value {
	return b.addResults(b.Emit(op, Void, immediate, aux, args...), results)
}

// Call calls f, whose body may still be unfinished.
func (b *Builder) Call(f *Func, args ...*Value) []*Value {
	return b.EmitCall(OpCall, f.Results, 0, f, args...)
}

// Service asks the program that runs this code to do something. It may read and write any buffer that it can reach.
func (b *Builder) Service(id int, results []Type, args ...*Value) []*Value {
	return b.EmitCall(OpService, results, int64(id), nil, args...)
}

// Pin returns x as a value that exists only from here on.
func (b *Builder) Pin(x *Value) *Value { return b.PinWithin(x, x.Range) }

// PinWithin is Pin with the promise that here an integer lies within r.
func (b *Builder) PinWithin(x *Value, r Range) *Value {
	if x.isKnown() {
		return x
	}
	pinned := b.Emit(OpPin, x.Type, 0, nil, x)
	if pinned.Range = (Range{max(r.Min, x.Range.Min), min(r.Max, x.Range.Max)}); pinned.Range.Min > pinned.Range.Max {
		pinned.Range = x.Range // control never gets here
	}
	return pinned
}

// Var declares a variable that is zero each time control passes here.
func (b *Builder) Var(t Type) *Value { return b.Emit(OpVar, t, 0, nil) }

// Get reads a variable.
func (b *Builder) Get(variable *Value) *Value { return b.Emit(OpGet, variable.Type, 0, nil, variable) }

// Set assigns a variable.
func (b *Builder) Set(variable, x *Value) { b.Emit(OpSet, Void, 0, nil, variable, x) }

// Barrier waits for the other threads of the block.
func (b *Builder) Barrier() { b.Emit(OpBarrier, Void, 0, nil) }

// slabSize is small because every pass leaves one slab part empty, and touching fresh memory costs more than allocating.
const slabSize = 16

func (b *Builder) newValue(op Op, t Type, args []*Value) *Value {
	if len(b.values) == 0 {
		b.values = make([]Value, slabSize)
	}
	if len(b.args) < len(args) {
		b.args = make([]*Value, max(len(args), 4*slabSize))
	}
	v := &b.values[0]
	*v = Value{Op: op, Type: t, ID: b.Func.numValues, Site: b.Site, Block: b.block, Range: fullRange(t)}
	v.Args = slices.Clip(b.args[:copy(b.args, args)])
	b.values, b.args = b.values[1:], b.args[len(args):]
	b.Func.numValues++
	return v
}

func (b *Builder) newParam(block *Block, t Type) *Value {
	param := b.newValue(OpParam, t, nil)
	param.Block = block
	block.Params = append(block.Params, param)
	return param
}

func (b *Builder) addResults(owner *Value, types []Type) []*Value {
	for _, t := range types {
		result := b.newValue(OpResult, t, nil)
		result.Owner, result.Block = owner, owner.Block
		owner.Results = append(owner.Results, result)
	}
	return slices.Clone(owner.Results)
}
