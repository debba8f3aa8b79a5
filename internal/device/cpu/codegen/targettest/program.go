package targettest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/ir"
)

var elems = [...]array.Elem{
	array.Int8, array.Uint8, array.Int16, array.Uint16, array.Int32, array.Uint32,
	array.Int64, array.Uint64, array.Float32, array.Float64,
}

// A program gets one buffer of each element type. Each starts with three rows of cases, of which the first two
// pair every edge value with every other; then come rows for results.
const (
	edgeCount   = 16
	rowLength   = edgeCount * edgeCount
	inputRows   = 3
	rows        = inputRows + 3*edgeCount + 16
	bufferBytes = rows * rowLength * 8
)

// edges returns the values of a type at which instructions most often go wrong.
func edges(t ir.Type) (values [edgeCount]ir.Bits) {
	floats := [edgeCount]float64{
		0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, -3.5, 1e-40, 1 << 31, -1<<31 - 256, 1<<31 - 128, 1 << 63,
		math.Pi * 1e4, math.Inf(1), math.Inf(-1), math.NaN(),
	}
	integers := [edgeCount]int64{
		0, 1, -1, 2, 5, 31, 32, -129, 200, 65537, math.MaxInt32, math.MinInt32, 0x1234_5678_9abc_def1, 1<<32 + 63,
		math.MaxInt64 - 6, math.MinInt64,
	}
	for i := range values {
		switch {
		case t.IsFloat():
			values[i] = ir.FloatBits(t, floats[i])
		case t.IsTruth():
			values[i] = ir.Bits(i & 1)
		default:
			values[i] = ir.IntBits(t, integers[i])
		}
	}
	return values
}

var initialMemory = sync.OnceValue(func() []byte {
	memory := make([]byte, len(elems)*bufferBytes)
	for k, elem := range elems {
		values := edges(ir.ValueOf(elem))
		for i := range rowLength {
			for row, edge := range [inputRows]int{i, i / edgeCount, 7*i + i/edgeCount} {
				store(elem, memory[k*bufferBytes+(row*rowLength+i)*elem.Size():], values[edge%edgeCount])
			}
		}
	}
	return memory
})

// program builds one function of a module under test.
type program struct {
	*ir.Builder
	*suite
	module  *ir.Module
	random  *rand.Rand
	buffers map[array.Elem]*ir.Value
}

func (s *suite) newProgram(module *ir.Module, random *rand.Rand, results ...ir.Type) *program {
	f := module.NewFunc(fmt.Sprint("f", len(module.Funcs)), results...)
	p := &program{Builder: ir.NewBuilder(f), suite: s, module: module, random: random, buffers: map[array.Elem]*ir.Value{}}
	for _, elem := range elems {
		p.buffers[elem] = p.Param(ir.BufferOf(elem))
	}
	return p
}

func (p *program) index(i *ir.Value) *ir.Value { return p.Convert(ir.I64, i) }

// read returns any type, truth values too, from the element index+offset of the type's buffer.
func (p *program) read(t ir.Type, index *ir.Value, offset int) *ir.Value {
	if t.IsTruth() {
		x := p.read(carrier(t), index, offset)
		return p.Lt(x, p.IntOf(x.Type, 2))
	}
	return p.Emit(ir.OpRead, t, int64(offset), nil, p.buffers[t.Storage()], index)
}

func (p *program) write(x, index *ir.Value, offset int) {
	if x.Type.IsTruth() {
		x = p.Convert(carrier(x.Type), x)
	}
	p.Emit(ir.OpWrite, ir.Void, int64(offset), nil, p.buffers[x.Type.Storage()], index, x)
}

// carrier returns the integers that stand for truth values in memory.
func carrier(t ir.Type) ir.Type {
	if t.Bits() == 64 {
		return t.With(ir.KindI64)
	}
	return t.With(ir.KindI32)
}

// eachCase runs body along a row of cases, so many at a time.
func (p *program) eachCase(step int, body func(index *ir.Value)) {
	p.Each(p.Int(rowLength/step), ir.Serial, func(i *ir.Value) { body(p.index(p.MulInt(i, step))) })
}

const abandonCode = 99

var errAbandoned = errors.New("abandoned")

// outcome is all that a run of a program shows.
type outcome struct {
	memory []byte
	exits  []uint64
	err    error
}

// serve takes as many i64 arguments as its code says, and answers with bits that depend on them.
func (o *outcome) serve(code int, slots []uint64) error {
	if code == abandonCode {
		return errAbandoned
	}
	o.exits = append(o.exits, slots[:code]...)
	for k := range slots {
		slots[k] = uint64(len(o.exits)+k) * 0x9e3779b97f4a7c15
	}
	return nil
}

// check runs a module's first function natively and in Go, and compares what they do.
func (s *suite) check(t *testing.T, name string, module *ir.Module) {
	t.Helper()
	if err := ir.Check(module); err != nil {
		t.Fatalf("%s: %v\n%.20000s", name, err, module)
	}
	if s.dry {
		s.load(t, module)
		return
	}
	want := outcome{memory: append(s.expected[:0], initialMemory()...)}
	got := outcome{memory: s.actual}
	copy(got.memory, want.memory)
	offsets, addresses := make([]lanes, len(elems)), make([]uint64, len(elems))
	for k := range elems {
		offsets[k][0] = ir.Bits(k * bufferBytes)
		addresses[k] = uint64(uintptr(unsafe.Pointer(&got.memory[k*bufferBytes])))
	}
	e := evaluator{memory: want.memory, serve: want.serve}
	e.call(module.Funcs[0], offsets)
	want.memory, want.err, s.expected = e.memory[:len(got.memory)], e.err, e.memory
	got.err = s.thread.Call(s.load(t, module), 0, addresses, nil, got.serve)
	runtime.KeepAlive(got.memory)

	if difference := got.differenceFrom(want); difference != "" {
		listing, _ := codegen.Listing(s.target, module)
		t.Fatalf("%s: %s\n%.20000s\n%.20000s", name, difference, module, listing)
	}
}

func (o *outcome) differenceFrom(want outcome) string {
	switch {
	case !errors.Is(o.err, want.err):
		return fmt.Sprintf("ended with %v, want %v", o.err, want.err)
	case !slices.Equal(o.exits, want.exits):
		return fmt.Sprintf("exits got %x, want %x", o.exits, want.exits)
	}
	for k, elem := range elems {
		got, want, t := o.memory[k*bufferBytes:][:bufferBytes], want.memory[k*bufferBytes:][:bufferBytes], ir.ValueOf(elem)
		if string(got) == string(want) {
			continue
		}
		for i := range bufferBytes / elem.Size() {
			x, y := load(elem, got[i*elem.Size():]), load(elem, want[i*elem.Size():])
			if x != y && (!t.IsFloat() || !math.IsNaN(x.Float(t)) || !math.IsNaN(y.Float(t))) {
				return fmt.Sprintf("%s element %d (row %d, case %d) is %s, want %s", elem, i, i/rowLength, i%rowLength, x.Format(t), y.Format(t))
			}
		}
	}
	return ""
}

func (s *suite) load(t *testing.T, module *ir.Module) *exec.Program {
	t.Helper()
	code, err := codegen.Compile(s.target, module)
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := exec.Load(code)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}
