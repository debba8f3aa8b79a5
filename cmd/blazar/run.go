package main

import (
	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run [flags] FILE.q [ARG...]",
		Short: "Run a program",
		Long: `Run executes the top level of a Quasar file and then its function main.

Flags come before the file. Every word after it is an argument of main: a number
if it reads as one and the parameter is not a string.

On a terminal, figures and forms open in the browser, and stay until you close them.
Elsewhere they are saved as PNG files in a new folder, whose name is printed.

What the program prints goes to standard output; warnings and errors go to
standard error. The exit status is 0 for success, 1 if the program fails, 2 for
bad usage and 130 after Ctrl-C.` + batchHelp + "\n" + environmentHelp,
		Example: `  blazar run filter.q
  blazar run --figures out sharpen.q photo.png -0.5
  blazar run --precision double solve.q
  blazar run --each 'raw/*.tif' --resume denoise.q clean`,
	}
	given := addSettings(command)
	figures := addFigureFlags(command)
	check := command.Flags().Bool("check", false, "look for data races, reads of uninit memory, stray indices and the first NaN; much slower")
	profiling, each := addProfileFlag(command), addBatchFlags(command)
	command.MarkFlagsMutuallyExclusive("each", "port")
	showTimings := command.Flags().Bool("timings", false, "at the end, print the compiler's times, hits and misses to standard error")
	command.RunE = action(func(command *cobra.Command, args []string) error {
		surviveClosedOutput()
		program, options, err := given.load(command, args[0])
		options.Figures, options.Timings, options.Check = figures.folder, &blazar.Timings{}, *check
		run := func() error {
			if *showTimings {
				defer command.PrintErrln("timings:", options.Timings)
			}
			if err != nil {
				return err
			}
			if each.Patterns != nil {
				return program.RunEach(command.Context(), each.Batch, args[1:], options)
			}
			return profiling.around(command, &options, func() error { return program.Run(command.Context(), args[1:], options) })
		}
		if each.Patterns != nil {
			return run()
		}
		return figures.around(command, &options, args[0], run)
	})
	return command
}
