package interp

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Arrays and other large blocks are refused when they do not fit. Small values are only counted, roughly, and after
// each allowance of them the heap is measured.
const (
	allowance = 4 << 20
	valueSize = int(placeSize)
	// smallValue is about what a short string takes, or the header of any other value.
	smallValue = 128
)

// spend counts the bytes of a new value, and fails if the memory is full.
func (t *thread) spend(at *source.Span, bytes int) {
	if t.spent += bytes; t.spent > allowance {
		t.checkMemory(at)
	}
}

func (t *thread) checkMemory(at *source.Span) {
	t.spent = 0
	t.check(*at, array.CheckHeap())
}

// sizeOf estimates the bytes of a new value, whose items may be new too.
func sizeOf(v value.Value) int {
	switch v.Kind() {
	case value.NumberKind, value.Undefined:
		return 0
	case value.StringKind:
		return smallValue + len(v.Text())
	case value.CellKind:
		return smallValue * (1 + len(v.Cell().Items))
	default:
		return 2 * smallValue
	}
}
