package emit

import (
	"fmt"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// What a thread needs beyond the IR's own operations is an OpExit with one of these codes.
const (
	codeThread = iota
	codeThreads
	codeBlock
	codeBlocks
	codeShared
	codePart
	codeExchange
	codeWatch
)

const (
	// Warp is the number of threads that Exchange works among.
	Warp = 32
	// MostExchanging is the largest block that may use Exchange.
	MostExchanging = 256
)

func intrinsic(b *ir.Builder, code int64, t ir.Type, args ...*ir.Value) *ir.Value {
	return b.EmitCall(ir.OpExit, []ir.Type{t}, code, nil, args...)[0]
}

// Position is where a thread stands: its number within its block and that of the block, and how many there are of each.
type Position struct{ Thread, Threads, Block, Blocks *ir.Value }

// Locate emits the thread's position.
func Locate(b *ir.Builder) Position {
	return Position{intrinsic(b, codeThread, ir.I32), intrinsic(b, codeThreads, ir.I32), intrinsic(b, codeBlock, ir.I32), intrinsic(b, codeBlocks, ir.I32)}
}

// Shared returns the bytes that the threads of the block share.
func Shared(b *ir.Builder) *ir.Value { return intrinsic(b, codeShared, ir.BufferOf(array.Uint8)) }

// Part returns a buffer that starts at an i64 offset, a multiple of 16, in a buffer of bytes.
func Part(b *ir.Builder, elem array.Elem, bytes, offset *ir.Value) *ir.Value {
	return intrinsic(b, codePart, ir.BufferOf(elem), bytes, offset)
}

// Exchange returns the number x of the thread whose position differs in the bits of distance, which is below Warp. The
// block must be made of whole warps, and all its threads must get here together.
func Exchange(b *ir.Builder, x, distance *ir.Value) *ir.Value {
	return intrinsic(b, codeExchange, x.Type, x, distance)
}

// Watch reads an element that other threads may be changing.
func Watch(b *ir.Builder, buffer *ir.Value, index int) *ir.Value {
	return intrinsic(b, codeWatch, ir.ValueOf(buffer.Type.Elem), buffer, b.Int(index))
}

func (w *writer) intrinsic(v *ir.Value) string {
	result := v.Results[0]
	switch v.Int {
	case codePart:
		return fmt.Sprintf("(%s)(%s + %s)", w.typeOf(result), w.name(v.Args[0]), w.name(v.Args[1]))
	case codeExchange:
		w.exchanges = true
		return fmt.Sprintf("EXCHANGE(%s, %s, %s)", result.Type, w.name(v.Args[0]), w.name(v.Args[1]))
	case codeWatch:
		return fmt.Sprintf("((volatile %s)%s)[%s]", w.typeOf(v.Args[0]), w.name(v.Args[0]), w.name(v.Args[1]))
	default:
		return [...]string{codeThread: "THREAD", codeThreads: "THREADS", codeBlock: "BLOCK", codeBlocks: "BLOCKS", codeShared: "shared_bytes"}[v.Int]
	}
}
