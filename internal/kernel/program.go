package kernel

import (
	"errors"
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Program is a small function of scalars, flattened so that it runs without allocating. It may hold pure
// operations, checks and branches, and loops other than `for`, but no memory, variables or calls. It is safe for concurrent use.
type Program struct {
	code      []instruction
	constants []ir.Bits // the registers that follow the parameters
	results   []register
	checks    []check
	params    int
	registers int
}

type register = uint16

// An instruction is a pure operation, or one of these: OpPin copies x, OpBreak jumps to target, OpIf jumps
// unless x holds, and OpCheck fails with the message number target unless x holds.
type instruction struct {
	op              ir.Op
	result, operand ir.Type
	to, x, y, z     register
	target          int32
}

type check struct {
	pieces  []string
	types   []ir.Type
	numbers []register
}

// The sizes of register file. Clearing one that is too large would cost more than running most programs.
const (
	fewRegisters  = 8
	someRegisters = 384
	maxRegisters  = 4096
)

// NewProgram flattens the function that build emits. Build adds the parameters and returns the results.
func NewProgram(build func(b *ir.Builder) []*ir.Value) *Program {
	f := &ir.Func{}
	b := ir.NewBuilder(f)
	b.Finish(build(b)...)
	ExpandAll(f)
	return flatten(f)
}

// Run evaluates the program. The error is the message of a check that failed.
func (p *Program) Run(args, results []ir.Bits) error {
	switch {
	case p.registers <= fewRegisters:
		var file [fewRegisters]ir.Bits
		return p.run(file[:], args, results)
	case p.registers <= someRegisters:
		var file [someRegisters]ir.Bits
		return p.run(file[:], args, results)
	default:
		return p.runLarge(args, results)
	}
}

// runLarge keeps its frame out of Run's.
//
//go:noinline
func (p *Program) runLarge(args, results []ir.Bits) error {
	var file [maxRegisters]ir.Bits
	return p.run(file[:], args, results)
}

func (p *Program) run(file, args, results []ir.Bits) error {
	copy(file, args[:p.params])
	copy(file[p.params:], p.constants)
	for pc := 0; pc < len(p.code); {
		in := &p.code[pc]
		pc++
		switch in.op {
		case ir.OpPin:
			file[in.to] = file[in.x]
		case ir.OpBreak:
			pc = int(in.target)
		case ir.OpIf:
			if file[in.x] == 0 {
				pc = int(in.target)
			}
		case ir.OpCheck:
			if file[in.x] == 0 {
				return p.checks[in.target].failure(file)
			}
		default:
			file[in.to] = ir.Eval(in.op, in.result, in.operand, file[in.x], file[in.y], file[in.z])
		}
	}
	for i, r := range p.results {
		results[i] = file[r]
	}
	return nil
}

func (c *check) failure(file []ir.Bits) error {
	var message strings.Builder
	for i, piece := range c.pieces {
		message.WriteString(piece)
		if i < len(c.numbers) {
			message.WriteString(file[c.numbers[i]].Format(c.types[i]))
		}
	}
	return errors.New(message.String())
}

var expansions [ir.MathFuncCount][2]struct {
	once    sync.Once
	program *Program
}

// Eval returns what the code from Expand computes, bit for bit. A function of one operand ignores y.
func Eval(f ir.MathFunc, t ir.Type, x, y ir.Bits) ir.Bits {
	expansion := &expansions[f][t.Bits()/64]
	expansion.once.Do(func() {
		expansion.program = NewProgram(func(b *ir.Builder) []*ir.Value {
			params := []*ir.Value{b.Param(t), b.Param(t)}
			return []*ir.Value{Expand(b, f, params[:f.Arity()]...)}
		})
	})
	var result [1]ir.Bits
	if err := expansion.program.Run([]ir.Bits{x, y}, result[:]); err != nil {
		panic("kernel: " + f.String() + " failed: " + err.Error())
	}
	return result[0]
}
