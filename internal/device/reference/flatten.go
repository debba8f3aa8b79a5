package reference

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// register is a position in a frame. Each value has its own.
type register = int32

type opcode uint8

const (
	opEval opcode = iota // to = ir.Eval(x, y, z)

	// The commonest cases of opEval.

	opAddI32
	opSubI32
	opMulI32
	opAddF32
	opSubF32
	opMulF32
	opEqInt
	opLtInt
	opLeInt
	opWithin
	opAnd

	opConst  // to = the value's constant
	opZero   // to = 0
	opMove   // to = x
	opSelect // to = y if x, else z

	opJump       // to the target
	opJumpUnless // x holds
	opEnter      // a `for`: go to the target unless x < y
	opNext       // a `for`: add 1 to x, and go to the target if x < y
	opRepeat     // a `loop`: go to the target
	opCall       // the procedure with operands, giving results
	opReturn     // operands
	opThreads    // the procedure for each count of x loops; operands: lo and hi of each, then what it captures
	opBarrier

	opLoad  // z = element of buffer x if y; operands: an index and an extent for each dimension
	opStore // the same element = z
	opCheck // x holds; operands: the numbers
	opOther // the value's operation on operands, giving results
)

var shortcuts = map[ir.Kind]map[ir.Op]opcode{
	ir.KindI32: {
		ir.OpAdd: opAddI32, ir.OpSub: opSubI32, ir.OpMul: opMulI32, ir.OpAnd: opAnd,
		ir.OpEq: opEqInt, ir.OpLt: opLtInt, ir.OpLe: opLeInt, ir.OpWithin: opWithin,
	},
	ir.KindF32:  {ir.OpAdd: opAddF32, ir.OpSub: opSubF32, ir.OpMul: opMulF32},
	ir.KindBool: {ir.OpAnd: opAnd},
}

type instruction struct {
	code      opcode
	elem      array.Elem
	operand   ir.Type
	to        register
	x, y, z   register
	target    int32
	operands  []register
	results   []register
	procedure *procedure
	value     *ir.Value
}

// procedure is a function, or the body of a threads loop.
type procedure struct {
	source    *ir.Func
	params    []register
	registers int32
	code      []instruction
}

type flattener struct {
	*procedure
	procedures map[*ir.Func]*procedure
	assigned   map[*ir.Value]register
	used       []*ir.Value           // the keys of assigned, in order
	breaks     map[*ir.Value][]int32 // by scope, the jumps that leave it
}

func newFlattener(p *procedure, procedures map[*ir.Func]*procedure) *flattener {
	return &flattener{procedure: p, procedures: procedures, assigned: map[*ir.Value]register{}, breaks: map[*ir.Value][]int32{}}
}

func (f *flattener) fresh() register {
	f.registers++
	return f.registers - 1
}

func (f *flattener) register(v *ir.Value) register {
	r, ok := f.assigned[v]
	if !ok {
		r = f.fresh()
		f.assigned[v], f.used = r, append(f.used, v)
	}
	return r
}

func (f *flattener) registersOf(values []*ir.Value) []register {
	registers := make([]register, len(values))
	for i, v := range values {
		registers[i] = f.register(v)
	}
	return registers
}

func (f *flattener) here() int32 { return int32(len(f.code)) }

func (f *flattener) emit(in instruction) int32 {
	f.code = append(f.code, in)
	return f.here() - 1
}

// land makes earlier jumps go to the next instruction.
func (f *flattener) land(jumps ...int32) {
	for _, jump := range jumps {
		f.code[jump].target = f.here()
	}
}

// assign copies values as if all at once.
func (f *flattener) assign(targets, values []*ir.Value) {
	to, from := f.registersOf(targets), f.registersOf(values)
	for i, source := range from {
		if slices.Contains(to[:i], source) {
			from[i] = f.fresh()
			f.emit(instruction{code: opMove, to: from[i], x: source})
		}
	}
	for i, source := range from {
		f.emit(instruction{code: opMove, to: to[i], x: source})
	}
}

func (f *flattener) function(source *ir.Func) {
	f.params = f.registersOf(source.Body.Params)
	f.block(source.Body, nil)
}

// block emits a block, which leaves what it yields in targets.
func (f *flattener) block(b *ir.Block, targets []*ir.Value) {
	for _, v := range b.Values {
		f.operation(v)
	}
	switch end := b.End; {
	case end.Op == ir.OpBreak:
		f.assign(end.Owner.Results, end.Args)
		f.breaks[end.Owner] = append(f.breaks[end.Owner], f.emit(instruction{code: opJump}))
	case end.Op == ir.OpUnreachable:
		f.emit(instruction{code: opOther, value: end})
	case b.Owner == nil:
		f.emit(instruction{code: opReturn, operands: f.registersOf(end.Args)})
	default:
		f.assign(targets, end.Args)
	}
}

