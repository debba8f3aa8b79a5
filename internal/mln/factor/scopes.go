package factor

import (
	"encoding/binary"
	"slices"
)

// Scopes numbers lists of variables in the order in which they are first met.
//
// A list is filed with its last variable. Most variables end few, which are then found without hashing, near in memory
// to those found just before.
type Scopes struct {
	// Lists has each by its number.
	Lists [][]int32

	// first has one more than the numbers of the first lists that end in a variable.
	first  [][4]int32
	others map[string]int32
	key    []byte
	slab   Slab[int32]
}

// Find returns the number of a list that is not empty, or -1.
func (s *Scopes) Find(list []int32) int32 {
	last := int(list[len(list)-1])
	if last >= len(s.first) {
		return -1
	}
	for _, filed := range s.first[last] {
		if filed == 0 || slices.Equal(s.Lists[filed-1], list) {
			return filed - 1
		}
	}
	return s.others[string(s.keyOf(list))] - 1
}

// Number is Find, but gives a new list the next number.
func (s *Scopes) Number(list []int32) (number int32, isNew bool) {
	if number = s.Find(list); number >= 0 {
		return number, false
	}
	last := int(list[len(list)-1])
	for len(s.first) <= last {
		s.first = Push(s.first, [4]int32{})
	}
	s.Lists = Push(s.Lists, s.slab.Clone(list))
	if free := slices.Index(s.first[last][:], 0); free >= 0 {
		s.first[last][free] = int32(len(s.Lists))
	} else if s.others == nil {
		s.others = map[string]int32{string(s.keyOf(list)): int32(len(s.Lists))}
	} else {
		s.others[string(s.keyOf(list))] = int32(len(s.Lists))
	}
	return int32(len(s.Lists) - 1), true
}

func (s *Scopes) keyOf(list []int32) []byte {
	s.key = s.key[:0]
	for _, v := range list {
		s.key = binary.LittleEndian.AppendUint32(s.key, uint32(v))
	}
	return s.key
}
