package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar/internal/profile"
	"github.com/blazar-lang/blazar/internal/profile/report"
)

func profileSummaryCommand() *cobra.Command {
	return sourceReport(&cobra.Command{
		Use:   "summary FILE",
		Short: "Print one screen: the hottest lines, the kernels and advice",
	}, report.Summary)
}

func profileKernelsCommand() *cobra.Command {
	return sourceReport(&cobra.Command{
		Use:   "kernels FILE",
		Short: "List all kernels, compilations, allocations and transfers",
	}, report.Kernels)
}

func profileLinesCommand() *cobra.Command {
	var options report.LinesOptions
	command := sourceReport(&cobra.Command{
		Use:   "lines FILE",
		Short: "Print the source with the time of each line, and G where it ran on a GPU",
	}, func(w io.Writer, p *profile.Profile) error { return report.Lines(w, p, options) })
	command.Flags().BoolVar(&options.All, "all", false, "show whole files, and those of libraries too")
	command.Flags().Var(pattern{&options.Filter}, "filter", "show only the files whose names match")
	return command
}

// sourceReport makes a command print a report that quotes the source of one profile.
func sourceReport(command *cobra.Command, write func(io.Writer, *profile.Profile) error) *cobra.Command {
	read := profileReader(command)
	command.Args = takes(1, "a profile")
	command.RunE = action(func(command *cobra.Command, args []string) error {
		profiles, err := read(args)
		if err != nil {
			return err
		}
		profiles[0].LoadSources(filepath.Dir(args[0]))
		return write(command.OutOrStdout(), profiles[0])
	})
	return command
}

// mergedReport makes a command print a report on the sum of its files.
func mergedReport(command *cobra.Command, write func(io.Writer, *profile.Profile) error) *cobra.Command {
	read := profileReader(command)
	strip := command.Flags().Bool("strip-dirs", false, "leave out the folders of files, and join functions that then collide")
	command.Args = func(command *cobra.Command, args []string) error {
		return takes(max(len(args), 1), "a profile")(command, args)
	}
	command.RunE = action(func(command *cobra.Command, args []string) error {
		profiles, err := read(args)
		if err != nil {
			return err
		}
		rename := profile.SameName
		if *strip {
			rename = report.BaseName
		} else if len(profiles) == 1 {
			return write(command.OutOrStdout(), profiles[0])
		}
		merged, err := profile.Merge(rename, profiles...)
		if err != nil {
			return fmt.Errorf("cannot add up %s: %w", strings.Join(args, " and "), err)
		}
		return write(command.OutOrStdout(), merged)
	})
	return command
}

func profileTopCommand() *cobra.Command {
	var options report.TopOptions
	command := &cobra.Command{
		Use:   "top FILE...",
		Short: "Print the table of functions, as Python's pstats does",
		Long: `Top lists calls (all/primitive, if there was recursion), own time, and cumulative
time, which includes callees. Times are in seconds. Several files are added up.`,
		Example: `  blazar profile top --sort tottime run.pprof
  blazar profile top --filter 'blur|sharpen' --callers run.pprof`,
	}
	flags := command.Flags()
	limit := rowLimit(command)
	keys := flags.StringSlice("sort", nil, "the `KEY`s to order by: "+strings.Join(report.SortKeyNames(), ", "))
	flags.Var(pattern{&options.Filter}, "filter", "show only the functions where file:line(name) matches")
	flags.BoolVar(&options.Callers, "callers", false, "list the callers below each function")
	flags.BoolVar(&options.Callees, "callees", false, "list the callees below each function")
	flags.Var(bounded[int]{&options.Decimals, 1, 9}, "decimals", "decimals of a second (default 3, and more where times are shorter)")
	command.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range *keys {
			key, err := report.ParseSortKey(name)
			if err != nil {
				return fmt.Errorf("--sort: %w", err)
			}
			options.Sort = append(options.Sort, key)
		}
		return nil
	}
	return mergedReport(command, func(w io.Writer, p *profile.Profile) error {
		options.Limit = limit()
		return report.Top(w, p, options)
	})
}

func profileGraphCommand() *cobra.Command {
	nodes := profile.DefaultPruning.Nodes
	nodePercent, edgePercent := 100*profile.DefaultPruning.NodeShare, 100*profile.DefaultPruning.EdgeShare
	command := mergedReport(&cobra.Command{
		Use:     "graph FILE...",
		Short:   "Print the call graph for Graphviz, coloured and pruned to stay readable",
		Example: "  blazar profile graph run.pprof | dot -Tsvg > run.svg",
	}, func(w io.Writer, p *profile.Profile) error {
		return report.Graph(w, p, profile.Pruning{Nodes: nodes, NodeShare: nodePercent / 100, EdgeShare: edgePercent / 100})
	})
	flags := command.Flags()
	flags.Var(bounded[int]{&nodes, 1, profile.MaxGraphNodes}, "nodes", "the most functions to keep")
	flags.Var(bounded[float64]{&nodePercent, 0, 100}, "node-percent", "drop functions below this percentage of the total")
	flags.Var(bounded[float64]{&edgePercent, 0, 100}, "edge-percent", "drop edges below this percentage of the total")
	return command
}

func profileDiffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Compare two runs by function and by line",
		Args:  takes(2, "two profiles"),
	}
	read, limit := profileReader(command), rowLimit(command)
	command.RunE = action(func(command *cobra.Command, args []string) error {
		// Sources are not loaded: today's text of a file need not be that of both runs.
		profiles, err := read(args)
		if err != nil {
			return err
		}
		if err := report.Diff(command.OutOrStdout(), profiles[0], profiles[1], limit()); err != nil {
			return fmt.Errorf("cannot compare %s and %s: %w", args[0], args[1], err)
		}
		return nil
	})
	return command
}
