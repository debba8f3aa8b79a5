package kernel

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/flat"
)

// programCode is the flat.Code of a Program.
type programCode struct {
	*Program
	flat *flat.Flattener
}

func flatten(f *ir.Func) *Program {
	c := &programCode{Program: &Program{params: len(f.Body.Params)}}
	c.flat = flat.New(c)
	c.flat.Homes(f.Body.Params)
	for _, v := range f.Body.Values {
		if v.IsConst() {
			c.flat.Home(v)
			c.constants = append(c.constants, ir.Bits(v.Int))
		}
	}
	c.flat.Block(f.Body, nil)
	if c.registers = int(c.flat.Registers); c.registers > maxRegisters {
		panic("kernel: a function is too large for a Program")
	}
	return c.Program
}

func (c *programCode) homes(values []*ir.Value) []register {
	homes := make([]register, len(values))
	for i, v := range values {
		homes[i] = register(c.flat.Home(v))
	}
	return homes
}

func (c *programCode) Len() int32 { return int32(len(c.code)) }

func (c *programCode) Move(to, from flat.Register) {
	c.code = append(c.code, instruction{op: ir.OpPin, to: register(to), x: register(from)})
}

func (c *programCode) Jump(unless flat.Register) {
	in := instruction{op: ir.OpBreak}
	if unless != flat.Always {
		in = instruction{op: ir.OpIf, x: register(unless)}
	}
	c.code = append(c.code, in)
}

func (c *programCode) Aim(jump, target int32) { c.code[jump].target = target }

func (c *programCode) Operation(v *ir.Value) {
	switch args := c.homes(v.Args); {
	case v.Op == ir.OpConst, v.Op == ir.OpUnreachable:
	case v.Op == ir.OpYield:
		c.results = args
	case v.Op == ir.OpCheck:
		c.code = append(c.code, instruction{op: ir.OpCheck, x: args[0], target: int32(len(c.checks))})
		c.checks = append(c.checks, check{v.Aux.([]string), ir.TypesOf(v.Args[1:]), args[1:]})
	case v.Op.IsPure():
		args = append(args, 0, 0)
		c.code = append(c.code, instruction{op: v.Op, result: v.Type, operand: v.Args[0].Type, to: register(c.flat.Home(v)), x: args[0], y: args[1], z: args[2]})
	default:
		panic("kernel: a Program cannot hold " + v.Op.String())
	}
}
