package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
)

func devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "devices",
		Short: "List what can run compiled code on this machine",
		Long: `Devices lists what --device can name here, and says why anything is unusable. It loads the GPU drivers and
tests each device. Those that auto uses are marked.`,
		Args: cobra.NoArgs,
		RunE: action(func(command *cobra.Command, _ []string) error {
			var list strings.Builder
			for _, d := range blazar.ListDevices(deviceOptions(0)) {
				fmt.Fprintf(&list, "%-10s %s", d.Name, d.Description)
				switch {
				case d.Problem != nil && d.Description == "":
					fmt.Fprintf(&list, "not available: %v", d.Problem)
				case d.Problem != nil:
					fmt.Fprintf(&list, ": unusable: %v", d.Problem)
				case d.Auto:
					list.WriteString(" (auto)")
				}
				list.WriteByte('\n')
			}
			_, err := io.WriteString(command.OutOrStdout(), list.String())
			return err
		}),
	}
}
