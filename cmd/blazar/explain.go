package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
)

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain [flags] FILE.q [ARG...]",
		Short: "Say what the compiler does with each loop and kernel",
		Long: `Explain runs a program, compiling every loop, kernel and array statement that it
reaches, however small. It then says of each whether it is parallel and vectorised,
or why not, or why it stayed with the interpreter. Work inside the library is put
on the line that calls it.

The program's own output and figures are left out. Files that it writes are written.`,
		Example: `  blazar explain filter.q
  blazar explain --asm sharpen.q photo.png`,
	}
	given := addSettings(command)
	showIR := command.Flags().Bool("ir", false, "also list the optimised IR of each region")
	showAssembly := command.Flags().Bool("asm", false, "also list the machine code of each region")
	command.RunE = action(func(command *cobra.Command, args []string) error {
		program, options, err := given.load(command, args[0])
		if err != nil {
			return err
		}
		explanation, failed := program.Explain(command.Context(), args[1:], options)
		if len(explanation.Remarks) == 0 && failed == nil {
			command.PrintErrln("The program reached no loop, kernel or large array expression.")
		}
		_, err = io.WriteString(command.OutOrStdout(), formatExplanation(explanation, *showIR, *showAssembly))
		return cmp.Or(failed, err)
	})
	return command
}

func formatExplanation(explanation *blazar.Explanation, showIR, showAssembly bool) string {
	var text strings.Builder
	heading := func(prefix string, line blazar.Line) {
		fmt.Fprintf(&text, "%s%s:%d: %s\n", prefix, line.File, line.Number, strings.TrimSpace(line.Text))
	}
	for _, remark := range explanation.Remarks {
		heading("", remark.Line)
		fmt.Fprintf(&text, "    %s\n", strings.ReplaceAll(remark.Text, "\n", "\n    "))
	}
	for _, listing := range explanation.Listings {
		if showIR {
			heading("\nIR of ", listing.Line)
			text.WriteString(listing.IR)
		}
		if showAssembly {
			heading("\nMachine code of ", listing.Line)
			text.WriteString(cmp.Or(listing.Assembly, "This device generates none.\n"))
		}
	}
	return text.String()
}
