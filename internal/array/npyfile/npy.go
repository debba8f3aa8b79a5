// Package npyfile reads and writes NumPy's .npy files, and the .npz archives of them.
//
// Data goes straight between the file and an array's memory. Every numeric type is read, in either byte order and
// in C or Fortran order: bool as Uint8, 16-bit floats as Float32, and x86's long double as Float64. Text is read
// too. Pickled objects, records and dates are refused. Archives are written uncompressed, as numpy.savez does.
package npyfile

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// Entry is one array, of numbers or else of texts.
type Entry struct {
	// Name is that in an archive, without the extension.
	Name string
	// Shape is NumPy's, which may have one extent or none. Numbers has the same elements, in any shape.
	Shape   []int
	Numbers *array.Array
	Texts   []string
}

func kindOf(elem array.Elem) byte {
	switch {
	case elem.IsUnsigned():
		return 'u'
	case elem.IsInteger():
		return 'i'
	case elem.IsFloat():
		return 'f'
	default:
		return 'c'
	}
}

// stored says how to read an element: as count numbers of a type, which finish, if it is set, turns into the result.
type stored struct {
	elem   array.Elem
	count  int
	finish func(*array.Array) (*array.Array, error)
}

func (h header) stored() (stored, error) {
	for elem := array.Int8; elem <= array.Complex128; elem++ {
		if kindOf(elem) == h.kind && elem.Size() == h.size {
			return stored{elem, 1, nil}, nil
		}
	}
	switch {
	case h.kind == 'b' && h.size == 1, h.kind == 'S':
		return stored{array.Uint8, h.size, nil}, nil
	case h.kind == 'U':
		return stored{array.Int32, h.size, nil}, nil
	case h.kind == 'f' && h.size == 2:
		return stored{array.Uint16, 1, datafile.Halves}, nil
	case h.kind == 'f' && h.size == 16 && !h.bigEndian:
		return stored{array.Uint64, 2, func(a *array.Array) (*array.Array, error) { return longDoubles(a, array.Float64) }}, nil
	case h.kind == 'c' && h.size == 32 && !h.bigEndian:
		return stored{array.Uint64, 4, func(a *array.Array) (*array.Array, error) { return longDoubles(a, array.Complex128) }}, nil
	}
	return stored{}, fmt.Errorf("the type %q is not supported", fmt.Sprintf("%c%d", h.kind, h.size))
}

// decode reads a .npy file of a known size. fill reads the data, which starts at an offset.
func decode(r io.Reader, size int64, fill func(offset int64, data []byte) error) (Entry, error) {
	h, offset, err := readHeader(r)
	if err != nil {
		return Entry{}, err
	}
	s, err := h.stored()
	if err != nil {
		return Entry{}, err
	}
	itemSize := s.count * s.elem.Size()
	if err := datafile.CheckClaim(size-int64(offset), float64(itemSize), h.shape...); err != nil {
		return Entry{}, err
	}
	count, _ := array.Count(array.Uint8, h.shape) // just checked
	if itemSize == 0 && count > 1 {
		return Entry{}, fmt.Errorf("it has %d elements of no size", count)
	}
	a, data, err := datafile.NewArray(s.elem, count, s.count)
	if err == nil {
		err = fill(int64(offset), data)
	}
	if err == nil && h.bigEndian {
		cores.Spans(count, itemSize, func(start, end int) { datafile.Swap(data[start*itemSize:end*itemSize], s.elem.Part().Size()) })
	}
	if err == nil && h.fortran && len(h.shape) > 1 && count > 1 {
		a, err = rowMajor(a, h.shape)
	}
	if err == nil && s.finish != nil {
		a, err = s.finish(a)
	}
	switch {
	case err != nil:
		return Entry{}, err
	case h.kind == 'S' || h.kind == 'U':
		texts, err := textsOf(a)
		return Entry{Shape: h.shape, Texts: texts}, err
	default:
		return Entry{Shape: h.shape, Numbers: a}, nil
	}
}

// rowMajor reorders the rows of a, which are the elements of an array of the given shape in Fortran order.
func rowMajor(a *array.Array, shape []int) (*array.Array, error) {
	result, to, err := datafile.NewArray(a.Elem(), a.Shape()...)
	if err != nil {
		return nil, err
	}
	// Each slice between the first and the last dimension is a matrix to transpose, in blocks that stay in the cache.
	const block = 64
	from, size := array.Read[uint8](a), a.Extent(1)*a.Elem().Size()
	rows, inner, columns := shape[0], shape[1:len(shape)-1], shape[len(shape)-1]
	matrices, bands := a.Extent(0)/rows/columns, (rows+block-1)/block
	cores.Spans(bands*matrices, block*columns*size, func(start, end int) {
		for job := start; job < end; job++ {
			top, matrix, reversed := job/matrices*block, job%matrices, 0
			for rest, d := matrix, len(inner)-1; d >= 0; rest, d = rest/inner[d], d-1 {
				reversed = reversed*inner[d] + rest%inner[d]
			}
			for left := 0; left < columns; left += block {
				for y := top; y < min(top+block, rows); y++ {
					datafile.Gather(to[((y*matrices+matrix)*columns+left)*size:], size,
						from, ((left*matrices+reversed)*rows+y)*size, matrices*rows*size, min(block, columns-left), size)
				}
			}
		}
	})
	return result, nil
}

// longDoubles reads pairs of words: a 64-bit mantissa, then a sign and a 15-bit exponent.
func longDoubles(a *array.Array, elem array.Elem) (*array.Array, error) {
	result, data, err := datafile.NewArray(elem, a.Extent(0))
	if err != nil {
		return nil, err
	}
	const bias, special = 16383, 0x7fff
	to, words := datafile.As[float64](data), array.Read[uint64](a)
	for i := range to {
		mantissa, exponent := words[2*i], int(words[2*i+1]&special)
		if to[i] = math.Ldexp(float64(mantissa), exponent-bias-63); exponent == special && mantissa<<1 != 0 {
			to[i] = math.NaN()
		}
		if words[2*i+1]&0x8000 != 0 {
			to[i] = -to[i]
		}
	}
	return result, nil
}

// textsOf reads rows of bytes or of code points, which are padded with zeros.
func textsOf(a *array.Array) ([]string, error) {
	const stringSize = 16
	if err := array.Reserve(a.Extent(0)*stringSize + a.Len()); err != nil {
		return nil, err
	}
	texts, width := make([]string, a.Extent(0)), a.Extent(1)
	for i := range texts {
		if a.Elem() == array.Int32 {
			texts[i] = string(array.Read[int32](a)[i*width:][:width])
		} else {
			texts[i] = strings.ToValidUTF8(string(array.Read[uint8](a)[i*width:][:width]), "\uFFFD")
		}
		texts[i] = strings.TrimRight(texts[i], "\x00")
	}
	return texts, nil
}

// Encode writes a .npy file.
func Encode(w io.Writer, e Entry) error {
	h, data := header{kind: 'U', size: 1, shape: e.Shape}, []byte(nil)
	if e.Numbers != nil {
		h.kind, h.size, data = kindOf(e.Numbers.Elem()), e.Numbers.Elem().Size(), array.Read[uint8](e.Numbers)
	}
	for _, text := range e.Texts {
		h.size = max(h.size, len([]rune(text)))
	}
	if _, err := w.Write(h.encode()); err != nil {
		return err
	}
	for _, text := range e.Texts {
		padded := make([]rune, h.size)
		copy(padded, []rune(text))
		if err := binary.Write(w, binary.LittleEndian, padded); err != nil {
			return err
		}
	}
	_, err := w.Write(data)
	return err
}
