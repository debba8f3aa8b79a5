package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
)

// onlySummary is the value of a --profile that names no file.
const onlySummary = "-"

// profileFlag is --profile[=FILE].
type profileFlag struct{ file string }

func addProfileFlag(command *cobra.Command) *profileFlag {
	p := &profileFlag{}
	command.Flags().StringVar(&p.file, "profile", "", "at the end, print where the time went to standard error; with =`FILE`, also save it for blazar profile")
	command.Flags().Lookup("profile").NoOptDefVal = onlySummary
	return p
}

// around runs work, which uses the options, and then shows and saves its profile, whether or not it has failed.
func (p *profileFlag) around(command *cobra.Command, options *blazar.Options, work func() error) error {
	if p.file == "" {
		return work()
	}
	options.Profile = &blazar.Profile{}
	err := work()
	unshown := options.Profile.Summarise(command.ErrOrStderr())
	if p.file != onlySummary && unshown == nil {
		unshown = options.Profile.Save(p.file)
	}
	return errors.Join(err, unshown)
}
