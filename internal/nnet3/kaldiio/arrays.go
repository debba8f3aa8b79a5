package kaldiio

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
)

// Array is a matrix or a vector, which has one row.
type Array struct {
	Matrix
	IsVector bool
}

// Vector returns values as an Array.
func Vector(values []float32) Array {
	return Array{Matrix{Rows: 1, Cols: len(values), Data: values}, true}
}

// Array reads a matrix or a vector. Text is a vector if all of it is on one line.
func (r *Reader) Array() Array {
	var a Array
	if r.Binary {
		a = r.binaryArray()
	} else {
		a = r.textArray()
	}
	if r.err != nil || len(a.Data) == 0 {
		return Array{IsVector: a.IsVector}
	}
	return a
}

// Matrix reads a matrix, which may be compressed.
func (r *Reader) Matrix() Matrix {
	a := r.Array()
	if a.IsVector && r.Binary {
		r.Failf("expected a matrix, found a vector")
	}
	return a.Matrix
}

// Vector reads a vector.
func (r *Reader) Vector() []float32 {
	a := r.Array()
	if a.Rows > 1 {
		r.Failf("expected a vector, found a matrix of %d rows", a.Rows)
	}
	return a.Data
}

func (r *Reader) binaryArray() Array {
	token := r.Token()
	switch token {
	case "FV":
		return Vector(bulk[float32](r, r.Int()))
	case "DV":
		return Vector(r.doubles(r.Int()))
	case "FM", "DM":
		m := Matrix{Rows: r.Int(), Cols: r.Int()}
		switch count := r.count(m); {
		case token == "DM":
			m.Data = r.doubles(count)
		case r.source == nil && r.holds(count, 4):
			m.Data, m.mapped = floatsIn(r.take(4*count)), r.mapped
		default:
			m.Data = bulk[float32](r, count)
		}
		return Array{Matrix: m}
	case "CM", "CM2", "CM3":
		return Array{Matrix: r.compressed(token)}
	}
	r.Failf("expected a matrix or a vector, found %s", Quote(token))
	return Array{}
}

func (r *Reader) count(m Matrix) int {
	count, err := array.Count(array.Float32, []int{m.Rows, m.Cols})
	if err != nil {
		r.Failf("%w", err)
	}
	return count
}

func (r *Reader) doubles(count int) []float32 {
	return convert(r, bulk[float64](r, count), func(x float64) float32 { return float32(x) })
}

func convert[T number](r *Reader, from []T, f func(T) float32) []float32 {
	to := allocate[float32](r, len(from))
	for i := range to {
		to[i] = f(from[i])
	}
	return to
}

// compressed decodes a matrix of bytes or 16-bit numbers within a range.
func (r *Reader) compressed(format string) Matrix {
	low, span := r.bareFloat(), r.bareFloat()
	m := Matrix{Rows: r.bareInt(), Cols: r.bareInt()}
	count := r.count(m)
	if m.Cols == 0 {
		return m
	}
	step8, step16 := float32(float64(span)/255), float32(float64(span)/65535)
	wide := func(u uint16) float32 { return low + float32(step16*float32(u)) }
	switch format {
	case "CM2":
		m.Data = convert(r, bulk[uint16](r, count), wide)
	case "CM3":
		m.Data = convert(r, bulk[uint8](r, count), func(u uint8) float32 { return low + float32(step8*float32(u)) })
	default:
		quartiles := convert(r, bulk[uint16](r, 4*m.Cols), wide)
		columns := bulk[uint8](r, count)
		if m.Data = allocate[float32](r, len(columns)); r.err != nil {
			return m
		}
		// A band of rows stays in the cache while all its columns are written.
		const band = 128
		for first := 0; first < m.Rows; first += band {
			for c := range m.Cols {
				decodeColumn(m.Data[first*m.Cols+c:], m.Cols, columns[c*m.Rows:][first:min(first+band, m.Rows)], quartiles[4*c:])
			}
		}
	}
	return m
}

// decodeColumn decodes bytes, half of whose values lie between the first and the third quartile. Which range a byte is
// in cannot be predicted, so it indexes the formula's constants.
func decodeColumn(to []float32, pitch int, column []uint8, q []float32) {
	ranges := [4]struct{ low, span, first, step float32 }{
		{q[0], q[1] - q[0], 0, 1.0 / 64}, {q[1], q[2] - q[1], 64, 1.0 / 128}, {q[1], q[2] - q[1], 64, 1.0 / 128}, {q[2], q[3] - q[2], 192, 1.0 / 63},
	}
	for row, u := range column {
		r := &ranges[(max(u, 1)-1)/64]
		to[row*pitch] = r.low + r.span*(float32(u)-r.first)*r.step
	}
}

func endsNumber(c byte) bool { return isSpace(c) || c == ']' || c == ';' }

func (r *Reader) textArray() Array {
	a := Array{IsVector: true}
	for r.openBracket(); ; {
		a.Data = r.shortDecimals(a.Data)
		c, ok := r.peek()
		switch {
		case !ok:
			r.cutShort()
			return a
		case !endsNumber(c):
			if len(a.Data) == cap(a.Data) && !r.grow(&a.Data) {
				return a
			}
			a.Data = append(a.Data, float32(r.parseReal(r.until(endsNumber, maxWord, "number"), 32)))
			continue
		case c == ']' || c == ';' || isLineEnd(c):
			r.endRow(&a.Matrix)
			a.IsVector = a.IsVector && c == ']'
		}
		if r.at++; c == ']' {
			if cap(a.Data)-len(a.Data) > len(a.Data)/8 {
				a.Data = slices.Clone(a.Data)
			}
			return a
		}
	}
}

// shortDecimals appends those that come next in the buffer and on this line, as far as the slice has room.
func (r *Reader) shortDecimals(data []float32) []float32 {
	for len(data) < cap(data) {
		x, length := shortDecimal(r.buffer[r.at:])
		if length == 0 {
			break
		}
		if data, r.at = append(data, x), r.at+length; r.buffer[r.at] == ' ' {
			r.at++
		}
	}
	return data
}

func (r *Reader) grow(data *[]float32) bool {
	grown := allocate[float32](r, max(64, 2*len(*data)))
	*data = grown[:copy(grown, *data)]
	return grown != nil
}

func (r *Reader) endRow(m *Matrix) {
	switch width := len(m.Data) - m.Rows*m.Cols; {
	case width == 0:
	case m.Rows > 0 && width != m.Cols:
		r.Failf("row %d of a matrix has %d numbers, but those before it have %d", m.Rows+1, width, m.Cols)
	default:
		m.Rows, m.Cols = m.Rows+1, width
	}
}
