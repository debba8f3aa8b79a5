// Blazar runs array programs written in Quasar. Try `blazar --help`.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/pacing"
	_ "github.com/blazar-lang/blazar/internal/prefault" // for a faster start
)

// The exit statuses, other than 0.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitBrokenPipe  = 141
)

// interruptGrace is how long a program has, after Ctrl-C, to say where it was and save its figures.
const interruptGrace = 700 * time.Millisecond

func main() {
	pacing.Start()
	os.Exit(execute())
}

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		time.Sleep(interruptGrace)
		fmt.Fprintln(os.Stderr, "error: interrupted")
		os.Exit(exitInterrupted)
	})()

	command, err := commandNamed(os.Args[0]).ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if status, reported := errors.AsType[exitStatus](err); reported {
		return int(status)
	}
	if _, ran := errors.AsType[failure](err); !ran {
		advice := fmt.Sprintf("Run `%s --help` for usage.", command.CommandPath())
		if !command.HasParent() && len(os.Args) > 1 && strings.HasSuffix(os.Args[1], ".q") {
			advice = fmt.Sprintf("To run the program: blazar run %s", os.Args[1])
		}
		fmt.Fprintf(os.Stderr, "error: %v\n%s\n", err, advice)
		return exitUsage
	}
	if datafile.IsClosedOutput(err) {
		return exitBrokenPipe
	}
	fmt.Fprint(os.Stderr, blazar.Render(err))
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return exitFailed
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "blazar",
		Short: "Blazar runs array programs written in Quasar",
		Example: `  blazar run denoise.q photo.png 12
  blazar explain denoise.q photo.png 12
  blazar check *.q
  blazar doc imfilter`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(nnet3Command(), mlnCommand())
	root.SetVersionTemplate("blazar {{.Version}}\n")
	root.AddCommand(runCommand(), replCommand(), docCommand(), checkCommand(), lspCommand(), explainCommand(), profileCommand(), devicesCommand(), cacheCommand(), versionCommand())
	root.AddCommand(dapCommand(), ideCommand())
	return root
}

// failure is an error of a command that was used correctly. Any other error is bad usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// action makes failures of the errors that a command's work returns.
func action(work func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := work(command, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func needsFile(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("%s needs a .q file", command.Name())
	}
	return nil
}
