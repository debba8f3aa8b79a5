package cpu

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// A kernel that only sums into an array, as a histogram does, or keeps extremes in it, gives each chunk a copy to
// update without atomics. The copies are merged into the array in order.

const (
	maxPrivateBytes = 32 << 20
	// workPerCopiedByte keeps clearing and merging to a small share of the launch.
	workPerCopiedByte = 48
	// enoughCopies is how many are worth that share; more must cost far less.
	enoughCopies = 4
	// atomicWorkers is how many threads it takes for atomics to beat one thread without them.
	atomicWorkers = 4
	cacheLine     = 64
)

// privateCopies are the copies of one buffer, each pitch bytes after the one before.
type privateCopies struct {
	use          bufferUse
	storage      *array.Storage // of room
	target, room []byte
	pitch        int
}

// planCopies returns how many of the wanted pieces can have copies, and whether to use them rather than atomics.
func (s *stage) planCopies(d *Device, wanted int64) (pieces int64, private bool) {
	var bytes int64
	for k, use := range s.buffers {
		if use.isSummed() {
			bytes += s.footprints[k].size + cacheLine
		}
	}
	if bytes == 0 {
		return wanted, false
	}
	affordable := int64(s.work/workPerCopiedByte) / bytes
	pieces = max(1, min(wanted, maxPrivateBytes/bytes, affordable, max(affordable/8, enoughCopies)))
	if pieces < wanted {
		pieces = 1 << (bits.Len64(uint64(pieces)) - 1) // few pieces share out evenly only so
	}
	if s.repeatable || pieces > 1 || wanted == 1 || d.pool.Workers() < atomicWorkers {
		return pieces, true
	}
	return wanted, false
}

func (s *stage) allocateCopies(spares *spares) error {
	for k, use := range s.buffers {
		if size := int(s.footprints[k].size); use.isSummed() && size > 0 {
			c := privateCopies{use: use, pitch: (size/cacheLine + 1) * cacheLine}
			if c.storage = spares.take(c.pitch * s.chunks()); c.storage == nil {
				var err error
				if c.storage, err = array.AllocateUninitialised(c.pitch * s.chunks()); err != nil {
					return err
				}
			}
			c.room = c.storage.Acquire(array.ForOverwrite)
			c.target = bytesAt(s.args[use.param], size)
			c.reset()
			s.copies = append(s.copies, c)
		}
	}
	return nil
}

// bytesAt returns memory that native code has named. The call roots it.
func bytesAt(address uint64, size int) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
}

func addressOf(bytes []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&bytes[0]))) }

func (c privateCopies) address(chunk int) uint64 { return addressOf(c.room[chunk*c.pitch:]) }

// reset makes the copies neutral.
func (c privateCopies) reset() {
	if !slices.ContainsFunc(c.use.merges, func(op ir.Op) bool { return op != ir.OpAdd }) {
		clear(c.room)
		return
	}
	var row []byte
	for _, op := range c.use.merges {
		neutral := binary.LittleEndian.AppendUint64(nil, uint64(ir.Identity(op, ir.ValueOf(c.use.elem))))
		row = append(row, neutral[:c.use.elem.Size()]...)
	}
	for filled := copy(c.room, row); filled < len(c.target); filled *= 2 {
		copy(c.room[filled:len(c.target)], c.room[:filled])
	}
	for at := c.pitch; at < len(c.room); at += c.pitch {
		copy(c.room[at:], c.room[:c.pitch])
	}
}

func (c privateCopies) merge() {
	switch {
	case c.use.elem == array.Float32:
		mergeAs[float32](c)
	case c.use.elem == array.Float64:
		mergeAs[float64](c)
	case c.use.elem.Size() == 4:
		mergeAs[int32](c)
	default:
		mergeAs[int64](c)
	}
}

// mergeAs merges copies whose elements the IR reads as T. Its integers are signed.
func mergeAs[T int32 | int64 | float32 | float64](c privateCopies) {
	count, columns := len(c.target)/c.use.elem.Size(), len(c.use.merges)
	elements := func(bytes []byte) []T { return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), count) }
	target, total := elements(c.target), elements(c.room)
	for column, op := range c.use.merges {
		for at := c.pitch; at < len(c.room); at += c.pitch {
			mergeColumn(op, total[column:], elements(c.room[at:])[column:], columns)
		}
		if op != ir.OpAdd {
			mergeColumn(op, target[column:], total[column:], columns)
			continue
		}
		for i := column; i < count; i += columns {
			if total[i] != 0 { // an untouched -0 keeps its sign
				target[i] += total[i]
			}
		}
	}
}

func mergeColumn[T int32 | int64 | float32 | float64](op ir.Op, total, partial []T, step int) {
	if op == ir.OpAdd {
		for i := 0; i < len(total); i += step {
			total[i] += partial[i]
		}
		return
	}
	isLeast, skipsNaN := op == ir.OpMin || op == ir.OpLesser, op == ir.OpMin || op == ir.OpMax
	for i := 0; i < len(total); i += step {
		if x, best := partial[i], total[i]; isLeast && x < best || !isLeast && x > best || skipsNaN && math.IsNaN(float64(best)) {
			total[i] = x
		}
	}
}
