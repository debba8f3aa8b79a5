package ir

import (
	"errors"
	"fmt"
	"slices"
)

// A class is the types that may stand in one position of an operation.
type class struct {
	name   string
	admits func(t Type, v *Value) bool
}

func classOf(name string, admits func(Type) bool) class {
	return class{name, func(t Type, _ *Value) bool { return admits(t) }}
}

func exactly(t Type) class { return classOf(t.String(), func(u Type) bool { return u == t }) }

func likeOperand(k int) class {
	return class{fmt.Sprintf("of the type of operand %d", k+1), func(t Type, v *Value) bool { return t == v.Args[k].Type }}
}

func isNumber(t Type) bool { return t.IsInt() || t.IsFloat() }

// isPassable reports whether values of type t may be carried, yielded, passed and kept in variables.
func isPassable(t Type) bool { return t.Kind != KindVoid && t.Kind != KindView }

func totalBits(t Type) int { return t.Bits() * max(int(t.Lanes), 1) }

var (
	aBool, anI32, anI64 = exactly(Bool), exactly(I32), exactly(I64)
	likeFirst           = likeOperand(0)

	aNumber    = classOf("a number", isNumber)
	anInteger  = classOf("an integer", Type.IsInt)
	aFloat     = classOf("a float", Type.IsFloat)
	i32Lanes   = classOf("i32 in each lane", func(t Type) bool { return t.Kind == KindI32 })
	aBitSet    = classOf("an integer or a truth value", func(t Type) bool { return t.IsInt() || t.IsTruth() })
	aScalar    = classOf("a scalar", func(t Type) bool { return (isNumber(t) || t == Bool) && !t.IsVector() })
	aVector    = classOf("a vector", Type.IsVector)
	aMask      = classOf("a mask", func(t Type) bool { return t.IsTruth() && t.IsVector() })
	aBuffer    = classOf("a buffer", func(t Type) bool { return t.Kind == KindBuffer && (t.Elem.IsInteger() || t.Elem.IsFloat()) })
	aView      = classOf("a view", func(t Type) bool { return t.Kind == KindView })
	aPassable  = classOf("a scalar, vector or buffer", isPassable)
	aCondition = class{"a condition for the other operands", func(t Type, v *Value) bool { return t == Bool || t == v.Args[1].Type.Truth() }}
	aLane      = class{"a lane of the result", func(t Type, v *Value) bool { return t == v.Type.Lane() }}
	anElement  = class{"the buffer's element", func(t Type, v *Value) bool { return t == ValueOf(v.Args[0].Type.Elem) }}
	elements   = class{"the buffer's element in each lane", func(t Type, v *Value) bool { return t.Lane() == ValueOf(v.Args[0].Type.Elem) }}
	readMask   = class{"a mask for the result", func(t Type, v *Value) bool { return t == v.Type.Truth() }}
	writeMask  = class{"a mask for the value", func(t Type, v *Value) bool { return t == v.Args[2].Type.Truth() }}
	converted  = class{"a number with the operand's lanes", func(t Type, v *Value) bool { return isNumber(t) && t.Lanes == v.Args[0].Type.Lanes }}
	recast     = class{"as wide as the operand", func(t Type, v *Value) bool {
		return isPassable(t) && t != Bool && totalBits(t) == totalBits(v.Args[0].Type)
	}}
	widened = class{"half as many lanes, of 64 bits", func(t Type, v *Value) bool {
		return t.Bits() == 64 && v.Args[0].Type.Bits() == 32 && 2*t.Lanes == v.Args[0].Type.Lanes
	}}
	narrowed = class{"twice as many lanes, of 32 bits", func(t Type, v *Value) bool {
		return t.Bits() == 32 && v.Args[0].Type.Bits() == 64 && t.Lanes == 2*v.Args[0].Type.Lanes
	}}
)

// signature gives the operands and the type of an operation. Without implies or gives, its type is void.
type signature struct {
	operands []class
	rest     *class            // of any further operands
	implies  func(*Value) Type // the type, where the operands settle it
	gives    *class            // the possible types, where they do not
	blocks   int
}

func typeOfFirst(v *Value) Type    { return v.Args[0].Type }
func typeOfSecond(v *Value) Type   { return v.Args[1].Type }
func truthOfFirst(v *Value) Type   { return v.Args[0].Type.Truth() }
func laneOfFirst(v *Value) Type    { return v.Args[0].Type.Lane() }
func elementOfFirst(v *Value) Type { return ValueOf(v.Args[0].Type.Elem) }
func viewOfFirst(v *Value) Type    { return Type{Kind: KindView, Elem: v.Args[0].Type.Elem} }

