package tools

import (
	"errors"
	"fmt"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
)

type computeTool struct {
	*run
	options  ComputeOptions
	device   deviceOptions
	ivectors ivectorTables
}

func prepareCompute(r *run) ([]flag, func([]string) error) {
	t := &computeTool{run: r, options: DefaultComputeOptions()}
	flags := append(t.options.flags(),
		flag{"online-ivectors", &t.ivectors.online, "Rspecifier of a matrix of i-vectors for each utterance"},
		flag{"ivectors", &t.ivectors.offline, "Rspecifier of an i-vector for each utterance, or with --utt2spk for each speaker"},
		flag{"utt2spk", &t.ivectors.utt2spk, "Rspecifier of the speaker of each utterance"})
	return append(flags, t.device.flags("yes")...), t.main
}

func (t *computeTool) main(args []string) error {
	switch {
	case t.ivectors.online != "" && t.ivectors.offline != "":
		return errors.New("--ivectors and --online-ivectors exclude each other")
	case t.ivectors.online != "" && t.options.OnlineIVectorPeriod <= 0:
		return errNoPeriod
	}
	return t.withModel(args[0], &t.device, func(net *model.Net, options runner.Options) (*runner.Runner, error) {
		computer, err := NewComputer(net, t.options, options)
		if err != nil {
			return nil, err
		}
		if frames := computer.chunkRows * t.options.Subsampling; frames != t.options.FramesPerChunk {
			t.log.printf("LOG", "Increasing --frames-per-chunk from %d to %d, a multiple of --frame-subsampling-factor and of the network's modulus", t.options.FramesPerChunk, frames)
		}
		return computer.Runner, t.compute(computer, args[1], args[2])
	})
}

func (t *computeTool) compute(computer *Computer, rspecifier, wspecifier string) error {
	s := &stream{run: t.run}
	s.job = func(key string, features kaldiio.Matrix) (*runner.Job, error) {
		ivectors, found, err := t.ivectors.find(key)
		if err != nil {
			return nil, err
		}
		if !found {
			t.warn("No iVector available for utterance " + key)
			return nil, nil
		}
		return computer.Job(key, features, ivectors)
	}
	s.write = func(job *runner.Job, firstRow int, rows []float32) error {
		if firstRow == 0 {
			if err := s.out.BeginMatrix(job.Name, job.Rows(), computer.Columns()); err != nil {
				return err
			}
		}
		return s.out.WriteRows(rows)
	}
	err := t.ivectors.open(t.files)
	if err == nil {
		err = s.open(rspecifier, wspecifier)
	}
	if err == nil {
		err = s.finish(computer.Runner)
	}
	if isOrderly(err) {
		t.ivectors.close()
	}
	return err
}

// ivectorTables finds the i-vectors of utterances.
type ivectorTables struct {
	online, offline, utt2spk string // rspecifiers

	values   *kaldiio.Lookup[kaldiio.Array]
	speakers *kaldiio.Lookup[string]
}

func (v *ivectorTables) open(files *kaldiio.Files) (err error) {
	switch {
	case v.online != "":
		v.values, err = kaldiio.OpenLookup(files, v.online, func(r *kaldiio.Reader) kaldiio.Array { return kaldiio.Array{Matrix: r.Matrix()} })
	case v.offline != "":
		v.values, err = kaldiio.OpenLookup(files, v.offline, func(r *kaldiio.Reader) kaldiio.Array { return kaldiio.Vector(r.Vector()) })
		if err == nil && v.utt2spk != "" {
			v.speakers, err = kaldiio.OpenLookup(files, v.utt2spk, (*kaldiio.Reader).Word)
		}
	}
	return err
}

func (v *ivectorTables) find(key string) (ivectors kaldiio.Array, found bool, err error) {
	if v.values == nil {
		return ivectors, true, nil
	}
	if v.speakers != nil {
		if key, found, err = v.speakers.Find(key); err != nil {
			return ivectors, false, err
		} else if !found {
			return ivectors, false, fmt.Errorf("it has no speaker in %q", v.utt2spk)
		}
	}
	return v.values.Find(key)
}

func (v *ivectorTables) close() {
	if v.values != nil {
		v.values.Close()
	}
	if v.speakers != nil {
		v.speakers.Close()
	}
}
