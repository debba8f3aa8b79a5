package blazar

import (
	"context"
	"io"
	"iter"
	"slices"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/nnet3/tools"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
)

// speech gives a Quasar program the networks and archives of this package.
type speech struct {
	device         *Device
	stdout, stderr io.Writer
}

func (s speech) files(ctx context.Context) *kaldiio.Files {
	files := kaldiFiles(ctx, s.stderr)
	files.Stdout = s.stdout
	return files
}

// LoadNetwork implements builtin.Speech.
func (s speech) LoadNetwork(ctx context.Context, name string) (builtin.Network, error) {
	network, err := LoadNetwork(ctx, name, NetworkOptions{Device: s.device, Stderr: s.stderr})
	return programNetwork{network}, err
}

// ReadArchive implements builtin.Speech.
func (s speech) ReadArchive(ctx context.Context, name, key string) iter.Seq2[builtin.Keyed, error] {
	return func(yield func(builtin.Keyed, error) bool) {
		readArchive(s.files(ctx), name, key, func(entry ArchiveEntry, err error) bool {
			return yield(builtin.Keyed{Key: entry.Key, Floats: builtin.Floats(entry.Array)}, err)
		})
	}
}

// CreateArchive implements builtin.Speech.
func (s speech) CreateArchive(ctx context.Context, name string) (builtin.ArchiveWriter, error) {
	writer, err := createArchive(s.files(ctx), name)
	return programArchive{writer}, err
}

// WriteArchive implements builtin.Speech.
func (s speech) WriteArchive(ctx context.Context, name string, entries []builtin.Keyed) error {
	return s.files(ctx).WriteTable(kaldiio.Specify(name), func(table *kaldiio.TableWriter) error {
		for _, entry := range entries {
			if err := (programArchive{&ArchiveWriter{table}}).Add(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

type programArchive struct{ *ArchiveWriter }

// Add implements builtin.ArchiveWriter.
func (w programArchive) Add(entry builtin.Keyed) error {
	return w.Write(entry.Key, Array[float32](entry.Floats))
}

type programNetwork struct{ *Network }

// Describe implements builtin.Network.
func (n programNetwork) Describe() (names []string, dims []int, warnings []string) {
	for _, node := range n.Nodes() {
		names, dims = append(names, node.Name), append(dims, node.Dim)
	}
	return names, dims, slices.Clone(n.Warnings)
}

// Rows implements builtin.Network.
func (n programNetwork) Rows(ctx context.Context, r builtin.NetworkRequest) (builtin.Floats, error) {
	options := tools.DefaultComputeOptions()
	if err := options.Set(r.Options); err != nil {
		return builtin.Floats{}, err
	}
	rows, err := n.compute(ctx, Array[float32](r.Features), Array[float32](r.IVectors), r.Node, options)
	return builtin.Floats(rows), err
}

// Embedding implements builtin.Network.
func (n programNetwork) Embedding(ctx context.Context, r builtin.NetworkRequest) (builtin.Floats, error) {
	options := tools.DefaultXVectorOptions()
	if err := options.Set(r.Options); err != nil {
		return builtin.Floats{}, err
	}
	vector, err := n.xvector(ctx, Array[float32](r.Features), r.Node, options)
	return builtin.Floats{Data: vector, Shape: []int{len(vector)}}, err
}
