package region

// LimitSlices cuts even short loops into slices under a debugger.
func (a *Accelerator) LimitSlices(rounds int) { a.longestSlice = rounds }
