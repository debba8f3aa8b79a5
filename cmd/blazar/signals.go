package main

import (
	"os"
	"os/signal"
	"syscall"
)

// stopSignals lists the signals that end a command in good order, so that its unfinished files are removed.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// surviveClosedOutput makes a write to a closed pipe fail like any other. Otherwise it kills the process, with its
// files unfinished. Ignoring the signal would do so too, but child processes would inherit that.
func surviveClosedOutput() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
