package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
)

func checkCommand() *cobra.Command {
	var syntaxOnly bool
	command := &cobra.Command{
		Use:   "check [flags] FILE.q...",
		Short: "Find mistakes in programs without running them",
		Long: `Check reads each file with its imports, and reports syntax errors, missing modules
and names that are defined nowhere. Run fails for these only when it gets to one.

It prints nothing for a sound file. The exit status is 1 if any file has an error.`,
		Example: `  blazar check denoise.q
  blazar check --syntax lib/*.q`,
		Args: needsFile,
		RunE: action(func(command *cobra.Command, paths []string) error {
			check := blazar.Check
			if syntaxOnly {
				check = blazar.CheckSyntax
			}
			failed := 0
			for _, path := range paths {
				warnings, err := check(path)
				if len(paths) == 1 && err != nil {
					return err
				}
				if command.PrintErr(blazar.Render(warnings)); err != nil {
					command.PrintErrln(blazar.Render(err))
					failed++
				}
			}
			if failed > 0 {
				return fmt.Errorf("%d of %d files did not pass", failed, len(paths))
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&syntaxOnly, "syntax", false, "only parse: follow no imports and look up no names")
	return command
}
