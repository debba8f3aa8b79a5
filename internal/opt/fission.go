package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// fissionStretch is how many iterations go through each of the three loops at a time.
const fissionStretch = 256

// FreeMathFromRecurrences takes the math functions out of a loop that only a light recurrence keeps in order, as an
// envelope or a phase does. Stretch by stretch, a parallel loop computes what the recurrence needs, a serial one runs
// that, and another parallel one does all that follows from it.
func FreeMathFromRecurrences(c *Context, f *ir.Func) {
	d := NewDependences(f)
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		p := d.planFission(loop)
		if p == nil {
			return nil
		}
		c.Remark(loop.Site, "its math functions run apart from its recurrence")
		return p.emit
	})
}

type fission struct {
	loop *ir.Value
	// recurs has the carried values that are no reductions, and what they are made from. Of those, waits has the ones
	// that need the iteration before.
	recurs, waits map[*ir.Value]bool
	// given is what the first loop hands on, and passed what the second does.
	given, passed []*ir.Value
	reductions    []ir.Op
}

func (d Dependences) planFission(loop *ir.Value) *fission {
	const largest, mostHandedOn = 400, 12
	body := loop.Body()
	if !isLongSerial(loop) || body.Size() > largest || body.Find(isMath) == nil || !d.mayPutOffStores(loop) {
		return nil
	}
	p := &fission{loop: loop, recurs: map[*ir.Value]bool{}, waits: map[*ir.Value]bool{}}
	p.findRecurrence()
	costly, gains := map[*ir.Value]bool{}, false
	handOn := func(list *[]*ir.Value, x *ir.Value) {
		if !slices.Contains(*list, x) {
			*list = append(*list, x)
		}
	}
	use := func(x *ir.Value, isRecurring bool) {
		switch from := definer(x); {
		case p.waits[from] && !isRecurring:
			handOn(&p.passed, x)
		case costly[from] && !p.waits[from] && isRecurring:
			handOn(&p.given, x)
		}
	}
	for _, v := range body.Values {
		costly[v] = v.Holds(isMath)
		eachOperand(v, func(x *ir.Value) {
			costly[v], p.waits[v] = costly[v] || costly[definer(x)], p.waits[v] || p.recurs[v] && p.waits[definer(x)]
		})
		if gains = gains || v.Holds(isMath) && !p.waits[v]; p.waits[v] || !p.recurs[v] {
			eachOperand(v, func(x *ir.Value) { use(x, p.waits[v]) })
		}
	}
	for k, next := range body.End.Args {
		use(next, p.reductions[k] == ir.OpInvalid)
	}
	handedOn := slices.Concat(p.given, p.passed)
	if !gains || len(handedOn) > mostHandedOn || slices.ContainsFunc(handedOn, func(v *ir.Value) bool { return v.IsBuffer() || v.Op == ir.OpView }) {
		return nil
	}
	return p
}

// findRecurrence tells the reductions from the rest. One that shares a branch with the recurrence is part of it.
func (p *fission) findRecurrence() {
	body := p.loop.Body()
	var need func(x *ir.Value)
	need = func(x *ir.Value) {
		if x = definer(x); x.Block != body || p.recurs[x] {
			return
		}
		p.recurs[x] = true
		if k := slices.Index(p.loop.Carried(), x); k >= 0 {
			p.waits[x], p.reductions[k] = true, ir.OpInvalid
			need(body.End.Args[k])
		}
		eachOperand(x, need)
	}
	p.reductions = make([]ir.Op, len(p.loop.Carried()))
	for k, carried := range p.loop.Carried() {
		if op := reductionOf(p.loop, k); op == ir.OpInvalid {
			need(carried)
		} else if !p.recurs[carried] {
			p.reductions[k] = op
		}
	}
}

func isMath(v *ir.Value) bool { return v.Op == ir.OpMath }

// definer returns the operation that gives a value.
func definer(v *ir.Value) *ir.Value {
	if v.Op == ir.OpResult {
		return v.Owner
	}
	return v
}

// isLongSerial reports whether a loop has room for stretches, and no parallel one around it, whose iterations would make better lanes.
func isLongSerial(loop *ir.Value) bool {
	for block := loop.Block; block.Owner != nil; block = block.Parent {
		if block.Owner.Op == ir.OpFor && block.Owner.Schedule() >= ir.Parallel {
			return false
		}
	}
	return loop.Op == ir.OpFor && loop.Schedule() < ir.Parallel && loop.Body().End.Op == ir.OpYield && MaxTrips(loop) >= fissionStretch &&
		loop.Args[0].Range.Min >= 0 && loop.Args[1].Range.Max <= math.MaxInt32-longestRun
}

