package interp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// recorder notes each offer, and takes those that its functions say.
type recorder struct {
	offers []string
	loop   func(interp.Offer, *interp.Rounds) (interp.Outcome, error)
}

func (r *recorder) note(kind string, o interp.Offer, detail any) {
	text, _, _ := strings.Cut(o.Site.Node.Span().Text(), "\n")
	r.offers = append(r.offers, fmt.Sprint(kind, " ", text, ": ", detail))
}

func (*recorder) MinElements() int { return 100 }

func (r *recorder) Loop(o interp.Offer, rest *interp.Rounds) (interp.Outcome, error) {
	r.note("loop", o, o.Site.Visits)
	o.Site.Skip = 3
	if r.loop != nil {
		return r.loop(o, rest)
	}
	return interp.Declined, nil
}

func (r *recorder) Launch(o interp.Offer, l *interp.Launch) (bool, error) {
	r.note("launch", o, fmt.Sprint(l.Grid, l.Block))
	return false, nil
}

func (r *recorder) Expr(o interp.Offer) (value.Value, bool, error) {
	r.note("expr", o, o.InTry)
	return value.Value{}, false, nil
}

func (*recorder) Statements(interp.Offer, []syntax.Stmt) (int, error) { return 0, nil }

func (r *recorder) Map(o interp.Offer, f *numeric.Func, _ []value.Value) (value.Value, bool, error) {
	r.note("map", o, f.Name)
	return value.Value{}, false, nil
}

func (r *recorder) Call(o interp.Offer) (value.Value, bool, error) {
	r.note("call", o, o.Frame.Slots[0])
	return value.Int(42), true, nil
}

func TestWhatIsOffered(t *testing.T) {
	r := &recorder{}
	output, err := run(t.Context(), load(t, `
big = zeros(100); small = zeros(3)
for i = 0..5
    big[i] = big[i] + sum(2*small)
end
try; x = sum(2*big); catch; end
f = (n : scalar) -> n
print f(1)
k = __kernel__ (pos, blkpos) -> f(0)
parallel_do([2, 3], k)`), r)
	want := []string{
		"loop for i = 0..5: 1", "loop for i = 0..5: 5",
		"expr x = sum(2*big): true", "expr sum(2*big): true", "map 2*big: *",
		"call (n : scalar) -> n: 1",
		"launch parallel_do([2, 3], k): [2 3] [2 3]",
	}
	if err != nil || output != "42\n" || !slices.Equal(r.offers, want) {
		t.Errorf("printed %q, error %v, offers:\n%s", output, err, strings.Join(r.offers, "\n"))
	}
}

func TestAcceleratorMayRunPartOfALoop(t *testing.T) {
	r := &recorder{loop: func(_ interp.Offer, rest *interp.Rounds) (interp.Outcome, error) {
		rest.Next += 2
		return interp.Declined, nil
	}}
	if output, err := run(t.Context(), load(t, "for i = 0..7; print i; end"), r); err != nil || output != "2\n3\n4\n5\n" {
		t.Errorf("printed %q, error %v", output, err)
	}
}

func TestAcceleratorsFailureGetsTheStack(t *testing.T) {
	r := &failingLoops{}
	_, err := run(t.Context(), load(t, "function [] = main()\n    while true; end\nend"), r)
	if got := source.Render(err); !strings.HasSuffix(got, "  in inlined, called at test.q:2:5\n  in main\n") {
		t.Errorf("got\n%s", got)
	}
}

type failingLoops struct{ recorder }

func (*failingLoops) Call(interp.Offer) (value.Value, bool, error) { return value.Value{}, false, nil }

func (*failingLoops) Loop(o interp.Offer, _ *interp.Rounds) (interp.Outcome, error) {
	at := o.Site.Node.Span()
	return interp.Declined, source.ErrorAt(&source.Site{Span: at, Function: "inlined", Caller: &source.Site{Span: at}}, "failed")
}
