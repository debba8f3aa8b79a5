package ir

import "slices"

// Rewriter copies code through a Builder, which simplifies it on the way. A pass supplies the Rule.
type Rewriter struct {
	*Builder
	// Rule may emit a replacement for an operation or a break, bind its results and return true.
	Rule func(old *Value) bool

	copies []*Value // by the ID of the old value
}

// NewRewriter prepares to copy code of the function from into b.
func NewRewriter(b *Builder, from *Func) *Rewriter {
	return &Rewriter{Builder: b, copies: make([]*Value, from.NumValues())}
}

// Reopen starts a new body for f with the same parameters, and returns the old one for the caller to copy.
func Reopen(f *Func) (r *Rewriter, old *Block) {
	r, old = NewRewriter(nil, f), f.Body
	r.Builder = NewBuilder(f)
	for _, param := range old.Params {
		r.Bind(param, r.BoundedParam(param.Type, param.Range))
	}
	return r, old
}

// Rewrite replaces f's body by a copy made under rule, which may be nil, and drops what has become dead.
func Rewrite(f *Func, rule func(r *Rewriter, old *Value) bool) {
	r, old := Reopen(f)
	if rule != nil {
		r.Rule = func(v *Value) bool { return rule(r, v) }
	}
	r.Finish(r.Inline(old)...)
	RemoveDead(f)
}

// Fork returns a rewriter without a rule that starts from the same copies, and makes its own from here on.
func (r *Rewriter) Fork() *Rewriter {
	return &Rewriter{Builder: r.Builder, copies: slices.Clone(r.copies)}
}

// Map returns the copy of an old value.
func (r *Rewriter) Map(old *Value) *Value { return r.copies[old.ID] }

// MapAll returns the copies of old values.
func (r *Rewriter) MapAll(old []*Value) []*Value {
	copies := make([]*Value, len(old))
	for i, v := range old {
		copies[i] = r.copies[v.ID]
	}
	return copies
}

// MapPlace returns the copy of an old access's place.
func (r *Rewriter) MapPlace(access *Value) Place {
	return Place{r.Map(access.View()), r.Map(access.Predicate()), r.MapAll(access.Indices())}
}

// Bind makes replacement stand for old from now on.
func (r *Rewriter) Bind(old, replacement *Value) { r.copies[old.ID] = replacement }

// BindAll binds values pairwise. There are no replacements where control cannot arrive.
func (r *Rewriter) BindAll(old, replacements []*Value) {
	if r.Reachable() {
		for i, v := range old {
			r.copies[v.ID] = replacements[i]
		}
	}
}

// Inline copies an old block into the current one, with args for its parameters, and returns what it yields.
func (r *Rewriter) Inline(old *Block, args ...*Value) []*Value {
	for i, arg := range args {
		r.Bind(old.Params[i], arg)
	}
	return r.InlineFrom(old, 0)
}

// InlineFrom is Inline for the operations from position start on.
func (r *Rewriter) InlineFrom(old *Block, start int) []*Value {
	for _, v := range old.Values[start:] {
		if !r.Reachable() {
			return nil
		}
		r.Visit(v)
	}
	if !r.Reachable() {
		return nil
	}
	if old.End.Op == OpYield {
		return r.MapAll(old.End.Args)
	}
	r.Visit(old.End)
	return nil
}

// Visit applies the rule to one old operation, or else copies it.
func (r *Rewriter) Visit(old *Value) {
	r.Site = old.Site
	if r.Rule == nil || !r.Rule(old) {
		r.Copy(old)
	}
}

