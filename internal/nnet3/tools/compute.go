package tools

import (
	"errors"
	"fmt"
	"math"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/nnet3/lower"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
)

// maxPadding bounds the frames that an option can add to a chunk: nearly three hours of them.
const maxPadding = 1 << 20

// ComputeOptions are those options of nnet3-compute that shape its result.
type ComputeOptions struct {
	FramesPerChunk, Subsampling int
	ExtraLeft, ExtraRight       int
	// Unless they are negative, these replace the extra context at the ends of an utterance.
	ExtraLeftInitial, ExtraRightFinal int
	OnlineIVectorPeriod               int
	AcousticScale                     float32
	UsePriors, ApplyExp               bool
}

// DefaultComputeOptions returns Kaldi's defaults.
func DefaultComputeOptions() ComputeOptions {
	return ComputeOptions{FramesPerChunk: 50, Subsampling: 1, ExtraLeftInitial: -1, ExtraRightFinal: -1, AcousticScale: 1}
}

// chunkFlags are accepted by nnet3-xvector-compute too, which ignores them.
func (o *ComputeOptions) chunkFlags() []flag {
	return []flag{
		{"frames-per-chunk", &o.FramesPerChunk, "Input frames in a chunk, rounded up to suit the network"},
		{"frame-subsampling-factor", &o.Subsampling, "Compute one frame in so many; 3 for chain models"},
		{"extra-left-context", &o.ExtraLeft, "Frames before a chunk, beyond the network's own context"},
		{"extra-right-context", &o.ExtraRight, "Frames after a chunk, beyond the network's own context"},
		{"extra-left-context-initial", &o.ExtraLeftInitial, "If not negative, the extra left context of the first chunk"},
		{"extra-right-context-final", &o.ExtraRightFinal, "If not negative, the extra right context of the last chunk"},
		{"acoustic-scale", &o.AcousticScale, "Multiplies the output"},
	}
}

func (o *ComputeOptions) flags() []flag {
	return append(o.chunkFlags(),
		flag{"apply-exp", &o.ApplyExp, "Exponentiate the output"},
		flag{"use-priors", &o.UsePriors, "Subtract the logarithms of the priors of a .mdl file"},
		flag{"online-ivector-period", &o.OnlineIVectorPeriod, "Frames between the rows of the online i-vectors"})
}

// Set takes options as the command line spells them.
func (o *ComputeOptions) Set(words []string) error { return setAll(o.flags(), words) }

func (o ComputeOptions) check() error {
	return errors.Join(
		checkRange("frames-per-chunk", o.FramesPerChunk, 1, math.MaxInt32),
		checkRange("frame-subsampling-factor", o.Subsampling, 1, model.MaxOffset),
		checkRange("extra-left-context", o.ExtraLeft, 0, maxPadding),
		checkRange("extra-right-context", o.ExtraRight, 0, maxPadding),
		checkRange("extra-left-context-initial", o.ExtraLeftInitial, math.MinInt32, maxPadding),
		checkRange("extra-right-context-final", o.ExtraRightFinal, math.MinInt32, maxPadding))
}

// Context returns the frames that a simple net needs on each side of an output.
func Context(net *model.Net) (left, right int, err error) {
	if !net.IsSimple() {
		return 0, 0, fmt.Errorf("the model %q must have an output-node called output, an input-node called input, and no other input but ivector", net.Config.Name)
	}
	return lower.Context(net)
}

// Computer computes a row for each frame of an utterance, or for every few frames. It is safe for concurrent use.
type Computer struct {
	*runner.Runner
	options     ComputeOptions
	inputs      inputs
	left, right int
	chunkRows   int
}

// NewComputer prepares a net. It fills in those of the runner's options that follow from its own.
func NewComputer(net *model.Net, o ComputeOptions, run runner.Options) (c *Computer, err error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	c = &Computer{options: o, inputs: inputsOf(net)}
	if c.left, c.right, err = Context(net); err != nil {
		return nil, err
	}
	period := model.LCM(o.Subsampling, net.Modulus())
	c.chunkRows = ceilingOf(o.FramesPerChunk, period) * period / o.Subsampling
	run.Subsampling, run.ChunkRows, run.Scale, run.Exp = o.Subsampling, c.chunkRows, o.AcousticScale, o.ApplyExp
	if o.UsePriors {
		if !net.Acoustic {
			return nil, fmt.Errorf("--use-priors needs the output of an acoustic model (.mdl), which %q is not", net.Config.Name)
		}
		for _, prior := range net.Priors {
			run.Shift = append(run.Shift, float32(-math.Log(float64(prior))))
		}
	}
	c.Runner, err = runner.New(net, run)
	return c, err
}

func ceilingOf(n, divisor int) int { return (n + divisor - 1) / divisor }

// inputs has the widths of a net's inputs. That of the i-vector is 0 if there is none.
type inputs struct{ features, ivector int }

func inputsOf(net *model.Net) inputs { return inputs{net.InputDim("input"), net.InputDim("ivector")} }

func (in inputs) check(features kaldiio.Matrix, ivector int) error {
	switch {
	case features.Rows == 0:
		return errors.New("there are no frames")
	case features.Cols != in.features:
		return fmt.Errorf("the features have %d columns, but the model takes %d", features.Cols, in.features)
	case ivector == in.ivector:
		return nil
	case ivector == 0:
		return fmt.Errorf("the model takes an i-vector of %d numbers, but there is none", in.ivector)
	case in.ivector == 0:
		return errors.New("there is an i-vector, but the model takes none")
	}
	return fmt.Errorf("the i-vector has %d numbers, but the model takes %d", ivector, in.ivector)
}

// Job cuts an utterance into chunks. The i-vectors are none, a vector, or a matrix of online ones.
func (c *Computer) Job(name string, features kaldiio.Matrix, ivectors kaldiio.Array) (*runner.Job, error) {
	if err := c.inputs.check(features, ivectors.Cols); err != nil {
		return nil, err
	}
	o, job := &c.options, &runner.Job{Name: name}
	rows := ceilingOf(features.Rows, o.Subsampling)
	for row := 0; row < rows; row += c.chunkRows {
		count := min(c.chunkRows, rows-row)
		first, span := row*o.Subsampling, (count-1)*o.Subsampling
		left, right := o.ExtraLeft, o.ExtraRight
		if row == 0 && o.ExtraLeftInitial >= 0 {
			left = o.ExtraLeftInitial
		}
		if row+count == rows && o.ExtraRightFinal >= 0 {
			right = o.ExtraRightFinal
		}
		ivector, err := c.ivectorAt(ivectors, first+span/2)
		if err != nil {
			return nil, err
		}
		job.Chunks = append(job.Chunks, runner.Chunk{
			Features: features.Data, Origin: first, First: -c.left - left, Last: span + c.right + right, Rows: count, IVector: ivector,
		})
	}
	return job, nil
}

func (c *Computer) ivectorAt(ivectors kaldiio.Array, frame int) ([]float32, error) {
	const slack = 50 // frames by which online i-vectors may end early
	if ivectors.IsVector || ivectors.Rows == 0 {
		return ivectors.Data, nil
	}
	period, last := c.options.OnlineIVectorPeriod, ivectors.Rows-1
	if period <= 0 {
		return nil, errNoPeriod
	}
	if (frame/period-last)*period > slack {
		return nil, fmt.Errorf("%d online i-vectors with a period of %d do not reach frame %d; is --online-ivector-period right?", ivectors.Rows, period, frame)
	}
	return ivectors.Row(min(frame/period, last)), nil
}

var errNoPeriod = errors.New("online i-vectors need a positive --online-ivector-period")
