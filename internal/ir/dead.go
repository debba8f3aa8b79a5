package ir

import "slices"

// RemoveDead deletes, in place, the operations, results and carried values that no effect depends on.
func RemoveDead(f *Func) {
	l := liveness{live: make([]bool, f.NumValues()), breaks: map[*Value][]*Value{}}
	for v := range f.Body.All() {
		if v.Op == OpBreak {
			l.breaks[v.Owner] = append(l.breaks[v.Owner], v)
		}
		if v.Op.HasEffect() {
			l.need(v)
		}
	}
	l.need(f.Body.End.Args...)
	for len(l.pending) > 0 {
		v := l.pending[len(l.pending)-1]
		l.pending = l.pending[:len(l.pending)-1]
		l.propagate(v)
	}
	l.sweep(f.Body)
}

type liveness struct {
	live    []bool
	pending []*Value
	breaks  map[*Value][]*Value // by scope
}

func (l *liveness) need(values ...*Value) {
	for _, v := range values {
		if !l.live[v.ID] {
			l.live[v.ID] = true
			l.pending = append(l.pending, v)
		}
	}
}

func (l *liveness) propagate(v *Value) {
	owner := v.Block.Owner
	if owner != nil {
		l.need(owner)
	}
	switch v.Op {
	case OpBreak, OpLoop:
	case OpFor:
		l.need(v.Args[:2]...)
	case OpAtomic:
		l.need(v.Args...)
		l.need(v.Body().End.Args...)
	case OpParam:
		if owner != nil && owner.IsLoop() {
			if k := slices.Index(owner.Carried(), v); k >= 0 {
				l.needCarried(owner, k)
			}
		}
	case OpResult:
		l.need(v.Owner)
		k := slices.Index(v.Owner.Results, v)
		if v.Owner.Op == OpFor {
			l.need(v.Owner.Carried()[k])
		}
		l.needYielded(v.Owner, k)
		for _, exit := range l.breaks[v.Owner] {
			l.need(exit.Args[k])
		}
	default:
		l.need(v.Args...)
	}
}

func (l *liveness) needCarried(loop *Value, k int) {
	l.need(loop.Initial()[k])
	l.needYielded(loop, k)
}

func (l *liveness) needYielded(construct *Value, k int) {
	for _, block := range construct.Blocks {
		if block.End.Op == OpYield {
			l.need(block.End.Args[k])
		}
	}
}

func (l *liveness) sweep(block *Block) {
	block.Values = slices.DeleteFunc(block.Values, func(v *Value) bool { return !l.live[v.ID] })
	for _, v := range block.Values {
		for _, inner := range v.Blocks {
			l.sweep(inner)
		}
		if len(v.Blocks) > 0 && v.Op != OpAtomic {
			l.narrow(v)
		}
	}
}

// narrow drops the dead results or carried values of a construct, with all that feeds them.
func (l *liveness) narrow(v *Value) {
	deciders := v.Results
	if v.IsLoop() {
		deciders = v.Carried()
	}
	if !slices.ContainsFunc(deciders, func(d *Value) bool { return !l.live[d.ID] }) {
		return
	}
	// keep filters the last len(deciders) values, and leaves any before them.
	keep := func(values []*Value) []*Value {
		fixed := len(values) - len(deciders)
		kept := slices.Clone(values[:fixed])
		for k, d := range deciders {
			if l.live[d.ID] {
				kept = append(kept, values[fixed+k])
			}
		}
		return kept
	}
	for _, block := range v.Blocks {
		if block.End.Op == OpYield {
			block.End.Args = keep(block.End.Args)
		}
	}
	for _, exit := range l.breaks[v] {
		exit.Args = keep(exit.Args)
	}
	if v.IsLoop() {
		v.Args, v.Body().Params = keep(v.Args), keep(v.Body().Params)
	}
	if v.Op != OpLoop {
		v.Results = keep(v.Results)
	}
}
