package kaldiio

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// pipe is our end of a pipe to or from a shell command.
type pipe struct {
	*os.File
	command *exec.Cmd
}

// PipeError says that a command did not end well.
type PipeError struct {
	Command string
	Status  error
}

func (e *PipeError) Error() string {
	return fmt.Sprintf("the command %q failed: %v", e.Command, e.Status)
}

// brokenPipe reports whether the command ended only because nobody read the rest of its output.
func (e *PipeError) brokenPipe() bool {
	var exit *exec.ExitError
	if !errors.As(e.Status, &exit) {
		return false
	}
	status, _ := exit.Sys().(syscall.WaitStatus)
	return status.Signal() == syscall.SIGPIPE || exit.ExitCode() == 128+int(syscall.SIGPIPE)
}

func (f *Files) startPipe(line string, toCommand bool) (*pipe, error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	command := shellCommand(f.context(), line)
	command.Stdin, command.Stdout, command.Stderr = f.Stdin, theirs, f.Stderr
	if _, shared := f.Stdin.(*os.File); !shared {
		command.Stdin = nil // it would be read to its end on the command's behalf
	}
	if toCommand {
		ours, theirs = theirs, ours
		command.Stdin, command.Stdout = theirs, f.Stdout
	}
	widen(theirs)
	if err = errors.Join(command.Start(), theirs.Close()); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &pipe{ours, command}, nil
}

// Close waits for the command.
func (p *pipe) Close() error {
	err := p.File.Close()
	if status := p.command.Wait(); status != nil {
		return &PipeError{p.command.Args[2], status}
	}
	return err
}
