package ir

// facts records which conditions the enclosing branches and earlier checks have settled.
type facts struct {
	truth   map[*Value]bool
	learned []*Value
}

func (f *facts) mark() int { return len(f.learned) }

func (f *facts) forget(mark int) {
	for _, condition := range f.learned[mark:] {
		delete(f.truth, condition)
	}
	f.learned = f.learned[:mark]
}

func (f *facts) learn(condition *Value, truth bool) {
	if _, known := f.truth[condition]; known || condition.IsConst() {
		return
	}
	if f.truth == nil {
		f.truth = map[*Value]bool{}
	}
	f.truth[condition] = truth
	f.learned = append(f.learned, condition)
	switch {
	case condition.Op == OpNot:
		f.learn(condition.Args[0], !truth)
	case condition.Op == OpAnd && truth, condition.Op == OpOr && !truth:
		f.learn(condition.Args[0], truth)
		f.learn(condition.Args[1], truth)
	}
}

// Decide simplifies a condition with what is known at this point. The answer is valid only here and
// in what follows within the current block.
func (b *Builder) Decide(condition *Value) *Value { return b.decide(condition, 0) }

func (b *Builder) decide(condition *Value, depth int) *Value {
	const maxDepth = 6
	if truth, known := b.facts.truth[condition]; known {
		return b.Bool(truth)
	}
	if depth == maxDepth || len(b.facts.learned) == 0 {
		return condition
	}
	switch condition.Op {
	case OpNot:
		return b.Not(b.decide(condition.Args[0], depth+1))
	case OpAnd, OpOr:
		return b.Binary(condition.Op, b.decide(condition.Args[0], depth+1), b.decide(condition.Args[1], depth+1))
	}
	return condition
}
