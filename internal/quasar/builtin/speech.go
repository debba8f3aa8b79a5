package builtin

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Speech reaches Kaldi's networks and archives, which belong to another front end. The embedder supplies it as the
// thread's State under SpeechKey.
type Speech interface {
	LoadNetwork(ctx context.Context, name string) (Network, error)
	// ReadArchive yields the entries with a key or, if that is empty, all.
	ReadArchive(ctx context.Context, name, key string) iter.Seq2[Keyed, error]
	CreateArchive(ctx context.Context, name string) (ArchiveWriter, error)
	// WriteArchive writes a whole table, or leaves its files as they were.
	WriteArchive(ctx context.Context, name string, entries []Keyed) error
}

// SpeechKey is the key under which a thread's State holds a Speech.
type SpeechKey struct{}

// Floats is a vector, with one extent, or a matrix.
type Floats struct {
	Data  []float32
	Shape []int
}

// Keyed is an entry of an archive.
type Keyed struct {
	Key string
	Floats
}

// ArchiveWriter is an archive that is being written.
type ArchiveWriter interface {
	Add(Keyed) error
	Close() error
}

// Network is a loaded model.
type Network interface {
	// Describe lists the nodes and their widths.
	Describe() (names []string, dims []int, warnings []string)
	Context() (left, right int, err error)
	Info() (string, error)
	// Rows and Embedding compute what nnet3-compute and nnet3-xvector-compute do.
	Rows(context.Context, NetworkRequest) (Floats, error)
	Embedding(context.Context, NetworkRequest) (Floats, error)
}

// NetworkRequest is an utterance, with what is wanted of it.
type NetworkRequest struct {
	Features, IVectors Floats
	Node               string
	Options            []string // as on Kaldi's command line
}

// withSpeech makes a function that needs the embedder's Speech. Its errors get the function's name.
func withSpeech(run func(call, Speech) (value.Value, error)) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		speech, supplied := c.State(SpeechKey{}, func() any { return nil }).(Speech)
		if !supplied {
			return c.done(errors.New("networks and archives are not available here"))
		}
		result, err := run(c, speech)
		if err != nil {
			return c.done(err)
		}
		return result, nil
	}
}

// floatsFrom returns the numbers of a value, without a copy if they are float32. One row is a vector if that is asked.
func floatsFrom(what string, v value.Value, asVector bool) (Floats, error) {
	if !isReal(v) {
		return Floats{}, fmt.Errorf("%s must be real numbers, but got %s", what, value.Describe(v))
	}
	a, err := datafile.Convert(arrayOf(v), array.Float32)
	if err != nil {
		return Floats{}, err
	}
	shape := a.Shape()
	if asVector && value.Rank(shape) == 1 {
		shape = []int{a.Len()}
	}
	return Floats{array.Read[float32](a), shape}, nil
}

// valueOfFloats takes over the memory of its argument.
func (c call) valueOfFloats(f Floats) (value.Value, error) {
	return arrayResult(datafile.Convert(array.Borrow(f.Data, value.Normalize(f.Shape)), c.Scalar()))
}
