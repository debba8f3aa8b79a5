package runner

import (
	"slices"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/nnet3/lower"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

// original is a matrix of the model, with the number of Weights that have yet to be packed from it.
type original struct {
	model.Matrix
	readers atomic.Int32
}

// consume discards each large matrix of a net as soon as nothing more is to be packed from it, so that weights which
// were read into memory are never there twice. It returns what to call after packing each Weights.
func consume(net *model.Net, weights []*lower.Weights) (packed func(*lower.Weights)) {
	const large = 1 << 14
	sources := map[*lower.Weights][]*original{}
	for _, m := range slices.DeleteFunc(net.Matrices(), func(m model.Matrix) bool { return len(m.Data) < large }) {
		o := &original{Matrix: m}
		for _, w := range weights {
			if w.Reads(m) {
				sources[w] = append(sources[w], o)
				o.readers.Add(1)
			}
		}
		if o.readers.Load() == 0 {
			o.Discard()
		}
	}
	return func(w *lower.Weights) {
		for _, o := range sources[w] {
			if o.readers.Add(-1) == 0 {
				o.Discard()
			}
		}
	}
}
