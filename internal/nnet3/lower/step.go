package lower

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/kernel/matmul"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

// Kernel is code that a program needs compiled.
type Kernel struct {
	compiler.Request
	// Code is for whoever compiles it to set.
	Code device.Executable
}

// Step is a stage with its kernel.
type Step struct {
	*stage
	Kernel  Kernel
	machine kernel.Machine
	// reads are the stage's accesses, and distinct those of them that may reach different rows.
	reads, distinct []*access
	// sources has the matrix that each column of its table refers to, or nil for a list or the input.
	sources  []*stage
	rowPitch int
	// lastPhase is the last that needs its matrix.
	lastPhase int

	// vectors has those of the formulas, each padded to the stage's width, and numbers its schedule or its lists.
	vectors  []float32
	numbers  []int32
	vectorAt map[vectorKey]int
	listsAt  map[*formula]int
	schedule *matmul.Schedule
	storages [2]*array.Storage
}

// vectorKey tells vectors apart by their memory.
type vectorKey struct {
	first  *float32
	length int
}

func keyOf(vector []float32) vectorKey { return vectorKey{unsafe.SliceData(vector), len(vector)} }

func newStep(s *stage, machine kernel.Machine) *Step {
	step := &Step{stage: s, machine: machine, reads: s.accesses(), sources: []*stage{s}, rowPitch: s.pitch()}
	for _, a := range step.reads {
		if !slices.ContainsFunc(step.distinct, func(b *access) bool { return a.from == b.from && slices.Equal(a.route, b.route) }) {
			step.distinct = append(step.distinct, a)
		}
		step.sources = append(step.sources, a.from)
	}
	switch {
	case s.kind == supplied:
		step.sources = []*stage{s, nil}
	case s.kind == windowed:
		step.sources = []*stage{s, nil, nil}
	case s.kind == product && s.filter != nil:
		own := step.sources[:len(step.sources)-len(s.pieces)]
		step.sources = append(slices.Repeat(own, s.filter.Outputs), slices.Repeat([]*stage{s.filter.inputs}, len(s.filter.chains))...)
	}
	return step
}

// stagesUsed lists the matrices that must exist while the step runs.
func (s *Step) stagesUsed() []*stage {
	if s.kind == windowed {
		return []*stage{s.stage, s.pieces[0].access.from}
	}
	return slices.DeleteFunc(slices.Clone(s.sources), func(from *stage) bool { return from == nil })
}

// Node returns the node that the step's time counts for.
func (s *Step) Node() *model.Node { return s.node }

// WritesOuter reports whether the step's rows go to the output buffer. A GPU then need not send back the arena.
func (s *Step) WritesOuter() bool { return s.isOutput && s.machine.Blocks }

// prepare gathers the constants of the step's kernel, and makes its request.
func (s *Step) prepare() {
	s.vectorAt, s.listsAt = map[vectorKey]int{}, map[*formula]int{}
	if s.kind == product {
		s.schedule = matmul.NewSchedule(s.machine, s.width, s.weights.terms(), s.scheduledPieces(), s.filtering())
		s.numbers = s.schedule.Table
	}
	for _, f := range s.parts.nodes() {
		for _, vector := range [][]float32{f.scale, f.offset} {
			if _, known := s.vectorAt[keyOf(vector)]; vector != nil && !known {
				s.vectorAt[keyOf(vector)] = len(s.vectors) / s.width
				s.vectors = append(append(s.vectors, vector...), make([]float32, s.width-len(vector))...)
			}
		}
		if f.kind == gather {
			s.addLists(f)
		}
	}
	s.storages = [...]*array.Storage{storageOf(s.vectors), storageOf(s.numbers)}
	s.Kernel.Request = compiler.Request{Key: s.key(), Build: func() (*ir.Module, any, error) { return s.build(), nil, nil }}
}

// isAnyWidth reports whether the kernel takes the stage's width as an argument.
func (s *Step) isAnyWidth() bool {
	switch s.kind {
	case supplied, evaluated:
		return s.width >= s.filtering().Points()*s.machine.Lanes && !s.machine.Blocks
	default:
		return s.kind == product
	}
}

// key says all that the kernel of a step for any width depends on. Other steps have none.
func (s *Step) key() string {
	if !s.isAnyWidth() {
		return ""
	}
	key := fmt.Sprint("nnet3 ", s.kind, s.filtering(), s.WritesOuter(), s.kind == product && s.schedule.IsNarrow())
	nodes, operands := s.parts.nodes(), s.operands()
	for _, f := range nodes {
		key += fmt.Sprint("; ", f.kind, f.op, f.math, math.Float32bits(f.value), f.column)
		for _, arg := range f.args {
			key += fmt.Sprint(" node ", slices.Index(nodes, arg))
		}
		for _, vector := range [][]float32{f.scale, f.offset} {
			key += fmt.Sprint(" vector ", vector != nil, s.vectorAt[keyOf(vector)])
		}
		if f.access != nil {
			key += fmt.Sprint(" operand ", slices.IndexFunc(operands, f.access.equal))
		}
	}
	return key
}

func (s *Step) scheduledPieces() (pieces []matmul.Piece) {
	if s.filter == nil {
		for _, p := range s.pieces {
			pieces = append(pieces, matmul.Piece{Width: p.columns, Terms: []int{p.term}})
		}
		return pieces
	}
	for _, chain := range s.filter.chains {
		own := matmul.Piece{Width: s.pieces[0].columns}
		for _, k := range chain {
			own.Terms = append(own.Terms, s.pieces[k].term)
		}
		pieces = append(pieces, own)
	}
	return pieces
}

// addLists appends where each list of a gather starts, where the last ends, and the lists.
func (s *Step) addLists(f *formula) {
	s.listsAt[f] = len(s.numbers)
	start := len(s.numbers) + len(f.lists) + 1
	for _, list := range f.lists {
		s.numbers, start = append(s.numbers, int32(start)), start+len(list)
	}
	s.numbers = append(s.numbers, int32(start))
	for _, column := range slices.Concat(f.lists...) {
		s.numbers = append(s.numbers, int32(column))
	}
}

func storageOf[T array.Number](data []T) *array.Storage {
	return array.Borrow(data, []int{len(data)}).Storage()
}

// Memory is the buffers that the commands of a batch work on.
type Memory struct{ Arena, Table, Input, Output, Scratch *array.Storage }

// Args appends the arguments of the command's kernel, which so many threads will share.
func (c Command) Args(args []device.Value, m Memory, threads int) []device.Value {
	s := c.Step
	own := m.Input
	switch {
	case s.WritesOuter():
		own = m.Output
	case s.kind != supplied:
		own = nil
	}
	var weights *array.Storage
	if s.weights != nil {
		weights = s.weights.packed
	}
	withBuffer := func(storage *array.Storage) {
		if args = append(args, device.Value{Storage: storage}, sizeValue(0)); storage != nil {
			args[len(args)-1] = sizeValue(storage.Size() / 4)
		}
	}
	for _, storage := range [...]*array.Storage{m.Arena, m.Table, own, s.storages[0], s.storages[1], weights} {
		withBuffer(storage)
	}
	if args = append(args, sizeValue(c.start), sizeValue(c.rows), sizeValue(s.width)); s.kind == product {
		args = append(args, sizeValue(len(s.sources)))
		withBuffer(m.Scratch)
		for _, size := range s.schedule.Sizes(c.rows, threads) {
			args = append(args, sizeValue(size))
		}
	}
	return args
}

// ScratchSize returns how many numbers of scratch a command needs on so many threads.
func (p *Program) ScratchSize(threads int) int { return matmul.ScratchSize(p.machine, threads) }