func always(t Type) func(*Value) Type { return func(*Value) Type { return t } }

// closed is the signature of an operation whose n operands and result share a type.
func closed(c class, n int) signature {
	return signature{operands: []class{c, likeFirst, likeFirst}[:n], implies: typeOfFirst}
}

func comparing(c class) signature {
	return signature{operands: []class{c, likeFirst}, implies: truthOfFirst}
}

var signatures = [opCount]signature{
	OpYield: {rest: &aPassable}, OpBreak: {rest: &aPassable},

	OpConst: {gives: &aPassable},
	OpAdd:   closed(aNumber, 2), OpSub: closed(aNumber, 2), OpMul: closed(aNumber, 2), OpDiv: closed(aNumber, 2),
	OpRem: closed(anInteger, 2), OpMulHigh: closed(i32Lanes, 2), OpNeg: closed(aNumber, 1), OpAbs: closed(aNumber, 1),
	OpMin: closed(aNumber, 2), OpMax: closed(aNumber, 2), OpLesser: closed(aFloat, 2), OpGreater: closed(aFloat, 2),
	OpFMA: closed(aFloat, 3), OpSqrt: closed(aFloat, 1), OpFloor: closed(aFloat, 1), OpCeil: closed(aFloat, 1),
	OpTrunc: closed(aFloat, 1), OpRoundEven: closed(aFloat, 1),
	OpAnd: closed(aBitSet, 2), OpOr: closed(aBitSet, 2), OpXor: closed(aBitSet, 2), OpNot: closed(aBitSet, 1),
	OpShl: closed(anInteger, 2), OpShr: closed(anInteger, 2), OpShrU: closed(anInteger, 2),
	OpEq: comparing(aNumber), OpNe: comparing(aNumber), OpLt: comparing(aNumber), OpLe: comparing(aNumber),
	OpWithin: comparing(i32Lanes), OpMirror: closed(i32Lanes, 2), OpWrap: closed(i32Lanes, 2),
	OpSelect:  {operands: []class{aCondition, aPassable, likeOperand(1)}, implies: typeOfSecond},
	OpConvert: {operands: []class{aNumber}, gives: &converted},
	OpBitcast: {operands: []class{aPassable}, gives: &recast},
	OpMath:    {operands: []class{aFloat}, rest: &likeFirst, implies: typeOfFirst},
	OpView:    {operands: []class{aBuffer}, rest: &anI32, implies: viewOfFirst},

	OpPin:     closed(aPassable, 1),
	OpVar:     {gives: &aPassable},
	OpGet:     closed(aPassable, 1),
	OpSet:     {operands: []class{aPassable, likeFirst}},
	OpAlloc:   {rest: &anI32, gives: &aBuffer},
	OpLoad:    {operands: []class{aView, aBool}, rest: &anI32, implies: elementOfFirst},
	OpStore:   {operands: []class{aView, aBool}, rest: &anI32},
	OpAtomic:  {operands: []class{aView, aBool}, rest: &anI32, blocks: 1},
	OpHandle:  {operands: []class{aBuffer}, implies: always(I64)},
	OpResolve: {operands: []class{anI64}, gives: &aBuffer},
	OpCheck:   {operands: []class{aBool}, rest: &aScalar},
	OpCall:    {rest: &aPassable},
	OpService: {rest: &aPassable},

	OpIf:    {operands: []class{aBool}, blocks: 2},
	OpFor:   {operands: []class{anI32, anI32}, rest: &aPassable, blocks: 1},
	OpLoop:  {rest: &aPassable, blocks: 1},
	OpScope: {blocks: 1},

	OpLanes:    {gives: &aVector},
	OpSplat:    {operands: []class{aLane}, gives: &aVector},
	OpPack:     {rest: &aLane, gives: &aVector},
	OpExtract:  {operands: []class{aVector}, implies: laneOfFirst},
	OpShuffle:  closed(aVector, 2),
	OpWiden:    {operands: []class{aVector}, gives: &widened},
	OpNarrow:   {operands: []class{aVector, likeFirst}, gives: &narrowed},
	OpMaskBits: {operands: []class{aMask}, implies: always(I32)},
	OpAny:      {operands: []class{aMask}, implies: always(Bool)},
	OpAll:      {operands: []class{aMask}, implies: always(Bool)},
	OpLowBit:   closed(anI32, 1),
	OpOffset:   {operands: []class{aBuffer, anI64}, implies: typeOfFirst},

	OpPrefetch:    {operands: []class{aBuffer, anI64}},
	OpProbe:       {gives: &aBuffer},
	OpRead:        {operands: []class{aBuffer, anI64}, rest: &readMask, gives: &elements},
	OpWrite:       {operands: []class{aBuffer, anI64, elements}, rest: &writeMask},
	OpGather:      {operands: []class{aBuffer, i32Lanes, readMask}, gives: &elements},
	OpAtomicAdd:   {operands: []class{aBuffer, anI64, anElement}, implies: elementOfFirst},
	OpCompareSwap: {operands: []class{aBuffer, anI64, anElement, anElement}, implies: always(Bool)},
	OpStack:       {gives: &aBuffer},
	OpExit:        {rest: &aPassable},
}

