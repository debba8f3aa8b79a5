package ir

import "slices"

// valueSet finds pure values by what they compute. It is an open-addressed table, because operand
// lists cannot be map keys and building one for each lookup would dominate compile time.
type valueSet struct {
	slots []*Value
	count int
}

// find returns the slot that holds a value equal to v, or the empty slot where it belongs.
func (s *valueSet) find(v *Value) **Value {
	if s.slots == nil {
		s.slots = make([]*Value, 128)
	}
	for i := hashOf(v); ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if *slot == nil || computesSame(*slot, v) {
			return slot
		}
	}
}

func (s *valueSet) insert(slot **Value, v *Value) {
	*slot = v
	if s.count++; 2*s.count < len(s.slots) {
		return
	}
	old := s.slots
	s.slots = make([]*Value, 4*len(old))
	for _, member := range old {
		if member != nil {
			*s.find(member) = member
		}
	}
}

func hashOf(v *Value) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	h := (uint64(v.Op)<<8 | uint64(v.Type.Kind)) * multiplier
	h = (h ^ uint64(v.Int) ^ uint64(v.Int)>>32) * multiplier
	for _, arg := range v.Args {
		h = (h ^ uint64(arg.ID)) * multiplier
	}
	if lanes, ok := v.Aux.([]Bits); ok {
		for _, lane := range lanes {
			h = (h ^ uint64(lane)) * multiplier
		}
	}
	return h >> 32
}

func computesSame(x, y *Value) bool {
	if x.Op != y.Op || x.Type != y.Type || x.Int != y.Int || !slices.Equal(x.Args, y.Args) {
		return false
	}
	switch aux := x.Aux.(type) {
	case []Bits:
		return slices.Equal(aux, y.Aux.([]Bits))
	case []int:
		return slices.Equal(aux, y.Aux.([]int))
	}
	return true
}
