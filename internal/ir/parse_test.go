package ir_test

import (
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
)

const machineText = `func @"a kernel"(%0:buffer<float32>, %1:i64 in [0, 9], %2:buffer<int32>) -> bool, f32 {
  %3:i32x4 = lanes [0, 1, -2, 3]
  %4:m32x4 = lanes [true, false, true, true]
  %5:f32x4 = read #-4 %0, %1, %4
  %6 = shuffle [0, 7, -1, 2] %5, 0x7fc00001:f32x4
  %7:f64x2 = widen #1 %6
  %8:i32x4 = narrow %7, NaN:f64x2
  %9:f32x4 = gather %0, %8, true:m32x4
  %10 = offset %0, 8:i64
  write streaming %10, %1, %9
  fence
  %11:buffer<int32> = stack #64
  %12 = atomicadd %2, 0:i64, 1
  %13 = compareswap %11, %1, %12, -1
  %14:i32x4 = splat %12
  %15 = lt %14, %3
  %16 = maskbits %15
  %17 = lowbit %16
  %18:i32x4 = pack %17, 1, 2, %16
  %19 = extract #0 %5
  %20:i32 = exit #3 %19, -0:f32, +Inf:f64, 0:buffer<uint8>
  poll
  %21 = any %15
  yield %21, %19
}
`

func TestMachineLevelRoundTrips(t *testing.T) {
	m, err := ir.Parse("test", machineText)
	if err != nil {
		t.Fatal(err)
	}
	if got := m.String(); got != machineText {
		t.Errorf("got\n%s", got)
	}
	if want := "fence  ; 11:3\n"; !strings.Contains(m.Annotated(), want) {
		t.Errorf("no %q in\n%s", want, m.Annotated())
	}
}

func TestRandomProgramsRoundTrip(t *testing.T) {
	for seed := range uint64(150) {
		text := irtest.Generate(seed).Module.String()
		m, err := ir.Parse("test", text)
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		if again := m.String(); again != text {
			t.Fatalf("seed %d: read\n%s\nand wrote\n%s", seed, text, again)
		}
	}
}

func TestTextKeepsMeaning(t *testing.T) {
	// Failures are left out, since their sites move to the text.
	irtest.Compare(t, 100, irtest.Options{Without: irtest.Checks}, func(m *ir.Module) (device.Executable, error) {
		parsed, err := ir.Parse("test", m.Annotated())
		if err != nil {
			return nil, err
		}
		return irtest.Reference(parsed)
	})
}

// Each body follows this line, so its errors are on line 2 or later.
const header = "func @f(%n:i32, %x:f32, %b:buffer<float32>) {\n"

