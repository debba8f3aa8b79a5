package main

import (
	"syscall"
	"testing"
)

// Each program has two arrays of 100 MB alive at a time.
var freshArrayEachRound = map[string]string{
	"compiled":      "x = ones(25000000); for k = 1..8; x = x + 1; end; print x[5]",
	"interpreted":   "x = ones(25000000); {!interpreted for}; for k = 1..8; x = x + 1; end; print x[5]",
	"with a call":   "f = x -> circshift(x, 1) + x; x = ones(5000, 5000); while x[0] < 99; x = f(x); print x[0]; end",
	"growing sizes": "{!interpreted for}; for k = 1..5; x = zeros(25000000 + 9999 * k); x[:] = k; end",
	"random":        "{!interpreted for}; for k = 1..4; x = rand(5000, 5000); end",
}

func TestPeakMemoryStaysNearTheLiveArrays(t *testing.T) {
	const liveMB = 200
	for name, program := range freshArrayEachRound {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, program)
			run := s.command("blazar", "run", "main.q")
			if output, err := run.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			if peakMB := run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * 1024 / 1e6; peakMB > liveMB*1.2+50 {
				t.Errorf("the peak is %d MB", peakMB)
			}
		})
	}
}
