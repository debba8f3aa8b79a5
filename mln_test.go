package blazar_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar"
)

func ExampleQueryMLN() {
	result, err := blazar.QueryMLN(context.Background(), blazar.MLNQuery{
		Model: "examples/mln/flu.mln", Evidence: "examples/mln/office.db", Queries: "Ill", Closed: []string{"Meets"},
	}, blazar.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, answer := range result.Answers {
		fmt.Printf("%s %.6f\n", answer.Query, answer.Probability)
	}
	// Output:
	// Ill(Ann) 1.000000
	// Ill(Bob) 0.030438
	// Ill(Cy) 0.002271
}

func TestQueryMLNLocatesAnError(t *testing.T) {
	_, err := blazar.QueryMLN(t.Context(), blazar.MLNQuery{Model: "m.mln", ModelText: "A(d)\n\n1 B(?x)"}, blazar.Options{})
	if e, ok := errors.AsType[*blazar.Error](err); !ok || e.File != "m.mln" || e.Line != 3 {
		t.Errorf("got %#v", err)
	}
}

func TestQuasarQueriesMarkovLogic(t *testing.T) {
	program, err := blazar.Parse("examples/mln/main.q", `
[p, atoms] = mln_query("flu.mln", "office.db", "Ill", "cw-preds=Meets")
printf("%s %.4f\n", atoms[1], p[1])
[p, atoms, errors] = mln_query(`+"`"+`"A(d)", "log(3) A(x)"', `+"`"+`"d = {K}"', "A", "grammar=standard", "method=gibbs")
assert(errors[0] > 0 && abs(p[0] - 0.75) < 5 * errors[0])
try
    mln_query("flu.mln", "", "Ill", "fast")
catch problem
    print problem
end
`)
	if err != nil {
		t.Fatal(err)
	}
	for _, options := range []blazar.Options{{}, {Compile: blazar.CompileNever}, {Profile: &blazar.Profile{}}} {
		var out strings.Builder
		options.Stdout = &out
		if err := program.Run(t.Context(), nil, options); err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(out.String(), "Ill(Bob) 0.0304\n") || !strings.Contains(out.String(), `bad option "fast"`) {
			t.Errorf("got %q", out.String())
		}
	}
}
