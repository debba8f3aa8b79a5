package tools

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
)

type xvectorTool struct {
	*run
	options           XVectorOptions
	device            deviceOptions
	capacity          int
	cacheIn, cacheOut string
}

func prepareXVector(r *run) ([]flag, func([]string) error) {
	t := &xvectorTool{run: r, options: DefaultXVectorOptions(), capacity: 64}
	ignored := new(ComputeOptions).chunkFlags()
	for i := range ignored {
		ignored[i].help = ""
	}
	return slices.Concat(t.options.flags(), ignored, []flag{
		{"cache-capacity", &t.capacity, "How many shapes of chunk are remembered"},
		{"use-shortcut", new(bool), ""},
		{"cached-compiler-in", &t.cacheIn, "A cache of Kaldi's, which must exist but is not needed"},
		{"cached-compiler-out", &t.cacheOut, "Where to write an empty cache of Kaldi's; Blazar keeps its own"},
	}, t.device.flags("no")), t.main
}

func (t *xvectorTool) main(args []string) error {
	if err := checkRange("cache-capacity", t.capacity, 1, math.MaxInt32); err != nil {
		return err
	}
	if t.cacheIn != "" {
		if err := t.files.Read(t.cacheIn, checkKaldiCache); err != nil {
			return fmt.Errorf("cannot read the cache %q: %w", t.cacheIn, err)
		}
	}
	return t.withModel(args[0], &t.device, func(net *model.Net, options runner.Options) (*runner.Runner, error) {
		options.CacheCapacity = t.capacity
		embedder, err := NewEmbedder(net, t.options, options)
		if err != nil {
			return nil, err
		}
		if err = t.embed(embedder, args[1], args[2]); t.cacheOut != "" && isOrderly(err) {
			if err := t.writeKaldiCache(); err != nil {
				return embedder.Runner, fmt.Errorf("cannot write the cache %q: %w", t.cacheOut, err)
			}
		}
		return embedder.Runner, err
	})
}

func (t *xvectorTool) embed(embedder *Embedder, rspecifier, wspecifier string) error {
	s := &stream{run: t.run}
	s.job = func(key string, features kaldiio.Matrix) (*runner.Job, error) {
		job, err := embedder.Job(key, features)
		if errors.Is(err, errTooShort) {
			t.warn(fmt.Sprintf("Skipping utterance %s: %v", key, err))
			return nil, nil
		}
		return job, err
	}
	var gathered []float32
	s.write = func(job *runner.Job, firstRow int, rows []float32) error {
		if gathered = append(gathered[:firstRow*embedder.Columns()], rows...); len(gathered) < job.Rows()*embedder.Columns() {
			return nil
		}
		return s.out.Write(job.Name, kaldiio.Vector(embedder.Average(job, gathered)))
	}
	if err := s.open(rspecifier, wspecifier); err != nil {
		return err
	}
	return s.finish(embedder.Runner)
}

func checkKaldiCache(in *kaldiio.Input) error {
	in.Begin()
	in.Expect("<NnetOptimizeOptions>")
	return in.Err()
}

// writeKaldiCache writes a cache without computations, which Kaldi's own tools can read.
func (t *xvectorTool) writeKaldiCache() error {
	data := []byte("\x00B<NnetOptimizeOptions> ")
	for _, tag := range []string{
		"Optimize", "ConsolidateModelUpdate", "PropagateInPlace", "BackpropInPlace", "OptimizeRowOps", "SplitRowOps",
		"ExtendMatrices", "ConvertAddition", "RemoveAssignments", "AllowLeftMerge", "AllowRightMerge",
		"InitializeUndefined", "MoveSizingCommands", "AllocateFromOther",
	} {
		data = fmt.Appendf(data, "<%s> T", tag)
	}
	data = kaldiio.AppendInt(append(data, "<MinDerivTime> "...), math.MinInt32)
	data = kaldiio.AppendInt(append(data, "<MaxDerivTime> "...), math.MaxInt32)
	data = kaldiio.AppendInt(append(data, "<MaxDerivTimeRelative> "...), math.MaxInt32)
	data = kaldiio.AppendInt(append(data, "<SnipRowOps> T<MemoryCompressionLevel> "...), 1)
	data = kaldiio.AppendInt(append(data, "</NnetOptimizeOptions> <ComputationCacheSize> "...), 0)
	out, err := t.files.Create(t.cacheOut)
	if err != nil {
		return err
	}
	_, err = out.Write(append(data, "<ComputationCache> "...))
	return errors.Join(err, out.Close())
}
