package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
)

// exitStatus is the error of a command that has already said what went wrong.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// commandNamed returns what the binary is when it is called by a name: through a link, one of Kaldi's tools.
func commandNamed(path string) *cobra.Command {
	for _, tool := range blazar.KaldiTools() {
		if strings.TrimSuffix(filepath.Base(path), ".exe") == "nnet3-"+tool.Name {
			return kaldiCommand(tool)
		}
	}
	return rootCommand()
}

func nnet3Command() *cobra.Command {
	command := &cobra.Command{
		Use:   "nnet3",
		Short: "Run Kaldi's nnet3 networks",
		Long: `These commands take the options, files and tables of Kaldi's nnet3-compute,
nnet3-xvector-compute and nnet3-info, and have their exit statuses. Through a
link with one of those names, blazar acts as that program.`,
		Example: `  blazar nnet3 info final.mdl
  blazar nnet3 compute --frame-subsampling-factor=3 final.mdl scp:feats.scp ark:out.ark
  blazar nnet3 xvector-compute --min-chunk-size=25 final.raw scp:feats.scp ark:xvectors.ark`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	for _, tool := range blazar.KaldiTools() {
		command.AddCommand(kaldiCommand(tool))
	}
	return command
}

func kaldiCommand(tool blazar.KaldiTool) *cobra.Command {
	run := func(command *cobra.Command, args []string) error {
		runner.OwnProcess()
		status := tool.Run(command.Context(), args, blazar.KaldiToolOptions{
			Stdin: command.InOrStdin(), Stdout: command.OutOrStdout(), Stderr: command.ErrOrStderr(),
			Device: deviceOptions(0), Version: strings.Trim(moduleVersion(), "()"),
		})
		switch {
		case status == 0:
			return nil
		case command.Context().Err() != nil:
			return exitStatus(exitInterrupted)
		}
		return exitStatus(status)
	}
	command := &cobra.Command{
		Use: tool.Name, Short: tool.Summary, Args: checkCacheSize, RunE: run,
		DisableFlagParsing: true, SilenceErrors: true, SilenceUsage: true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	command.SetHelpFunc(func(command *cobra.Command, _ []string) {
		command.SetContext(command.Root().Context())
		_ = run(command, []string{"--help"}) // which cannot fail
	})
	return command
}
