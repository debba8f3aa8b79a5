package arm64

import (
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// selections has the body of a function of %p, %i and two vectors %x and %y, which computes a vector %r, and
// the mnemonics that it should take.
var selections = []struct{ name, body, want string }{
	{"neighbours share an address", "%a:f32x4 = read #1 %p, %i\n%b:f32x4 = read #-4 %p, %i\n%r = add %a, %b", "add ldur ldur fadd"},
	{"a scalar factor needs no splat", "%a:f32 = read #0 %p, %i\n%s:f32x4 = splat %a\n%r = fma %s, %y, %x", "ldr fmla"},
	{"a negated factor is free", "%n = neg %y\n%r = fma %n, %y, %x", "fmls"},
	{"a short constant needs no memory", "%r = mul %x, 1.5:f32x4", "fmov fmul"},
	{"a long constant is found by its page", "%r = mul %x, 0.1:f32x4", "adrp ldr fmul"},
	{"a clamp of a result is direct", "%a = mul %x, %y\n%b = greater %a, 0:f32x4\n%r = lesser %b, 1:f32x4", "fmul movi fmaxnm fmov fminnm"},
	{"any other lesser compares", "%r = lesser %x, %y", "fcmgt bif"},
	{"a select absorbs not equal", "%m = ne %x, %y\n%r = select %m, %x, 0:f32x4", "fcmeq bic"},
	{"an interleaving is one step", "%r = shuffle [6, 2, 7, 3] %x, %y", "zip2"},
	{"a near miss is a step and an insertion", "%r = shuffle [0, 2, 4, 7] %x, %y", "uzp1 mov"},
	{"a permutation is one look-up", "%r = shuffle [3, 2, 1, 0] %x, %x", "adrp ldr tbl"},
}

func TestSelection(t *testing.T) {
	const caller = `func @caller(%p:buffer<float32>, %i:i64) {
%x:f32x4 = read #0 %p, %i
%r:f32x4 = call @callee %p, %i, %x, %x
write %p, %i, %r
}
func @callee(%p:buffer<float32>, %i:i64, %x:f32x4, %y:f32x4) -> f32x4 {
`
	for _, c := range selections {
		t.Run(c.name, func(t *testing.T) {
			module, err := ir.Parse("test.ir", caller+c.body+"\nyield %r\n}\n")
			if err != nil {
				t.Fatal(err)
			}
			listing, err := codegen.Listing(Target{}, module)
			if err != nil {
				t.Fatal(err)
			}
			before, callee, _ := strings.Cut(listing, "\ncallee:\n")
			callee, _, _ = strings.Cut(callee, "\tret\n")
			var mnemonics []string
			for line := range strings.Lines(callee) {
				if word := strings.Fields(line)[0]; word != ";" {
					mnemonics = append(mnemonics, word)
				}
			}
			if got := strings.Join(mnemonics, " "); got != c.want || !strings.Contains(before, "\tbl callee\n") {
				t.Errorf("got %s, want %s, in\n%s", got, c.want, listing)
			}
		})
	}
}
