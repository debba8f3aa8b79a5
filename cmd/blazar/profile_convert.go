package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar/internal/profile"
)

func profileConvertCommand() *cobra.Command {
	formats := map[string]profile.Format{"pprof": profile.Pprof, "pstats": profile.Pstats, "trace": profile.Trace}
	byExtension := map[string]string{".pprof": "pprof", ".pb": "pprof", ".gz": "pprof", ".pstats": "pstats", ".prof": "pstats", ".json": "trace"}
	to := &choice{words: []string{"pprof", "pstats", "trace"}}
	command := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Write a profile as pprof, as Python's pstats or as a Chrome trace",
		Long: `Without --to, the end of OUT's name picks the format:

  .pprof, .pb.gz   pprof, for go tool pprof
  .pstats, .prof   pstats, for Python, snakeviz and gprof2dot
  .json            trace events, for Perfetto and speedscope`,
		Args: takes(2, "a profile and the file to write"),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if to.value = cmp.Or(to.value, byExtension[strings.ToLower(filepath.Ext(args[1]))]); to.value == "" {
				return fmt.Errorf("the name %s does not tell the format: give --to %s", args[1], to.Type())
			}
			if sameFile(args[0], args[1]) {
				return errors.New("convert would overwrite its input, and not every format holds all of a profile")
			}
			return nil
		},
	}
	command.Flags().Var(to, "to", "the format to write")
	read := profileReader(command)
	command.RunE = action(func(_ *cobra.Command, args []string) error {
		profiles, err := read(args[:1])
		if err != nil {
			return err
		}
		return profile.WriteAs(args[1], profiles[0], formats[to.value])
	})
	return command
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
