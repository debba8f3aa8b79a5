package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/progress"
)

// Kaldi's exit statuses, other than 0.
const (
	exitNothingDone = 1 // also for the wrong number of arguments
	exitError       = 255
)

// Tool is one of Kaldi's programs.
type Tool struct {
	Name    string // without "nnet3-"
	Summary string

	arguments, example string
	// prepare returns the tool's own flags, and the function that does its work once they are set.
	prepare func(*run) ([]flag, func(args []string) error)
}

// All lists the tools.
func All() []Tool {
	return []Tool{
		{"compute", "Run a network on features, and write a matrix for each utterance",
			"MODEL FEATURES-RSPECIFIER MATRIX-WSPECIFIER", "final.raw scp:feats.scp ark:output.ark", prepareCompute},
		{"xvector-compute", "Run an x-vector network on features, and write a vector for each utterance",
			"MODEL FEATURES-RSPECIFIER VECTOR-WSPECIFIER", "final.raw scp:feats.scp ark:xvectors.ark", prepareXVector},
		{"info", "Print a model's context, nodes and components", "MODEL", "final.raw", prepareInfo},
	}
}

// Host is the world of a tool.
type Host struct {
	Version        string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Start opens a device, once the options are known.
	Start func(Settings) (*Backend, error)
}

// run is one use of a tool.
type run struct {
	ctx     context.Context
	host    Host
	log     *logger
	files   *kaldiio.Files
	meter   *progress.Meter
	verbose int
}

// errNothingDone ends a run that has skipped all its utterances.
var errNothingDone = errors.New("no utterance was written")

// isOrderly reports whether a run has come to the end of its input.
func isOrderly(ending error) bool { return ending == nil || errors.Is(ending, errNothingDone) }

// Run runs the tool, and returns its exit status.
func (t Tool) Run(ctx context.Context, host Host, args []string) int {
	ctx, stopCommands := context.WithCancel(ctx)
	defer stopCommands()
	r := &run{ctx: ctx, host: host, meter: progress.Open(host.Stderr)}
	defer r.meter.Close()
	r.log = &logger{program: fmt.Sprintf("nnet3-%s[blazar-%s]", t.Name, host.Version), out: r.meter.Guard(host.Stderr)}
	r.files = &kaldiio.Files{Context: ctx, Stdin: host.Stdin, Stdout: host.Stdout, Stderr: host.Stderr, Warn: r.warn}
	if _, isFile := host.Stderr.(*os.File); !isFile {
		r.files.Stderr = r.log // which commands then share with us
	}
	if progress.IsTerminal(host.Stdout) {
		r.files.Stdout = r.meter.Guard(host.Stdout)
	}

	flags, work := t.prepare(r)
	help, printArgs := false, true
	flags = append(flags,
		flag{"config", new(string), "A file of options, one on a line; may be repeated"},
		flag{"help", &help, "Print this text"},
		flag{"print-args", &printArgs, "Repeat the command line on standard error"},
		flag{"verbose", &r.verbose, "How much to log; 4 prints each computation"})
	usage := t.usage(flags)
	options, rest := splitArguments(args)
	err := parseOptions(r.files, flags, options)
	if help || slices.Equal(rest, []string{"-h"}) {
		r.log.print(usage)
		return 0
	}
	if printArgs {
		r.log.print(commandLine(append([]string{"nnet3-" + t.Name}, args...)))
	}
	if wanted := len(strings.Fields(t.arguments)); err == nil && len(rest) != wanted {
		r.log.print(fmt.Sprintf("%sExpected %s after the options, but got %d arguments.\n", usage, t.arguments, len(rest)))
		return exitNothingDone
	}
	if err == nil {
		err = work(rest)
	}
	switch r.meter.Clear(); {
	case err == nil:
		return 0
	case errors.Is(err, errNothingDone):
		return exitNothingDone
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	r.log.printf("ERROR", "%v", err)
	return exitError
}

func (t Tool) usage(flags []flag) string {
	text := fmt.Sprintf("\n%s.\n\nUsage: nnet3-%s [options] %s\n e.g.: blazar nnet3 %[2]s %[4]s\n\nOptions:\n", t.Summary, t.Name, t.arguments, t.example)
	ignored := false
	for _, f := range flags {
		if ignored = ignored || f.help == ""; f.help != "" {
			text += f.describe()
		}
	}
	if ignored {
		text += "\nKaldi's other options, such as --optimization.*, are accepted and have no effect.\n"
	}
	return text + "\n"
}

func (r *run) warn(message string) { r.log.printf("WARNING", "%s", message) }

func prepareInfo(r *run) ([]flag, func([]string) error) {
	return nil, func(args []string) error {
		net, err := model.Load(r.files, args[0], true)
		if err != nil {
			return err
		}
		text, err := Info(net)
		if err == nil {
			_, err = io.WriteString(r.files.Stdout, text)
		}
		return err
	}
}

// Info returns what nnet3-info prints.
func Info(net *model.Net) (string, error) {
	if !net.IsSimple() {
		return net.Summary(), nil
	}
	left, right, err := Context(net)
	return fmt.Sprintf("left-context: %d\nright-context: %d\n%s", left, right, net.Summary()), err
}
