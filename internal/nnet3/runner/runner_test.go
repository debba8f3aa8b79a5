package runner_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/gputest"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/nnet3/lower"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
)

var networks = flag.Uint64("networks", 48, "how many random networks to try on the CPU")

func onCPU(t *testing.T, threads int) *compiler.Compiler {
	t.Helper()
	d, err := cpu.New(cpu.Options{Threads: threads})
	if err != nil {
		t.Skip(err)
	}
	return compiler.New(d, compiler.Options{})
}

func newRunner(t *testing.T, net *model.Net, o runner.Options) *runner.Runner {
	t.Helper()
	o.Scale = 1
	r, err := runner.New(net, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// utterance cuts random features into chunks, with the net's context and some more.
func (m *maker) utterance(t *testing.T, frames int, o runner.Options) *runner.Job {
	t.Helper()
	left, right, err := lower.Context(m.net)
	if err != nil {
		t.Fatal(err)
	}
	job, features, ivector := &runner.Job{Name: fmt.Sprint("utterance", frames)}, m.vector(frames*m.input.Dim, 1), m.vector(m.ivector.Dim, 1)
	for origin := 0; origin < frames; origin += o.ChunkRows * o.Subsampling {
		rows := min(o.ChunkRows, (frames-origin-1)/o.Subsampling+1)
		if m.IntN(4) == 0 {
			ivector = m.vector(len(ivector), 1)
		}
		job.Chunks = append(job.Chunks, runner.Chunk{
			Features: features, Origin: origin, First: -left - m.IntN(2)*5, Last: (rows-1)*o.Subsampling + right, Rows: rows, IVector: ivector,
		})
	}
	return job
}

func stream(t *testing.T, r *runner.Runner, jobs ...*runner.Job) (rows []float32) {
	t.Helper()
	pending, done := append(slices.Clone(jobs), nil), 0
	err := r.Stream(t.Context(), func() (job *runner.Job, _ error) {
		job, pending = pending[0], pending[1:]
		return job, nil
	}, func(job *runner.Job, firstRow int, more []float32) error {
		if job != jobs[0] || firstRow != done {
			return fmt.Errorf("row %d of %s came in place of row %d of %s", firstRow, job.Name, done, jobs[0].Name)
		}
		if rows, done = append(rows, more...), done+len(more)/r.Columns(); done == job.Rows() {
			jobs, done = jobs[1:], 0
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func checkNetwork(t *testing.T, m *maker, c *compiler.Compiler) {
	t.Helper()
	net, seed := m.net, m.seed
	o := runner.Options{Compiler: c, Subsampling: pick(m, 1, 3), ChunkRows: pick(m, 6, 18)}
	jobs := []*runner.Job{m.utterance(t, 1, o), m.utterance(t, 30+m.IntN(30), o), m.utterance(t, 1+m.IntN(9), o)}
	if features := jobs[1].Chunks[0].Features; seed%4 == 1 { // a loud frame takes the way without filters
		features[len(features)/2] = 1000
	}
	var want []float64
	for _, job := range jobs {
		for _, chunk := range job.Chunks {
			own := oracle{chunk, map[rowKey][]float64{}}
			for row := range chunk.Rows {
				want = append(want, own.node(net.Node("output"), row*o.Subsampling, 0)...)
			}
		}
	}
	got := stream(t, newRunner(t, net, o), jobs...)
	if len(got) != len(want) {
		t.Fatalf("network %d: %d numbers, want %d", seed, len(got), len(want))
	}
	tolerance := 2e-4 * max(1, slices.Max(want), -slices.Min(want))
	for i, x := range got {
		if distance := math.Abs(float64(x) - want[i]); distance > tolerance || math.IsNaN(distance) {
			t.Fatalf("network %d: number %d is %v, want %v", seed, i, x, want[i])
		}
	}
}

func TestRandomNetworksOnTheCPU(t *testing.T) {
	c := onCPU(t, 3)
	for seed := range *networks {
		checkNetwork(t, network(seed), c)
	}
}

func TestRandomNetworksOnTheReferenceDevice(t *testing.T) {
	c := compiler.New(reference.Device{}, compiler.Options{Options: device.Options{Verify: true}})
	for seed := range uint64(8) {
		checkNetwork(t, network(seed), c)
	}
}

func TestANetworkOnOpenCL(t *testing.T) {
	m := newMaker(5) // small, since each kernel takes PoCL seconds
	m.finish(ref(m.activated(m.tdnn(70, []int{-1, 0, 2}, ref(m.input)))))
	checkNetwork(t, m, compiler.New(gputest.Device(t), compiler.Options{}))
}

// deepNetwork has filters, a recurrence, and enough work for many batches.
func deepNetwork() (*maker, *model.Net) {
	m := newMaker(1)
	x := m.tdnn(400, []int{-1, 0, 1}, ref(m.activated(m.affine(700, ref(m.input)))))
	return m, m.finish(ref(m.recurrent(m.activated(x))))
}

func TestResultsDependOnNeitherThreadsNorNeighbours(t *testing.T) {
	m, net := deepNetwork()
	o := runner.Options{Compiler: onCPU(t, 1), Subsampling: 1, ChunkRows: 50}
	var jobs []*runner.Job
	var want []float32
	r := newRunner(t, net, o)
	for range 8 {
		job := m.utterance(t, 1+m.IntN(600), o)
		rows, err := r.Compute(t.Context(), job)
		if err != nil {
			t.Fatal(err)
		}
		jobs, want = append(jobs, job), append(want, rows...)
	}
	for _, threads := range []int{2, 7} {
		o.Compiler = onCPU(t, threads)
		if !slices.Equal(stream(t, newRunner(t, net, o), jobs...), want) {
			t.Errorf("a stream on %d threads differs from single utterances on one", threads)
		}
	}
}

func TestANewLengthCompilesNothing(t *testing.T) {
	m, net := deepNetwork()
	var computations []string
	o := runner.Options{Compiler: onCPU(t, 1), Subsampling: 1, ChunkRows: 50, Log: func(text string) { computations = append(computations, text) }}
	r := newRunner(t, net, o)
	before, job := r.Timings().Misses, m.utterance(t, 20, o)
	stream(t, r, job, m.utterance(t, 33, o), job)
	if r.Timings().Misses != before || len(computations) != 2 {
		t.Errorf("%d kernels were compiled and %d shapes planned, want 0 and 2", r.Timings().Misses-before, len(computations))
	}
	for _, want := range []string{"output on t=0:1:19", "4 rows at a time", "waves"} {
		if !strings.Contains(computations[0], want) {
			t.Errorf("no %q in\n%s", want, computations[0])
		}
	}
}

func TestChunksWithOneIVectorShareTheirContext(t *testing.T) {
	m := newMaker(2)
	net, logged := m.finish(ref(m.tdnn(5, []int{-4, 3}, ref(m.input)))), ""
	if left, right, err := lower.Context(net); left != 4 || right != 3 || err != nil {
		t.Errorf("the context is %d, %d, %v", left, right, err)
	}
	r := newRunner(t, net, runner.Options{Compiler: onCPU(t, 1), ChunkRows: 10, Log: func(text string) { logged += text }})
	job, features := &runner.Job{}, m.vector(30*m.input.Dim, 1)
	for origin := 0; origin < 30; origin += 10 {
		job.Chunks = append(job.Chunks, runner.Chunk{Features: features, Origin: origin, First: -4, Last: 12, Rows: 10})
	}
	if stream(t, r, job); !strings.HasPrefix(logged, "Computation request is input on t=-4:32, output on t=0:1:29\n") {
		t.Error(logged)
	}
}

func TestAStreamEmitsWhatComesBeforeAnError(t *testing.T) {
	m := newMaker(3)
	o := runner.Options{Compiler: onCPU(t, 2), Subsampling: 1, ChunkRows: 10}
	r := newRunner(t, m.finish(offset(m.input, 2)), o)
	good, short := m.utterance(t, 25, o), m.utterance(t, 15, o)
	short.Chunks = []runner.Chunk{short.Chunks[1]}
	short.Chunks[0].Last--
	for want, second := range map[string]func() (*runner.Job, error){
		"a broken pipe": func() (*runner.Job, error) { return nil, errors.New("a broken pipe") },
		"utterance15: output is not computable at frame 4": func() (*runner.Job, error) { return short, nil },
	} {
		calls, rows := 0, 0
		err := r.Stream(t.Context(), func() (*runner.Job, error) {
			if calls++; calls == 1 {
				return good, nil
			}
			return second()
		}, func(_ *runner.Job, _ int, more []float32) error { rows += len(more) / r.Columns(); return nil })
		if err == nil || !strings.Contains(err.Error(), want) || rows != 25 {
			t.Errorf("%d rows and %v, want 25 and %q", rows, err, want)
		}
	}
	full := errors.New("the disk is full")
	err := r.Stream(t.Context(), func() (*runner.Job, error) { return good, nil }, func(*runner.Job, int, []float32) error { return full })
	if !errors.Is(err, full) {
		t.Errorf("an endless stream that cannot be written ended with %v", err)
	}
}

func TestCyclesThatNeverEndAreErrors(t *testing.T) {
	for want, loop := range map[string]func(m *maker, self *model.Node) []*model.Descriptor{
		"not computable": func(m *maker, self *model.Node) []*model.Descriptor {
			return []*model.Descriptor{ref(m.input), offset(self, -1)}
		},
		"depends on itself": func(m *maker, self *model.Node) []*model.Descriptor {
			return []*model.Descriptor{ref(m.input), wrap(model.IfDefined, 0, ref(self))}
		},
		"never end": func(_ *maker, self *model.Node) []*model.Descriptor {
			return []*model.Descriptor{wrap(model.IfDefined, 0, offset(self, -1))}
		},
	} {
		m, self := newMaker(4), &model.Node{Dim: 4}
		*self = *m.affine(4, loop(m, self)...)
		r := newRunner(t, m.finish(ref(self)), runner.Options{Compiler: onCPU(t, 1)})
		_, err := r.Compute(t.Context(), &runner.Job{Chunks: []runner.Chunk{{Features: m.vector(m.input.Dim, 1), First: -5, Last: 5, Rows: 3}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAWildFrameReachesOnlyTheRowsThatReadIt(t *testing.T) {
	m := newMaker(6)
	net, logged := m.finish(ref(m.tdnn(300, []int{-1, 0, 1}, ref(m.affine(200, ref(m.input)))))), ""
	o := runner.Options{Compiler: onCPU(t, 2), Subsampling: 1, ChunkRows: 40, ConsumesWeights: true, Log: func(text string) { logged += text }}
	r, job := newRunner(t, net, o), m.utterance(t, 40, o)
	clean := stream(t, r, job)
	if !strings.Contains(logged, "rows at a time") {
		t.Fatalf("there is no filter in\n%s", logged)
	}
	const frame = 17
	for _, wild := range []float64{math.NaN(), math.Inf(-1), 1e20} {
		chunk := job.Chunks[0]
		chunk.Features = slices.Clone(chunk.Features)
		chunk.Features[frame*m.input.Dim] = float32(wild)
		for i, x := range stream(t, r, job, &runner.Job{Chunks: []runner.Chunk{chunk}})[len(clean):] {
			row := i / r.Columns()
			if isSame := math.Abs(float64(x-clean[i])) < 1e-3; isSame != (row < frame-1 || row > frame+1) {
				t.Fatalf("with %v at frame %d, row %d has %v for %v", wild, frame, row, x, clean[i])
			}
		}
	}
}