// Copy emits one old operation. The rule still applies to the contents of its blocks.
func (r *Rewriter) Copy(old *Value) {
	if old.Op.IsPure() {
		var storage [4]*Value
		args := storage[:0]
		for _, arg := range old.Args {
			args = append(args, r.Map(arg))
		}
		r.Bind(old, r.Pure(old.Op, old.Type, old.Int, old.Aux, args...))
		return
	}
	args := r.MapAll(old.Args)
	switch old.Op {
	case OpBreak:
		r.Break(r.Map(old.Owner), args...)
	case OpUnreachable:
		r.Unreachable()
	case OpPin:
		r.Bind(old, r.PinWithin(args[0], old.Range))
	case OpLoad, OpStore, OpAtomic:
		r.CopyAccess(old, Place{args[0], args[1], args[2 : 2+len(old.Indices())]})
	case OpCheck:
		r.Check(args[0], old.Aux.([]string), args[1:]...)
	case OpCall, OpService, OpExit:
		r.BindAll(old.Results, r.EmitCall(old.Op, TypesOf(old.Results), old.Int, old.Aux, args...))
	case OpIf:
		side := func(k int) Body { return func() []*Value { return r.Inline(old.Blocks[k]) } }
		r.BindAll(old.Results, r.IfLike(old, args[0], side(0), side(1)))
	case OpScope:
		r.BindAll(old.Results, r.copyScope(old))
	case OpFor:
		r.BindAll(old.Results, r.CopyFor(old, CounterOf(old, args[0], args[1]), args[2:]))
	case OpLoop:
		r.Loop(args, func(carried []*Value) []*Value { return r.Inline(old.Body(), settle(old, carried, args)...) })
	default:
		r.Bind(old, r.Emit(old.Op, old.Type, old.Int, old.Aux, args...))
	}
}

// CopyAccess emits an old load, store or atomic at another place.
func (r *Rewriter) CopyAccess(old *Value, place Place) {
	switch old.Op {
	case OpLoad:
		r.Bind(old, r.Load(place))
	case OpStore:
		r.Store(place, r.Map(old.Stored()))
	default:
		r.Bind(old.Results[0], r.AtomicAs(old.Sharing(), place, func(x *Value) *Value { return r.Inline(old.Body(), x)[0] }))
	}
}

// IfLike is If with the likelihood of an existing one.
func (b *Builder) IfLike(old, condition *Value, then, otherwise Body) []*Value {
	return b.branch(condition, old.Int, then, otherwise)
}

// CopyFor emits an old `for` with another counter and initial values, and returns its results.
func (r *Rewriter) CopyFor(old *Value, counter Counter, initial []*Value) []*Value {
	results := r.For(counter, initial, func(i *Value, carried []*Value) []*Value {
		r.Bind(old.Index(), i)
		r.BindAll(old.Carried(), settle(old, carried, initial))
		return r.Inline(old.Body())
	})
	return settle(old, results, initial)
}

func (r *Rewriter) copyScope(old *Value) []*Value {
	if old.Body().Find(func(v *Value) bool { return v.Op == OpBreak && v.Owner == old }) == nil {
		return r.Inline(old.Body())
	}
	return r.Scope(TypesOf(old.Results), func(scope *Value) []*Value {
		r.Bind(old, scope)
		return r.Inline(old.Body())
	})
}

// settle replaces, among values that correspond to what a loop carries, those that it never changes.
func settle(loop *Value, values, initial []*Value) []*Value {
	end := loop.Body().End
	for k, carried := range loop.Carried() {
		if end.Op != OpYield || passesOn(end.Args[k], carried) {
			values[k] = initial[k]
		}
	}
	return values
}

// passesOn reports whether v is always the carried value, whichever branches and inner loops it went through.
func passesOn(v, carried *Value) bool {
	if v.Op != OpResult {
		return v == carried
	}
	seen := map[*Value]bool{carried: true}
	for pending := []*Value{v}; len(pending) > 0; {
		v, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if seen[v] {
			continue
		}
		seen[v] = true
		var construct *Value
		var k int
		switch {
		case !carried.Block.Defines(v):
			return false
		case v.Op == OpResult:
			construct, k = v.Owner, slices.Index(v.Owner.Results, v)
		case v.Op == OpParam && v.Block != carried.Block:
			construct, k = v.Block.Owner, slices.Index(v.Block.Owner.Carried(), v)
		default:
			return false
		}
		if k < 0 || construct.Op != OpIf && construct.Op != OpFor {
			return false
		}
		if pending = append(pending, construct.Arriving(k)...); construct.Op == OpFor {
			pending = append(pending, construct.Initial()[k])
		}
	}
	return true
}
