package kaldiio

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand hands the line over as it is, since cmd does not know the quoting of other programs.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, "cmd", "/c", line)
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return command
}
