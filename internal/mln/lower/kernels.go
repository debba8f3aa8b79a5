package lower

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/kernel/matmul"
)

// emitter builds a kernel, all of whose sizes are parameters.
type emitter struct {
	*ir.Builder
	// schedule is that of the loops whose rounds are independent.
	schedule ir.Schedule
}

func newEmitter(m *ir.Module, name string, results ...ir.Type) emitter {
	return emitter{ir.NewBuilder(m.NewFunc(name, results...)), ir.Parallel}
}

func (e emitter) size() *ir.Value { return e.BoundedParam(ir.I32, ir.Range{Max: array.MaxNumbers}) }

// vector adds the parameters for a buffer and its length, and returns its view.
func (e emitter) vector(elem array.Elem) *ir.Value {
	buffer := e.Param(ir.BufferOf(elem))
	return e.View(buffer, e.size())
}

func (e emitter) at(view *ir.Value, terms ...*ir.Value) ir.Place {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = e.Add(sum, term)
	}
	return e.At(view, ir.Inside, sum)
}

func (e emitter) get(view *ir.Value, terms ...*ir.Value) *ir.Value {
	return e.Load(e.at(view, terms...))
}

func (e emitter) number(x float64) *ir.Value { return e.Float(ir.F64, x) }

// reduce folds so many terms with an operation.
func (e emitter) reduce(op ir.Op, count *ir.Value, schedule ir.Schedule, first *ir.Value, term func(i *ir.Value) *ir.Value) *ir.Value {
	counter := ir.Counter{Lo: e.Int(0), Hi: count, Schedule: schedule}
	if schedule == ir.Parallel {
		counter.Reductions = []ir.Op{op}
	}
	return e.For(counter, []*ir.Value{first}, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		return []*ir.Value{e.Binary(op, term(i), carried[0])}
	})[0]
}

func (e emitter) sum(count *ir.Value, schedule ir.Schedule, term func(i *ir.Value) *ir.Value) *ir.Value {
	return e.reduce(ir.OpAdd, count, schedule, e.number(0), term)
}

func (e emitter) either(condition *ir.Value, then, otherwise func()) {
	e.If(condition, func() []*ir.Value { then(); return nil }, func() []*ir.Value { otherwise(); return nil })
}

// transpose copies the matrix at some place, in strips that use whole cache lines of both.
func (e emitter) transpose(to, from, start, rows, columns *ir.Value) {
	const strip = 8
	e.Each(e.CeilDiv(columns, e.Int(strip)), ir.Parallel, func(number *ir.Value) {
		first := e.MulInt(number, strip)
		e.Each(e.CeilDiv(rows, e.Int(strip)), ir.Serial, func(band *ir.Value) {
			top := e.MulInt(band, strip)
			e.Each(e.Min(e.Sub(columns, first), e.Int(strip)), ir.Serial, func(j *ir.Value) {
				e.Each(e.Min(e.Sub(rows, top), e.Int(strip)), ir.Serial, func(i *ir.Value) {
					e.Store(e.at(to, e.Mul(e.Add(first, j), rows), top, i), e.get(from, start, first, j, e.Mul(e.Add(top, i), columns)))
				})
			})
		})
	})
}

// stepper emits the kernel that runs a program's steps.
type stepper struct {
	emitter
	maximise bool
	// arena holds the tables, steps the steps, and lists their operands and offsets.
	arena, steps, lists *ir.Value
}

// stepsKernel builds steps(arena, steps, lists, from, to). Without vectors it compiles faster, and suits tiny cliques.
func stepsKernel(maximise, vectors bool) *ir.Module {
	m := &ir.Module{}
	s := stepper{emitter: newEmitter(m, "steps"), maximise: maximise}
	if !vectors {
		s.schedule = ir.Serial
	}
	s.arena, s.steps, s.lists = s.vector(array.Float64), s.vector(array.Int32), s.vector(array.Int32)
	s.For(ir.Counter{Lo: s.size(), Hi: s.size(), Schedule: ir.Serial}, nil, func(number *ir.Value, _ []*ir.Value) []*ir.Value {
		var step stepOf[*ir.Value]
		for i, word := range step.words() {
			*word = s.get(s.steps, s.MulInt(number, stepWords), s.Int(i))
		}
		s.either(s.Lt(step.kind, s.Int(project)), func() { s.combine(step) }, func() { s.project(step) })
		return nil
	})
	s.Finish()
	return m
}

