package main

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/blazar-lang/blazar"
)

func docCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doc [NAME | WORD...]",
		Short: "Describe a function of the library, or search for one",
		Long: `Doc prints the reference for a function, a type or a method. Given other words, it
prints the entries that mention them all, and any name that is spelt much like them.
Given nothing, it lists every name by topic.`,
		Example: `  blazar doc imshow
  blazar doc fourier inverse
  blazar doc`,
		RunE: action(func(command *cobra.Command, words []string) error {
			return describe(command.OutOrStdout(), strings.Join(words, " "))
		}),
	}
}

func describe(out io.Writer, query string) error {
	const usual, widest = 80, 100
	columns, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || columns == 0 {
		columns = usual
	}
	text, err := blazar.Describe(query, min(columns, widest))
	if err == nil {
		_, err = io.WriteString(out, text)
	}
	return err
}
