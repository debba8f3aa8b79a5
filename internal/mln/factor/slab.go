package factor

import "slices"

// Slab hands out many short slices from few allocations.
type Slab[T any] struct {
	room []T
	last int
}

// Take returns so many zeros.
func (s *Slab[T]) Take(count int) (taken []T) {
	const shortest, longest = 64, 1 << 14
	if count > len(s.room) {
		if count > longest/8 {
			return make([]T, count)
		}
		s.last = min(max(2*s.last, shortest, count), longest)
		s.room = make([]T, s.last)
	}
	taken, s.room = s.room[:count:count], s.room[count:]
	return taken
}

// Clone returns a copy.
func (s *Slab[T]) Clone(values []T) []T { return append(s.Take(len(values))[:0], values...) }

// Push is append for a list that gets very long. It doubles the room, and so copies less.
func Push[T any](list []T, value T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list)+1)
	}
	return append(list, value)
}
