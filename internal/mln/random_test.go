package mln

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/mln/lower"
	"github.com/blazar-lang/blazar/internal/mln/plan"
)

var models = flag.Int("models", 200, "how many random models to try")

func newRunner(threads int) Runner {
	var target device.Device = reference.New()
	if native, err := cpu.New(cpu.Options{Threads: threads}); err == nil {
		target = native
	}
	return Runner{Compiler: compiler.New(target, compiler.Options{Options: device.Options{Verify: true}})}
}

var runner = sync.OnceValue(func() Runner { return newRunner(2) })

func forcing(method plan.Method, memory float64) Runner {
	r := runner()
	r.force, r.tableMemory = method, memory
	return r
}

func probabilities(result *Result) map[string]float64 {
	byQuery := map[string]float64{}
	for _, a := range result.Answers {
		byQuery[a.Query] = a.Probability
	}
	return byQuery
}

func describe(r Request) string {
	return fmt.Sprintf("%s---\n%s---\nclosed %v, queries %s", r.ModelText, r.EvidenceText, r.Closed, r.Queries)
}

func compare(got *Result, want map[string]float64) error {
	if len(got.Answers) != len(want) {
		return fmt.Errorf("%d answers, want %d", len(got.Answers), len(want))
	}
	for _, a := range got.Answers {
		if p, exists := want[a.Query]; !exists || math.IsNaN(a.Probability) || math.Abs(a.Probability-p) > 1e-9 {
			return fmt.Errorf("%s is %v by %v, want %v", a.Query, a.Probability, got.Methods, p)
		}
	}
	return nil
}

// checkExact compares the marginals, the formula queries and the best world with the verdict.
func checkExact(t *testing.T, r Runner, m *testModel, want *verdict) (methods []string, err error) {
	request := m.request()
	if r.force != "" { // which may suit the model very badly
		request.TimeLimit = 20 * time.Millisecond
	}
	got, err := r.Run(t.Context(), request)
	switch isImpossible := math.IsInf(want.best, -1); {
	case err != nil && (want.isVague || isImpossible) && strings.Contains(err.Error(), "hard formula"):
		return nil, nil
	case err != nil && strings.Contains(err.Error(), "truth in between"): // a long formula is refused on suspicion
		return nil, nil
	case err != nil:
		return nil, err
	case want.isVague || isImpossible:
		return nil, fmt.Errorf("no error, though vague is %v and impossible is %v", want.isVague, isImpossible)
	}
	if err := compare(got, want.atoms); err != nil {
		return nil, err
	}
	for i, f := range m.formulas {
		one := request
		one.Queries = f.String()
		if got, err := r.Run(t.Context(), one); err != nil {
			return nil, err
		} else if err := compare(got, map[string]float64{got.Answers[0].Query: want.formulas[i]}); err != nil {
			return nil, fmt.Errorf("%s: %w", f, err)
		}
	}
	request.MostProbable = true
	world, err := r.Run(t.Context(), request)
	if err != nil {
		return nil, err
	}
	if log := want.logOf(probabilities(world)); math.Abs(log-want.best) > 1e-9*(1+math.Abs(log)) || math.IsInf(log, 0) {
		return nil, fmt.Errorf("the best world by %v scores %v, want %v", world.Methods, log, want.best)
	}
	return got.Methods, nil
}

func TestExactMethodsAgreeWithEnumeration(t *testing.T) {
	runners := []Runner{
		runner(), forcing(plan.JunctionTree, 0), forcing(plan.JunctionTree, 800), forcing(plan.Enumeration, 0), forcing(plan.Enumeration, 1000), forcing(plan.Counting, 0),
		forcing(plan.Walking, 0), forcing(plan.Decoupling, 0),
	}
	used := map[string]int{}
	for seed := range uint64(*models) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := randomModel(random, seed%3 == 0, pick(random, 1.0, 1, 1, 300))
		want := m.enumerate()
		for _, r := range runners {
			methods, err := checkExact(t, r, m, want)
			if _, isRefused := errors.AsType[*lower.OutOfReach](err); err != nil && (!isRefused || r.force == "") {
				t.Fatalf("seed %d, forcing %q in %v bytes: %v\n%s", seed, r.force, r.tableMemory, err, describe(m.request()))
			}
			for _, method := range methods {
				used[method]++
			}
		}
	}
	for _, method := range []string{"junction tree", "conditioning", "enumeration", "counting", "counting without tables"} {
		if used[method] < *models/30 {
			t.Errorf("%s is hardly tested: %v", method, used)
		}
	}
}

func TestSamplersAgreeWithinTheirErrors(t *testing.T) {
	for _, method := range []string{"gibbs", "mcsat"} {
		var deviations []float64
		for seed := range uint64(*models / 5) {
			m := randomModel(rand.New(rand.NewPCG(seed, 1)), seed%4 == 0, 0.5)
			want, request := m.enumerate(), m.request()
			if want.isVague || math.IsInf(want.best, -1) {
				continue
			}
			request.Method, request.Steps, request.Seed = method, 300, seed
			got, err := runner().Run(t.Context(), request)
			if err != nil && strings.Contains(err.Error(), "truth in between") {
				continue
			} else if err != nil {
				t.Fatalf("%s, seed %d: %v", method, seed, err)
			}
			for _, a := range got.Answers {
				if off := math.Abs(a.Probability - want.atoms[a.Query]); off > 6*a.Error+1e-9 {
					t.Errorf("%s, seed %d: %+v, want %v\n%s", method, seed, a, want.atoms[a.Query], describe(request))
					break
				} else if a.Error > 0 && a.Probability > 0.05 && a.Probability < 0.95 {
					deviations = append(deviations, off/a.Error)
				}
			}
		}
		// Half of a normal distribution lies within 0.67 of its standard deviation.
		if slices.Sort(deviations); deviations[len(deviations)/2] < 0.5 || deviations[len(deviations)/2] > 0.85 {
			t.Errorf("%s: the median deviation is %v stated errors", method, deviations[len(deviations)/2])
		}
	}
}
