package reference

import (
	"context"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
)

const (
	// maxDepth is how deeply calls may nest.
	maxDepth = 1 << 17
	// maxRegisters bounds the frames of one thread to a gigabyte.
	maxRegisters = 1 << 26
	// pollInterval is the number of iterations and calls between two looks at the context.
	pollInterval = 1 << 12
)

// run is what the threads of one call share.
type run struct {
	ctx       context.Context
	call      *device.Call
	untilPoll int
	idle      []*thread
}

func (r *run) poll() error {
	if r.untilPoll--; r.untilPoll > 0 {
		return nil
	}
	r.untilPoll = pollInterval
	return r.ctx.Err()
}

// thread holds its calls as data, so it can stop at a barrier, and recursion does not grow Go's stack.
type thread struct {
	*run
	frames    []frame
	depth     int // of the threads that started this one
	registers int // in all frames
	results   []device.Value
}

type frame struct {
	procedure *procedure
	registers []device.Value
	next      int32
}

func (t *thread) finished() bool { return len(t.frames) == 0 }

// push starts a call and returns its registers.
func (t *thread) push(p *procedure) ([]device.Value, error) {
	n, size := len(t.frames), int(p.registers)
	if t.registers += size; t.depth+n >= maxDepth || t.registers > maxRegisters {
		return nil, device.TooDeep(p.source)
	}
	t.frames = slices.Grow(t.frames, 1)[:n+1]
	f := &t.frames[n]
	if f.procedure != p {
		// Within one procedure a register keeps its type, so what an earlier call left there is harmless.
		f.procedure, f.registers = p, slices.Grow(f.registers[:0], size)[:size]
		clear(f.registers)
	}
	f.next = 0
	return f.registers, t.poll()
}

// pop ends a call, and hands the registers named to its caller.
func (t *thread) pop(results []register) {
	done := t.frames[len(t.frames)-1]
	t.frames, t.registers = t.frames[:len(t.frames)-1], t.registers-len(done.registers)
	if t.finished() {
		t.results = gather(done.registers, results)
		return
	}
	caller := &t.frames[len(t.frames)-1]
	pass(caller.registers, caller.procedure.code[caller.next-1].results, done.registers, results)
}

func pass(to []device.Value, targets []register, from []device.Value, sources []register) {
	for k, target := range targets {
		to[target] = from[sources[k]]
	}
}

func gather(registers []device.Value, sources []register) []device.Value {
	values := make([]device.Value, len(sources))
	for k, source := range sources {
		values[k] = registers[source]
	}
	return values
}

