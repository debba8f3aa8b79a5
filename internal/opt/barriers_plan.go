package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

const (
	// maxRecomputed is the most operations that are repeated to avoid keeping a value across a barrier.
	maxRecomputed = 24
	// maxPrivateArray is the most elements of a thread's own array that are kept like values.
	maxPrivateArray = 1024
)

// teamPlan is the analysis behind SplitBarriers, for the team of threads that one nest of loops counts.
//
// The spine is the constructs that the team goes through together: those that hold a barrier, and
// uniform branches that break out of those. Barriers and the spine cut the rest into stretches. Only
// values directly in the blocks of the spine are classified, since no others can outlive a stretch.
type teamPlan struct {
	nest []*ir.Value
	body *ir.Block

	waits   map[*ir.Value]bool // constructs that hold a barrier
	escapes map[*ir.Value]bool // constructs that hold a break out of one that waits
	varying map[*ir.Value]bool // values that may differ between threads
	// divergent numbers, from 1, the constructs of the spine that threads may go through differently.
	divergent map[*ir.Value]int
	unsettled bool

	stretch  int
	home     map[*ir.Value]int // the stretch that computes a value
	cost     map[*ir.Value]int // of recomputing a value; absent if it cannot be
	kept     map[*ir.Value]bool
	private  map[*ir.Value]int // the length of each array that lives in slots
	slots    map[*ir.Value]int // positions among the slots of one element type
	numSlots [array.Float64 + 1]int
}

// planTeam analyses the nest that a threads loop starts. It returns nil if there is no barrier in it.
func planTeam(loop *ir.Value) *teamPlan {
	nest := loop.ThreadNest()
	p := &teamPlan{
		nest: nest, body: nest[len(nest)-1].Body(),
		waits: map[*ir.Value]bool{}, escapes: map[*ir.Value]bool{}, varying: map[*ir.Value]bool{}, divergent: map[*ir.Value]int{},
		home: map[*ir.Value]int{}, cost: map[*ir.Value]int{}, kept: map[*ir.Value]bool{}, private: map[*ir.Value]int{}, slots: map[*ir.Value]int{},
	}
	if !p.findSpine(p.body) {
		return nil
	}
	p.findEscapes()
	p.findPrivateArrays()
	for _, loop := range nest {
		p.vary(loop.Index())
		p.cost[loop.Index()] = 0
	}
	for p.unsettled {
		p.unsettled = false
		p.classify(p.body)
	}
	if p.isMasked() {
		p.numSlots[array.Int32] = 1 // what each thread waits for
	}
	p.assignSlots(p.body)
	return p
}

// WaitsTogether reports whether the nest that a threads loop starts has barriers, and all its threads reach the same ones.
func WaitsTogether(loop *ir.Value) bool {
	plan := planTeam(loop)
	return plan != nil && !plan.isMasked()
}

func (p *teamPlan) isMasked() bool { return len(p.divergent) > 0 }

func (p *teamPlan) onSpine(v *ir.Value) bool {
	return p.waits[v] || p.escapes[v] && v.Op == ir.OpIf && !p.varying[v.Args[0]]
}

// operations lists a block of the spine. The body starts with the pure values of the loops around it.
func (p *teamPlan) operations(block *ir.Block) []*ir.Value {
	if block != p.body {
		return block.Values
	}
	var values []*ir.Value
	for _, loop := range p.nest {
		for _, v := range loop.Body().Values {
			if !slices.Contains(p.nest, v) {
				values = append(values, v)
			}
		}
	}
	return values
}

// findSpine reports whether a block holds a barrier of this team.
func (p *teamPlan) findSpine(block *ir.Block) (waits bool) {
	for _, v := range block.Values {
		for _, inner := range v.Blocks {
			if !v.IsThreads() && p.findSpine(inner) {
				p.waits[v] = true
			}
		}
		waits = waits || p.waits[v] || v.Op == ir.OpBarrier
	}
	return waits
}

func (p *teamPlan) isEscape(v *ir.Value) bool { return v.Op == ir.OpBreak && p.waits[v.Owner] }

func (p *teamPlan) findEscapes() {
	for v := range p.body.All() {
		if p.isEscape(v) {
			for block := v.Block; block.Owner != v.Owner; block = block.Parent {
				p.escapes[block.Owner] = true
			}
		}
	}
}

// findPrivateArrays finds the small arrays that a thread allocates around barriers and only indexes.
func (p *teamPlan) findPrivateArrays() {
	for v := range p.body.All() {
		if v.Op == ir.OpAlloc && (v.Block == p.body || p.waits[v.Block.Owner]) {
			length := int64(1)
			for _, extent := range v.Args {
				if length *= extent.Range.Max; !extent.IsConst() || length <= 0 || length > maxPrivateArray {
					length = 0
				}
			}
			if length > 0 {
				p.private[v] = int(length)
			}
		}
		if v.Op != ir.OpView {
			for _, arg := range v.Args {
				delete(p.private, arg)
			}
		}
	}
}

func (p *teamPlan) vary(values ...*ir.Value) {
	for _, v := range values {
		if !p.varying[v] {
			p.varying[v], p.unsettled = true, true
		}
	}
}

func (p *teamPlan) anyVaries(values []*ir.Value) bool {
	return slices.ContainsFunc(values, func(v *ir.Value) bool { return p.varying[v] })
}

