// Package targettest is the conformance suite of a codegen.Target. It executes the target's code, so it needs
// the processor, or an emulator of it.
//
// Every operation runs on every type that the target supports, with edge values in registers, in memory and as
// constants. Seeded random programs add control flow, calls, exits and register pressure. Both are compared
// with an evaluator in plain Go, which takes the meaning of each lane from ir.Eval.
package targettest

import (
	"testing"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

type suite struct {
	target     codegen.Target
	thread     *exec.Thread
	types      []ir.Type
	operations []operation
	dry        bool // the code is compiled and listed, but not run

	expected, actual []byte // reused memory
}

// Run tests a target.
func Run(t *testing.T, target codegen.Target) {
	s := newSuite(t, target)
	t.Run("operations", s.testOperations)
	t.Run("patterns", s.testPatterns)
	t.Run("shuffles", s.testShuffles)
	t.Run("memory", s.testMemory)
	t.Run("programs", s.testPrograms)
	t.Run("programs with few registers", newSuite(t, starve(target)).testPrograms)
	t.Run("large", s.testLarge)
	t.Run("distances", newSuite(t, &stretched{Target: target}).testDistances)
	t.Run("listing", s.testListing)
	t.Run("arguments", s.testArguments)
	t.Run("recursion", s.testRecursion)
	t.Run("steps", s.testSteps)
	t.Run("interruption", s.testInterruption)
	t.Run("reentry", s.testReentry)
}

// Compile shows that a target which this machine cannot run has code for the suite's programs, and can list it.
func Compile(t *testing.T, target codegen.Target) {
	s := newSuite(t, target)
	s.dry = true
	t.Run("operations", s.testOperations)
	t.Run("patterns", s.testPatterns)
	t.Run("memory", s.testMemory)
	t.Run("programs", s.testPrograms)
	t.Run("listing", s.testListing)
}

func newSuite(t *testing.T, target codegen.Target) *suite {
	t.Helper()
	thread, err := exec.NewThread()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(thread.Release)
	s := &suite{target: target, thread: thread, types: []ir.Type{ir.Bool, ir.I32, ir.I64, ir.F32, ir.F64}}
	for _, kind := range []ir.Kind{ir.KindI32, ir.KindI64, ir.KindF32, ir.KindF64, ir.KindMask32, ir.KindMask64} {
		s.types = append(s.types, s.vector(kind))
	}
	s.listOperations()

	const alignment = 64 // for streaming writes
	memory := make([]byte, len(elems)*bufferBytes+alignment)
	s.actual = memory[-uintptr(unsafe.Pointer(&memory[0]))%alignment:][:len(elems)*bufferBytes]
	return s
}

func (s *suite) vector(kind ir.Kind) ir.Type {
	t := ir.Type{Kind: kind}
	t.Lanes = uint8(8 * s.target.Machine().VectorBytes / t.Bits())
	return t
}

// stretched is a target that jumps over a megabyte now and then, so that small programs have the long jumps,
// calls and references to constants of a huge one.
type stretched struct {
	codegen.Target
	instructions int
}

func (s *stretched) Encode(a *codegen.Assembler, in *codegen.Inst) {
	const interval, gap = 100, 1<<20 + 64
	if s.instructions++; s.instructions%interval == 0 {
		end := a.NewLabel()
		a.Jump(codegen.Always, end)
		a.Code = append(a.Code, make([]byte, gap)...)
		a.Bind(end)
	}
	s.Target.Encode(a, in)
}

// starved is a target with so few registers that small programs spill.
type starved struct {
	codegen.Target
	machine codegen.Machine
}

func (s *starved) Machine() *codegen.Machine { return &s.machine }

func starve(target codegen.Target) codegen.Target {
	const registers, arguments = 6, 3
	s := &starved{target, *target.Machine()}
	for class, all := range s.machine.Registers {
		passing := s.machine.Arguments[class]
		passing = passing[:min(len(passing), arguments)]
		kept := regalloc.SetOf(passing...)
		for r := range all.All() {
			if kept.Len() < registers {
				kept |= regalloc.SetOf(r)
			}
		}
		s.machine.Registers[class], s.machine.Arguments[class] = kept, passing
	}
	return s
}