// hasShape reports whether v has as many operands, blocks and parameters as its accessors expect.
func hasShape(v *Value) bool {
	s := &signatures[v.Op]
	n := len(v.Args)
	if n < len(s.operands) || n > len(s.operands) && s.rest == nil || slices.Contains(v.Args, nil) || len(v.Blocks) != s.blocks {
		return false
	}
	switch v.Op {
	case OpLoad, OpAtomic:
		return v.View().Op == OpView && n == 1+len(v.View().Args)
	case OpStore:
		return v.View().Op == OpView && n == 2+len(v.View().Args)
	case OpFor:
		return len(v.Body().Params) == n-1
	case OpLoop:
		return len(v.Body().Params) == n
	case OpMath:
		return uint64(v.Int) < uint64(MathFuncCount) && n == MathFunc(v.Int).Arity()
	case OpPack:
		return n == int(v.Type.Lanes)
	case OpRead:
		return n <= 3
	case OpWrite:
		return n <= 4
	}
	return true
}

// impliedType returns the type that v's operands give it, or Void if they leave it open.
func impliedType(v *Value) Type {
	if s := &signatures[v.Op]; s.implies != nil && hasShape(v) {
		return s.implies(v)
	}
	return Void
}

// checkTypes compares an operation that has its shape with its signature.
func checkTypes(v *Value) error {
	s := &signatures[v.Op]
	for k, arg := range v.Args {
		wanted := s.rest
		if k < len(s.operands) {
			wanted = &s.operands[k]
		} else if v.Op == OpStore && k == len(v.Args)-1 {
			wanted = &anElement
		}
		if !wanted.admits(arg.Type, v) {
			return fmt.Errorf("operand %d is %s, but must be %s", k+1, arg.Type, wanted.name)
		}
		if isVariable, wantsVariable := arg.Op == OpVar, k == 0 && (v.Op == OpGet || v.Op == OpSet); isVariable != wantsVariable {
			return errors.New("a variable is the first operand of get and set, and of nothing else")
		}
	}
	if s.gives == nil && v.Type != impliedType(v) {
		return fmt.Errorf("its type is %s, but must be %s", v.Type, impliedType(v))
	}
	if s.gives != nil && !s.gives.admits(v.Type, v) {
		return fmt.Errorf("its type is %s, but must be %s", v.Type, s.gives.name)
	}
	if !hasAttributes(v) {
		return errors.New("its attributes are missing or out of range")
	}
	return nil
}

// hasAttributes reports whether Int and Aux hold what the operation needs.
func hasAttributes(v *Value) bool {
	lanes := int(v.Type.Lanes)
	switch v.Op {
	case OpConst:
		return Bits(v.Int).Canonical(v.Type.Lane()) == Bits(v.Int)
	case OpCheck:
		pieces, ok := v.Aux.([]string)
		return ok && len(pieces) >= len(v.Args)-1
	case OpCall:
		callee, ok := v.Aux.(*Func)
		return ok && callee != nil
	case OpFor:
		return uint64(v.Int) <= uint64(Threads)
	case OpLanes:
		values, ok := v.Aux.([]Bits)
		return ok && len(values) == lanes
	case OpShuffle:
		sources, ok := v.Aux.([]int)
		return ok && len(sources) == lanes && slices.Min(sources) >= -1 && slices.Max(sources) < 2*lanes
	case OpRead, OpWrite:
		bytes, packed := v.Aux.(Packed)
		return !packed || int(bytes) > v.Args[0].Type.Elem.Size() && bytes <= 4
	case OpExtract:
		return uint64(v.Int) < uint64(v.Args[0].Type.Lanes)
	case OpWiden, OpGather, OpIf, OpAlloc:
		return uint64(v.Int) <= 1
	}
	return true
}
