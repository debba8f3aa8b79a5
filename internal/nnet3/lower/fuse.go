package lower

import "slices"

// order returns the stages that the output needs, each after those that it reads outside its own recurrence. It sets
// their numbers and phases. The method is Tarjan's.
func order(output *stage) (stages []*stage) {
	const finished = 1 << 30
	var pending []*stage
	lowest, phases := map[*stage]int{}, 0
	var visit func(s *stage)
	visit = func(s *stage) {
		own := len(pending) + 1
		pending, lowest[s], s.isRecurrent = append(pending, s), own, false
		for _, a := range s.accesses() {
			if lowest[a.from] == 0 {
				visit(a.from)
			}
			lowest[s], s.isRecurrent = min(lowest[s], lowest[a.from]), s.isRecurrent || lowest[a.from] != finished
		}
		if lowest[s] < own {
			return
		}
		for _, member := range slices.Backward(pending[own-1:]) {
			member.number, member.phase, lowest[member] = len(stages), phases, finished
			stages = append(stages, member)
		}
		pending, phases = pending[:own-1], phases+1
	}
	visit(output)
	return stages
}

func countReaders(stages []*stage) map[*stage]int {
	readers := map[*stage]int{}
	for _, s := range stages {
		for _, a := range s.accesses() {
			readers[a.from]++
		}
	}
	return readers
}

// fuse makes each formula that alone reads a product the last step of that product. A stage that only copies another
// takes its place.
func fuse(stages []*stage) {
	readers := countReaders(stages)
	for _, s := range stages {
		if s.kind != computed || s.cells > 1 || len(s.parts) > 1 {
			continue
		}
		for _, a := range s.operands() {
			if readers[a.from] == 1 && a.from != s && a.from.isRecurrent == s.isRecurrent && (!s.isRecurrent || a.from.phase == s.phase) && s.canAbsorb(a) {
				s.absorb(a)
				break
			}
		}
	}
}

func (s *stage) canAbsorb(a *access) bool {
	from := a.from
	if !a.route.isShift() || from.rowWidth() != s.width || from.kind != product && (from.kind != computed || s.parts[0].kind != read) {
		return false
	}
	repeats := func(vector []float32) bool {
		return vector == nil || slices.Equal(vector[from.width:], vector[:len(vector)-from.width])
	}
	return !slices.ContainsFunc(s.parts.nodes(), func(f *formula) bool {
		return f.kind == broadcast || f.kind == gather || f.kind == reduction || !repeats(f.scale) || !repeats(f.offset)
	})
}

func (s *stage) absorb(a *access) {
	inner, outer := *a.from, s.parts[0]
	shifted := func(f *formula) *formula {
		if f.access != nil {
			f.access = f.via(a.route).access
		}
		return f
	}
	inner.parts, inner.pieces = slices.Clone(inner.parts), slices.Clone(inner.pieces)
	for i, p := range inner.parts {
		if len(a.route) > 0 {
			inner.parts[i].formula = p.rewrite(shifted)
		}
	}
	for i, p := range inner.pieces {
		inner.pieces[i].formula = p.via(a.route)
	}
	if inner.kind == product {
		inner.parts[0].formula = outer.rewrite(func(f *formula) *formula {
			switch {
			case f.kind == read && f.access.equal(a):
				return inner.parts[0].formula
			case f.kind == read && inner.cells > 1:
				return f.inBlocks(inner.cells, inner.width)
			}
			f.scale, f.offset = cut(f.scale, 0, inner.width), cut(f.offset, 0, inner.width)
			return f
		})
	}
	*s = inner
}

// foldScales moves into a product's weights the scale that all its sums are multiplied by.
func (s *stage) foldScales() {
	var users []*formula
	for _, f := range s.parts.nodes() {
		if slices.ContainsFunc(f.args, func(arg *formula) bool { return arg.kind == sums }) {
			users = append(users, f)
		}
	}
	if len(users) != 1 || users[0].scale == nil {
		return
	}
	s.weights.scales = users[0].scale
	s.parts = row{{s.parts[0].rewrite(func(f *formula) *formula {
		if f.kind == linear && f.args[0].kind == sums {
			f.scale = nil
		}
		return f
	}), s.width}}
}

// mergeProducts makes one product of two in a row, where the first is linear and widens its input, as an LDA does.
func mergeProducts(stages []*stage) {
	readers := countReaders(stages)
	for _, s := range stages {
		if s.kind != product || s.cells > 1 || len(s.pieces) > 1 || len(s.pieces[0].access.route) > 0 || s.pieces[0].access.cells != nil {
			continue
		}
		first := s.pieces[0].access.from
		if first.kind != product || first.cells > 1 || readers[first] > 1 || first == s || first.weights.before != nil ||
			first.width != s.pieces[0].columns || first.weights.terms() > first.width {
			continue
		}
		finish := first.parts[0].formula
		if finish.kind != sums && (finish.kind != linear || finish.args[0].kind != sums || finish.scale != nil) {
			continue
		}
		bias := s.weights.times(finish.offset)
		s.pieces, s.weights.before = first.pieces, &first.weights.matrix
		s.replaceSums(scaled(&formula{kind: sums}, nil, bias))
	}
}

func (s *stage) replaceSums(by *formula) {
	s.parts = row{{s.parts[0].rewrite(func(f *formula) *formula {
		if f.kind == sums {
			return by
		}
		return f
	}), s.width}}
}

// hoist takes out of a product the terms that are better computed on their own. In a recurrence those are the ones from
// outside it, which can be had for all frames at once. Elsewhere they are those that are the same in all frames.
func (s *stage) hoist() {
	before := &stage{kind: product, node: s.node, cells: s.cells, width: s.width, weights: s.weights, parts: row{{&formula{kind: sums}, s.width}}}
	var inside []piece
	for _, p := range s.pieces {
		if s.isRecurrent && p.access.from.phase != s.phase || !s.isRecurrent && p.access.route.ignoresTime() {
			before.pieces = append(before.pieces, p)
		} else {
			inside = append(inside, p)
		}
	}
	if before.pieces == nil {
		return
	}
	hoisted := before.read()[0].formula
	if s.cells > 1 {
		hoisted = hoisted.inBlocks(s.cells, s.width)
	}
	if !s.isRecurrent {
		hoisted = hoisted.via(route{{kind: setT}})
	}
	if s.pieces = inside; inside == nil {
		s.kind, s.weights = computed, nil
		s.replaceSums(hoisted)
	} else {
		s.replaceSums(add(&formula{kind: sums}, hoisted))
	}
}
