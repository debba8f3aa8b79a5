package linalg

import (
	"math"
	"unsafe"
)

type number interface{ float64 | complex128 }

// Go has no real, imag or complex for a type parameter. These stand in, and compile to as little.

func parts[T number]() int { return int(unsafe.Sizeof(*new(T)) / 8) }

func re[T number](x T) float64 { return *(*float64)(unsafe.Pointer(&x)) }

func im[T number](x T) float64 {
	if unsafe.Sizeof(x) == 8 {
		return 0
	}
	return imag(*(*complex128)(unsafe.Pointer(&x)))
}

// numberOf drops the imaginary part if T is real.
func numberOf[T number](re, im float64) T {
	z := complex(re, im)
	return *(*T)(unsafe.Pointer(&z))
}

func conj[T number](x T) T {
	if unsafe.Sizeof(x) > 8 {
		z := (*[2]float64)(unsafe.Pointer(&x))
		z[1] = -z[1]
	}
	return x
}

// magnitude is within a factor of √2 of the absolute value.
func magnitude[T number](x T) float64 {
	if unsafe.Sizeof(x) == 8 {
		return math.Abs(re(x))
	}
	return math.Abs(re(x)) + math.Abs(im(x))
}

// matrix is a rectangle of rows that lie stride elements apart. It has a pointer and not a slice, because Go keeps only four
// words in registers, and small matrices took a third longer. Its methods check their bounds.
type matrix[T number] struct {
	first                 *T
	rows, columns, stride int
}

// matrixOver lays a matrix over the start of some memory.
func matrixOver[T number](data []T, rows, columns, stride int) matrix[T] {
	return matrix[T]{unsafe.SliceData(data[:rows*stride]), rows, columns, stride}
}

// strideFor starts each row on a cache line, and keeps rows out of each other's cache sets.
func strideFor(columns int) int {
	if columns < lineNumbers {
		return columns
	}
	return (ceilDiv(columns, lineNumbers) | 1) * lineNumbers
}

// newMatrix returns a matrix with unspecified elements.
func newMatrix[T number](w *work, rows, columns int) matrix[T] {
	return matrixOver(uninitialised[T](w, rows*strideFor(columns)), rows, columns, strideFor(columns))
}

func zeroMatrix[T number](w *work, rows, columns int) matrix[T] {
	m := newMatrix[T](w, rows, columns)
	m.clear(w)
	return m
}

func identity[T number](w *work, n int) matrix[T] {
	m := zeroMatrix[T](w, n, n)
	for i := range n {
		m.row(i)[i] = 1
	}
	return m
}

func rowMatrix[T number](x []T) matrix[T] { return matrixOver(x, 1, len(x), len(x)) }

const outOfBounds = "linalg: outside a matrix"

func (m matrix[T]) row(i int) []T {
	if uint(i) >= uint(m.rows) {
		panic(outOfBounds)
	}
	return unsafe.Slice((*T)(unsafe.Add(unsafe.Pointer(m.first), i*m.stride*int(unsafe.Sizeof(*m.first)))), m.columns)
}

// elements returns all from the first element to the last.
func (m matrix[T]) elements() []T {
	return unsafe.Slice(m.first, max(m.rows-1, 0)*m.stride+min(m.rows, 1)*m.columns)
}

// part returns the rows from top up to bottom, and the columns from left up to right.
func (m matrix[T]) part(top, bottom, left, right int) matrix[T] {
	if top|left|(bottom-top)|(right-left)|(m.rows-bottom)|(m.columns-right) < 0 {
		panic(outOfBounds)
	}
	if top == bottom || left == right {
		return matrix[T]{m.first, bottom - top, right - left, 0}
	}
	return matrix[T]{(*T)(unsafe.Add(unsafe.Pointer(m.first), (top*m.stride+left)*int(unsafe.Sizeof(*m.first)))), bottom - top, right - left, m.stride}
}

func (m matrix[T]) address() uint64 { return uint64(uintptr(unsafe.Pointer(m.first))) }

func (m matrix[T]) rowsOf(top, bottom int) matrix[T]    { return m.part(top, bottom, 0, m.columns) }
func (m matrix[T]) columnsOf(left, right int) matrix[T] { return m.part(0, m.rows, left, right) }

func (m matrix[T]) clear(w *work) {
	w.ranges(m.rows, m.columns/4, func(_ *work, lo, hi int) {
		for i := lo; i < hi; i++ {
			clear(m.row(i))
		}
	})
}

// address is what a kernel takes for a buffer. All such memory is on the heap, and belongs to the job or the thread.
func address[T number | float32](x []T) uint64 {
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(x))))
}
