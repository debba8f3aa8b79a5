package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
	"github.com/blazar-lang/blazar/internal/batch"
)

const batchHelp = `

With --each, the program runs once for each file that a pattern matches, on all
cores, and gets its path as the first argument. A file that fails stops no other.
In a Slurm job array each task takes its own share of the files.`

var resumeRules = map[string]blazar.Resume{"no": blazar.Afresh, "same": blazar.ResumeSameProgram, "any": blazar.ResumeAnyProgram}

// batchFlags are --each and the flags that go with it.
type batchFlags struct {
	blazar.Batch
	resume *choice
	share  string
}

func addBatchFlags(command *cobra.Command) *batchFlags {
	b := &batchFlags{resume: newChoice("no", "same", "any")}
	flags := command.Flags()
	flags.StringArrayVar(&b.Patterns, "each", nil, "run the program for each file that matches `'GLOB'`; may be repeated")
	flags.Var(b.resume, "resume", "with --each, skip the files that the same program has finished, or with =any, any edit of it")
	flags.Lookup("resume").NoOptDefVal = "same"
	flags.IntVar(&b.Jobs, "jobs", 0, "with --each, work on at most `N` files at once (default: one for each core)")
	flags.StringVar(&b.share, "share", "", "with --each, take only share `K/N` of the files (default: all, or that of the Slurm array's task)")
	flags.StringVar(&b.Journal, "journal", "", "with --each, record what has finished in `DIR` (default .blazar-batches)")
	command.Args = cobra.MatchAll(command.Args, b.check)
	return b
}

func (b *batchFlags) check(command *cobra.Command, args []string) (err error) {
	const maxJobs = 1024
	given := command.Flags().Changed
	if b.Patterns == nil {
		for _, name := range []string{"resume", "jobs", "share", "journal"} {
			if given(name) {
				return fmt.Errorf("--%s goes with --each", name)
			}
		}
		return nil
	}
	isProgram := func(word string) bool { return strings.HasSuffix(word, ".q") }
	switch {
	case !isProgram(args[0]) && slices.ContainsFunc(args, isProgram):
		return errors.New("the shell seems to have expanded the pattern: put it in quotes, as in --each '*.png'")
	case given("profile"):
		return errors.New("--profile does not go with --each: profile the program on one of the files")
	case given("jobs") && (b.Jobs < 1 || b.Jobs > maxJobs):
		return fmt.Errorf("--jobs is %d: choose from 1 to %d", b.Jobs, maxJobs)
	}
	if b.Resume = resumeRules[b.resume.value]; given("share") {
		b.Share, err = batch.ParseShare(b.share)
	} else {
		b.Share, err = batch.SlurmShare(os.Getenv)
	}
	return err
}
