package mapping

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/gpu/emit"
	"github.com/blazar-lang/blazar/internal/ir"
)

// A report is 64-bit words: a failure, then the partial results of each block.
//
// Word 0 is the serial number of the first launch that has failed. Each further word of the failure has the rank of a
// point in its upper half, so that taking minima, without any lock, leaves the lower halves of the lowest point. Those
// are the number of its check, counted from 1, and the halves of that check's numbers.
const (
	failureWords = 64
	reportWords  = 1 << 15
	// mostReductions leaves room for the results of many blocks.
	mostReductions = 64

	// FailureBytes is the size of the part of a report that tells of a failure.
	FailureBytes = 8 * failureWords
	// ReportBytes is the size of the whole.
	ReportBytes = 8 * reportWords
)

// BlankReport returns the start of a report without a failure.
func BlankReport() []byte {
	return slices.Repeat(binary.LittleEndian.AppendUint64(nil, math.MaxInt64), failureWords)
}

func word(report []byte, k int) uint64 { return binary.LittleEndian.Uint64(report[8*k:]) }

// Failed returns the serial number of the launch that a report tells of, if there is one.
func Failed(report []byte) (serial uint64, failed bool) {
	return word(report, 0), word(report, 0) != math.MaxInt64
}

// Failure returns the failure in a report about this kernel.
func (k *Kernel) Failure(report []byte) *device.Failure {
	half := func(k int) uint64 { return uint64(uint32(word(report, 1+k))) }
	check := k.Checks[half(0)-1]
	numbers := make([]ir.Bits, len(check.Types))
	for i := range numbers {
		numbers[i] = ir.Bits(half(1+2*i) | half(2+2*i)<<32)
	}
	return check.Failure(numbers)
}

// ResultBytes returns how much of the report a launch fills.
func (k *Kernel) ResultBytes(blocks int) int { return FailureBytes + 8*blocks*len(k.Results) }

// Reduce merges the partial results in a report, in order.
func (k *Kernel) Reduce(report []byte, blocks int, results []uint64) {
	for i, t := range k.Results {
		total := ir.Identity(k.Reductions[i], t)
		for block := range blocks {
			total = ir.Eval(k.Reductions[i], t, t, ir.Bits(word(report, failureWords+block*len(k.Results)+i)).Canonical(t), total, 0)
		}
		results[i] = uint64(total)
	}
}

// failure is how a thread keeps a failure until it leaves its point.
type failure struct {
	// words are variables for the lower halves. They are nil if nothing can fail, and the first is 0 while nothing has.
	words []*ir.Value
	// stop is the scope that a failure leaves, and pointRank the rank of the point.
	stop, pointRank *ir.Value
}

func (t *thread) declareFailure() {
	count := 0
	for v := range t.from.Body.All() {
		if v.Op == ir.OpCheck {
			count = max(count, 1+2*len(v.Args[1:]))
		}
	}
	if count >= failureWords {
		t.problem = fmt.Errorf("one of its errors shows more than %d numbers", failureWords/2-1)
	}
	for range count {
		t.words = append(t.words, t.Var(ir.I32))
	}
}

func (t *thread) bitsOf(x *ir.Value) *ir.Value {
	switch x.Type {
	case ir.F32:
		x = t.Bitcast(ir.I32, x)
	case ir.F64:
		x = t.Bitcast(ir.I64, x)
	}
	return t.Convert(ir.I64, x)
}

func (t *thread) check(r *ir.Rewriter, v *ir.Value) {
	check := device.CheckOf(v)
	number := slices.IndexFunc(t.kernel.Checks, func(known device.Check) bool {
		return known.Site == check.Site && slices.Equal(known.Pieces, check.Pieces) && slices.Equal(known.Types, check.Types)
	})
	if number < 0 {
		number, t.kernel.Checks = len(t.kernel.Checks), append(t.kernel.Checks, check)
	}
	t.When(t.Not(r.Map(v.Args[0])), func() {
		t.Set(t.words[0], t.Int(1+number))
		for i, x := range r.MapAll(v.Args[1:]) {
			t.Set(t.words[1+2*i], t.Convert(ir.I32, t.bitsOf(x)))
			t.Set(t.words[2+2*i], t.Convert(ir.I32, t.Shr(t.bitsOf(x), t.wide(32))))
		}
		t.Break(t.stop)
	})
}

// untilFailure emits code that a failure leaves.
func (t *thread) untilFailure(body func()) {
	outer := t.stop
	t.Scope(nil, func(scope *ir.Value) []*ir.Value {
		t.stop = scope
		body()
		return nil
	})
	t.stop = outer
}

func (t *thread) hasFailed() *ir.Value { return t.Ne(t.Get(t.words[0]), t.Int(0)) }

func (t *thread) reportWord(k *ir.Value) ir.Place {
	return t.At(t.View(t.report, t.Int(reportWords)), ir.Inside, k)
}

// point emits the code of the point with some rank, and records its failure.
func (t *thread) point(rank *ir.Value, body func()) {
	if t.words == nil {
		body()
		return
	}
	t.pointRank = rank
	t.untilFailure(body)
	lower := func(k int, x *ir.Value) *ir.Value {
		return t.Atomic(t.reportWord(t.Int(k)), func(old *ir.Value) *ir.Value { return t.Min(old, x) })
	}
	t.When(t.hasFailed(), func() {
		t.When(t.Not(t.isOutranked()), func() {
			t.When(t.Eq(lower(0, t.serial), t.serial), func() {
				for k, half := range t.getAll(t.words) {
					lower(1+k, t.Or(t.Shl(t.Convert(ir.I64, rank), t.wide(32)), t.And(t.Convert(ir.I64, half), t.wide(1<<32-1))))
				}
			})
		})
		t.Set(t.words[0], t.Int(0))
	})
}

// isOutranked reports whether an earlier point has failed. After a failed launch it does not matter what it reports.
func (t *thread) isOutranked() *ir.Value {
	return t.Lt(t.Shr(emit.Watch(t.Builder, t.report, 1), t.wide(32)), t.Convert(ir.I64, t.pointRank))
}

// followsFailure reports whether to skip a launch that might never end on what a failed one has left behind.
func (t *thread) followsFailure() *ir.Value {
	if !t.kernel.Endless {
		return t.Bool(false)
	}
	return t.Lt(emit.Watch(t.Builder, t.report, 0), t.serial)
}

// copyWatching copies a loop without a count so that it cannot hide the failure of an earlier point.
func (t *thread) copyWatching(r *ir.Rewriter, loop *ir.Value) {
	const interval = 1 << 12
	t.Loop(append(r.MapAll(loop.Args), t.Int(1)), func(carried []*ir.Value) []*ir.Value {
		own, round := carried[:len(loop.Args)], carried[len(loop.Args)]
		t.When(t.Eq(t.And(round, t.Int(interval-1)), t.Int(0)), func() {
			t.When(t.isOutranked(), func() { t.Break(t.stop) })
		})
		return append(r.Inline(loop.Body(), own...), t.AddInt(round, 1))
	})
}

// storeResults has the first thread of the block write the block's results.
func (t *thread) storeResults(results []*ir.Value) {
	t.When(t.Eq(t.Thread, t.Int(0)), func() {
		for k, x := range results {
			t.Store(t.reportWord(t.AddInt(t.MulInt(t.Block, len(results)), failureWords+k)), t.bitsOf(x))
		}
	})
}
