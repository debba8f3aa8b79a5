package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
	"github.com/blazar-lang/blazar/internal/ide"
	"github.com/blazar-lang/blazar/web"
)

func ideCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "ide [flags] [PATH]",
		Short: "Edit, run, debug and profile programs in the browser",
		Long: `Ide opens a folder, by default the current one, or a file with the folder that holds it.

The page is served to this machine alone until Ctrl-C. To use it from another, give
--port 8000 and open the printed address through: ssh -L 8000:127.0.0.1:8000 HOST`,
		Example: `  blazar ide
  blazar ide examples/demosaic.q
  blazar ide --no-browser --port 8000 project`,
		Args: cobra.MatchAll(cobra.MaximumNArgs(1), checkCacheSize),
	}
	var port int
	noBrowser := command.Flags().Bool("no-browser", false, "only print the address")
	command.Flags().Var(bounded[int]{&port, 0, 65535}, "port", "the port to listen on; 0 is any free one")
	command.RunE = action(func(command *cobra.Command, args []string) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		config, err := os.UserConfigDir()
		if err != nil {
			return fmt.Errorf("there is nowhere to keep unsaved text: %w", err)
		}
		workbench, err := ide.Open(ide.Options{
			Path: append(args, ".")[0], StateDir: filepath.Join(config, "blazar", "ide"),
			Adapter: []string{self, "dap"}, Devices: blazar.DeviceNames(),
		})
		if err != nil {
			return err
		}
		page, err := web.Load("ide")
		if err == nil {
			workbench.Handle("GET /{$}", page.Handler(workbench.Name()+" · Blazar", web.Part{ID: "workspace", Data: workbench.Workspace}))
			err = serve(command, port, workbench, !*noBrowser)
		}
		return errors.Join(err, workbench.Close())
	})
	return command
}
