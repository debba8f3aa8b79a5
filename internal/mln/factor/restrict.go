package factor

import "slices"

// Restriction is a graph whose variables keep only some of their values. One that keeps a single value is in no scope.
type Restriction struct {
	Graph
	// Log is the sum of the factors that are left with no variable.
	Log   float64
	links []link
}

// link says which cells of a marginal in the whole graph those of one in the restriction are.
type link struct {
	whole, part []float64
	cells       []int32 // nil if all
}

// Restrict keeps the listed values of each variable, or all if its list is nil.
func (g *Graph) Restrict(kept [][]int32) *Restriction {
	r := &Restriction{Graph: Graph{Variables: slices.Clone(g.Variables)}}
	for v, values := range kept {
		if values != nil {
			own := &r.Variables[v]
			own.Size, own.Signed = int32(len(values)), own.Signed && values[len(values)-1] == own.Size-1
		}
	}
	for _, f := range g.Factors {
		part, cells := Factor{Scope: f.Scope, Log: f.Log}, []int32(nil)
		if slices.ContainsFunc(f.Scope, func(v int32) bool { return kept[v] != nil }) {
			cells = g.keptCells(f.Scope, kept)
			part.Scope = slices.DeleteFunc(slices.Clone(f.Scope), func(v int32) bool { return len(kept[v]) == 1 })
			part.Log = make([]float64, len(cells))
			for i, cell := range cells {
				part.Log[i] = f.Log[cell]
			}
		}
		if f.Marginal != nil {
			part.Marginal = make([]float64, len(part.Log))
			part.Marginal[0] = 1 // which stands if it has no variable
			r.links = append(r.links, link{f.Marginal, part.Marginal, cells})
		}
		if len(part.Scope) == 0 {
			r.Log += part.Log[0]
		} else {
			r.Factors = append(r.Factors, part)
		}
	}
	return r
}

func (g *Graph) keptCells(scope []int32, kept [][]int32) []int32 {
	cells := []int32{0}
	for _, v := range scope {
		stride := int32(g.Stride(scope, v))
		if values := kept[v]; values != nil {
			cells = Spread(cells, len(values), func(i int) int32 { return values[i] * stride })
		} else {
			cells = Spread(cells, g.Size(v), func(i int) int32 { return int32(i) * stride })
		}
	}
	return cells
}

// Mix sets each marginal of the whole graph to a weighted sum of what it holds and of the restriction's.
func (r *Restriction) Mix(held, added float64) {
	for _, l := range r.links {
		for i := range l.whole {
			l.whole[i] *= held
		}
		for i, p := range l.part {
			if l.cells != nil {
				i = int(l.cells[i])
			}
			l.whole[i] += added * p
		}
	}
}

// Possible returns the values that the forbidden cells leave to each variable, by propagating them: nil for a variable
// that keeps all, and nil altogether if every variable does. It reports whether each variable keeps any.
func (g *Graph) Possible() (kept [][]int32, satisfiable bool) {
	var queue []int32
	isHard := make([]bool, len(g.Factors))
	for i := range g.Factors {
		if isHard[i] = g.Factors[i].IsHard(); isHard[i] {
			queue = append(queue, int32(i))
		}
	}
	if len(queue) == 0 {
		return nil, true
	}
	kept = make([][]int32, len(g.Variables))
	incidence, isQueued, narrowed := g.Incidence(), slices.Clone(isHard), false
	for ; len(queue) > 0; queue = queue[1:] {
		f := &g.Factors[queue[0]]
		allowed := slices.DeleteFunc(g.keptCells(f.Scope, kept), func(cell int32) bool { return IsForbidden(f.Log[cell]) })
		if len(allowed) == 0 {
			return nil, false
		}
		for _, v := range f.Scope {
			values := g.valuesAt(allowed, f.Scope, v)
			if len(values) == g.Size(v) || len(values) == len(kept[v]) {
				continue
			}
			kept[v], narrowed = values, true
			for _, other := range incidence[v] {
				if isHard[other] && !isQueued[other] {
					queue, isQueued[other] = append(queue, other), true
				}
			}
		}
		isQueued[queue[0]] = false
	}
	if !narrowed {
		return nil, true
	}
	return kept, true
}

// valuesAt returns the values that a variable has in some cells of a table.
func (g *Graph) valuesAt(cells, scope []int32, v int32) (values []int32) {
	seen, stride := make([]bool, g.Size(v)), g.Stride(scope, v)
	for _, cell := range cells {
		seen[int(cell)/stride%len(seen)] = true
	}
	for value, isSeen := range seen {
		if isSeen {
			values = append(values, int32(value))
		}
	}
	return values
}
