package ir

// IsThreads reports whether v is a `for` over the threads of a block.
func (v *Value) IsThreads() bool { return v.Op == OpFor && v.Schedule() == Threads }

// ThreadNest returns the loops, outermost first, that count the threads of one block, given the first of
// them. Each but the last holds only pure operations and the next, whose bounds come from outside the
// nest. A barrier spans the whole nest.
func (v *Value) ThreadNest() []*Value {
	nest := []*Value{v}
	for {
		var inner *Value
		body := nest[len(nest)-1].Body()
		for _, x := range body.Values {
			if x.Op.IsPure() {
				continue
			}
			if inner != nil || !x.IsThreads() || v.Body().Defines(x.Args[0]) || v.Body().Defines(x.Args[1]) {
				return nest
			}
			inner = x
		}
		if inner == nil || body.End.Op != OpYield {
			return nest
		}
		nest = append(nest, inner)
	}
}
