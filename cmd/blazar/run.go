package main

import (
	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
)

func runCommand() *cobra.Command {
	var options blazar.Options
	precision := newChoice("single", "double")
	command := &cobra.Command{
		Use:   "run [flags] FILE.q [ARG...]",
		Short: "Run a program",
		Long: `Run executes the top level of a Quasar file and then its function main.

Flags come before the file. Every word after it is an argument of main: a number
if it reads as one and the parameter is not a string.

What the program prints goes to standard output; warnings and errors go to
standard error. The exit status is 0 for success, 1 if the program fails, 2 for
bad usage and 130 after Ctrl-C.`,
		Example: `  blazar run filter.q
  blazar run --figures out sharpen.q photo.png -0.5
  blazar run --precision double solve.q`,
		Args: needsFile,
		RunE: action(func(command *cobra.Command, args []string) error {
			program, err := blazar.Load(args[0])
			if err != nil {
				return err
			}
			command.PrintErr(blazar.Render(program.Warnings))
			options.Double = precision.value == "double"
			options.Stdout, options.Stderr = command.OutOrStdout(), command.ErrOrStderr()
			return program.Run(command.Context(), args[1:], options)
		}),
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.Var(precision, "precision", "the width of scalar: 32 or 64 bits")
	flags.StringVar(&options.Figures, "figures", "", "save figures as PNG files in `DIR` (default: a new folder, whose name is printed)")
	return command
}
