package server

import (
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
)

// OpenBrowser shows the root in the user's browser. It may not return until the browser closes.
func (s *Server) OpenBrowser() error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	command := exec.Command(opener, s.address(s.ticket))
	// In its own session the browser outlives the Ctrl-C that ends the server, and cannot take over the terminal.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Run(); err != nil {
		return fmt.Errorf("cannot open a browser with %s: %w", opener, err)
	}
	return nil
}
