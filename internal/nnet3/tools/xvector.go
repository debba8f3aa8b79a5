package tools

import (
	"errors"
	"fmt"
	"math"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
)

// XVectorOptions are those options of nnet3-xvector-compute that shape its result.
type XVectorOptions struct {
	ChunkSize    int // or -1 for whole utterances
	MinChunkSize int
	PadInput     bool
}

// DefaultXVectorOptions returns Kaldi's defaults.
func DefaultXVectorOptions() XVectorOptions {
	return XVectorOptions{ChunkSize: -1, MinChunkSize: 100, PadInput: true}
}

func (o *XVectorOptions) flags() []flag {
	return []flag{
		{"chunk-size", &o.ChunkSize, "Average the x-vectors of chunks of so many frames; -1 takes an utterance whole"},
		{"min-chunk-size", &o.MinChunkSize, "The fewest frames in a chunk"},
		{"pad-input", &o.PadInput, "Pad a short chunk with its first and last frames, instead of dropping it"},
	}
}

// Set takes options as the command line spells them.
func (o *XVectorOptions) Set(words []string) error { return setAll(o.flags(), words) }

// Embedder computes one vector for an utterance. It is safe for concurrent use.
type Embedder struct {
	*runner.Runner
	options XVectorOptions
	inputs  inputs
}

// NewEmbedder prepares a net. It fills in those of the runner's options that follow from its own.
func NewEmbedder(net *model.Net, o XVectorOptions, run runner.Options) (*Embedder, error) {
	if o.ChunkSize < 1 && o.ChunkSize != -1 {
		return nil, fmt.Errorf("--chunk-size is %d, which is neither positive nor -1", o.ChunkSize)
	}
	if err := checkRange("min-chunk-size", o.MinChunkSize, math.MinInt32, maxPadding); err != nil {
		return nil, err
	}
	if output := net.Node("output"); output == nil || output.Kind != model.OutputNode || net.InputDim("input") == 0 {
		return nil, fmt.Errorf("the model %q must have an output-node called output and an input-node called input", net.Config.Name)
	}
	run.ChunkRows, run.Scale = 1, 1
	r, err := runner.New(net, run)
	return &Embedder{r, o, inputs{features: net.InputDim("input")}}, err
}

var errTooShort = errors.New("too few frames")

// Job cuts an utterance into chunks, each of which gives one row.
func (e *Embedder) Job(name string, features kaldiio.Matrix) (*runner.Job, error) {
	o, job := e.options, &runner.Job{Name: name}
	size := features.Rows
	if o.ChunkSize > 0 {
		size = min(size, o.ChunkSize)
	}
	if size < o.MinChunkSize && !o.PadInput {
		return nil, fmt.Errorf("%w: %d are less than --min-chunk-size=%d, and --pad-input is false", errTooShort, size, o.MinChunkSize)
	}
	if err := e.inputs.check(features, 0); err != nil {
		return nil, err
	}
	for first := 0; first < features.Rows; first += size {
		frames := min(size, features.Rows-first)
		padding := max(o.MinChunkSize-frames, 0)
		if padding == 0 || o.PadInput {
			job.Chunks = append(job.Chunks, runner.Chunk{
				Features: features.RowRange(first, first+frames).Data, Origin: -(padding / 2), Last: frames + padding - 1, Rows: 1,
			})
		}
	}
	return job, nil
}

// Average weights the rows of a job's chunks by their frames.
func (e *Embedder) Average(job *runner.Job, rows []float32) []float32 {
	sums, total := make([]float64, e.Columns()), 0.0
	for i, chunk := range job.Chunks {
		weight := float64(len(chunk.Features))
		total += weight
		for c := range sums {
			sums[c] += weight * float64(rows[i*len(sums)+c])
		}
	}
	mean := make([]float32, len(sums))
	for c, sum := range sums {
		mean[c] = float32(sum / total)
	}
	return mean
}
