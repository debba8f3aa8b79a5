package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	programFile = "main.q"

	// checksumTolerance is relative. It allows for sums taken in another order.
	checksumTolerance = 1e-3
	commandTimeout    = 3 * time.Minute
)

// peerFlags lists the ways to build a peer; the fastest counts.
var peerFlags = [][]string{
	{"-O3", "-march=native", "-fopenmp"},
	{"-O3", "-march=native", "-fopenmp", "-ffast-math"},
}

// A result is what one run of a program printed.
type result struct {
	checksum, seconds float64
}

// A runner builds peers and runs programs.
type runner struct {
	suite
	blazar  string // the command under test
	scratch string // a folder for the peers' executables
	rounds  int
}

// compare times the program in dir and its peer, and checks that every run has the same checksum.
func (r runner) compare(dir string) (comparison, error) {
	commands, err := r.peerCommands(r, filepath.Join(dir, r.peerFile))
	if err != nil {
		return comparison{}, err
	}
	blazar, err := r.blazarCommand(dir)
	if err != nil {
		return comparison{}, err
	}
	commands = append(commands, blazar)

	// The commands take turns, so that a spell of load on the machine slows them all alike.
	best := slices.Repeat([]float64{math.Inf(1)}, len(commands))
	var want float64
	for round := range r.rounds {
		for i, command := range commands {
			got, err := measure(command)
			if err != nil {
				return comparison{}, err
			}
			if round == 0 && i == 0 {
				want = got.checksum
			}
			if !checksumsAgree(got.checksum, want) {
				return comparison{}, fmt.Errorf("%s has checksum %g, but plain %s has %g",
					filepath.Base(command[0]), got.checksum, r.language, want)
			}
			best[i] = min(best[i], got.seconds)
		}
	}
	last := len(best) - 1
	return comparison{name: filepath.Base(dir), peer: slices.Min(best[:last]), blazar: best[last]}, nil
}

// interpretPython lets the peer import the harness of its suite.
func (r runner) interpretPython(path string) ([][]string, error) {
	return [][]string{{"env", "PYTHONPATH=" + r.dir, "python3", "-B", path}}, nil
}

// buildC builds a peer with each row of peerFlags.
func (r runner) buildC(path string) ([][]string, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	libraries := directive(string(source), "// link:")
	var commands [][]string
	for _, flags := range peerFlags {
		binary := filepath.Join(r.scratch, "peer"+strings.Join(flags, ""))
		args := slices.Concat(flags, []string{"-o", binary, path}, libraries, []string{"-lm"})
		if _, err := execute("gcc", args...); err != nil {
			return nil, err
		}
		commands = append(commands, []string{binary})
	}
	return commands, nil
}

func (r runner) blazarCommand(dir string) ([]string, error) {
	path := filepath.Join(dir, programFile)
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	command := []string{r.blazar, "run", "--device", "cpu"}
	if precision := directive(string(source), "% precision:"); len(precision) > 0 {
		command = append(command, "--precision", precision[0])
	}
	return append(command, path), nil
}

// directive returns the words after prefix on the first line of source, if that line starts so.
func directive(source, prefix string) []string {
	first, _, _ := strings.Cut(source, "\n")
	if rest, ok := strings.CutPrefix(first, prefix); ok {
		return strings.Fields(rest)
	}
	return nil
}

func checksumsAgree(got, want float64) bool {
	return math.Abs(got-want) <= checksumTolerance*math.Abs(want)
}

func measure(command []string) (result, error) {
	output, err := execute(command[0], command[1:]...)
	if err != nil {
		return result{}, err
	}
	r, err := parseResult(output)
	if err != nil {
		return result{}, fmt.Errorf("%s: %w", filepath.Base(command[0]), err)
	}
	return r, nil
}

// execute runs a command and returns its standard output. An error includes its standard error.
func execute(name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("still running after %v", commandTimeout)
		}
		return "", fmt.Errorf("%s: %w\n%s", filepath.Base(name), err, stderr.String())
	}
	return string(output), nil
}

func parseResult(output string) (result, error) {
	checksum, err := labelledNumber(output, "checksum")
	if err != nil {
		return result{}, err
	}
	seconds, err := labelledNumber(output, "seconds")
	if err != nil {
		return result{}, err
	}
	if seconds <= 0 {
		return result{}, errors.New("the time is not positive")
	}
	return result{checksum: checksum, seconds: seconds}, nil
}

// labelledNumber returns the number on the first line of output that is label and one more word.
func labelledNumber(output, label string) (float64, error) {
	for line := range strings.Lines(output) {
		words := strings.Fields(line)
		if len(words) != 2 || words[0] != label {
			continue
		}
		value, err := strconv.ParseFloat(words[1], 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return 0, fmt.Errorf("%s %s is not a finite number", label, words[1])
		}
		return value, nil
	}
	return 0, fmt.Errorf("printed no %s", label)
}
