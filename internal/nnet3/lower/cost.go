package lower

// Cost returns the arithmetic of the command's matrix product, if it has one, and the bytes of its weights and result.
func (c Command) Cost() (flops, bytes float64) {
	s, rows := c.Step, float64(c.rows)
	if s.kind != product {
		return 0, 4 * rows * float64(s.width)
	}
	terms, outputs := s.weights.terms(), 1
	if s.filter != nil {
		terms, outputs = len(s.filter.chains)*s.filter.Points()*s.pieces[0].columns, s.filter.Outputs
	}
	return 2 * rows * float64(terms*s.width), 4 * (float64(s.weights.Size()) + rows*float64(outputs*s.width))
}
