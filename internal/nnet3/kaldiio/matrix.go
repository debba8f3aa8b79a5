package kaldiio

import "unsafe"

// Matrix is a dense matrix, stored by row.
type Matrix struct {
	Rows, Cols int
	// Data is read-only, and may be unaligned: that of a mapped file lies where the file has it.
	Data []float32

	mapped bool
}

// Row returns one row, without a copy.
func (m Matrix) Row(r int) []float32 { return m.Data[r*m.Cols : (r+1)*m.Cols] }

// RowRange returns the rows from start up to end, without a copy.
func (m Matrix) RowRange(start, end int) Matrix {
	m.Rows, m.Data = end-start, m.Data[start*m.Cols:end*m.Cols]
	return m
}

// Contains reports whether another matrix starts within this one's memory.
func (m Matrix) Contains(part Matrix) bool {
	start, at := uintptr(unsafe.Pointer(unsafe.SliceData(m.Data))), uintptr(unsafe.Pointer(unsafe.SliceData(part.Data)))
	return at-start < uintptr(4*len(m.Data))
}

// Discard gives the memory of the data back to the system at once. Nobody may read it afterwards.
func (m Matrix) Discard() { evict(bytesOf(m.Data)) }

// Evict says that the data will not be read again soon. If it lies in a mapped file, its pages stop counting
// as the process's memory. It stays readable.
func (m Matrix) Evict() {
	if m.mapped {
		evict(bytesOf(m.Data))
	}
}
