package ide

import (
	"os"
	"syscall"
)

// childAttributes has the kernel end the child when the IDE dies, and gathers what the child starts in one group.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func kill(child *os.Process) error { return syscall.Kill(-child.Pid, syscall.SIGKILL) }
