package reference

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/flat"
)

type register = flat.Register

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

// flattener is the flat.Code of a procedure.
type flattener struct {
	*procedure
	flat       *flat.Flattener
	procedures map[*ir.Func]*procedure
}

func newFlattener(p *procedure, procedures map[*ir.Func]*procedure) *flattener {
	f := &flattener{procedure: p, procedures: procedures}
	f.flat = flat.New(f)
	return f
}

func (f *flattener) Len() int32 { return int32(len(f.code)) }

func (f *flattener) emit(in instruction) int32 {
	f.code = append(f.code, in)
	return f.Len() - 1
}

func (f *flattener) Move(to, from register) { f.emit(instruction{code: opMove, to: to, x: from}) }

func (f *flattener) Jump(unless register) {
	if unless == flat.Always {
		f.emit(instruction{code: opJump})
	} else {
		f.emit(instruction{code: opJumpUnless, x: unless})
	}
}

func (f *flattener) Aim(jump, target int32) {
	if f.code[jump].target = target; target <= jump {
		f.code[jump].code = opRepeat
	}
}

func (f *flattener) function(source *ir.Func) {
	f.params = f.flat.Homes(source.Body.Params)
	f.flat.Block(source.Body, nil)
	f.registers = f.flat.Registers
}

func (f *flattener) Operation(v *ir.Value) {
	switch v.Op {
	case ir.OpConst:
		f.emit(instruction{code: opConst, to: f.flat.Home(v), value: v})
	case ir.OpVar:
		f.emit(instruction{code: opZero, to: f.flat.Home(v)})
	case ir.OpGet:
		f.flat.Assign([]*ir.Value{v}, v.Args)
	case ir.OpSet:
		f.flat.Assign(v.Args[:1], v.Args[1:])
	case ir.OpLoad:
		f.access(v, opLoad, v)
	case ir.OpStore:
		f.access(v, opStore, v.Stored())
	case ir.OpAtomic:
		f.atomic(v)
	case ir.OpCheck:
		f.emit(instruction{code: opCheck, x: f.flat.Home(v.Args[0]), operands: f.flat.Homes(v.Args[1:]), value: v})
	case ir.OpBarrier:
		f.emit(instruction{code: opBarrier})
	case ir.OpCall:
		f.emit(instruction{code: opCall, procedure: f.procedures[v.Callee()], operands: f.flat.Homes(v.Args), results: f.flat.Homes(v.Results)})
	case ir.OpView, ir.OpAlloc, ir.OpHandle, ir.OpResolve, ir.OpService:
		f.emit(instruction{code: opOther, to: f.flat.Home(v), operands: f.flat.Homes(v.Args), results: f.flat.Homes(v.Results), value: v})
	case ir.OpUnreachable:
		f.emit(instruction{code: opOther, value: v})
	case ir.OpYield:
		f.emit(instruction{code: opReturn, operands: f.flat.Homes(v.Args)})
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
	copy(operands[:], f.flat.Homes(v.Args))
	code := shortcuts[v.Args[0].Type.Kind][v.Op]
	if v.Op == ir.OpSelect {
		code = opSelect
	}
	f.emit(instruction{code: code, to: f.flat.Home(v), x: operands[0], y: operands[1], z: operands[2], operand: v.Args[0].Type, value: v})
}

// access emits a load into, or a store of, the value element at v's place.
func (f *flattener) access(v *ir.Value, code opcode, element *ir.Value) {
	in := instruction{code: code, elem: v.View().Type.Elem, x: f.flat.Home(v.Buffer()), y: f.flat.Home(v.Predicate()), z: f.flat.Home(element), value: v}
	for d, index := range v.Indices() {
		in.operands = append(in.operands, f.flat.Home(index), f.flat.Home(v.View().Extents()[d]))
	}
	f.emit(in)
}

func (f *flattener) atomic(v *ir.Value) {
	f.emit(instruction{code: opZero, to: f.flat.Home(v.Results[0])})
	skip := f.flat.Jump(f.flat.Home(v.Predicate()))
	f.access(v, opLoad, v.Body().Params[0])
	f.flat.Block(v.Body(), v.Results)
	f.access(v, opStore, v.Results[0])
	f.flat.Land(skip)
}

func (f *flattener) counted(v *ir.Value) {
	f.flat.Assign(v.Body().Params, append([]*ir.Value{v.Args[0]}, v.Initial()...))
	i, hi := f.flat.Home(v.Index()), f.flat.Home(v.Args[1])
	enter := f.emit(instruction{code: opEnter, x: i, y: hi})
	f.flat.Block(v.Body(), v.Carried())
	f.emit(instruction{code: opNext, x: i, y: hi, target: enter + 1})
	f.flat.Land(enter)
	f.flat.Assign(v.Results, v.Carried())
}

// threads makes a procedure of what one thread does, so that each has a small frame of its own. Its
// parameters are the counters, then what it uses from outside.
func (f *flattener) threads(v *ir.Value) {
	body := newFlattener(&procedure{source: f.source}, f.procedures)
	in := instruction{code: opThreads, procedure: body.procedure}
	nest := v.ThreadNest()
	for _, loop := range nest {
		in.operands = append(in.operands, f.flat.Homes(loop.Args)...)
		body.params = append(body.params, body.flat.Home(loop.Index()))
	}
	last := len(nest) - 1
	for _, loop := range nest[:last] {
		for _, x := range loop.Body().Values {
			if x.Op.IsPure() {
				body.Operation(x)
			}
		}
	}
	body.flat.Block(nest[last].Body(), nil)
	body.emit(instruction{code: opReturn})
	for _, x := range body.flat.Used {
		if !v.Body().Defines(x) {
			in.operands, body.params = append(in.operands, f.flat.Home(x)), append(body.params, body.flat.Home(x))
		}
	}
	body.registers, in.x = body.flat.Registers, register(len(nest))
	f.emit(in)
}
