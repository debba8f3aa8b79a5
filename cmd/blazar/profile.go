package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func profileCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "profile COMMAND FILE",
		Short: "Report on a saved profile of Blazar, Python or Go",
		Long: `These commands read what blazar run --profile=FILE saves, any other pprof profile,
such as Go's, and the pstats files of Python's cProfile.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("profile needs a command, such as top") },
	}
	command.AddCommand(profileSummaryCommand(), profileTopCommand(), profileLinesCommand(), profileKernelsCommand(),
		profileGraphCommand(), profileViewCommand(), profileDiffCommand(), profileConvertCommand())
	return command
}
