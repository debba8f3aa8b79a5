package main

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar/internal/profile"
)

// takes checks the number of a command's arguments.
func takes(count int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != count {
			return fmt.Errorf("%s takes %s", command.Name(), what)
		}
		return nil
	}
}

// profileReader adds --measure, and returns what reads files by it.
func profileReader(command *cobra.Command) func(paths []string) ([]*profile.Profile, error) {
	measure := command.Flags().String("measure", "", "the `KIND` of value to read from a pprof file that has several, such as alloc_space")
	return func(paths []string) (profiles []*profile.Profile, err error) {
		for _, path := range paths {
			p, err := profile.ReadMeasure(path, *measure)
			if err != nil {
				return nil, err
			}
			profiles = append(profiles, p)
		}
		return profiles, nil
	}
}

// rowLimit adds --limit and --all. The limit of the second is 0.
func rowLimit(command *cobra.Command) func() int {
	limit := 30
	command.Flags().Var(bounded[int]{&limit, 1, 1 << 30}, "limit", "the most rows to show")
	all := command.Flags().Bool("all", false, "show all rows")
	command.MarkFlagsMutuallyExclusive("limit", "all")
	return func() int {
		if *all {
			return 0
		}
		return limit
	}
}

// pattern is a flag whose value is a regular expression.
type pattern struct{ target **regexp.Regexp }

func (pattern) String() string { return "" }

// Type implements pflag.Value.
func (pattern) Type() string { return "REGEXP" }

// Set implements pflag.Value.
func (p pattern) Set(text string) (err error) {
	*p.target, err = regexp.Compile(text)
	return err
}

// bounded is a flag whose value is a number in a range.
type bounded[T int | float64] struct {
	target      *T
	least, most T
}

func (b bounded[T]) String() string { return fmt.Sprint(*b.target) }

// Type implements pflag.Value.
func (bounded[T]) Type() string { return "N" }

// Set implements pflag.Value.
func (b bounded[T]) Set(text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if inRange := float64(b.least) <= number && number <= float64(b.most); err != nil || !inRange {
		return fmt.Errorf("give a number from %v to %v", b.least, b.most)
	}
	if *b.target = T(number); float64(*b.target) != number {
		return errors.New("give a whole number")
	}
	return nil
}
