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
	"github.com/blazar-lang/blazar/internal/debug"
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

// launched is a program that an editor has asked for.
type launched struct {
	dap.Launch
	client  *dap.Client
	program *blazar.Program
	options blazar.Options
}

// loadLaunch treats the options of a launch as the flags of blazar run.
func loadLaunch(_ context.Context, launch dap.Launch, client *dap.Client, debugger *debug.Debugger) (dap.Program, error) {
	command := &cobra.Command{}
	command.SetOut(client.Stdout())
	command.SetErr(client.Stderr())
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
	if debugger != nil {
		program = program.Under(debugger)
	}
	if options.Figures = launch.Figures; launch.Profile.On {
		options.Profile = &blazar.Profile{}
	}
	return &launched{launch, client, program, options}, nil
}

// shortened returns a path inside the working folder as messages should show it.
func shortened(path string) string {
	folder, _ := os.Getwd() // without one, Rel fails
	if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// Run implements dap.Program.
func (l *launched) Run(ctx context.Context) error {
	err := l.program.Run(ctx, l.Args, l.options)
	if l.Profile.On {
		err = errors.Join(err, l.sendProfile())
	}
	return err
}

func (l *launched) sendProfile() error {
	views, err := json.Marshal(l.options.Profile)
	if err != nil {
		return err
	}
	type remark struct {
		File string `json:"file"`
		Line int    `json:"line"`
		Text string `json:"text"`
	}
	remarks := []remark{}
	for _, r := range l.options.Profile.Remarks {
		file, _ := filepath.Abs(r.Line.File) // which fails only if the working folder has gone
		remarks = append(remarks, remark{file, r.Line.Number, r.Text})
	}
	l.client.Send("blazar.remarks", map[string]any{"remarks": remarks})
	if l.client.Send("blazar.profile", json.RawMessage(views)); l.Profile.File == "" {
		return nil
	}
	return l.options.Profile.Save(l.Profile.File)
}

// ShowsFigures implements dap.Program.
func (l *launched) ShowsFigures() bool { return false }
