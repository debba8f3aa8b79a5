// Bench times each Quasar program in bench/programs against its C peer and prints a table of the
// ratios, worst first. Run it from the root of the repository, on an idle machine:
//
//	go run ./bench [--host] [--blazar PATH] [--only NAME,...] [--rounds N]
//
// A program is a folder with main.q and peer.c. Both print "checksum N" and "seconds N", the best
// of five repetitions after one to warm up; harness.q and harness.h do that for them. A first line
// of "% precision: double" in main.q sets Blazar's precision, and one of "// link: FLAGS" in
// peer.c names libraries. The peers need gcc, and one of them FFTW (Debian's libfftw3-dev).
//
// With --host it times those in bench/host, which use strings, cells, objects and closures, against
// a peer.py each. The python3 on the PATH runs those.
//
// The programs are written as a user would write them. When one is slow, improve the compiler and
// leave the program as it is.
//
// The exit status is 1 when a program fails or its checksum is wrong, and 2 for bad usage.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// A suite is a folder of programs whose peers are in one language.
type suite struct {
	dir, language, peerFile string
	// peerCommands returns the ways to run a peer; the fastest counts.
	peerCommands func(r runner, path string) ([][]string, error)
}

var (
	arraySuite = suite{"bench/programs", "C", "peer.c", runner.buildC}
	hostSuite  = suite{"bench/host", "Python", "peer.py", runner.interpretPython}
)

func main() {
	blazar := flag.String("blazar", "", "`path` of the blazar command (default: build it)")
	only := flag.String("only", "", "comma-separated `names` of the programs to run (default: all)")
	rounds := flag.Int("rounds", 1, "run each program `n` times and keep the best")
	host := flag.Bool("host", false, "time host code against Python, and not array code against C")
	flag.Parse()

	chosen := arraySuite
	if *host {
		chosen = hostSuite
	}
	names, err := selectPrograms(chosen.dir, *only)
	switch {
	case err != nil:
		exit(2, err)
	case flag.NArg() > 0:
		exit(2, fmt.Errorf("unexpected argument %q; choose programs with --only", flag.Arg(0)))
	case *rounds < 1:
		exit(2, errors.New("--rounds must be at least 1"))
	}
	if err := run(chosen, names, *blazar, *rounds); err != nil {
		exit(1, err)
	}
}

func exit(status int, err error) {
	fmt.Fprintln(os.Stderr, "bench:", err)
	os.Exit(status)
}

// selectPrograms returns the programs in dir that the comma-separated list names, or all of them
// if it is empty.
func selectPrograms(dir, list string) ([]string, error) {
	sources, err := filepath.Glob(filepath.Join(dir, "*", programFile))
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, fmt.Errorf("no programs in %s; run this from the root of the repository", dir)
	}
	all := make([]string, len(sources))
	for i, source := range sources {
		all[i] = filepath.Base(filepath.Dir(source))
	}
	if list == "" {
		return all, nil
	}
	names := strings.Split(list, ",")
	for _, name := range names {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("no program %q; there are %s", name, strings.Join(all, ", "))
		}
	}
	return names, nil
}

// run compares the named programs and prints the table. A failure of one does not stop the rest.
func run(s suite, names []string, blazar string, rounds int) (err error) {
	scratch, err := os.MkdirTemp("", "blazar-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	if blazar == "" {
		blazar = filepath.Join(scratch, "blazar")
		if _, err := execute("go", "build", "-o", blazar, "./cmd/blazar"); err != nil {
			return err
		}
	}

	r := runner{suite: s, blazar: blazar, scratch: scratch, rounds: rounds}
	var comparisons []comparison
	var failed []string
	for i, name := range names {
		fmt.Fprintf(os.Stderr, "[%d/%d] %s\n", i+1, len(names), name)
		c, err := r.compare(filepath.Join(s.dir, name))
		if err != nil {
			fmt.Fprintf(os.Stderr, "%s failed: %v\n", name, err)
			failed = append(failed, name)
			continue
		}
		comparisons = append(comparisons, c)
	}

	fmt.Print(table(s.language, comparisons))
	fmt.Printf("processor: %s, %d threads\n", cpuid.CPU.BrandName, runtime.NumCPU())
	if len(failed) > 0 {
		return fmt.Errorf("failed, and left out of the mean: %s", strings.Join(failed, ", "))
	}
	return nil
}
