package value

import "unsafe"

// WithRoom returns a new T and count zero Values for it to keep. A few share its allocation.
func WithRoom[T any](count int) (*T, []Value) {
	var made *T
	var room []Value
	switch count {
	case 0:
		return new(T), nil
	case 1:
		made, room = together[T, [1]Value]()
	case 2:
		made, room = together[T, [2]Value]()
	case 3:
		made, room = together[T, [3]Value]()
	case 4:
		made, room = together[T, [4]Value]()
	default:
		return new(T), make([]Value, count)
	}
	return made, room
}

func together[T any, R [1]Value | [2]Value | [3]Value | [4]Value]() (*T, []Value) {
	both := new(struct {
		owner T
		room  R
	})
	return &both.owner, unsafe.Slice(&both.room[0], len(both.room))
}
