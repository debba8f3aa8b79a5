package reference

import (
	"fmt"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
)

// poison fills memory whose contents are unspecified. It reads as a large negative number of any signed type.
const poison = 0xcd

// broken reports IR that does what the IR forbids, which is a fault of whatever made it.
func broken(v *ir.Value, format string, args ...any) string {
	place := ""
	if v.Site != nil {
		place = " at " + v.Site.Span.String()
	}
	return fmt.Sprintf("internal error: reference device: %s%s: %s", v.Op, place, fmt.Sprintf(format, args...))
}

// offset returns the position in its buffer of the element of an access.
func offset(in *instruction, r []device.Value) int {
	position := 0
	for k := 0; k+1 < len(in.operands); k += 2 {
		index, extent := int(r[in.operands[k]].Bits), int(r[in.operands[k+1]].Bits)
		if index < 0 || index >= extent {
			panic(broken(in.value, "index %d is outside the extent %d of dimension %d", index, extent, k/2))
		}
		position = position*extent + index
	}
	return position
}

func at[T array.Number](bytes []byte, position int) *T {
	var element T
	size := int(unsafe.Sizeof(element))
	return (*T)(unsafe.Pointer(&bytes[position*size : (position+1)*size][0]))
}

func load(s *array.Storage, elem array.Elem, position int) ir.Bits {
	switch bytes := s.Acquire(array.ForRead); elem {
	case array.Int8:
		return ir.Bits(*at[int8](bytes, position))
	case array.Uint8:
		return ir.Bits(*at[uint8](bytes, position))
	case array.Int16:
		return ir.Bits(*at[int16](bytes, position))
	case array.Uint16:
		return ir.Bits(*at[uint16](bytes, position))
	case array.Int32, array.Uint32:
		return ir.Bits(*at[int32](bytes, position))
	case array.Float32:
		return ir.Bits(*at[uint32](bytes, position))
	default:
		return ir.Bits(*at[uint64](bytes, position))
	}
}

func store(s *array.Storage, elem array.Elem, position int, x ir.Bits) {
	switch bytes := s.Acquire(array.ForWrite); elem.Size() {
	case 1:
		*at[uint8](bytes, position) = uint8(x)
	case 2:
		*at[uint16](bytes, position) = uint16(x)
	case 4:
		*at[uint32](bytes, position) = uint32(x)
	default:
		*at[uint64](bytes, position) = uint64(x)
	}
}

// other runs the operations that are too rare to have an opcode.
func (r *run) other(in *instruction, registers []device.Value) (err error) {
	switch v := in.value; v.Op {
	case ir.OpView:
		checkView(v, registers[in.operands[0]].Storage, shape(registers, in.operands[1:]))
	case ir.OpAlloc:
		if registers[in.to].Storage, err = allocate(v, shape(registers, in.operands)); err != nil {
			return &device.Failure{Site: v.Site, Message: err.Error()}
		}
	case ir.OpHandle:
		registers[in.to].Bits = 0
		if s := registers[in.operands[0]].Storage; s != nil {
			r.call.Handles[s.Address()], registers[in.to].Bits = s, ir.Bits(s.Address())
		}
	case ir.OpResolve:
		handle := uintptr(registers[in.operands[0]].Bits)
		if registers[in.to].Storage = r.call.Handles[handle]; handle != 0 && registers[in.to].Storage == nil {
			panic(broken(v, "%#x is not a handle", handle))
		}
	case ir.OpService:
		return r.serve(in, registers)
	default:
		panic(broken(v, "control got here"))
	}
	return nil
}

func shape(registers []device.Value, extents []register) []int {
	sizes := make([]int, len(extents))
	for d, extent := range extents {
		sizes[d] = int(registers[extent].Bits)
	}
	return sizes
}

func checkView(view *ir.Value, s *array.Storage, extents []int) {
	elem, room := view.Type.Elem, 0
	if s != nil {
		room = s.Size() / elem.Size()
	}
	if length, err := array.Count(elem, extents); err != nil || length > room {
		panic(broken(view, "the extents %s do not fit a buffer of %d elements", array.FormatShape(extents), room))
	}
}

func allocate(alloc *ir.Value, extents []int) (*array.Storage, error) {
	a, err := array.New(alloc.Type.Elem, extents...)
	if err != nil {
		return nil, err
	}
	if zeroed := alloc.Int != 0; !zeroed {
		bytes := a.Storage().Acquire(array.ForOverwrite)
		for i := range bytes {
			bytes[i] = poison
		}
	}
	return a.Storage(), nil
}

func (r *run) serve(in *instruction, registers []device.Value) error {
	v := in.value
	results, err := r.call.Serve(int(v.Int), gather(registers, in.operands))
	if err != nil {
		return err
	}
	if len(results) != len(v.Results) {
		panic(broken(v, "it gave %d results instead of %d", len(results), len(v.Results)))
	}
	for k, result := range results {
		registers[in.results[k]] = device.Value{Bits: result.Bits.Canonical(v.Results[k].Type), Storage: result.Storage}
	}
	return nil
}

func failure(check *instruction, registers []device.Value) error {
	numbers := make([]ir.Bits, len(check.operands))
	for k, number := range check.operands {
		numbers[k] = registers[number].Bits
	}
	return device.CheckOf(check.value).Failure(numbers)
}
