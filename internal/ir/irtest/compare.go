package irtest

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/ir"
)

// SeedsVariable names the environment variable that, as FIRST-LAST, replaces the seeds of Compare.
const SeedsVariable = "BLAZAR_TEST_SEEDS"

// Pipeline takes over a module and makes it run.
type Pipeline func(m *ir.Module) (device.Executable, error)

// Reference runs a module as it stands on the reference device, after checking it.
func Reference(m *ir.Module) (device.Executable, error) {
	if err := ir.Check(m); err != nil {
		return nil, err
	}
	return reference.New().Compile(m, device.Options{})
}

// After returns the pipeline that transforms each function, then runs the module on the reference device.
func After(transform func(f *ir.Func)) Pipeline {
	return func(m *ir.Module) (device.Executable, error) {
		for _, f := range m.Funcs {
			transform(f)
		}
		return Reference(m)
	}
}

// Compare requires a pipeline to agree with the reference device on the programs of seeds 0 to count-1.
// Each is a subtest, so that -v shows which one brought the process down. It stops at the first
// mismatch, and reports the smallest program that it can find with one.
func Compare(t *testing.T, count int, options Options, pipeline Pipeline) {
	t.Helper()
	first, last := 0, count-1
	if seeds := os.Getenv(SeedsVariable); seeds != "" {
		if _, err := fmt.Sscanf(seeds, "%d-%d", &first, &last); err != nil {
			t.Fatalf("%s must be FIRST-LAST: %v", SeedsVariable, err)
		}
	}
	for seed := first; seed <= last && !t.Failed(); seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			if err := options.Mismatch(uint64(seed), Reference, pipeline); err != nil {
				t.Error(options.shrink(uint64(seed), pipeline, err))
			}
		})
	}
}

// Mismatch describes how two pipelines disagree on the program of a seed, or returns nil. An error or a
// panic in either is a mismatch too.
func (o Options) Mismatch(seed uint64, oracle, subject Pipeline) error {
	want, err := outcome(o.Generate(seed), oracle)
	if err != nil {
		return fmt.Errorf("in the oracle: %w", err)
	}
	got, err := outcome(o.Generate(seed), subject)
	if err != nil {
		return err
	}
	return got.Differs(want)
}

func outcome(p *Program, pipeline Pipeline) (o *Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	code, err := pipeline(p.Module)
	if err != nil {
		return nil, err
	}
	return p.Run(code)
}

// shrink looks for narrower options under which the seed still mismatches, and reports the result.
func (o Options) shrink(seed uint64, pipeline Pipeline, mismatch error) string {
	size := len(o.Generate(seed).text())
	try := func(narrower Options) {
		if n := len(narrower.Generate(seed).text()); n < size {
			if err := narrower.Mismatch(seed, Reference, pipeline); err != nil {
				o, size, mismatch = narrower, n, err
			}
		}
	}
	for before := 0; size != before; {
		before = size
		for n := 1; n < maxStatements; n++ {
			try(Options{o.Without, o.With, n, o.Idioms})
		}
		for f := Feature(1); f < AllFeatures; f <<= 1 {
			try(Options{o.Without | f, o.With, o.Statements, o.Idioms})
		}
	}
	p := o.Generate(seed)
	return fmt.Sprintf("seed %d with %#v: %v\ninputs:%s\n%s", seed, o, mismatch, p.scalars(), p.text())
}

// text returns the module without its dead code. It is for reports, and changes the module.
func (p *Program) text() string {
	for _, f := range p.Module.Funcs {
		ir.RemoveDead(f)
	}
	return p.Module.String()
}