var refused = []struct{ body, want string }{
	{"%a = frob %n", "2:6: error: expected an operation, but found `frob`"},
	{"%a = add %n, %m", "2:14: error: %m is not defined"},
	{"%n = add %n, 1", "2:1: error: %n is defined twice"},
	{"%a = add %n, 1.5", "`1.5` is not a constant of type i32"},
	{"%a = add %n,", "expected an operand, but the line ends"},
	{"%a:bool9 = add %n, 1", "expected a type"},
	{"%a = add %n", "wrong number of operands"},
	{"add %n, 1", "as many values as are named"},
	{"%a = add %n, %x", "operand 2 is f32, but must be of the type of operand 1"},
	{"%a = sqrt %n", "operand 1 is i32, but must be a float"},
	{"%a:i64 = add %n, 1", "its type is i64, but must be i32"},
	{"%a = convert %n", "its type is void, but must be a number"},
	{"%a = load %b[0]", "only a view can be indexed"},
	{"%v = view %b, %n\n%a = load %v[0, 1]", "3:6: error: it has the wrong number"},
	{"%v = view %b, %n\nstore %v[0], %n", "must be the buffer's element"},
	{"%v = view %b, %n\nservice #0 %v", "must be a scalar, vector or buffer"},
	{"%v:i32 = var\n%a = add %v, 1", "a variable is the first operand of get and set"},
	{"%a = get %n", "a variable is the first operand of get and set"},
	{"if true {\n%a = add %n, 1\n}\n%c = neg %a", "5:6: error: operand 1 is not defined here"},
	{"%r:i32 = if true {\nyield %x\n} else {\nyield 1\n}", "3:1: error: the values are (f32), but must be (i32)"},
	{"yield %n", "the values are (i32), but must be ()"},
	{"yield\nbarrier", "expected `}`"},
	{"for auto %i = 0 until %n (%s = 0) {\nyield %s\n}", "the results are (), but must be (i32)"},
	{"%r:f32 = for auto %i = 0 until %n (%s = %x by xor) {\nyield %s\n}", "xor cannot reduce f32"},
	{"%r:i32 = for threads %i = 0 until %n (%s = 0) {\nyield %s\n}", "threads carry no values"},
	{"%v:i32 = var\nfor threads %i = 0 until %n {\nset %v, %i\n}", "threads cannot assign"},
	{"scope ^s {\n}\nbreak ^s", "not inside the scope"},
	{"scope ^s {\nbreak ^s 1\n}", "the values are (i32), but must be ()"},
	{"scope ^s {\nfor parallel %i = 0 until %n {\nbreak ^s\n}\n}", "4:1: error: it leaves a parallel loop"},
	{"%v = view %b, %n\n%r:f32 = atomic %v[0] (%old) {\n%y = load %v[0]\nyield %y\n}", "only computes"},
	{"call @g", "the callee is not in the module"},
	{"call @f %n", "the arguments are (i32), but must be (i32, f32, buffer<float32>)"},
	{"for parallel %i = 0 until %n {\ncall @g\n}\n}\nfunc @g() {\nservice #1", "3:1: error: a service cannot run inside a parallel loop"},
	{"call @g\n}\nfunc @g() {\nbarrier", "2:1: error: a barrier must be inside a threads loop"},
	{"for threads %i = 0 until 4 {\nfor threads %j = 0 until %i {\nbarrier\n}\n}", "must form a perfect nest"},
	{"%s = shuffle [0, 9] 1:i64x2, 2:i64x2", "its attributes are missing or out of range"},
	{"}\nfunc @f() {", "@f is defined twice"},
	{strings.Repeat("if true {\n", 2000), "blocks nest more than 1000 deep"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refused {
		if _, err := ir.Parse("test", header+c.body+"\n}\n"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.200s\ngot %v, want %s", c.body, err, c.want)
		}
	}
}

// Text cannot express what these break.
func TestCheckFindsBrokenLinks(t *testing.T) {
	const text = header + "for auto %i = 0 until %n {\n%a = neg %i\n%c = abs %a\n}\n}"
	for want, damage := range map[string]func(body *ir.Block){
		"`for auto %3 = 0 until %0`: its block has the wrong owner": func(b *ir.Block) { b.Depth++ },
		"its block has no terminator":                               func(b *ir.Block) { b.End = nil },
		"`%4 = neg %3`: the neg does not name the block":            func(b *ir.Block) { b.Values[0].Block = b.Parent },
		"its ID is not its own":                                     func(b *ir.Block) { b.Values[1].ID = b.Values[0].ID },
		"function f: `%4 = abs %5`: operand 1 is not defined here":  func(b *ir.Block) { b.Values = b.Values[1:] },
	} {
		m, err := ir.Parse("test", text)
		if err != nil {
			t.Fatal(err)
		}
		damage(m.Funcs[0].Body.Find((*ir.Value).IsLoop).Body())
		if err := ir.Check(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(machineText)
	for _, c := range refused[:len(refused)-1] {
		f.Add(header + c.body + "\n}\n")
	}
	for seed := range uint64(10) {
		f.Add(irtest.Options{Statements: 2}.Generate(seed).Module.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := ir.Parse("fuzz", text)
		if err != nil {
			return
		}
		again, err := ir.Parse("printed", m.String())
		if err != nil || again.String() != m.String() {
			t.Errorf("%v in\n%s", err, m)
		}
	})
}
