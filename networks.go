package blazar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
	"github.com/blazar-lang/blazar/internal/nnet3/tools"
)

// keptSetups is how many combinations of a node and options a Network keeps ready. Each has a copy of the weights.
const keptSetups = 4

// Network is a Kaldi nnet3 model. It is safe for concurrent use.
type Network struct {
	// Warnings say what is doubtful about the model.
	Warnings []string

	net      *model.Net
	compiler *compiler.Compiler
	mutex    sync.Mutex
	setups   *simplelru.LRU[setup, any]
}

// setup names a *tools.Computer or a *tools.Embedder.
type setup struct {
	node    string
	options any
}

// NetworkOptions configures a network. The zero value runs it on all cores.
type NetworkOptions struct {
	// Device runs it. A GPU is used only if it was opened by another name than auto.
	Device *Device
	// Stderr takes warnings, and the messages of a command that the model comes from.
	Stderr io.Writer
}

// LoadNetwork reads a raw or an acoustic model, binary or text. A name that ends in | is a shell command.
func LoadNetwork(ctx context.Context, name string, options NetworkOptions) (*Network, error) {
	net, err := model.Load(kaldiFiles(ctx, options.Stderr), name, false)
	if err != nil {
		return nil, err
	}
	if options.Device == nil {
		options.Device, _ = OpenDevice("auto", DeviceOptions{}) // which always finds one
	}
	n := &Network{Warnings: net.Warnings, net: net}
	n.setups, _ = simplelru.NewLRU[setup, any](keptSetups, nil) // whose size is positive
	if n.compiler, err = (Options{Device: options.Device.forNetworks()}).compiler(compiler.Options{}); err != nil {
		return nil, err
	}
	return n, nil
}

// NetworkNode is a value in a network, with a row of Dim numbers for each frame.
type NetworkNode struct {
	Name string
	Dim  int
}

// Nodes lists the inputs, the layers and the outputs, in the model's order.
func (n *Network) Nodes() []NetworkNode {
	nodes := make([]NetworkNode, len(n.net.Nodes))
	for i, node := range n.net.Nodes {
		nodes[i] = NetworkNode{node.Name, node.Dim}
	}
	return nodes
}

// Context returns the frames that the output needs before and after its own.
func (n *Network) Context() (left, right int, err error) { return tools.Context(n.net) }

// Info returns what nnet3-info prints.
func (n *Network) Info() (string, error) { return tools.Info(n.net) }

// ComputeOptions are those of nnet3-compute. A field that is zero has Kaldi's default.
type ComputeOptions struct {
	// Node is the one whose value is computed, in place of output.
	Node string
	// IVectors is a vector for the utterance, or a matrix with a row for every OnlineIVectorPeriod frames.
	IVectors            Array[float32]
	OnlineIVectorPeriod int

	FramesPerChunk, FrameSubsamplingFactor          int
	ExtraLeftContext, ExtraRightContext             int
	ExtraLeftContextInitial, ExtraRightContextFinal *int
	AcousticScale                                   float32
	UsePriors, ApplyExp                             bool
}

// Compute returns a row for each frame of features, or for every FrameSubsamplingFactor-th.
func (n *Network) Compute(ctx context.Context, features Array[float32], o ComputeOptions) (Array[float32], error) {
	usual := tools.DefaultComputeOptions()
	return n.compute(ctx, features, o.IVectors, o.Node, tools.ComputeOptions{
		FramesPerChunk: cmp.Or(o.FramesPerChunk, usual.FramesPerChunk), Subsampling: cmp.Or(o.FrameSubsamplingFactor, usual.Subsampling),
		ExtraLeft: o.ExtraLeftContext, ExtraLeftInitial: *cmp.Or(o.ExtraLeftContextInitial, &usual.ExtraLeftInitial),
		ExtraRight: o.ExtraRightContext, ExtraRightFinal: *cmp.Or(o.ExtraRightContextFinal, &usual.ExtraRightFinal),
		OnlineIVectorPeriod: o.OnlineIVectorPeriod, AcousticScale: cmp.Or(o.AcousticScale, usual.AcousticScale),
		UsePriors: o.UsePriors, ApplyExp: o.ApplyExp,
	})
}