// mayPutOffStores reports whether a loop only computes, loads and stores, and nothing in it reads what it has stored.
func (d Dependences) mayPutOffStores(loop *ir.Value) bool {
	isStore := func(v *ir.Value) bool { return v.Op == ir.OpStore }
	if loop.Body().Find(func(v *ir.Value) bool {
		if v.Op == ir.OpIf {
			return len(v.Results) > 0 && v.Holds(isStore)
		}
		return !v.Op.IsPure() && v.Op != ir.OpLoad && v.Op != ir.OpStore && v.Op != ir.OpYield
	}) != nil {
		return false
	}
	accesses := EffectsOf(loop.Body()).Accesses
	for at, store := range accesses {
		if isStore(store) && (d.conflict(loop, store, accesses) != nil ||
			slices.ContainsFunc(accesses[at:], func(v *ir.Value) bool { return !isStore(v) && !d.Distinct(store, v) })) {
			return false
		}
	}
	return true
}

func (p *fission) emit(r *ir.Rewriter) {
	lo, hi := r.Map(p.loop.Args[0]), r.Map(p.loop.Args[1])
	rooms := map[*ir.Value]*ir.Value{}
	for _, v := range slices.Concat(p.given, p.passed) {
		rooms[v] = r.View(r.Alloc(v.Type.Storage(), false, r.Int(fissionStretch)), r.Int(fissionStretch))
	}
	stretches := ir.Counter{Lo: r.Int(0), Hi: r.CeilDiv(r.Max(r.Sub(r.Max(hi, lo), lo), r.Int(0)), r.Int(fissionStretch)), Schedule: ir.Serial}
	r.BindAll(p.loop.Results, r.For(stretches, r.MapAll(p.loop.Initial()), func(k *ir.Value, carried []*ir.Value) []*ir.Value {
		start := r.Max(r.PinWithin(r.Add(lo, r.MulInt(k, fissionStretch)), p.loop.Index().Range), lo)
		s := stretch{p, rooms, start, r.Min(r.AddInt(start, fissionStretch), hi)}
		s.run(r.Fork(), phase{writes: p.given}, carried)
		carried = s.run(r.Fork(), phase{reads: p.given, writes: p.passed, recurs: true}, carried)
		return s.run(r.Fork(), phase{reads: slices.Concat(p.given, p.passed), finishes: true}, carried)
	}))
}

// stretch is some iterations, and the arrays in which they hand values on.
type stretch struct {
	*fission
	rooms      map[*ir.Value]*ir.Value
	start, end *ir.Value
}

// phase is one of the three loops. Each is a copy of the whole body, of which the rest is dead.
type phase struct {
	reads, writes    []*ir.Value
	recurs, finishes bool
}

func (s stretch) run(r *ir.Rewriter, ph phase, carried []*ir.Value) []*ir.Value {
	counter := ir.Counter{Lo: s.start, Hi: s.end, Schedule: ir.Parallel}
	var own []int // among the carried values
	var initial []*ir.Value
	for k, op := range s.reductions {
		if op == ir.OpInvalid && ph.recurs || op != ir.OpInvalid && ph.finishes {
			own, initial, counter.Reductions = append(own, k), append(initial, carried[k]), append(counter.Reductions, op)
		}
	}
	if ph.recurs {
		counter.Schedule = ir.Serial
	}
	with := func(values []*ir.Value) []*ir.Value {
		all := slices.Clone(carried)
		for at, k := range own {
			all[k] = values[at]
		}
		return all
	}
	body := s.loop.Body()
	return with(r.For(counter, initial, func(i *ir.Value, values []*ir.Value) (next []*ir.Value) {
		place := func(v *ir.Value) ir.Place { return r.At(s.rooms[v], ir.Inside, r.Sub(i, s.start)) }
		exchange := func(defined ...*ir.Value) {
			for _, v := range defined {
				if slices.Contains(ph.reads, v) {
					r.Bind(v, r.Convert(v.Type, r.Load(place(v))))
				} else if slices.Contains(ph.writes, v) {
					r.Store(place(v), r.Convert(ir.ValueOf(v.Type.Storage()), r.Map(v)))
				}
			}
		}
		r.BindAll(body.Params, append([]*ir.Value{i}, with(values)...))
		exchange(body.Params...)
		for _, v := range body.Values {
			if ph.finishes || !v.Holds(func(x *ir.Value) bool { return x.Op == ir.OpStore }) {
				r.Visit(v)
				exchange(v)
				exchange(v.Results...)
			}
		}
		for _, k := range own {
			next = append(next, r.Map(body.End.Args[k]))
		}
		return next
	}))
}