func (s stepper) combine(step stepOf[*ir.Value]) {
	plane := s.Mul(step.rows, step.columns)
	s.Each(step.rows, s.schedule, func(row *ir.Value) {
		start := s.Mul(row, step.columns)
		cell := func(value, column *ir.Value) ir.Place {
			return s.at(s.arena, step.clique, start, s.Mul(value, plane), column)
		}
		s.Each(step.outer, ir.Serial, func(value *ir.Value) {
			s.Each(step.columns, s.schedule, func(column *ir.Value) {
				s.Store(cell(value, column), s.sum(step.inner, ir.Serial, func(k *ir.Value) *ir.Value {
					word := func(i int) *ir.Value { return s.get(s.lists, step.innerList, s.MulInt(k, operandWords), s.Int(i)) }
					return s.get(s.arena, word(operandTable), s.Mul(value, word(operandStride)),
						s.get(s.lists, word(operandRows), row), s.get(s.lists, word(operandColumns), column))
				}))
			})
		})
		s.When(s.Ne(step.kind, s.Int(add)), func() {
			s.Each(step.columns, s.schedule, func(column *ir.Value) {
				line := func(value *ir.Value) ir.Place { return cell(value, column) }
				if message := s.at(s.arena, step.table, start, column); s.maximise {
					s.chooseAlong(step, line, message)
				} else {
					s.sumAlong(step, line, message)
				}
			})
		})
	})
}

// sumAlong takes a line of logarithms, one for each value of the variable. Upwards, the message becomes the logarithm of
// their sum. Downwards it holds the line's probability, which is shared out along the line.
func (s stepper) sumAlong(step stepOf[*ir.Value], line func(value *ir.Value) ir.Place, message ir.Place) {
	top := s.reduce(ir.OpGreater, step.outer, ir.Serial, s.number(-math.MaxFloat64), func(value *ir.Value) *ir.Value { return s.Load(line(value)) })
	total := s.sum(step.outer, ir.Serial, func(value *ir.Value) *ir.Value {
		score := s.score(s.Sub(s.Load(line(value)), top), negligibleLog)
		s.Store(line(value), score)
		return score
	})
	atLeastOne := s.Greater(total, s.number(1)) // as it is, unless the whole line is forbidden
	s.either(s.Eq(step.kind, s.Int(collect)), func() {
		log := s.Add(top, s.Math(ir.Log, s.Pin(atLeastOne)))
		s.Store(message, s.Select(s.Lt(s.number(0), total), log, s.number(math.Inf(-1))))
	}, func() {
		scale := s.Div(s.Load(message), atLeastOne)
		s.Each(step.outer, ir.Serial, func(value *ir.Value) { s.Store(line(value), s.Mul(s.Load(line(value)), scale)) })
	})
}

// negligibleLog is where a score counts as 0 beside one of 1. The product of three larger ones is a normal number.
const negligibleLog = -230

// score returns the exponential of a logarithm that is not positive, or 0 below a limit.
func (e emitter) score(log *ir.Value, limit float64) *ir.Value {
	return e.Select(e.Lt(log, e.number(limit)), e.number(0), e.Math(ir.Exp, e.Greater(log, e.number(limit))))
}

// chooseAlong is sumAlong for the best world: the first of the largest values takes all.
func (s stepper) chooseAlong(step stepOf[*ir.Value], line func(value *ir.Value) ir.Place, message ir.Place) {
	values := ir.Counter{Lo: s.Int(0), Hi: step.outer, Schedule: ir.Serial}
	top := s.reduce(ir.OpGreater, step.outer, ir.Serial, s.number(math.Inf(-1)), func(value *ir.Value) *ir.Value { return s.Load(line(value)) })
	s.either(s.Eq(step.kind, s.Int(collect)), func() { s.Store(message, top) }, func() {
		s.For(values, []*ir.Value{s.Load(message)}, func(value *ir.Value, left []*ir.Value) []*ir.Value {
			taken := s.Select(s.Eq(s.Load(line(value)), top), left[0], s.number(0))
			s.Store(line(value), taken)
			return []*ir.Value{s.Sub(left[0], taken)}
		})
	})
}

