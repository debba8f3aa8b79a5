package vectorize

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// shape says how a value differs from lane to lane: by a constant stride, or in any way.
type shape struct {
	known   bool
	varying bool
	stride  int32
}

var (
	uniform = shape{known: true}
	varying = shape{known: true, varying: true}
)

// maxStride keeps the lanes of a linear value within the margin that array.MaxNumbers leaves.
const maxStride = 1 << 16

func linear(stride int64) shape {
	if stride < -maxStride || stride > maxStride {
		return varying
	}
	return shape{known: true, stride: int32(stride)}
}

func (s shape) join(t shape) shape {
	switch {
	case !s.known:
		return t
	case !t.known, s == t:
		return s
	default:
		return varying
	}
}

// shapes is the analysis of one loop whose iterations become lanes.
type shapes struct {
	loop *ir.Value
	// inInterior assumes that clamps and reflections do nothing, as they will not once borders are split off.
	inInterior bool
	// ordered says that checks must wait for lower lanes, which may yet fail at another check.
	ordered bool

	byValue map[*ir.Value]shape
	// divergent has the constructs that lanes do not all enter, or all leave, together.
	divergent map[*ir.Value]bool
	// sheds has the constructs after which fewer lanes may be running than before.
	sheds   map[*ir.Value]bool
	changed bool
	rounds  int
}

// patientRounds is how long the analysis follows values from one round of an inner loop to the next. After that
// all that such loops carry counts as varying, which keeps a long chain of variables from taking quadratic time.
const patientRounds = 32

func analyse(loop *ir.Value, inInterior bool) *shapes {
	s := &shapes{
		loop: loop, inInterior: inInterior,
		byValue: map[*ir.Value]shape{}, divergent: map[*ir.Value]bool{}, sheds: map[*ir.Value]bool{},
	}
	s.ordered = checksNeedOrder(loop)
	s.raise(loop.Index(), linear(1))
	for _, accumulator := range loop.Carried() {
		s.raise(accumulator, varying)
	}
	s.settle()
	return s
}

// settle follows what has been raised through the loop.
func (s *shapes) settle() {
	for ; s.changed; s.rounds++ {
		s.changed = false
		s.visit(s.loop.Body())
	}
}

func checksNeedOrder(loop *ir.Value) bool {
	seen := false
	for v := range loop.Body().All() {
		if v.Op != ir.OpCheck {
			continue
		}
		for block := v.Block; block != loop.Body(); block = block.Parent {
			seen = seen || block.Owner.IsLoop()
		}
		if seen {
			return true
		}
		seen = true
	}
	return false
}

func (s *shapes) of(v *ir.Value) shape {
	if known, ok := s.byValue[v]; ok {
		return known
	}
	return uniform
}

func (s *shapes) raise(v *ir.Value, to shape) {
	if old := s.byValue[v]; old.join(to) != old {
		s.byValue[v], s.changed = old.join(to), true
	}
}

func (s *shapes) diverge(construct *ir.Value) {
	if !s.divergent[construct] {
		s.divergent[construct], s.changed = true, true
	}
}

func (s *shapes) visit(block *ir.Block) {
	for _, v := range block.Values {
		switch v.Op {
		case ir.OpAtomic:
			s.raise(v.Results[0], varying)
		case ir.OpIf, ir.OpScope:
			s.visitBranching(v)
		case ir.OpFor, ir.OpLoop:
			s.visitLoop(v)
		case ir.OpCheck:
			if s.ordered {
				s.sheds[v] = true
				s.shedUpTo(v.Block, s.loop)
			}
		default:
			s.raise(v, s.derive(v))
		}
	}
	if exit := block.End; exit.Op == ir.OpBreak {
		for b := block; b.Owner != exit.Owner; b = b.Parent {
			if s.divergent[b.Owner] {
				s.diverge(exit.Owner)
			}
		}
		if s.divergent[exit.Owner] {
			s.shedUpTo(block, exit.Owner)
		}
	}
}

func (s *shapes) shedUpTo(block *ir.Block, target *ir.Value) {
	for ; block.Owner != target; block = block.Parent {
		s.sheds[block.Owner] = true
	}
}

func (s *shapes) visitBranching(v *ir.Value) {
	if v.Op == ir.OpIf && s.of(v.Args[0]) != uniform {
		s.diverge(v)
	}
	for _, block := range v.Blocks {
		s.visit(block)
	}
	for k, result := range v.Results {
		arriving := v.Arriving(k)
		if s.divergent[v] && (v.Op == ir.OpScope || len(arriving) > 1) {
			s.raise(result, varying)
		}
		for _, x := range arriving {
			s.raise(result, s.of(x))
		}
	}
}

func (s *shapes) visitLoop(v *ir.Value) {
	if v.Op == ir.OpFor {
		s.raise(v.Index(), s.of(v.Args[0]))
		if s.of(v.Args[0]) != uniform || s.of(v.Args[1]) != uniform {
			s.diverge(v)
		}
		// A counter that goes on in step for lanes that are done must not wrap around into its range again.
		if lo, hi := v.Args[0].Range, v.Args[1].Range; s.of(v.Args[0]) != uniform && lo.Max+hi.Max-lo.Min >= math.MaxInt32 {
			s.raise(v.Index(), varying)
		}
	}
	for k, carried := range v.Carried() {
		if s.raise(carried, s.of(v.Initial()[k])); s.divergent[v] || s.rounds >= patientRounds {
			s.raise(carried, varying)
		}
	}
	s.visit(v.Body())
	for k, carried := range v.Carried() {
		for _, x := range v.Arriving(k) {
			s.raise(carried, s.of(x))
		}
		if v.Op == ir.OpFor {
			s.raise(v.Results[k], s.of(carried))
		}
	}
}

func (s *shapes) derive(v *ir.Value) shape {
	if v.Op == ir.OpLoad && s.isPrivate(v) {
		return varying
	}
	isUniform := true
	for _, arg := range v.Args {
		if s.of(arg).varying {
			return varying
		}
		isUniform = isUniform && s.of(arg) == uniform
	}
	if isUniform {
		return uniform
	}
	x, y := int64(s.of(v.Args[0]).stride), int64(s.of(v.Args[len(v.Args)-1]).stride)
	switch v.Op {
	case ir.OpAdd:
		return linear(x + y)
	case ir.OpSub:
		return linear(x - y)
	case ir.OpPin:
		return linear(x)
	case ir.OpMirror, ir.OpWrap, ir.OpMin, ir.OpMax:
		if s.inInterior && (x == 0 || y == 0) {
			return linear(x + y)
		}
	case ir.OpWithin:
		if s.inInterior {
			return uniform
		}
	}
	if factor, ok := opt.ConstantFactor(v); ok {
		return linear(x * factor)
	}
	return varying
}
