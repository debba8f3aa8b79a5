package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
	"github.com/blazar-lang/blazar/internal/debug/dap"
)

func dapCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "dap",
		Short: "Run and debug a program for an editor",
		Long: `Dap speaks the Debug Adapter Protocol on standard input and output. An editor starts
it, and names the program, its arguments and the device in the launch request.
` + environmentHelp,
		Args: cobra.NoArgs,
		RunE: action(func(command *cobra.Command, _ []string) error {
			return dap.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout(), loadLaunch)
		}),
	}
}

// loadLaunch treats the options of a launch as the flags of blazar run.
func loadLaunch(launch dap.Setup) (func(context.Context) error, error) {
	command := &cobra.Command{}
	command.SetOut(launch.Client.Stdout())
	command.SetErr(launch.Client.Stderr())
	given := addSettings(command)
	flags := [][2]string{{"device", cmp.Or(launch.Device, "auto")}, {"precision", cmp.Or(launch.Precision, "single")}}
	if launch.Threads != 0 {
		flags = append(flags, [2]string{"threads", strconv.Itoa(launch.Threads)})
	}
	for _, flag := range flags {
		if err := command.Flags().Set(flag[0], flag[1]); err != nil {
			return nil, err
		}
	}
	if err := command.ValidateArgs([]string{launch.Program}); err != nil {
		return nil, err
	}
	if err := os.Chdir(cmp.Or(launch.Cwd, ".")); err != nil {
		return nil, fmt.Errorf("cannot work in the folder %s: %w", launch.Cwd, errors.Unwrap(err))
	}
	program, options, err := given.load(command, shortened(launch.Program))
	if err != nil {
		return nil, err
	}
	if launch.Debugger != nil {
		program = program.Under(launch.Debugger)
	}
	options.Figures, options.Screen = launch.Figures, launch.Screen
	return func(ctx context.Context) error {
		if launch.Profile.On {
			options.Profile = &blazar.Profile{}
		}
		if launch.Profile.On || launch.Remarks {
			options.Remarks = &[]blazar.Remark{}
		}
		err := program.Run(ctx, launch.Args, options)
		if options.Remarks != nil {
			sendRemarks(launch.Client, *options.Remarks)
		}
		if options.Profile != nil {
			err = errors.Join(err, sendProfile(launch, options.Profile))
		}
		return err
	}, nil
}

// shortened returns a path inside the working folder as messages should show it.
func shortened(path string) string {
	folder, _ := os.Getwd() // without one, Rel fails
	if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func sendRemarks(client *dap.Client, all []blazar.Remark) {
	type remark struct {
		File   string `json:"file"`
		Line   int    `json:"line"`
		Source string `json:"source"`
		Text   string `json:"text"`
	}
	remarks := []remark{}
	for _, r := range all {
		file, _ := filepath.Abs(r.Line.File) // which fails only if the working folder has gone
		remarks = append(remarks, remark{file, r.Line.Number, r.Line.Text, r.Text})
	}
	client.Send("blazar.remarks", map[string]any{"remarks": remarks})
}

func sendProfile(launch dap.Setup, profile *blazar.Profile) error {
	views, err := json.Marshal(profile)
	if err != nil {
		return err
	}
	if launch.Client.Send("blazar.profile", json.RawMessage(views)); launch.Profile.File == "" {
		return nil
	}
	return profile.Save(launch.Profile.File)
}
