package factor

import "slices"

// Restriction is a graph whose variables keep only some of their values. One that keeps a single value is in no scope.
type Restriction struct {
	Graph
	// Log is the sum of the factors that are left with no variable.
	Log float64

	whole *Graph
	kept  [][]int32
	// marginals has one after another those for the factors of the whole graph that have any.
	marginals []float64
}

// Restrict keeps the listed values of each variable, or all if its list is nil. The lists must last until Mix.
func (g *Graph) Restrict(kept [][]int32) *Restriction {
	r := &Restriction{Graph: Graph{Variables: slices.Clone(g.Variables), Factors: make([]Factor, 0, len(g.Factors))}, whole: g, kept: kept}
	for v, values := range kept {
		if values != nil {
			own := &r.Variables[v]
			own.Size, own.Signed = int32(len(values)), own.Signed && values[len(values)-1] == own.Size-1
		}
	}
	wanted := 0
	for _, f := range g.Factors {
		if f.Marginal != nil {
			wanted += int(r.Cells(f.Scope))
		}
	}
	r.marginals = make([]float64, wanted)
	room := r.marginals
	for _, f := range g.Factors {
		part := Factor{Scope: f.Scope, Log: f.Log}
		if r.narrows(f.Scope) {
			cells := g.keptCells(nil, f.Scope, kept)
			part.Scope = slices.DeleteFunc(slices.Clone(f.Scope), func(v int32) bool { return len(kept[v]) == 1 })
			part.Log = make([]float64, len(cells))
			for i, cell := range cells {
				part.Log[i] = f.Log[cell]
			}
		}
		if f.Marginal != nil {
			part.Marginal, room = room[:len(part.Log):len(part.Log)], room[len(part.Log):]
			part.Marginal[0] = 1 // which stands if it has no variable
		}
		if len(part.Scope) == 0 {
			r.Log += part.Log[0]
		} else {
			r.Factors = append(r.Factors, part)
		}
	}
	return r
}

func (r *Restriction) narrows(scope []int32) bool {
	return slices.ContainsFunc(scope, func(v int32) bool { return r.kept[v] != nil })
}

// keptCells lists those of a table, in place of some old ones.
func (g *Graph) keptCells(cells, scope []int32, kept [][]int32) []int32 {
	cells = append(cells[:0], 0)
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
	var cells []int32
	parts := r.marginals
	for _, f := range r.whole.Factors {
		if f.Marginal == nil {
			continue
		}
		for i := range f.Marginal {
			f.Marginal[i] *= held
		}
		cells = r.whole.keptCells(cells, f.Scope, r.kept)
		for i, cell := range cells {
			f.Marginal[cell] += added * parts[i]
		}
		parts = parts[len(cells):]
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
	var allowed, values []int32
	for ; len(queue) > 0; queue = queue[1:] {
		f := &g.Factors[queue[0]]
		allowed = slices.DeleteFunc(g.keptCells(allowed, f.Scope, kept), func(cell int32) bool { return IsForbidden(f.Log[cell]) })
		if len(allowed) == 0 {
			return nil, false
		}
		for _, v := range f.Scope {
			values = g.valuesAt(values[:0], allowed, f.Scope, v)
			if len(values) == g.Size(v) || len(values) == len(kept[v]) {
				continue
			}
			kept[v], narrowed = slices.Clone(values), true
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

// valuesAt lists, in some empty room, the values that a variable has in some cells of a table.
func (g *Graph) valuesAt(room, cells, scope []int32, v int32) []int32 {
	const unseen = -1
	values, stride := slices.Grow(room, g.Size(v))[:g.Size(v)], g.Stride(scope, v)
	for value := range values {
		values[value] = unseen
	}
	for _, cell := range cells {
		value := int(cell) / stride % len(values)
		values[value] = int32(value)
	}
	return slices.DeleteFunc(values, func(value int32) bool { return value == unseen })
}
