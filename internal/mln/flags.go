package mln

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// AddFlags defines a flag for each setting, that is, for all but the model, the evidence and the queries.
func (r *Request) AddFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&r.Extension, "emln", "x", "", "append `FILE` to the model")
	flags.StringVar(&r.Grammar, "grammar", "", "read formulas in the grammar `prac|standard` (default prac)")
	flags.StringVar(&r.Logic, "logic", "", "first-order or fuzzy logic: `fol|fuzzy` (default fol)")
	flags.BoolVar(&r.ClosedWorld, "cw", false, "take unknown atoms for false, if their predicate is in no query and has no ! or ?")
	flags.StringSliceVar(&r.Closed, "cw-preds", nil, "take the unknown atoms of the predicates `A,B` for false")
	flags.BoolVar(&r.IgnoreUnknown, "ignore-unknown-preds", false, "skip evidence on predicates that the model does not declare")
	flags.StringVar(&r.Method, "method", "", "compute or sample: `exact|mcsat|gibbs` (default exact)")
	flags.BoolVar(&r.MostProbable, "map", false, "give the most probable world, as 1 and 0")
	flags.IntVar(&r.Steps, "steps", DefaultSteps, "take `N` samples in each chain")
	flags.IntVar(&r.Chains, "chains", DefaultChains, "sample with `N` independent chains")
	flags.Uint64Var(&r.Seed, "seed", 0, "sample with the random numbers of seed `N`")
	flags.Func("memory", "refuse a grounding, and divide tables, beyond `SIZE`, such as 512M (default 4G)", r.setMemory)
	flags.DurationVar(&r.TimeLimit, "time-limit", DefaultTimeLimit, "refuse exact inference that is estimated beyond `TIME` on one core")
}

func (r *Request) setMemory(text string) error {
	digits := strings.TrimRight(strings.ToUpper(text), "KMG")
	unit := strings.Index("KMG", strings.ToUpper(text[len(digits):]))
	count, err := strconv.ParseInt(digits, 10, 32)
	if len(text) != len(digits)+1 || err != nil || count < 1 {
		return errors.New("give a whole number and K, M or G, such as 512M")
	}
	r.Memory = count << (10 * (unit + 1))
	return nil
}

// Set applies options that are flags without their dashes, such as cw and grammar=standard.
func (r *Request) Set(options []string) error {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	r.AddFlags(flags)
	for _, option := range options {
		if err := flags.Parse([]string{"--" + strings.TrimLeft(option, "-")}); err != nil {
			return fmt.Errorf(`bad option %q: %w; options look like "cw" and "grammar=standard"`, option, err)
		}
	}
	return nil
}
