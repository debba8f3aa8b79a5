package kaldiio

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

// Evict says that the data will not be read again soon. If it lies in a mapped file, its pages stop counting
// as the process's memory. It stays readable.
func (m Matrix) Evict() {
	if m.mapped {
		evict(bytesOf(m.Data))
	}
}