func (s stepper) project(step stepOf[*ir.Value]) {
	gather := func(row, column *ir.Value, along ir.Schedule) {
		first := s.Add(s.Add(step.clique, s.get(s.lists, step.rowList, row)), s.get(s.lists, step.columnList, column))
		total := s.sum(step.outer, ir.Serial, func(i *ir.Value) *ir.Value {
			outer := s.get(s.lists, step.outerList, i)
			return s.sum(step.inner, along, func(k *ir.Value) *ir.Value { return s.get(s.arena, outer, first, s.get(s.lists, step.innerList, k)) })
		})
		s.Store(s.at(s.arena, step.table, s.Mul(row, step.columns), column), total)
	}
	s.either(s.And(s.Bool(s.schedule == ir.Parallel), s.Eq(step.kind, s.Int(projectDeep))), func() {
		s.Each(s.Mul(step.rows, step.columns), ir.Parallel, func(cell *ir.Value) {
			gather(s.Div(cell, step.columns), s.Rem(cell, step.columns), ir.Parallel)
		})
	}, func() {
		s.Each(step.rows, s.schedule, func(row *ir.Value) {
			s.Each(step.columns, s.schedule, func(column *ir.Value) { gather(row, column, ir.Serial) })
		})
	})
}

// scoresKernel builds scores(arena, scores, table), which takes a table's largest logarithm from them all, stores their
// exponentials, and returns it.
func scoresKernel() *ir.Module {
	m := &ir.Module{}
	e := newEmitter(m, "scores", ir.F64)
	arena, scores, table := e.vector(array.Float64), e.vector(array.Float64), e.size()
	cells := scores.Extents()[0]
	top := e.reduce(ir.OpMax, cells, ir.Parallel, e.number(-math.MaxFloat64), func(i *ir.Value) *ir.Value { return e.get(arena, table, i) })
	e.Each(cells, ir.Parallel, func(i *ir.Value) {
		e.Store(e.at(scores, i), e.score(e.Sub(e.get(arena, table, i), top), negligibleLog))
	})
	e.Finish(top)
	return m
}

// faceKernel builds face(arena, F, G, H, turned, sums, table, a, b, c), which stores the sums of F[a,b]·G[b,c]·H[c,a]
// over c as a table, and returns their total. Turned and sums are room for H and for F.
func faceKernel(machine kernel.Machine) *ir.Module {
	m := &ir.Module{}
	e := newEmitter(m, "face", ir.F64)
	arena, f, g, h := e.vector(array.Float64), e.vector(array.Float64), e.vector(array.Float64), e.vector(array.Float64)
	turned, sums := e.vector(array.Float64), e.vector(array.Float64)
	table, a, b, c := e.size(), e.size(), e.size(), e.size()
	e.transpose(turned, h, e.Int(0), c, a)
	matmul.Product{Elem: array.Float64, A: turned.Args[0], B: g.Args[0], M: a, K: c, N: b, TransposedB: true, Into: sums.Args[0]}.Emit(e.Builder, machine)
	cells := e.Mul(a, b)
	e.Finish(e.sum(cells, ir.Parallel, func(i *ir.Value) *ir.Value {
		score := e.Mul(e.get(f, i), e.get(sums, i))
		e.Store(e.at(arena, table, i), score)
		return score
	}))
	return m
}

// bestKernel builds best(arena, turned, best, F, G, H, a, b, c), which for three tables of logarithms stores the largest
// F[a,b] + G[b,c] + H[c,a] over a as best[b,c]. It leaves the transpose of F in turned.
func bestKernel() *ir.Module {
	m := &ir.Module{}
	e := newEmitter(m, "best")
	arena, turned, best := e.vector(array.Float64), e.vector(array.Float64), e.vector(array.Float64)
	f, g, h, as, bs, cs := e.size(), e.size(), e.size(), e.size(), e.size(), e.size()
	e.transpose(turned, arena, f, as, bs)
	e.Each(bs, ir.Parallel, func(b *ir.Value) {
		e.Each(cs, ir.Serial, func(c *ir.Value) {
			top := e.reduce(ir.OpMax, as, ir.Parallel, e.number(math.Inf(-1)), func(a *ir.Value) *ir.Value {
				return e.Add(e.get(turned, e.Mul(b, as), a), e.get(arena, h, e.Mul(c, as), a))
			})
			e.Store(e.at(best, e.Mul(b, cs), c), e.Add(top, e.get(arena, g, e.Mul(b, cs), c)))
		})
	})
	e.Finish()
	return m
}
