package value

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// Normalize fits extents to the model of shapes. One extent is a vec. The result may share memory with them.
func Normalize(extents []int) []int {
	switch len(extents) {
	case 0:
		return []int{1, 1}
	case 1:
		return []int{1, extents[0]}
	}
	for len(extents) > 2 && extents[len(extents)-1] == 1 {
		extents = extents[:len(extents)-1]
	}
	return extents
}

// Rank returns the dimensions of a shape: 1 for a vec, 2 for a mat, 3 for a cube.
func Rank(shape []int) int {
	if len(shape) == 2 && shape[0] == 1 {
		return 1
	}
	return len(shape)
}

// NewArray returns a zero-filled array. One extent makes a vec.
func NewArray(elem array.Elem, extents ...int) (*array.Array, error) {
	shape := Normalize(extents)
	if len(shape) > syntax.MaxRank {
		return nil, tooManyDimensions(len(shape))
	}
	return array.New(elem, shape...)
}

func tooManyDimensions(count int) error {
	return fmt.Errorf("cannot make an array of %d dimensions: the limit is %d", count, syntax.MaxRank)
}

// IntVector returns a vec[int].
func IntVector(ints ...int) (Value, error) {
	a, err := NewArray(array.Int32, len(ints))
	if err != nil {
		return Value{}, err
	}
	data := array.Overwrite[int32](a)
	for i, n := range ints {
		data[i] = int32(n)
	}
	return OfArray(a), nil
}

var numberShape = []int{1, 1}

// Shape returns the size of v: 1xN for a string, and 1x1 for all else that is no array. The caller must not change it.
func (v Value) Shape() []int {
	switch v.Kind() {
	case ArrayKind:
		return v.Array().Shape()
	case CellKind:
		return v.Cell().Shape
	case StringKind:
		return []int{1, v.Characters()}
	default:
		return numberShape
	}
}

// Len returns the product of the extents of v.
func (v Value) Len() int {
	switch v.Kind() {
	case ArrayKind:
		return v.Array().Len()
	case StringKind:
		return v.Characters()
	case CellKind:
		if shape := v.Cell().Shape; len(shape) == 2 {
			return shape[0] * shape[1]
		}
		return int(points(v.Cell().Shape))
	default:
		return 1
	}
}

// IsIndexable reports whether v is an array or a cell array.
func (v Value) IsIndexable() bool { return v.Kind() == ArrayKind || v.Kind() == CellKind }

// Item returns the element of an array or cell array at a row-major position.
func (v Value) Item(i int) Value {
	if a := v.Array(); a != nil {
		return At(a, i)
	}
	return v.Cell().Items[i]
}

// At returns the element at a row-major position. Integers narrower than 32 bits read as int.
func At(a *array.Array, i int) Value {
	switch bytes := a.Storage().Acquire(array.ForRead); a.Elem() {
	case array.Float32:
		return ofFloat32(*elementIn[float32](bytes, i))
	case array.Int32:
		return Int(int(*elementIn[int32](bytes, i)))
	case array.Uint8:
		return Int(int(bytes[i]))
	case array.Float64:
		return Value{tag: float64Tag, bits: *elementIn[uint64](bytes, i)}
	default:
		return OfNumber(numeric.Load(a, i))
	}
}

func elementIn[T array.Number](bytes []byte, i int) *T {
	return (*T)(unsafe.Pointer(&bytes[i*int(unsafe.Sizeof(T(0)))]))
}

// SetAt stores a number at a row-major position, converted as by Cast.
func SetAt(a *array.Array, i int, v Value) {
	if v.Elem() != a.Elem() {
		v = Cast(v, a.Elem())
	}
	switch bytes := a.Storage().Acquire(array.ForWrite); a.Elem() {
	case array.Float32:
		*elementIn[float32](bytes, i) = float32(math.Float64frombits(v.bits))
	case array.Int32:
		*elementIn[int32](bytes, i) = int32(v.bits)
	case array.Float64:
		*elementIn[uint64](bytes, i) = v.bits
	default:
		if err := numeric.Store(a, i, v.Number(), numeric.Saturating); err != nil {
			panic(err)
		}
	}
}

// CastArray returns a if its elements have the type elem, and otherwise a copy converted as by Cast.
func CastArray(a *array.Array, elem array.Elem) (*array.Array, error) {
	if a.Elem() == elem {
		return a, nil
	}
	b, err := array.New(elem, a.Shape()...)
	for i := 0; err == nil && i < a.Len(); i++ {
		SetAt(b, i, At(a, i))
	}
	return b, err
}

// AsNumber returns v if it is a number, or the element of an array that has only one.
func (v Value) AsNumber() (Value, bool) {
	if a := v.Array(); a != nil && a.Len() == 1 {
		return At(a, 0), true
	}
	return v, v.IsNumber()
}

// MaxDepth is how far an operation follows cell arrays inside one another.
const MaxDepth = 1000

// ErrTooDeep is the failure beyond MaxDepth.
var ErrTooDeep = errors.New("a cell array is nested too deeply, or contains itself")

// Truth returns v as a condition. An array is true when no element is zero, and a reference unless it is null.
func Truth(v Value) (bool, error) { return truth(v, 0) }

func truth(v Value, depth int) (bool, error) {
	if depth > MaxDepth {
		return false, ErrTooDeep
	}
	switch v.Kind() {
	case NumberKind:
		return v.Complex() != 0, nil
	case ArrayKind, CellKind:
		for i := range v.Len() {
			if ok, err := truth(v.Item(i), depth+1); !ok {
				return false, err
			}
		}
		return true, nil
	case NullKind, ObjectKind, HostKind:
		return v.Kind() != NullKind, nil
	default:
		return false, fmt.Errorf("%s cannot be a condition", Describe(v))
	}
}

// Extents reads the dims of a function such as zeros: separate numbers, or one vector of them.
// Fractions are truncated.
func Extents(args []Value) ([]int, error) { return AppendExtents(nil, args...) }

// AppendExtents is Extents into a given slice.
func AppendExtents(extents []int, args ...Value) ([]int, error) {
	count, isVector := len(args), len(args) == 1 && args[0].IsIndexable()
	if isVector {
		if count = args[0].Len(); count > syntax.MaxRank {
			return nil, fmt.Errorf("a size has at most %d extents, but got %s", syntax.MaxRank, Describe(args[0]))
		}
	}
	extents = slices.Grow(extents, count)
	for i := range count {
		arg := args[min(i, len(args)-1)]
		if isVector {
			arg = arg.Item(i)
		}
		n, ok := arg.AsNumber()
		if !ok || n.Elem().IsComplex() {
			return nil, fmt.Errorf("an extent must be a real number, but got %s", Describe(arg))
		}
		if !(math.Abs(n.Float()) < 1<<62) {
			return nil, fmt.Errorf("cannot allocate an array with an extent of %s", Format(n))
		}
		extents = append(extents, int(n.Float()))
	}
	return extents, nil
}
