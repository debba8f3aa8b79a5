package ir

import (
	"iter"
	"slices"

	"github.com/blazar-lang/blazar/internal/source"
)

// Module is a set of functions. The first is the entry.
type Module struct {
	Funcs []*Func
	// ExactFailures asks that a failure leave memory just as running in order would, because the program goes on.
	ExactFailures bool
	// SealedServices promises that a service touches no array but those that it is given.
	SealedServices bool
	// ParamsSurvive says that the entry's buffers may be read after a failure or an interruption. They may
	// then be some stores behind or ahead, but must not have been left out as temporaries.
	ParamsSurvive bool
}

// NewFunc adds an empty function. Its parameters and body come from a Builder.
func (m *Module) NewFunc(name string, results ...Type) *Func {
	f := &Func{Name: name, Results: results, DisjointParams: len(m.Funcs) == 0}
	m.Funcs = append(m.Funcs, f)
	return f
}

// Func is a function. Its body's parameters are its own, and the body yields its results.
type Func struct {
	Name    string
	Site    *source.Site
	Results []Type
	Body    *Block
	// DisjointParams promises that a buffer parameter which is written overlaps no other.
	DisjointParams bool
	// Shared keeps a large function that is called from many places out of line.
	Shared bool
	// Isolated records that a call touches no memory of its caller, and uses no service.
	Isolated bool

	numValues int32
}

// NumValues returns a bound on the IDs of the function's values, for side tables.
func (f *Func) NumValues() int { return int(f.numValues) }

// Insert puts an operation at a position in a finished block. It has the type of its operand, if it has one.
func (f *Func) Insert(block *Block, at int, op Op, args ...*Value) *Value {
	v := &Value{Op: op, ID: f.numValues, Args: args, Site: block.End.Site, Block: block}
	if len(args) > 0 {
		v.Type = args[0].Type
	}
	block.Values = slices.Insert(block.Values, at, v)
	f.numValues++
	return v
}

// Block is a list of operations that run in order.
type Block struct {
	Params []*Value
	Values []*Value
	End    *Value
	Owner  *Value // nil for a function's body
	Parent *Block
	Depth  int
}

// Value is an operation and, unless it has Results, also the value that it computes.
type Value struct {
	Op      Op
	Type    Type
	ID      int32
	Args    []*Value
	Int     int64
	Aux     any
	Range   Range // holds for a scalar integer wherever it is defined
	Site    *source.Site
	Block   *Block // where it is defined
	Blocks  []*Block
	Results []*Value
	Owner   *Value // the operation of a result; the scope that a break leaves
}

// IsBuffer reports whether v is a buffer.
func (v *Value) IsBuffer() bool { return v.Type.Kind == KindBuffer }

// IsConst reports whether v is a constant, the same in every lane.
func (v *Value) IsConst() bool { return v.Op == OpConst }

// IsInt reports whether v is the integer constant n.
func (v *Value) IsInt(n int64) bool { return v.Op == OpConst && v.Type.IsInt() && v.Int == n }

// IsTrue reports whether v is the constant true.
func (v *Value) IsTrue() bool { return v.Op == OpConst && v.Type.IsTruth() && v.Int != 0 }

// IsFalse reports whether v is the constant false.
func (v *Value) IsFalse() bool { return v.Op == OpConst && v.Type.IsTruth() && v.Int == 0 }

// Float returns the value of a float constant.
func (v *Value) Float() float64 { return Bits(v.Int).Float(v.Type) }

// Uses reports whether x is an operand of v.
func (v *Value) Uses(x *Value) bool { return slices.Contains(v.Args, x) }

// ComesFrom reports whether v matches, or at most so many pure operations lead to it from a value that does.
func (v *Value) ComesFrom(steps int, matches func(*Value) bool) bool {
	return matches(v) || steps > 0 && v.Op.IsPure() &&
		slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.ComesFrom(steps-1, matches) })
}

// IsLookup reports whether v is a service marked as a Lookup.
func (v *Value) IsLookup() bool { return v.Op == OpService && v.Aux != nil }

// IsLoop reports whether v is a `for` or a `loop`.
func (v *Value) IsLoop() bool { return v.Op == OpFor || v.Op == OpLoop }

// Body returns the only block of a `for`, `loop`, `scope` or atomic.
func (v *Value) Body() *Block { return v.Blocks[0] }

// Index returns the counter of a `for`.
func (v *Value) Index() *Value { return v.Body().Params[0] }

// Carried returns the parameters that a `for` or `loop` passes from one iteration to the next.
func (v *Value) Carried() []*Value {
	if v.Op == OpFor {
		return v.Body().Params[1:]
	}
	return v.Body().Params
}

// Initial returns the first values of Carried.
func (v *Value) Initial() []*Value {
	if v.Op == OpFor {
		return v.Args[2:]
	}
	return v.Args
}

