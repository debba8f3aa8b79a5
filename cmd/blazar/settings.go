package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
)

// environmentHelp ends the help of the commands that compile.
const environmentHelp = `
Environment:
  BLAZAR_COMPILE     auto compiles what repays it (the default); always compiles all
                     that it can at first entry; never interprets everything
  BLAZAR_ISA         the instruction set of the cpu device: avx2, avx512 or neon` + cacheEnvironmentHelp

var compileRules = map[string]blazar.Compile{
	"": blazar.CompileAuto, "auto": blazar.CompileAuto, "always": blazar.CompileAlways, "never": blazar.CompileNever,
}

// settings are the flags of the commands that run a program.
type settings struct {
	precision, device *choice
	threads           int
	disabledPasses    []string
}

// addSettings gives a command the flags. Those after the program's file are left to the program.
func addSettings(command *cobra.Command) *settings {
	s := &settings{precision: newChoice("single", "double"), device: newChoice(blazar.DeviceNames()...)}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.Var(s.precision, "precision", "the width of scalar: 32 or 64 bits")
	flags.Var(s.device, "device", "what runs compiled code; see blazar devices")
	flags.IntVar(&s.threads, "threads", 0, "run a loop on at most `N` threads (default: one for each core)")
	flags.StringSliceVar(&s.disabledPasses, "disable-pass", nil, "leave out the optimisations `NAME,...`; a wrong name lists them")
	command.Args = cobra.MatchAll(needsFile, s.check, checkCacheSize)
	return s
}

func (s *settings) check(command *cobra.Command, _ []string) error {
	const maxThreads = 1024
	if command.Flags().Changed("threads") && (s.threads < 1 || s.threads > maxThreads) {
		return fmt.Errorf("--threads is %d: choose from 1 to %d", s.threads, maxThreads)
	}
	rule := os.Getenv("BLAZAR_COMPILE")
	if _, known := compileRules[rule]; !known {
		return fmt.Errorf("BLAZAR_COMPILE is %q: choose one of auto, always, never", rule)
	}
	return blazar.CheckPasses(s.disabledPasses)
}

func deviceOptions(threads int) blazar.DeviceOptions {
	cache, _ := openCache() // a run does as well without
	return blazar.DeviceOptions{Threads: threads, ISA: os.Getenv("BLAZAR_ISA"), Cache: cache}
}

// options opens the device.
func (s *settings) options(command *cobra.Command) (blazar.Options, error) {
	device, err := blazar.OpenDevice(s.device.value, deviceOptions(s.threads))
	return blazar.Options{
		Double: s.precision.value == "double", Compile: compileRules[os.Getenv("BLAZAR_COMPILE")], Device: device,
		DisabledPasses: s.disabledPasses, Stdout: command.OutOrStdout(), Stderr: command.ErrOrStderr(),
	}, err
}

// load reads a program, shows its warnings and opens the device for it.
func (s *settings) load(command *cobra.Command, path string) (*blazar.Program, blazar.Options, error) {
	program, err := blazar.Load(path)
	if err != nil {
		return nil, blazar.Options{}, err
	}
	command.PrintErr(blazar.Render(program.Warnings))
	options, err := s.options(command)
	return program, options, err
}
