//go:build unix

package server

import (
	"os/exec"
	"runtime"
	"syscall"
)

func opener() string {
	if runtime.GOOS == "darwin" {
		return "open"
	}
	return "xdg-open"
}

func openAddress(address string) error {
	command := exec.Command(opener(), address)
	// In its own session the browser outlives the Ctrl-C that ends the server, and cannot take over the terminal.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command.Run()
}
