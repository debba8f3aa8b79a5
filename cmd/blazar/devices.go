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
		Long:  "Devices lists the names that --device can be given here. The one that auto picks is marked.",
		Args:  cobra.NoArgs,
		RunE: action(func(command *cobra.Command, _ []string) error {
			chosen, err := blazar.OpenDevice("auto", deviceOptions(0))
			if err != nil {
				return err
			}
			var list strings.Builder
			for _, name := range blazar.DeviceNames() {
				if d, err := blazar.OpenDevice(name, deviceOptions(0)); err == nil && d.Name() == name {
					fmt.Fprintf(&list, "%-10s %s", name, d.Describe())
					if name == chosen.Name() {
						list.WriteString(" (auto)")
					}
					list.WriteByte('\n')
				}
			}
			_, err = io.WriteString(command.OutOrStdout(), list.String())
			return err
		}),
	}
}
