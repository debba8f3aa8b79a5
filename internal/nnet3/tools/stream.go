package tools

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
)

// stream takes the utterances of one table through a network and into another.
type stream struct {
	*run
	features *kaldiio.Table[kaldiio.Matrix]
	out      *kaldiio.TableWriter
	// job runs ahead of write, on another goroutine. It gives nil for an utterance that it skips.
	job   func(key string, features kaldiio.Matrix) (*runner.Job, error)
	write func(job *runner.Job, firstRow int, rows []float32) error

	failed       int // counted by the goroutine that reads
	done, frames int
}

// place says how far the table of features had been read with a job.
type place struct {
	frames int
	share  float64
	known  bool
}

// open opens the output last, so that a mistake in an input destroys nothing.
func (s *stream) open(rspecifier, wspecifier string) (err error) {
	if s.features, err = kaldiio.OpenTable(s.files, rspecifier, (*kaldiio.Reader).Matrix); err != nil {
		return err
	}
	if s.out, err = s.files.CreateTable(wspecifier); err != nil {
		s.features.Close()
	}
	return err
}

// finish runs all utterances, and closes the output. After an error the input is left to the end of the run, since a
// read of it may still be waiting.
func (s *stream) finish(r *runner.Runner) error {
	start := time.Now()
	err := r.Stream(s.ctx, s.next, func(job *runner.Job, firstRow int, rows []float32) error {
		err := s.write(job, firstRow, rows)
		if firstRow+len(rows)/r.Columns() == job.Rows() {
			s.count(job.Tag.(place))
		}
		return err
	})
	if err = cmp.Or(err, s.out.Close()); err != nil {
		return err
	}
	s.features.Close()
	s.meter.Clear()
	const framesPerSecond = 100
	seconds := time.Since(start).Seconds()
	s.log.printf("LOG", "Time taken %ss: real-time factor assuming 100 frames/sec is %s",
		number(seconds, 6), number(seconds*framesPerSecond/float64(s.frames), 6))
	s.log.printf("LOG", "Done %d utterances, failed for %d", s.done, s.failed)
	if s.done == 0 {
		return errNothingDone
	}
	return nil
}

func (s *stream) next() (*runner.Job, error) {
	for ; ; s.failed++ {
		key, features, err := s.features.Next()
		if errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if features.Rows == 0 {
			s.warn("Zero-length utterance: " + key)
			continue
		}
		job, err := s.job(key, features)
		if err != nil {
			return nil, fmt.Errorf("utterance %s: %w", key, err)
		}
		if job != nil {
			share, known := s.features.Progress()
			job.Tag = place{features.Rows, share, known}
			return job, nil
		}
	}
}

func (s *stream) count(p place) {
	s.done++
	if s.frames += p.frames; p.known {
		s.meter.Report("utterances", p.share, 1)
	} else {
		s.meter.Report("utterances", float64(s.done), math.Inf(1))
	}
}
