//go:build !linux

package ide

import (
	"os"
	"syscall"
)

// childAttributes asks for nothing: when the IDE dies, the end of the child's input ends it.
func childAttributes() *syscall.SysProcAttr { return nil }

func kill(child *os.Process) error { return child.Kill() }