func (n *Network) compute(ctx context.Context, features, ivectors Array[float32], node string, o tools.ComputeOptions) (none Array[float32], _ error) {
	frames, err := kaldiArray("the features", features)
	ivector, ivectorErr := kaldiArray("the i-vectors", ivectors)
	if err = errors.Join(err, ivectorErr); err != nil {
		return none, err
	}
	computer, err := prepared(n, node, o, tools.NewComputer)
	if err != nil {
		return none, err
	}
	job, err := computer.Job(n.net.Config.Name, frames.Matrix, ivector)
	if err != nil {
		return none, err
	}
	rows, err := computer.Compute(ctx, job)
	if err != nil {
		return none, err
	}
	return Shaped(rows, job.Rows(), computer.Columns()), nil
}

// XVectorOptions are those of nnet3-xvector-compute. A field that is zero has Kaldi's default.
type XVectorOptions struct {
	// Node is the one whose value is computed, in place of output.
	Node                    string
	ChunkSize, MinChunkSize int
	// DropShortChunks is --pad-input=false.
	DropShortChunks bool
}

// XVector returns one vector for all the frames of features.
func (n *Network) XVector(ctx context.Context, features Array[float32], o XVectorOptions) ([]float32, error) {
	usual := tools.DefaultXVectorOptions()
	return n.xvector(ctx, features, o.Node, tools.XVectorOptions{
		ChunkSize: cmp.Or(o.ChunkSize, usual.ChunkSize), MinChunkSize: cmp.Or(o.MinChunkSize, usual.MinChunkSize), PadInput: !o.DropShortChunks,
	})
}

func (n *Network) xvector(ctx context.Context, features Array[float32], node string, o tools.XVectorOptions) ([]float32, error) {
	frames, err := kaldiArray("the features", features)
	if err != nil {
		return nil, err
	}
	embedder, err := prepared(n, node, o, tools.NewEmbedder)
	if err != nil {
		return nil, err
	}
	job, err := embedder.Job(n.net.Config.Name, frames.Matrix)
	if err != nil {
		return nil, err
	}
	rows, err := embedder.Compute(ctx, job)
	if err != nil {
		return nil, err
	}
	return embedder.Average(job, rows), nil
}

// prepared returns what computes a node with some options, and makes it if it is not among the latest.
func prepared[Options comparable, T any](n *Network, node string, options Options, create func(*model.Net, Options, runner.Options) (*T, error)) (*T, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	key := setup{cmp.Or(node, "output"), options}
	if ready, found := n.setups.Get(key); found {
		return ready.(*T), nil
	}
	net, err := n.net.WithOutput(key.node)
	if err != nil {
		return nil, err
	}
	defer n.compiler.Flush()
	made, err := create(net, options, runner.Options{Compiler: n.compiler})
	if err == nil {
		n.setups.Add(key, made)
	}
	return made, err
}

// kaldiArray checks that an array is a vector or a matrix. One without a shape is a vector.
func kaldiArray(what string, a Array[float32]) (kaldiio.Array, error) {
	switch shape := a.Shape; {
	case len(shape) == 0, len(shape) == 1 && shape[0] == len(a.Data):
		return kaldiio.Vector(a.Data), nil
	case len(shape) > 2:
		return kaldiio.Array{}, fmt.Errorf("%s must be a matrix or a vector, but the shape is %v", what, shape)
	case len(shape) == 2 && min(shape[0], shape[1]) >= 0 && float64(shape[0])*float64(shape[1]) == float64(len(a.Data)):
		return kaldiio.Array{Matrix: kaldiio.Matrix{Rows: shape[0], Cols: shape[1], Data: a.Data}}, nil
	}
	return kaldiio.Array{}, fmt.Errorf("the shape %v of %s does not fit the %d numbers", a.Shape, what, len(a.Data))
}
