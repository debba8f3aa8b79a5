package vectorize

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// A pixel of bytes or 16-bit numbers fits a lane whole. Shifts then take its channels apart and put them
// together, where wider pixels need shuffles across registers.

// packing returns the access that moves whole pixels of a group, if the target has it.
func (b *body) packing(g *group, op ir.Op) (ir.Packed, bool) {
	buffer := g.last.Buffer().Type
	bytes := g.stride * buffer.Elem.Size()
	return ir.Packed(bytes), bytes <= 4 && b.ISA.Supports(codegen.Query{Op: op, Result: b.registerType(ir.I32), Operand: buffer, Packed: bytes})
}

// loadPacked returns one channel of a group for all lanes, or nil if its pixels cannot be read whole.
func (b *body) loadPacked(g *group, v *ir.Value, channel int) vector {
	packed, ok := b.packing(g, ir.OpRead)
	gap := g.stride - len(g.channels)
	if !ok || g.reversed || gap > 0 && b.parts == 1 {
		return nil
	}
	// The array may end with the last channel that is read, so the last register starts early.
	early := func(part int) int { return gap * int(ir.BoolBits(part == b.parts-1)) }
	t, elem := b.registerType(ir.I32), v.View().Type.Elem
	if b.pixels[g] == nil {
		for part := range b.parts {
			b.pixels[g] = append(b.pixels[g], b.access(ir.OpRead, t, b.runAt(v, part*b.lanes()*g.stride-channel-early(part)), packed))
		}
	}
	x, width := make(vector, b.parts), 8*elem.Size()
	for part, pixel := range b.pixels[g] {
		below := width * (channel + early(part))
		switch count := func(n int) *ir.Value { return b.IntOf(t, int64(n)) }; {
		case !elem.IsUnsigned():
			x[part] = b.Shr(b.Shl(pixel, count(32-width-below)), count(32-width))
		case below+width == 8*int(packed):
			x[part] = b.ShrU(pixel, count(below))
		default:
			x[part] = b.And(b.ShrU(pixel, count(below)), count(1<<width-1))
		}
	}
	return x
}

// storePacked writes a group for all lanes, and reports whether it could.
func (b *body) storePacked(g *group) bool {
	packed, ok := b.packing(g, ir.OpWrite)
	if !ok {
		return false
	}
	t, width := b.registerType(ir.I32), 8*g.last.View().Type.Elem.Size()
	for part := range b.parts {
		pixel := b.Zero(t)
		for channel, store := range g.channels {
			x := b.vectorOf(store.Stored())[part]
			if channel < g.stride-1 && !store.Stored().Range.Within(0, 1<<width-1) {
				x = b.And(x, b.IntOf(t, 1<<width-1))
			}
			pixel = b.Or(b.Shl(x, b.IntOf(t, int64(channel*width))), pixel)
		}
		b.access(ir.OpWrite, ir.Void, b.runAt(g.channels[0], part*b.lanes()*g.stride), packed, pixel)
	}
	return true
}
