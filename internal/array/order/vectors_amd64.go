package order

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"
)

var hasVectors = cpu.X86.HasAVX2

// The assembly counts in bytes. It takes lanes of 64 bits if wide is set, and otherwise of 32.

//go:noescape
func recodeAVX2(to, from unsafe.Pointer, size int, r *recoding, wide bool)

//go:noescape
func splitAVX2(left, right, from unsafe.Pointer, step, size int, pivot int64, orders *[256][8]uint8, wide bool) (below int)

//go:noescape
func sortFoursAVX2(vectors unsafe.Pointer, fours []four, wide bool)

//go:noescape
func transposeAVX2(to unsafe.Pointer, toPitch int, from unsafe.Pointer, fromPitch, bands, width int, wide bool)

func isWide[T any]() bool { return sizeOf[T]() == 8 }

func recodeVectors[K key](to, from []K, r recoding) (done int) {
	if done = len(from) &^ (lanesOf[K]() - 1); done == 0 || !hasVectors {
		return 0
	}
	recodeAVX2(unsafe.Pointer(&to[0]), unsafe.Pointer(&from[0]), done*sizeOf[K](), &r, isWide[K]())
	return done
}

// laneOrders lists, for each set of lanes, those in it and then the others.
var laneOrders = sync.OnceValue(func() (orders *[256][8]uint8) {
	orders = new([256][8]uint8)
	for set := range orders {
		order := orders[set][:0]
		for _, wanted := range []int{1, 0} {
			for lane := range uint8(8) {
				if set>>lane&1 == wanted {
					order = append(order, lane)
				}
			}
		}
	}
	return orders
})

func splitVectors[K key](to []K, g gap, from []K, pivot K, backwards bool) gap {
	if len(from) == 0 {
		return g
	}
	first, step := 0, vectorSize
	if backwards {
		first, step = len(from)-lanesOf[K](), -vectorSize
	}
	left, right := unsafe.Pointer(&to[g.left]), unsafe.Pointer(&to[g.right-lanesOf[K]()])
	below := splitAVX2(left, right, unsafe.Pointer(&from[first]), step, len(from)*sizeOf[K](), int64(pivot), laneOrders(), isWide[K]()) / sizeOf[K]()
	return gap{g.left + below, g.right - (len(from) - below)}
}

func sortFourVectors[K key](vectors []K, fours []four) {
	if len(fours) > 0 {
		sortFoursAVX2(unsafe.Pointer(&vectors[0]), fours, isWide[K]())
	}
}

// transposeVectors takes bands of as many rows as a vector has lanes, half a vector of columns at a time.
func transposeVectors[T any](to []T, toPitch int, from []T, fromPitch, rows, columns int) (doneRows, doneColumns int) {
	size := sizeOf[T]()
	lanes := vectorSize / size
	doneRows, doneColumns = rows&^(lanes-1), columns&^(lanes/2-1)
	if !hasVectors || size < 4 || doneRows == 0 || doneColumns == 0 {
		return 0, 0
	}
	_, _ = to[(doneColumns-1)*toPitch+doneRows-1], from[(doneRows-1)*fromPitch+doneColumns-1]
	transposeAVX2(unsafe.Pointer(&to[0]), toPitch*size, unsafe.Pointer(&from[0]), fromPitch*size, doneRows/lanes, doneColumns*size, isWide[T]())
	return doneRows, doneColumns
}
