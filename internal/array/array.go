// Package array provides dense row-major arrays and the allocator behind them.
//
// An Array is a shape over a Storage. Code reaches the elements only by acquiring them with Read,
// Write or Overwrite, which is where a device that keeps its own copy learns what to transfer.
package array

import (
	"fmt"
	"slices"
	"unsafe"
)

// MaxNumbers is the most real numbers that one array holds. It leaves a margin below 2^31, so that
// compiled code can add a small displacement to a 32-bit offset without wrapping.
const MaxNumbers = 2_000_000_000

// Array is a dense row-major array. Its shape never changes.
type Array struct {
	elem    Elem
	shape   []int
	length  int
	storage *Storage
}

const smallSize = 32

// small is a short vector with all its parts in one allocation. Interpreted kernels make one for
// each position and each pixel.
type small struct {
	array   Array
	storage Storage
	shape   [2]int
	words   [smallSize / 8]uint64
}

// New returns a zero-filled array, or an error if the shape is negative or too large.
func New(elem Elem, shape ...int) (*Array, error) {
	length, err := Count(elem, shape)
	if err != nil {
		return nil, err
	}
	if size := length * elem.Size(); size <= smallSize && len(shape) == 2 {
		s := &small{shape: [2]int(shape)}
		s.storage.bytes = unsafe.Slice((*byte)(unsafe.Pointer(&s.words)), smallSize)[:size]
		s.array = Array{elem, s.shape[:], length, &s.storage}
		return &s.array, nil
	}
	storage, err := Allocate(length * elem.Size())
	if err != nil {
		return nil, err
	}
	return &Array{elem, slices.Clone(shape), length, storage}, nil
}

// Over returns an array on existing storage, which must be large enough.
func Over(storage *Storage, elem Elem, shape ...int) *Array {
	length, err := Count(elem, shape)
	if err != nil || length*elem.Size() > storage.Size() {
		panic(fmt.Sprintf("array: %v %v does not fit in %d bytes", shape, elem, storage.Size()))
	}
	return &Array{elem, slices.Clone(shape), length, storage}
}

// Count returns the number of elements in a shape, or says why no array can have it.
func Count(elem Elem, shape []int) (int, error) {
	numbers := float64(elem.Size() / elem.Part().Size())
	length := 1
	for _, extent := range shape {
		if extent < 0 {
			return 0, NegativeSize(shape)
		}
		if extent > MaxNumbers {
			return 0, TooLarge(shape)
		}
		numbers *= float64(extent)
		length *= extent
	}
	if numbers > MaxNumbers {
		return 0, TooLarge(shape)
	}
	return length, nil
}

// NegativeSize returns the error for a shape with a negative extent.
func NegativeSize(shape []int) error {
	return fmt.Errorf("cannot make an array of size %s: an extent is negative", FormatShape(shape))
}

// TooLarge returns the error for a shape of more than MaxNumbers.
func TooLarge(shape []int) error {
	return fmt.Errorf("cannot allocate an array of size %s: the limit is %d numbers", FormatShape(shape), MaxNumbers)
}

// FormatShape writes extents as messages show them: 480x640x3.
func FormatShape(shape []int) string {
	text := ""
	for d, extent := range shape {
		if d > 0 {
			text += "x"
		}
		text += fmt.Sprint(extent)
	}
	return text
}

// Elem returns the element type.
func (a *Array) Elem() Elem { return a.elem }

// Shape returns the extents. The caller must not change them.
func (a *Array) Shape() []int { return a.shape }

// Extent returns the size of dimension d, which is 1 beyond the rank.
func (a *Array) Extent(d int) int {
	if d < len(a.shape) {
		return a.shape[d]
	}
	return 1
}

// Len returns the number of elements.
func (a *Array) Len() int { return a.length }

// Storage returns the memory behind the array. Arrays alias exactly when their storage is the same.
func (a *Array) Storage() *Storage { return a.storage }

// Read acquires the elements for reading. T is the Go type of Elem, or of its Part.
func Read[T Number](a *Array) []T { return elements[T](a, ForRead) }

// Write acquires the elements for reading and writing.
func Write[T Number](a *Array) []T { return elements[T](a, ForWrite) }

// Overwrite acquires the elements for a caller that sets every one of them.
func Overwrite[T Number](a *Array) []T { return elements[T](a, ForOverwrite) }

func elements[T Number](a *Array, access Access) []T {
	var element T
	bytes := a.storage.Acquire(access)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), a.length*a.elem.Size()/int(unsafe.Sizeof(element)))
}

// Hollow returns an array that has a type and a shape, but only one element of memory. It stands in for a real
// one in code that asks what kind of array it is.
func Hollow(elem Elem, shape ...int) *Array {
	length := 1
	for _, extent := range shape {
		length = min(length*extent, MaxNumbers)
	}
	return &Array{elem, slices.Clone(shape), length, &Storage{bytes: make([]byte, elem.Size())}}
}