// Arriving returns the values that the yields and breaks of a construct give for its k-th result or carried value.
func (v *Value) Arriving(k int) []*Value {
	var values []*Value
	for _, block := range v.Blocks {
		if block.End.Op == OpYield {
			values = append(values, block.End.Args[k])
		}
	}
	if v.Op == OpScope {
		for exit := range v.Body().All() {
			if exit.Op == OpBreak && exit.Owner == v {
				values = append(values, exit.Args[k])
			}
		}
	}
	return values
}

// Schedule returns the schedule of a `for`.
func (v *Value) Schedule() Schedule { return Schedule(v.Int) }

// Sharing returns who else may update the element of an atomic.
func (v *Value) Sharing() Sharing { return Sharing(v.Int) }

// Reduction returns the operation that combines a carried value across iterations, or OpInvalid.
func (v *Value) Reduction() Op { return Op(v.Int) }

// IsParallel reports whether v is a `for` whose iterations may run in any order.
func (v *Value) IsParallel() bool {
	if v.Op != OpFor || v.Schedule() < Parallel {
		return false
	}
	for _, carried := range v.Carried() {
		if carried.Reduction() == OpInvalid {
			return false
		}
	}
	return true
}

// MakeSerial makes a `for` run in order.
func (v *Value) MakeSerial() {
	v.Int = int64(Serial)
	for _, carried := range v.Carried() {
		carried.Int = int64(OpInvalid)
	}
}

// CountedBy returns the `for` whose counter v is, or nil.
func (v *Value) CountedBy() *Value {
	if v.Op == OpParam && v.Block.Owner != nil && v.Block.Owner.Op == OpFor && v.Block.Params[0] == v {
		return v.Block.Owner
	}
	return nil
}

// IsAccess reports whether v is a load, store or atomic.
func (v *Value) IsAccess() bool { return v.Op == OpLoad || v.Op == OpStore || v.Op == OpAtomic }

// View returns the view of an access.
func (v *Value) View() *Value { return v.Args[0] }

// Buffer returns the buffer of an access.
func (v *Value) Buffer() *Value { return v.Args[0].Args[0] }

// Extents returns the extents of a view.
func (v *Value) Extents() []*Value { return v.Args[1:] }

// Predicate returns the condition of an access.
func (v *Value) Predicate() *Value { return v.Args[1] }

// Indices returns the indices of an access.
func (v *Value) Indices() []*Value { return v.Args[2 : 2+len(v.View().Extents())] }

// Stored returns the value that a store writes.
func (v *Value) Stored() *Value { return v.Args[len(v.Args)-1] }

// Callee returns the function of a call.
func (v *Value) Callee() *Func { return v.Aux.(*Func) }

// Encloses reports whether inner is b or is nested in it.
func (b *Block) Encloses(inner *Block) bool {
	for inner.Depth > b.Depth {
		inner = inner.Parent
	}
	return inner == b
}

// Defines reports whether v is defined in b or in a block nested in it.
func (b *Block) Defines(v *Value) bool { return b.Encloses(v.Block) }

// All visits the operations and terminators of b and its nested blocks, each construct before its contents.
func (b *Block) All() iter.Seq[*Value] {
	return func(yield func(*Value) bool) { b.walk(yield) }
}

func (b *Block) walk(yield func(*Value) bool) bool {
	for _, v := range b.Values {
		if !yield(v) {
			return false
		}
		for _, inner := range v.Blocks {
			if !inner.walk(yield) {
				return false
			}
		}
	}
	return yield(b.End)
}

// Find returns the first operation in b or its nested blocks that matches, or nil.
func (b *Block) Find(matches func(*Value) bool) *Value {
	for v := range b.All() {
		if matches(v) {
			return v
		}
	}
	return nil
}

// Holds reports whether an operation, or any in its blocks, matches.
func (v *Value) Holds(matches func(*Value) bool) bool {
	return matches(v) || slices.ContainsFunc(v.Blocks, func(b *Block) bool { return b.Find(matches) != nil })
}

// Size returns the number of operations in b and its nested blocks.
func (b *Block) Size() int {
	size := len(b.Values)
	for _, v := range b.Values {
		for _, inner := range v.Blocks {
			size += inner.Size()
		}
	}
	return size
}

// Escape returns a break that leaves b for a scope around it, or nil.
func (b *Block) Escape() *Value {
	return b.Find(func(v *Value) bool { return v.Op == OpBreak && !b.Defines(v.Owner) })
}

// TypesOf lists the types of values.
func TypesOf(values []*Value) []Type {
	types := make([]Type, len(values))
	for i, v := range values {
		types[i] = v.Type
	}
	return types
}

// Remark is a decision of the compiler about a loop or statement, for `blazar explain`.
type Remark struct {
	Site *source.Site
	Text string
}
