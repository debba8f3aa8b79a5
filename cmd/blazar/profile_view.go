package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/profile"
	"github.com/blazar-lang/blazar/internal/profile/view"
	"github.com/blazar-lang/blazar/internal/server"
	"github.com/blazar-lang/blazar/web"
)

func profileViewCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "view FILE",
		Short: "Explore a profile in the browser, or save that page as one file",
		Long: `The page is served to this machine alone until Ctrl-C. To see it from another, give
--port 8000 and open the printed address through: ssh -L 8000:127.0.0.1:8000 HOST`,
		Args: takes(1, "a profile"),
	}
	var port int
	flags := command.Flags()
	saved := flags.String("html", "", "save the page, with the source in it, as a self-contained `FILE` and serve nothing")
	noBrowser := flags.Bool("no-browser", false, "only print the address")
	flags.Var(bounded[int]{&port, 0, 65535}, "port", "the port to listen on; 0 is any free one")
	command.MarkFlagsMutuallyExclusive("html", "port")
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		switch {
		case flags.Changed("html") && *saved == "":
			return errors.New("--html needs the name of a file")
		case sameFile(args[0], *saved):
			return errors.New("--html would overwrite the profile")
		}
		return nil
	}
	read := profileReader(command)
	command.RunE = action(func(command *cobra.Command, args []string) error {
		profiles, err := read(args)
		if err != nil {
			return err
		}
		page, err := web.Load("profile")
		if err != nil {
			return err
		}
		write := profileWriter(page, profiles[0], args[0])
		if *saved == "" {
			return serve(command, port, server.Document(write, page.Allowed()), !*noBrowser)
		}
		err = datafile.Write(command.Context(), *saved, func(out *datafile.Output) error { return write(out) })
		return datafile.Error("write the page", *saved, err)
	})
	return command
}

// profileWriter returns what writes the page of a profile. It starts on the data at once, while a browser opens.
func profileWriter(page web.Page, p *profile.Profile, path string) func(io.Writer) error {
	p.Command = cmp.Or(p.Command, filepath.Base(path))
	data := sync.OnceValue(func() any {
		p.LoadSources(filepath.Dir(path))
		return view.Of(p)
	})
	go data()
	parts := []web.Part{{ID: "data", Data: data}, {ID: "calls", Data: sync.OnceValue(func() any { return view.CallsOf(p) })}}
	return func(w io.Writer) error { return page.Write(w, p.Command+" · Blazar profile", parts...) }
}

// serve prints the address of a handler and serves it until Ctrl-C. A browser opens only on a terminal.
func serve(command *cobra.Command, port int, handler http.Handler, browser bool) error {
	s, err := server.Listen(port, handler)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(command.OutOrStdout(), s.URL()); err != nil {
		return err
	}
	command.PrintErrln("The page is at this address until you press Ctrl-C.")
	if browser && term.IsTerminal(int(os.Stdout.Fd())) {
		go openBrowser(s, command.ErrOrStderr())
	}
	return s.Serve(command.Context())
}
