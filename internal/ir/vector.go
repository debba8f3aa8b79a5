package ir

import "slices"

// LaneBits returns one lane of an OpConst or OpLanes.
func (v *Value) LaneBits(lane int) Bits {
	if v.Op == OpLanes {
		return v.Aux.([]Bits)[lane]
	}
	return Bits(v.Int)
}

// Lanes returns a constant vector of numbers or a mask.
func (b *Builder) Lanes(t Type, lanes []Bits) *Value {
	if !slices.ContainsFunc(lanes, func(lane Bits) bool { return lane != lanes[0] }) {
		return b.Const(t, lanes[0])
	}
	return b.share(&Value{Op: OpLanes, Type: t, Aux: slices.Clone(lanes)})
}

// Splat returns the vector of type t that has x in every lane.
func (b *Builder) Splat(t Type, x *Value) *Value { return b.Pure(OpSplat, t, 0, nil, x) }

// Extract returns one lane of a vector of numbers.
func (b *Builder) Extract(x *Value, lane int) *Value {
	return b.Pure(OpExtract, x.Type.Lane(), int64(lane), nil, x)
}

// Shuffle returns the chosen lanes of x followed by y; -1 leaves a lane unspecified.
func (b *Builder) Shuffle(x, y *Value, sources []int) *Value {
	return b.Pure(OpShuffle, x.Type, 0, sources, x, y)
}

// Any returns whether some lane of a mask is true.
func (b *Builder) Any(mask *Value) *Value { return b.Pure(OpAny, Bool, 0, nil, mask) }

// All returns whether every lane of a mask is true.
func (b *Builder) All(mask *Value) *Value { return b.Pure(OpAll, Bool, 0, nil, mask) }

func (v *Value) isKnown() bool { return v.Op == OpConst || v.Op == OpLanes }

func (b *Builder) foldMachine(v *Value) *Value {
	if len(v.Args) == 0 {
		return nil
	}
	x := v.Args[0]
	switch v.Op {
	case OpSplat:
		if x.IsConst() {
			return b.Const(v.Type, Bits(x.Int))
		}
	case OpExtract:
		switch x.Op {
		case OpConst, OpLanes:
			return b.Const(v.Type, x.LaneBits(int(v.Int)))
		case OpSplat:
			return x.Args[0]
		case OpPack:
			return x.Args[v.Int]
		}
	case OpAny, OpAll:
		switch x.Op {
		case OpConst:
			return b.Bool(x.IsTrue())
		case OpLanes:
			return b.Bool(v.Op == OpAny)
		case OpSplat:
			return x.Args[0]
		}
	case OpOffset:
		if v.Args[1].IsInt(0) {
			return x
		}
	case OpWiden:
		return b.foldWiden(v.Type, x, int(v.Int))
	case OpNarrow:
		if y := v.Args[1]; x.Op == OpWiden && y.Op == OpWiden && x.Args[0] == y.Args[0] && x.Int == 0 && y.Int == 1 && x.Args[0].Type == v.Type {
			return x.Args[0]
		}
	case OpShuffle:
		return b.foldShuffle(x, v.Args[1], v.Aux.([]int))
	}
	return nil
}

func (b *Builder) foldWiden(t Type, x *Value, half int) *Value {
	switch {
	case x.isKnown():
		lanes := make([]Bits, t.Lanes)
		for i := range lanes {
			lanes[i] = convert(t, x.Type, x.LaneBits(half*len(lanes)+i))
		}
		return b.Lanes(t, lanes)
	case x.Op == OpSplat:
		return b.Splat(t, b.Convert(t.Lane(), x.Args[0]))
	case x.Op == OpNarrow && t.IsTruth():
		return x.Args[half]
	}
	return nil
}

func (b *Builder) foldShuffle(x, y *Value, sources []int) *Value {
	n := len(sources)
	usesX := slices.ContainsFunc(sources, func(s int) bool { return s >= 0 && s < n })
	usesY := slices.ContainsFunc(sources, func(s int) bool { return s >= n })
	if usesY && (!usesX || x == y) || !usesY && x != y {
		// A shuffle of one vector has it as both operands and names only the first.
		if usesY {
			x = y
		}
		own := make([]int, n)
		for i, s := range sources {
			own[i] = s % n
		}
		return b.Shuffle(x, x, own)
	}
	inPlace := true
	for i, s := range sources {
		inPlace = inPlace && (s < 0 || s == i)
	}
	switch {
	case inPlace, x == y && (x.Op == OpSplat || x.IsConst()):
		return x
	case x.isKnown() && y.isKnown():
		lanes := make([]Bits, n)
		for i, s := range sources {
			if s >= n {
				lanes[i] = y.LaneBits(s - n)
			} else {
				lanes[i] = x.LaneBits(max(s, 0))
			}
		}
		return b.Lanes(x.Type, lanes)
	}
	return nil
}
