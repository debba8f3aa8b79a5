package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar/internal/lsp"
)

func lspCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor through the Language Server Protocol",
		Long: `Lsp talks to an editor on standard input and output. It gives errors while typing,
completion, hover, signature help, definitions, references and an outline.

An editor starts it; docs/editors.md has the settings for VS Code and Neovim.`,
		Args: cobra.NoArgs,
		RunE: action(func(command *cobra.Command, _ []string) error {
			stream := struct {
				io.Reader
				io.Writer
			}{command.InOrStdin(), command.OutOrStdout()}
			return lsp.Serve(command.Context(), stream, lsp.Options{Version: version()})
		}),
	}
	command.Flags().Bool("stdio", true, "use standard input and output, as always; some editors pass this")
	return command
}
