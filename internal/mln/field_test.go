package mln

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/mln/plan"
)

// someLinks is evidence on random pairs.
func someLinks(random *rand.Rand, people, links int) string {
	evidence := constants("d", people) + "; B(P1)"
	for x := range links {
		evidence += fmt.Sprintf("; %sR(P%d, P%d)", pick(random, "", "", "!"), x, random.IntN(people))
	}
	return evidence
}

func TestDecouplingAgreesWithAJunctionTree(t *testing.T) {
	decoupled := 0
	for seed := range uint64(*models / 10) {
		random := rand.New(rand.NewPCG(seed, 3))
		weight := func() float64 { return random.NormFloat64() * pick(random, 0.2, 1, 20) }
		model, people := fmt.Sprintf("R(d, d); B(d); A(d); 0.3 B(?x); %v R(?x, ?y); %v A(?x); %v A(?x) => B(?x); %v R(?x, ?y) ^ A(?x) => A(?y)",
			weight(), weight(), weight(), math.Abs(weight())), 14
		if seed%3 == 0 {
			model, people = fmt.Sprintf("R(d, d); B(d); A(d, c!); c = {K, L, M}; %v A(?x, K) ^ B(?x); %v R(?x, ?y); %v R(?x, ?y) ^ A(?x, ?c) ^ A(?y, ?c)",
				weight(), weight(), math.Abs(random.NormFloat64())), 8
		}
		request := text(model, someLinks(random, people, people/2), pick(random, "A,B", "A,B,R"))
		got := answer(t, forcing(plan.Decoupling, 0), request)
		if err := compare(got, probabilities(answer(t, forcing(plan.JunctionTree, 0), request))); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, describe(request))
		}
		if slices.Contains(got.Methods, string(plan.Decoupling)) {
			decoupled++
		}
		if request.MostProbable = true; seed%3 != 0 { // which has no ties
			if err := compare(answer(t, forcing(plan.Decoupling, 0), request), probabilities(answer(t, forcing(plan.JunctionTree, 0), request))); err != nil {
				t.Fatalf("seed %d, the best world: %v\n%s", seed, err, describe(request))
			}
		}
	}
	if decoupled < *models/20 {
		t.Errorf("only %d models were decoupled", decoupled)
	}
}

func TestAnOpenRelationWithEvidenceIsWithinReach(t *testing.T) {
	model := "R(d, d); A(d); B(d); -4 R(?x, ?y); 1 A(?x) => B(?x); 1.1 R(?x, ?y) => (A(?x) <=> A(?y))"
	got := answer(t, runner(), text(model, someLinks(rand.New(rand.NewPCG(1, 1)), 80, 70), "A"))
	if !slices.Contains(got.Methods, string(plan.Decoupling)) {
		t.Errorf("it was solved by %v", got.Methods)
	}
}