func (p *teamPlan) flow(sources, targets []*ir.Value) {
	for k, source := range sources {
		if p.varying[source] {
			p.vary(targets[k])
		}
	}
}

func (p *teamPlan) diverge(construct *ir.Value) {
	if p.divergent[construct] == 0 {
		p.divergent[construct], p.unsettled = len(p.divergent)+1, true
		p.vary(construct.Results...)
		p.vary(construct.Body().Params...)
	}
}

// destination returns the values that receive what a block of the spine yields or breaks with.
func destination(end *ir.Value) []*ir.Value {
	switch owner := end.Block.Owner; {
	case end.Op == ir.OpBreak:
		return end.Owner.Results
	case owner.IsLoop():
		return owner.Carried()
	default:
		return owner.Results
	}
}

// classify spreads what is known to vary or diverge through a block of the spine.
func (p *teamPlan) classify(block *ir.Block) {
	for _, v := range p.operations(block) {
		switch {
		case p.onSpine(v):
			p.classifyConstruct(v)
		case v.Op.IsPure() && !p.anyVaries(v.Args), p.private[v] > 0:
		default:
			p.vary(v)
			p.vary(v.Results...)
			if p.escapes[v] {
				p.divergeEscapes(v)
			}
		}
	}
	p.flow(block.End.Args, destination(block.End))
	if end := block.End; end.Op == ir.OpBreak {
		// The team cannot jump past the place where some of its threads wait.
		for ; block.Owner != end.Owner; block = block.Parent {
			if p.divergent[block.Owner] > 0 {
				p.diverge(end.Owner)
			}
		}
	}
}

func (p *teamPlan) divergeEscapes(construct *ir.Value) {
	for _, block := range construct.Blocks {
		for v := range block.All() {
			if p.isEscape(v) {
				p.diverge(v.Owner)
			}
		}
	}
}

func (p *teamPlan) classifyConstruct(v *ir.Value) {
	if v.Op == ir.OpIf && p.anyVaries(v.Args) || v.Op == ir.OpFor && p.anyVaries(v.Args[:2]) {
		p.diverge(v)
	}
	if v.IsLoop() {
		p.flow(v.Initial(), v.Carried())
	}
	for _, block := range v.Blocks {
		p.classify(block)
	}
	if v.Op == ir.OpFor {
		p.flow(v.Carried(), v.Results)
	}
}

// eachOperand visits the operands of an operation and of all that it holds.
func eachOperand(v *ir.Value, visit func(operand *ir.Value)) {
	for _, arg := range v.Args {
		visit(arg)
	}
	for _, block := range v.Blocks {
		for _, inner := range block.Values {
			eachOperand(inner, visit)
		}
		eachOperand(block.End, visit)
	}
}

// assignSlots decides how each varying value reaches the stretches that use it.
func (p *teamPlan) assignSlots(block *ir.Block) {
	for _, v := range p.operations(block) {
		switch {
		case v.Op == ir.OpBarrier:
			p.stretch++
		case p.onSpine(v):
			p.assignConstructSlots(v)
		case p.private[v] > 0:
			p.reserve(v, v.Type.Elem, p.private[v])
		case p.varying[v]:
			eachOperand(v, p.use)
			p.define(v)
		}
	}
	eachOperand(block.End, p.use)
	p.stretch++
}

func (p *teamPlan) assignConstructSlots(v *ir.Value) {
	for _, arg := range v.Args {
		p.use(arg)
	}
	p.stretch++
	if v.Op == ir.OpFor {
		p.keep(v.Args[1])
	}
	for _, param := range v.Body().Params {
		p.keep(param)
	}
	for k, result := range v.Results {
		if v.Op != ir.OpFor {
			p.keep(result)
		} else if p.varying[result] {
			p.slots[result], p.kept[result] = p.slots[v.Carried()[k]], true
		}
	}
	for _, block := range v.Blocks {
		p.assignSlots(block)
	}
}

func (p *teamPlan) define(v *ir.Value) {
	p.home[v] = p.stretch
	for _, result := range v.Results {
		p.home[result] = p.stretch
	}
	if !v.Op.IsPure() && v.Op != ir.OpPin {
		return
	}
	cost := 1
	for _, arg := range v.Args {
		if own, cheap := p.cost[arg]; cheap || !p.varying[arg] {
			cost += own
		} else {
			cost += maxRecomputed
		}
	}
	// Views cannot be stored at all, and buffers only as handles.
	if cost <= maxRecomputed && v.Op != ir.OpMath || v.Type.Kind == ir.KindView || v.IsBuffer() {
		p.cost[v] = min(cost, maxRecomputed)
	}
}

func (p *teamPlan) use(v *ir.Value) {
	if home, ok := p.home[v]; ok && home != p.stretch {
		p.keep(v)
	}
}

// keep makes a value available in later stretches.
func (p *teamPlan) keep(v *ir.Value) {
	if !p.varying[v] || p.kept[v] {
		return
	}
	p.kept[v] = true
	if _, cheap := p.cost[v]; !cheap {
		p.reserve(v, slotElem(v.Type), 1)
		return
	}
	for _, arg := range v.Args {
		p.keep(arg)
	}
}

func (p *teamPlan) reserve(v *ir.Value, elem array.Elem, n int) {
	p.slots[v] = p.numSlots[elem]
	p.numSlots[elem] += n
}

func slotElem(t ir.Type) array.Elem {
	if t.Kind == ir.KindBuffer {
		return array.Int64
	}
	return t.Storage()
}
