package targettest

import (
	"encoding/binary"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/ir"
)

// lanes is a value of any type. A scalar is its first lane, and a buffer an offset into evaluator.memory.
type lanes [16]ir.Bits

// evaluator runs machine-level code in plain Go.
type evaluator struct {
	memory []byte
	serve  exec.Service
	err    error // from serve; it ends every block
}

// activation is the values of one call.
type activation struct {
	*evaluator
	values []lanes
}

func (e *evaluator) call(f *ir.Func, args []lanes) []lanes {
	a := activation{e, make([]lanes, f.NumValues())}
	results, _ := a.block(f.Body, args)
	return results
}

func (a activation) get(values []*ir.Value) []lanes {
	got := make([]lanes, len(values))
	for k, v := range values {
		got[k] = a.values[v.ID]
	}
	return got
}

func (a activation) set(values []*ir.Value, to []lanes) {
	for k, v := range values {
		a.values[v.ID] = to[k]
	}
}

// block returns what b yields, or what it gives to the scope that it breaks out of.
func (a activation) block(b *ir.Block, params []lanes) (results []lanes, scope *ir.Value) {
	a.set(b.Params, params)
	for _, v := range b.Values {
		switch {
		case v.Op.IsPure():
			a.values[v.ID] = a.pure(v)
		case v.Op == ir.OpCall || v.Op == ir.OpExit || len(v.Blocks) > 0:
			if results, scope = a.control(v); scope != nil || a.err != nil {
				return results, scope
			}
			a.set(v.Results, results)
		default:
			a.values[v.ID] = a.inPlace(v)
		}
	}
	return a.get(b.End.Args), b.End.Owner
}

func (a activation) control(v *ir.Value) (results []lanes, scope *ir.Value) {
	args := a.get(v.Args)
	switch v.Op {
	case ir.OpCall:
		return a.call(v.Callee(), args), nil
	case ir.OpExit:
		slots := make([]uint64, max(len(args), len(v.Results)))
		for k, arg := range args {
			slots[k] = uint64(arg[0])
		}
		a.err = a.serve(int(v.Int), slots)
		for k, result := range v.Results {
			results = append(results, lanes{ir.Bits(slots[k]).Canonical(result.Type)})
		}
	case ir.OpIf:
		return a.block(v.Blocks[1-args[0][0]], nil)
	case ir.OpScope:
		if results, scope = a.block(v.Body(), nil); scope == v {
			scope = nil
		}
	case ir.OpLoop:
		for results = args; scope == nil && a.err == nil; {
			results, scope = a.block(v.Body(), results)
		}
	case ir.OpFor:
		results = args[2:]
		for i := int64(args[0][0]); i < int64(args[1][0]) && scope == nil && a.err == nil; i++ {
			results, scope = a.block(v.Body(), append([]lanes{{ir.Bits(i)}}, results...))
		}
	}
	return results, scope
}

func count(t ir.Type) int { return max(int(t.Lanes), 1) }

func (a activation) pure(v *ir.Value) (r lanes) {
	var args [3]*lanes
	for k := range args {
		if args[k] = &r; k < len(v.Args) {
			args[k] = &a.values[v.Args[k].ID]
		}
	}
	x, y, n := args[0], args[1], count(v.Type)
	for i := range n {
		switch v.Op {
		case ir.OpConst, ir.OpLanes:
			r[i] = v.LaneBits(i)
		case ir.OpSplat:
			r[i] = x[0]
		case ir.OpPack:
			r[i] = a.values[v.Args[i].ID][0]
		case ir.OpExtract:
			r[i] = x[v.Int]
		case ir.OpShuffle:
			source := max(v.Aux.([]int)[i], 0)
			r[i] = args[source/n][source%n]
		case ir.OpWiden:
			r[i] = convertLane(v, x[int(v.Int)*n+i])
		case ir.OpNarrow:
			r[i] = convertLane(v, args[i/(n/2)][i%(n/2)])
		case ir.OpMaskBits, ir.OpAny, ir.OpAll:
			r[i] = summarise(v.Op, x[:v.Args[0].Type.Lanes])
		case ir.OpOffset:
			r[i] = x[0] + y[0]*ir.Bits(v.Type.Elem.Size())
		default:
			r[i] = ir.Eval(v.Op, v.Type.Lane(), v.Args[0].Type.Lane(), x[i%count(v.Args[0].Type)], y[i], args[2][i])
		}
	}
	return r
}

func convertLane(v *ir.Value, x ir.Bits) ir.Bits {
	if v.Type.IsTruth() {
		return x
	}
	return ir.Eval(ir.OpConvert, v.Type.Lane(), v.Args[0].Type.Lane(), x, 0, 0)
}

func summarise(op ir.Op, mask []ir.Bits) (bits ir.Bits) {
	for i, lane := range mask {
		bits |= lane << i
	}
	switch op {
	case ir.OpAny:
		return ir.BoolBits(bits != 0)
	case ir.OpAll:
		return ir.BoolBits(bits == 1<<len(mask)-1)
	default:
		return bits
	}
}

func (a activation) inPlace(v *ir.Value) (r lanes) {
	args := a.get(v.Args)
	switch v.Op {
	case ir.OpPin:
		return args[0]
	case ir.OpStack:
		r[0] = ir.Bits(len(a.memory))
		a.memory = append(a.memory, make([]byte, v.Int)...)
		return r
	case ir.OpPoll, ir.OpFence:
		return r
	}
	elem := v.Args[0].Type.Elem
	at := func(index ir.Bits) []byte { return a.memory[args[0][0]+index*ir.Bits(elem.Size()):] }
	on := func(mask, lane int) bool { return len(args) <= mask || args[mask][lane] != 0 }
	start, n := args[1][0]+ir.Bits(v.Int), count(v.Type)
	switch v.Op {
	case ir.OpRead, ir.OpGather:
		for i := range n {
			index := start + ir.Bits(i)
			if v.Op == ir.OpGather {
				index = args[1][int(v.Int)*n+i]
			}
			if on(2, i) {
				r[i] = load(elem, at(index))
			}
		}
	case ir.OpWrite:
		for i := range count(v.Args[2].Type) {
			if on(3, i) {
				store(elem, at(start+ir.Bits(i)), args[2][i])
			}
		}
	case ir.OpAtomicAdd:
		r[0] = load(elem, at(start))
		store(elem, at(start), r[0]+args[2][0])
	case ir.OpCompareSwap:
		if r[0] = ir.BoolBits((load(elem, at(start))^args[2][0])<<(64-8*elem.Size()) == 0); r[0] != 0 {
			store(elem, at(start), args[3][0])
		}
	}
	return r
}

func load(elem array.Elem, from []byte) ir.Bits {
	var word [8]byte
	copy(word[:elem.Size()], from)
	bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*elem.Size()
	if elem == array.Int8 || elem == array.Int16 {
		return ir.Bits(int64(bits) << spare >> spare)
	}
	return ir.Bits(bits).Canonical(ir.ValueOf(elem))
}

func store(elem array.Elem, to []byte, x ir.Bits) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], uint64(x))
	copy(to, word[:elem.Size()])
}