func (f *flattener) operation(v *ir.Value) {
	switch v.Op {
	case ir.OpConst:
		f.emit(instruction{code: opConst, to: f.register(v), value: v})
	case ir.OpVar:
		f.emit(instruction{code: opZero, to: f.register(v)})
	case ir.OpPin, ir.OpGet:
		f.assign([]*ir.Value{v}, v.Args)
	case ir.OpSet:
		f.assign(v.Args[:1], v.Args[1:])
	case ir.OpLoad:
		f.access(v, opLoad, v)
	case ir.OpStore:
		f.access(v, opStore, v.Stored())
	case ir.OpAtomic:
		f.atomic(v)
	case ir.OpCheck:
		f.emit(instruction{code: opCheck, x: f.register(v.Args[0]), operands: f.registersOf(v.Args[1:]), value: v})
	case ir.OpBarrier:
		f.emit(instruction{code: opBarrier})
	case ir.OpCall:
		f.emit(instruction{code: opCall, procedure: f.procedures[v.Callee()], operands: f.registersOf(v.Args), results: f.registersOf(v.Results)})
	case ir.OpView, ir.OpAlloc, ir.OpHandle, ir.OpResolve, ir.OpService:
		f.emit(instruction{code: opOther, to: f.register(v), operands: f.registersOf(v.Args), results: f.registersOf(v.Results), value: v})
	case ir.OpIf:
		skipThen := f.emit(instruction{code: opJumpUnless, x: f.register(v.Args[0])})
		f.block(v.Blocks[0], v.Results)
		skipElse := f.emit(instruction{code: opJump})
		f.land(skipThen)
		f.block(v.Blocks[1], v.Results)
		f.land(skipElse)
	case ir.OpScope:
		f.block(v.Body(), v.Results)
		f.land(f.breaks[v]...)
	case ir.OpLoop:
		f.assign(v.Carried(), v.Initial())
		top := f.here()
		f.block(v.Body(), v.Carried())
		f.emit(instruction{code: opRepeat, target: top})
	case ir.OpFor:
		if v.IsThreads() {
			f.threads(v)
		} else {
			f.counted(v)
		}
	default:
		f.pure(v)
	}
}

func (f *flattener) pure(v *ir.Value) {
	var operands [3]register
	copy(operands[:], f.registersOf(v.Args))
	code := shortcuts[v.Args[0].Type.Kind][v.Op]
	if v.Op == ir.OpSelect {
		code = opSelect
	}
	f.emit(instruction{code: code, to: f.register(v), x: operands[0], y: operands[1], z: operands[2], operand: v.Args[0].Type, value: v})
}

// access emits a load into, or a store of, the value element at v's place.
func (f *flattener) access(v *ir.Value, code opcode, element *ir.Value) {
	in := instruction{code: code, elem: v.View().Type.Elem, x: f.register(v.Buffer()), y: f.register(v.Predicate()), z: f.register(element), value: v}
	for d, index := range v.Indices() {
		in.operands = append(in.operands, f.register(index), f.register(v.View().Extents()[d]))
	}
	f.emit(in)
}

func (f *flattener) atomic(v *ir.Value) {
	f.emit(instruction{code: opZero, to: f.register(v.Results[0])})
	skip := f.emit(instruction{code: opJumpUnless, x: f.register(v.Predicate())})
	f.access(v, opLoad, v.Body().Params[0])
	f.block(v.Body(), v.Results)
	f.access(v, opStore, v.Results[0])
	f.land(skip)
}

func (f *flattener) counted(v *ir.Value) {
	f.assign(v.Body().Params, append([]*ir.Value{v.Args[0]}, v.Initial()...))
	i, hi := f.register(v.Index()), f.register(v.Args[1])
	enter := f.emit(instruction{code: opEnter, x: i, y: hi})
	f.block(v.Body(), v.Carried())
	f.emit(instruction{code: opNext, x: i, y: hi, target: enter + 1})
	f.land(enter)
	f.assign(v.Results, v.Carried())
}

// threads makes a procedure of what one thread does, so that each has a small frame of its own. Its
// parameters are the counters, then what it uses from outside.
func (f *flattener) threads(v *ir.Value) {
	body := newFlattener(&procedure{source: f.source}, f.procedures)
	in := instruction{code: opThreads, procedure: body.procedure}
	nest := v.ThreadNest()
	for _, loop := range nest {
		in.operands = append(in.operands, f.registersOf(loop.Args)...)
		body.params = append(body.params, body.register(loop.Index()))
	}
	last := len(nest) - 1
	for _, loop := range nest[:last] {
		for _, x := range loop.Body().Values {
			if x.Op.IsPure() {
				body.operation(x)
			}
		}
	}
	body.block(nest[last].Body(), nil)
	body.emit(instruction{code: opReturn})
	for _, x := range body.used {
		if !v.Body().Defines(x) {
			in.operands, body.params = append(in.operands, f.register(x)), append(body.params, body.register(x))
		}
	}
	in.x = register(len(nest))
	f.emit(in)
}
