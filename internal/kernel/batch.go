package kernel

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// maxLanes keeps the registers that a batch is working on in the first-level cache.
const maxLanes = 128

// Columns holds one value of a Program for each lane of a batch.
type Columns [][]ir.Bits

// RunEach evaluates the program count times, several lanes at once, which spreads the cost of decoding an
// instruction. For each batch it calls load to fill the arguments, then store with the results; both get the
// number of the first lane. It stops at the first check that fails.
func (p *Program) RunEach(count int, load, store func(first int, values Columns)) error {
	var b batch
	for first := 0; first < count; first += maxLanes {
		if lanes := min(count-first, maxLanes); lanes != b.lanes {
			b = p.newBatch(lanes)
		}
		load(first, b.args)
		if !b.runTogether() {
			if err := b.runApart(); err != nil {
				return err
			}
		}
		store(first, b.outputs)
	}
	return nil
}

type batch struct {
	*Program
	lanes         int
	file          []ir.Bits
	args, outputs Columns
}

func (p *Program) newBatch(lanes int) batch {
	b := batch{Program: p, lanes: lanes, file: make([]ir.Bits, p.registers*lanes)}
	for r := range p.params {
		b.args = append(b.args, b.column(register(r)))
	}
	for i, constant := range p.constants {
		column := b.column(register(p.params + i))
		for lane := range column {
			column[lane] = constant
		}
	}
	for _, r := range p.results {
		b.outputs = append(b.outputs, b.column(r))
	}
	return b
}

func (b *batch) column(r register) []ir.Bits { return b.file[int(r)*b.lanes:][:b.lanes] }

// runTogether gives up when lanes disagree on a branch, or one fails.
func (b *batch) runTogether() bool {
	for pc := 0; pc < len(b.code); {
		in := &b.code[pc]
		pc++
		switch x := b.column(in.x); in.op {
		case ir.OpPin:
			copy(b.column(in.to), x)
		case ir.OpBreak:
			pc = int(in.target)
		case ir.OpIf, ir.OpCheck:
			if slices.Contains(x, 0) {
				if in.op == ir.OpCheck || slices.Contains(x, 1) {
					return false
				}
				pc = int(in.target)
			}
		default:
			to, y, z := b.column(in.to), b.column(in.y), b.column(in.z)
			if !in.shortcut(to, x, y, z) {
				for i := range to {
					to[i] = ir.Eval(in.op, in.result, in.operand, x[i], y[i], z[i])
				}
			}
		}
	}
	return true
}

func (b *batch) runApart() error {
	args, results := make([]ir.Bits, len(b.args)), make([]ir.Bits, len(b.outputs))
	for lane := range b.lanes {
		for i, column := range b.args {
			args[i] = column[lane]
		}
		if err := b.Run(args, results); err != nil {
			return err
		}
		for i, column := range b.outputs {
			column[lane] = results[i]
		}
	}
	return nil
}

// shortcut does what ir.Eval would for the commonest operations, in a loop that the Go compiler inlines.
func (in *instruction) shortcut(to, x, y, z []ir.Bits) bool {
	type form struct {
		op      ir.Op
		operand ir.Kind
	}
	x, y, z = x[:len(to)], y[:len(to)], z[:len(to)]
	switch (form{in.op, in.operand.Kind}) {
	case form{ir.OpAdd, ir.KindI32}:
		each(to, func(i int) ir.Bits { return ir.Bits(int32(x[i] + y[i])) })
	case form{ir.OpMul, ir.KindI32}:
		each(to, func(i int) ir.Bits { return ir.Bits(int32(x[i] * y[i])) })
	case form{ir.OpAnd, ir.KindI32}:
		each(to, func(i int) ir.Bits { return x[i] & y[i] })
	case form{ir.OpXor, ir.KindI32}:
		each(to, func(i int) ir.Bits { return x[i] ^ y[i] })
	case form{ir.OpShrU, ir.KindI32}:
		each(to, func(i int) ir.Bits { return ir.Bits(int32(uint32(x[i]) >> (y[i] & 31))) })
	case form{ir.OpBitcast, ir.KindI32}:
		each(to, func(i int) ir.Bits { return ir.Bits(uint32(x[i])) })
	case form{ir.OpBitcast, ir.KindF32}:
		each(to, func(i int) ir.Bits { return ir.Bits(int32(x[i])) })
	case form{ir.OpAdd, ir.KindF32}:
		each(to, func(i int) ir.Bits { return ofSingle(single(x[i]) + single(y[i])) })
	case form{ir.OpSub, ir.KindF32}:
		each(to, func(i int) ir.Bits { return ofSingle(single(x[i]) - single(y[i])) })
	case form{ir.OpMul, ir.KindF32}:
		each(to, func(i int) ir.Bits { return ofSingle(single(x[i]) * single(y[i])) })
	case form{ir.OpFMA, ir.KindF32}:
		fmaSingle(to, x, y, z)
	case form{ir.OpFMA, ir.KindF64}:
		each(to, func(i int) ir.Bits {
			return ir.FloatBits(ir.F64, math.FMA(x[i].Float(ir.F64), y[i].Float(ir.F64), z[i].Float(ir.F64)))
		})
	default:
		return false
	}
	return true
}

func each(to []ir.Bits, lane func(i int) ir.Bits) {
	for i := range to {
		to[i] = lane(i)
	}
}

func single(x ir.Bits) float32 { return math.Float32frombits(uint32(x)) }

func ofSingle(x float32) ir.Bits { return ir.Bits(math.Float32bits(x)) }

// fmaSingle rounds twice, which matters only if the first rounding lands halfway between two float32.
func fmaSingle(to, x, y, z []ir.Bits) {
	const dropped, halfway = 1<<29 - 1, 1 << 28
	for i := range to {
		sum := float64(single(x[i]))*float64(single(y[i])) + float64(single(z[i]))
		to[i] = ofSingle(float32(sum))
		if math.Float64bits(sum)&dropped == halfway || math.Abs(sum) < 0x1p-126 {
			to[i] = ir.Eval(ir.OpFMA, ir.F32, ir.F32, x[i], y[i], z[i])
		}
	}
}
