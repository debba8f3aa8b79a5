package mln

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/mln/plan"
)

// quantifiedModel has terms that are too long for a table, over constants that are mostly interchangeable.
func quantifiedModel(random *rand.Rand, people int) Request {
	weight := func() string { return fmt.Sprintf("%.2f ", random.NormFloat64()*pick(random, 1.0, 1, 1, 15)) }
	model := "R(d, d); A(d); B(d); " + weight() + "R(?x, ?y); " + weight() + "A(?x); " + weight() + "A(?x) ^ B(?x); "
	model += pick(random, weight()+"R(?x, ?y) ^ A(?x) => A(?y)", "R(?x, ?y) => A(?x) ^ !A(?y).", weight()+"R(?x, ?y) => (A(?x) <=> A(?y))")
	for range pick(random, 1, 1, 2) {
		some := pick(random, "EXIST ?y (R(?x, ?y))", "EXIST ?y (R(?y, ?x) ^ A(?y))", "EXIST ?y (!R(?x, ?y) ^ ?x =/= ?y)", "EXIST ?y (B(?y))")
		formula := fmt.Sprintf(pick(random, "%s", "!(%s)", "A(?x) => %s", "B(?x) <=> %s", "!(%s) => A(?x)"), some)
		model += "; " + pick(random, weight()+formula, weight()+formula, formula+".")
		if some != "EXIST ?y (B(?y))" { // two over R would put a junction tree out of reach
			break
		}
	}
	evidence := constants("d", people) + pick(random, "", "; A(P0)", "; !A(P0); B(P1)", "; R(P0, P1)")
	return text(model, evidence, pick(random, "A,B,R", "A", "B,A(P1) ^ !A(P2)"))
}

func TestCountingWitnessesAgreesWithCircuits(t *testing.T) {
	counted := 0
	for seed := range uint64(*models / 4) {
		request := quantifiedModel(rand.New(rand.NewPCG(seed, 2)), 9)
		want, wantErr := forcing(plan.JunctionTree, 0).Run(t.Context(), request)
		got, err := runner().Run(t.Context(), request)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("seed %d: got %v, want %v\n%s", seed, err, wantErr, describe(request))
		} else if err := compare(got, probabilities(want)); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, describe(request))
		}
		if slices.Contains(got.Methods, string(plan.Walking)) {
			counted++
		}
	}
	if counted < *models/20 {
		t.Errorf("only %d models were counted", counted)
	}
}

// With a symmetric relation, the signs of two people meet in one table. Its diagonal is false, so nobody is alone just if
// the graph has no isolated vertex. Those graphs are counted by inclusion and exclusion.
func TestWitnessesOfASymmetricRelation(t *testing.T) {
	const people = 12
	covered := func(n int) (graphs float64) {
		choices := 1.0
		for alone := 0; alone <= n; alone++ {
			graphs += choices * math.Exp2(float64((n-alone)*(n-alone-1)/2))
			choices *= -float64(n-alone) / float64(alone+1)
		}
		return graphs
	}
	got := answer(t, runner(), text("R(d, d); !R(?x, ?x).; R(?x, ?y) => R(?y, ?x).; EXIST ?y (R(?x, ?y)).", constants("d", people), "R(P0,P1)"))
	// With that edge, either of its ends may be alone among the others.
	with := covered(people)/2 + covered(people-1) + covered(people-2)/2
	if err := compare(got, map[string]float64{"R(P0,P1)": with / covered(people)}); err != nil {
		t.Error(err)
	}
}

func TestAWalkPassesOverTheSameOnAnyThreads(t *testing.T) {
	request := text("A(d); B(d); C(d); -0.5 A(?x); 0.4 A(?x) => B(?x); -0.3 C(?x) ^ A(?x); "+
		"0.9 A(?x) <=> A(?y); 0.2 B(?x) <=> B(?y); -0.4 C(?x) ^ C(?y)", constants("d", 15)+"; A(P0)", "A,B,C")
	alone := newRunner(1)
	alone.force = plan.Walking
	got := answer(t, forcing(plan.Walking, 0), request)
	if !slices.Contains(got.Methods, string(plan.Walking)) || !reflect.DeepEqual(got, answer(t, alone, request)) {
		t.Errorf("%v gives other answers on one thread", got.Methods)
	}
	if err := compare(got, probabilities(answer(t, runner(), request))); err != nil {
		t.Error(err)
	}
}

// Nearly all of the 10^9 histograms of this model are too improbable to matter. Its predicates are independent, so
// each can be solved alone.
func TestAWalkIsEstimatedByWhatItVisits(t *testing.T) {
	rules := []string{"0.1 A(?x); 0.3 A(?x) <=> A(?y)", "-0.2 B(?x); 0.2 B(?x) <=> B(?y)", "0.05 C(?x); 0.25 C(?x) <=> C(?y)"}
	const declarations, trace = "A(d); B(d); C(d); ", "; 1e-13 A(?x) ^ B(?x) ^ C(?x)" // which keeps them in one part
	for _, options := range [][]string{{"time-limit=5s"}, {"time-limit=5s", "map"}} {
		want := map[string]float64{}
		for i, query := range []string{"A", "B", "C"} {
			maps.Copy(want, probabilities(answer(t, runner(), text(declarations+rules[i], constants("d", 64), query, options...))))
		}
		got := answer(t, runner(), text(declarations+strings.Join(rules, "; ")+trace, constants("d", 64), "A,B,C", options...))
		if err := compare(got, want); err != nil {
			t.Error(options, err)
		}
	}
}

// A witness is so rare here that the signed sums keep few digits, and then none.
func TestRareWitnessesLoseNoDigits(t *testing.T) {
	for _, weight := range []int{-6, -11, -14, -20, -45} {
		request := text(fmt.Sprintf("R(d, d); A(d); %d R(?x, ?y); 1.1 R(?x, ?y) ^ A(?x) => A(?y); EXIST ?y (R(?x, ?y)).", weight), constants("d", 9), "A,R")
		if err := compare(answer(t, runner(), request), probabilities(answer(t, forcing(plan.JunctionTree, 0), request))); err != nil {
			t.Error(weight, err)
		}
	}
}
