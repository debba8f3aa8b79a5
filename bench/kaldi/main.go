// Command kaldi compares blazar nnet3 with Kaldi's own programs, which must be on PATH, on seeded random networks.
//
//	go run ./bench/kaldi --blazar ./blazar [--networks 200] [--first-seed 0] [--keep DIR] [-- BLAZAR-OPTION...]
//
// Kaldi initialises each network. It is run with random lengths, options and kinds of file, and its summary is
// compared too. A network that Kaldi refuses does not count, and 200 or more must cover every component and descriptor.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

const enoughToCover = 200

type campaign struct {
	blazar, keep        string
	networks, firstSeed int

	agreed, failed, refused int
	worst                   float64
	unmet                   []string // what no agreeing network has had yet
}

func main() {
	c := &campaign{unmet: []string{
		"Append(", "Sum(", "Failover(", "IfDefined(", "Offset(", "Switch(", "Round(", ", t, ", ", x, ", "Scale(", "Const(", "dim-range-node",
	}}
	for _, name := range model.TypeNames() {
		c.unmet = append(c.unmet, "type="+name)
	}
	pflag.StringVar(&c.blazar, "blazar", "blazar", "the binary to test")
	pflag.IntVar(&c.networks, "networks", enoughToCover, "how many to compare")
	pflag.IntVar(&c.firstSeed, "first-seed", 0, "the seed of the first")
	pflag.StringVar(&c.keep, "keep", "", "keep the files of each failure in `DIR`/SEED")
	pflag.Parse()
	if err := c.run(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func (c *campaign) run() (err error) {
	if _, err := exec.LookPath("nnet3-init"); err != nil {
		return fmt.Errorf("put Kaldi's programs on PATH: %w", err)
	}
	if c.blazar, err = exec.LookPath(c.blazar); err != nil {
		return err
	}
	if c.blazar, err = filepath.Abs(c.blazar); err != nil {
		return err
	}
	for seed := c.firstSeed; c.agreed+c.failed < c.networks && c.refused <= c.networks+10; seed++ {
		if err := c.try(seed); err != nil {
			return err
		}
	}
	fmt.Printf("%d networks agree, to %.1e at worst; %d differ; Kaldi refused %d more\n", c.agreed, c.worst, c.failed, c.refused)
	switch {
	case c.agreed < c.networks:
		return fmt.Errorf("only %d of %d networks agree", c.agreed, c.networks)
	case c.networks >= enoughToCover && len(c.unmet) > 0:
		return fmt.Errorf("no network had %q", c.unmet)
	}
	return nil
}

func (c *campaign) try(seed int) (err error) {
	dir, err := os.MkdirTemp("", "kaldi")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	t := newTrial(dir, seed)
	difference, verdict := t.compare(c.blazar, pflag.Args())
	if verdict == nil {
		c.agreed, c.worst = c.agreed+1, max(c.worst, difference)
		c.unmet = slices.DeleteFunc(c.unmet, func(text string) bool { return strings.Contains(t.config, text) })
		return nil
	}
	if fmt.Printf("seed %d: %v\n", seed, verdict); errors.Is(verdict, errKaldi) {
		c.refused++
		return nil
	}
	if c.failed++; c.keep == "" {
		return nil
	}
	kept := filepath.Join(c.keep, fmt.Sprint(seed))
	return errors.Join(os.RemoveAll(kept), os.CopyFS(kept, os.DirFS(dir)))
}
