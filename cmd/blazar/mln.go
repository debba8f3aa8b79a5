package main

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/blazar-lang/blazar"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

func mlnCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "mln", Short: "Query Markov logic networks in PracMLN's files",
		Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(mlnQueryCommand())
	return command
}

func mlnQueryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "query -i MODEL.mln [-e EVIDENCE.db] [-q QUERIES] [flags]",
		Short: "Give the probabilities of atoms and formulas",
		Long: `Query prints the probability of each grounding of the queries, given the evidence.
A query is a predicate, an atom or a formula; without -q, all unknown atoms are asked for.

The answers are exact. If that is out of reach, the command says so at once,
and --method mcsat or --method gibbs estimates them.

A file may be a member of a project, as in x.pracmln:name.mln. With a whole
project as -i, its saved query gives all that the flags do not.`,
		Example: `  blazar mln query -i smokers.mln -e people.db -q Cancer,Smokes
  blazar mln query -i tagger.mln -e sentence.db -q state --cw --map
  blazar mln query -i smokers.mln -e town.db -q 'Smokes(Ann) ^ Cancer(?x)' --method mcsat
  blazar mln query -i alarm.pracmln`,
	}
	var query blazar.MLNQuery
	given, format, flags := &settings{precision: newChoice("double"), device: newChoice(blazar.DeviceNames()...)}, newChoice("text", "json", "csv"), command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&query.Model, "mln", "i", "", "read the model from `FILE`")
	flags.StringVarP(&query.Evidence, "evidence", "e", "", "read the evidence from `FILE`")
	flags.FuncP("queries", "q", "ask for `QUERIES`, separated by commas; may be repeated", func(more string) error {
		query.Queries = strings.Trim(query.Queries+","+more, ",")
		return nil
	})
	query.AddFlags(flags)
	flags.Var(format, "format", "how to write the answers")
	results := flags.StringP("results", "r", "", "write the answers to `FILE`, and not to standard output")
	flags.Var(given.device, "device", "what runs compiled code; see blazar devices")
	flags.IntVar(&given.threads, "threads", 0, "use at most `N` threads (default: one for each core)")
	profiling := addProfileFlag(command)
	command.Args = cobra.MatchAll(cobra.NoArgs, given.check, checkCacheSize, func(*cobra.Command, []string) error { return query.Validate() })
	command.RunE = action(func(command *cobra.Command, _ []string) error {
		options, err := given.options(command)
		if err != nil {
			return err
		}
		return profiling.around(command, &options, func() error {
			result, err := blazar.QueryMLN(command.Context(), query, options)
			if err != nil {
				return err
			} else if *results == "" {
				return writeAnswers(command.OutOrStdout(), result, format.value)
			}
			return datafile.Error("write", *results, datafile.Write(command.Context(), *results, func(out *datafile.Output) error {
				return writeAnswers(out, result, format.value)
			}))
		})
	})
	return command
}

func writeAnswers(w io.Writer, result *blazar.MLNResult, format string) error {
	switch format {
	case "json":
		return result.WriteJSON(w)
	case "csv":
		return result.WriteCSV(w)
	}
	file, isFile := w.(*os.File)
	return result.WriteText(w, isFile && term.IsTerminal(int(file.Fd())))
}