// resume runs until the thread finishes, fails or reaches a barrier.
func (t *thread) resume() error {
	for !t.finished() {
		f := &t.frames[len(t.frames)-1]
		in, err := t.execute(f)
		if err != nil {
			return err
		}
		switch r := f.registers; in.code {
		case opBarrier:
			return nil
		case opReturn:
			t.pop(in.operands)
		case opCall:
			var callee []device.Value
			if callee, err = t.push(in.procedure); err == nil {
				pass(callee, in.procedure.params, r, in.operands)
			}
		case opThreads:
			err = t.runBlock(in, r)
		default:
			err = t.other(in, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func f32(v device.Value) float32 { return math.Float32frombits(uint32(v.Bits)) }

func bitsOf(x float32) ir.Bits { return ir.Bits(math.Float32bits(x)) }

// execute is the inner loop. It returns the first instruction that it leaves to resume.
func (t *thread) execute(f *frame) (*instruction, error) {
	code, r, next := f.procedure.code, f.registers, f.next
	for {
		in := &code[next]
		next++
		switch in.code {
		case opEval:
			r[in.to].Bits = ir.Eval(in.value.Op, in.value.Type, in.operand, r[in.x].Bits, r[in.y].Bits, r[in.z].Bits)
		case opAddI32:
			r[in.to].Bits = ir.Bits(int32(r[in.x].Bits + r[in.y].Bits))
		case opSubI32:
			r[in.to].Bits = ir.Bits(int32(r[in.x].Bits - r[in.y].Bits))
		case opMulI32:
			r[in.to].Bits = ir.Bits(int32(r[in.x].Bits * r[in.y].Bits))
		case opAddF32:
			r[in.to].Bits = bitsOf(f32(r[in.x]) + f32(r[in.y]))
		case opSubF32:
			r[in.to].Bits = bitsOf(f32(r[in.x]) - f32(r[in.y]))
		case opMulF32:
			r[in.to].Bits = bitsOf(f32(r[in.x]) * f32(r[in.y]))
		case opEqInt:
			r[in.to].Bits = ir.BoolBits(r[in.x].Bits == r[in.y].Bits)
		case opLtInt:
			r[in.to].Bits = ir.BoolBits(int64(r[in.x].Bits) < int64(r[in.y].Bits))
		case opLeInt:
			r[in.to].Bits = ir.BoolBits(int64(r[in.x].Bits) <= int64(r[in.y].Bits))
		case opWithin:
			r[in.to].Bits = ir.BoolBits(r[in.x].Bits < r[in.y].Bits)
		case opAnd:
			r[in.to].Bits = r[in.x].Bits & r[in.y].Bits
		case opConst:
			r[in.to] = device.Value{Bits: ir.Bits(in.value.Int)}
		case opZero:
			r[in.to] = device.Value{}
		case opMove:
			r[in.to] = r[in.x]
		case opSelect:
			if r[in.x].Bits != 0 {
				r[in.to] = r[in.y]
			} else {
				r[in.to] = r[in.z]
			}
		case opJump:
			next = in.target
		case opJumpUnless:
			if r[in.x].Bits == 0 {
				next = in.target
			}
		case opEnter:
			if int64(r[in.x].Bits) >= int64(r[in.y].Bits) {
				next = in.target
			}
		case opNext:
			if r[in.x].Bits++; r[in.x].Bits == r[in.y].Bits {
				continue
			}
			fallthrough
		case opRepeat:
			if err := t.poll(); err != nil {
				return nil, err
			}
			next = in.target
		case opLoad:
			r[in.z].Bits = 0
			if r[in.y].Bits != 0 {
				r[in.z].Bits = load(r[in.x].Storage, in.elem, offset(in, r))
			}
		case opStore:
			if r[in.y].Bits != 0 {
				store(r[in.x].Storage, in.elem, offset(in, r), r[in.z].Bits)
			}
		case opCheck:
			if r[in.x].Bits == 0 {
				return nil, failure(in, r)
			}
		default:
			f.next = next
			return in, nil
		}
	}
}

// runBlock runs the threads of a block in rounds. In each, every unfinished thread, lowest first, goes on
// to its next barrier.
func (t *thread) runBlock(in *instruction, r []device.Value) error {
	waiting, err := t.startThreads(in, r, nil, nil)
	for err == nil && len(waiting) > 0 {
		round := waiting
		waiting = waiting[:0]
		for _, member := range round {
			if waiting, err = t.advance(member, waiting); err != nil {
				break
			}
		}
	}
	return err
}

// startThreads runs the first round of the threads whose outer counters are given.
func (t *thread) startThreads(in *instruction, r []device.Value, counters []ir.Bits, waiting []*thread) ([]*thread, error) {
	loops := int(in.x)
	if d := len(counters); d < loops {
		var err error
		counters = append(counters, 0)
		for i := int64(r[in.operands[2*d]].Bits); err == nil && i < int64(r[in.operands[2*d+1]].Bits); i++ {
			counters[d] = ir.Bits(i)
			waiting, err = t.startThreads(in, r, counters, waiting)
		}
		return waiting, err
	}
	member := t.newThread()
	own, err := member.push(in.procedure)
	if err != nil {
		return nil, err
	}
	for d, i := range counters {
		own[in.procedure.params[d]].Bits = i
	}
	pass(own, in.procedure.params[loops:], r, in.operands[2*loops:])
	return t.advance(member, waiting)
}

func (t *thread) newThread() *thread {
	if len(t.idle) == 0 {
		t.idle = append(t.idle, &thread{run: t.run})
	}
	member := t.idle[len(t.idle)-1]
	t.idle, member.depth = t.idle[:len(t.idle)-1], t.depth+len(t.frames)
	return member
}

// advance resumes a thread, and adds it to those waiting unless it has finished.
func (r *run) advance(member *thread, waiting []*thread) ([]*thread, error) {
	if err := member.resume(); err != nil {
		return nil, err
	}
	if member.finished() {
		r.idle = append(r.idle, member)
		return waiting, nil
	}
	return append(waiting, member), nil
}
