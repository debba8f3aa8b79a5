package value

import "slices"

// maxBlockPoints is the most threads in a block whose size Blazar chooses.
const maxBlockPoints = 1024

// FitBlock returns the extents of a block that divide those of a grid: all of it, if it is small.
func FitBlock(grid []int) []int {
	block := slices.Clone(grid)
	for points(block) > maxBlockPoints {
		largest := &block[slices.Index(block, slices.Max(block))]
		divisor := min(*largest/2, maxBlockPoints)
		for *largest%divisor != 0 {
			divisor--
		}
		*largest = divisor
	}
	return block
}

func points(extents []int) float64 {
	count := 1.0
	for _, extent := range extents {
		count *= float64(extent)
	}
	return count
}

// MaxBlockThreads is the most threads in a block whose size the program gives.
const MaxBlockThreads = 1 << 16

// Coordinates returns how many a special parameter of this type has, or 0 if the type leaves that open.
func (t *Type) Coordinates() int {
	switch {
	case t.Kind == NumberType:
		return 1
	case t.IsShort():
		return t.Extents[0]
	default:
		return 0
	}
}
