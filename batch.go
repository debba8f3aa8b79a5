package blazar

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/batch"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/region"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// Batch names many files to run a program on.
type Batch struct {
	// Patterns may have *, ?, [a-z], {a,b}, and ** for any folders.
	Patterns []string
	// Jobs is the most files that are worked on at once, by default one for each core.
	Jobs int
	// Share is the part of the files that this process takes.
	Share Share
	// Resume says which of the files that an earlier run has finished are skipped.
	Resume Resume
	// Journal is the folder that records them, by default .blazar-batches.
	Journal string
}

// Share is a part of a list, for one of several processes. The zero value is all of it.
type Share = batch.Share

// Resume is a rule for skipping files. A file whose input or outputs have changed is never skipped.
type Resume = batch.Resume

// The rules: skip nothing, what this text of the program has finished, or what any text of it has.
const (
	Afresh            = batch.Afresh
	ResumeSameProgram = batch.SameVersion
	ResumeAnyProgram  = batch.AnyVersion
)

// Failures lists the files of a batch that have failed, each with its error.
type Failures = batch.Failures

// RunEach is Run for each file of a batch, with the file's path in front of the other arguments. The runs share compiled code and
// nothing else. What they print comes in the order of the files, and each has a folder of its own for figures. A run that fails is
// reported on Stderr and stops no other; the error then wraps Failures. Options.Profile must be nil.
func (p *Program) RunEach(ctx context.Context, b Batch, args []string, options Options) error {
	if options.Profile != nil {
		return fmt.Errorf("a batch cannot be profiled; profile %s on one of its files", p.module.File.Name)
	}
	if err := interp.CheckEach(p.module, len(args)); err != nil {
		return located(err)
	}
	whole, err := newEngine(options)
	if err != nil {
		return err
	}
	identity := append([]string{filepath.Clean(p.module.File.Name), strconv.FormatBool(options.Double), options.Figures}, args...)
	if options.Figures == "" {
		if options.Figures, err = os.MkdirTemp("", "blazar-figures-"); err != nil {
			return err
		}
		defer func() {
			if os.Remove(options.Figures) != nil { // it is not empty
				_, _ = fmt.Fprintln(whole.stderr, "figures are in", options.Figures)
			}
		}()
	}
	var reentries atomic.Int64
	b.Jobs = cmp.Or(max(b.Jobs, 0), runtime.GOMAXPROCS(0))
	memories := make([]region.Memory, b.Jobs)
	work := func(ctx context.Context, item batch.Item) error {
		own := options
		own.Stdout, own.Stderr, own.Timings = item.Stdout, item.Stderr, nil
		own.Figures = filepath.Join(options.Figures, strings.NewReplacer("..", "__", ":", "_").Replace(item.Name))
		e := engineWith(own, whole.compiler, whole.policy)
		session := e.newInterpreter(p.dir())
		if e.compiler != nil {
			accelerator := e.accelerators[0]
			accelerator.Memory = &memories[item.Worker]
			defer func() { reentries.Add(int64(accelerator.Reentries())) }()
		}
		err := session.Run(ctx, p.module, append([]string{asText(item.Path)}, args...))
		return cmp.Or(located(err), session.Close(), e.findings.err())
	}
	err = (&batch.Batch{
		Patterns: b.Patterns, Share: b.Share, Resume: b.Resume, Jobs: b.Jobs,
		Command: identity, Version: p.digest(), Journal: cmp.Or(b.Journal, ".blazar-batches"), Stdout: whole.stdout, Stderr: whole.stderr,
		Progress: func(done, total int) { whole.meter.Report("files", float64(done), float64(total)) },
	}).Run(ctx, work)
	if whole.close(p.module.File.Name, err); options.Timings != nil {
		options.Timings.Hits += int(reentries.Load())
	}
	return err
}

// asText keeps a file whose name is a number from reaching main as one.
func asText(path string) string {
	if _, err := strconv.ParseFloat(path, 64); err == nil {
		return "./" + path
	}
	return path
}

// digest changes with the text of the program or of any file that it imports.
func (p *Program) digest() string {
	hash := sha256.New()
	for _, m := range syntax.WithImports(p.module) {
		_, _ = fmt.Fprintln(hash, len(m.File.Text), m.File.Text) // a hash takes everything
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
