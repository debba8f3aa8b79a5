package tools

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/source"
)

// flag is an option in Kaldi's style.
type flag struct {
	name   string
	target any // *bool, *int, *float32, *string, or *optional
	help   string
}

// optional is a flag that may be given with a value or without.
type optional struct {
	given bool
	value string
}

// splitFlag takes --name=value apart. In a name, case does not count and _ is -.
func splitFlag(word string) (name, value string, hasValue bool) {
	name, value, hasValue = strings.Cut(strings.TrimPrefix(word, "--"), "=")
	return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), "_", "-")), strings.TrimSpace(value), hasValue
}

func set(flags []flag, word string) error {
	name, value, hasValue := splitFlag(word)
	i := slices.IndexFunc(flags, func(f flag) bool { return f.name == name })
	if i < 0 || !strings.HasPrefix(word, "--") {
		return unknownFlag(flags, word, name)
	}
	if err := flags[i].set(value, hasValue); err != nil {
		return fmt.Errorf("invalid option %s: %w", word, err)
	}
	return nil
}

func unknownFlag(flags []flag, word, name string) error {
	names := make([]string, len(flags))
	for i, f := range flags {
		names[i] = f.name
	}
	if similar := source.Suggest(name, names); similar != "" {
		return fmt.Errorf("invalid option %s; did you mean --%s?", word, similar)
	}
	return fmt.Errorf("invalid option %s", word)
}

func setAll(flags []flag, words []string) error {
	for _, word := range words {
		if err := set(flags, word); err != nil {
			return err
		}
	}
	return nil
}

func (f flag) set(value string, hasValue bool) error {
	switch target := f.target.(type) {
	case *optional:
		*target = optional{true, value}
	case *bool:
		value = strings.ToLower(value)
		*target = !hasValue || value == "true" || value == "t" || value == "1"
		if !*target && value != "false" && value != "f" && value != "0" {
			return errors.New("expected true or false")
		}
	case *string:
		if *target = value; !hasValue {
			return fmt.Errorf("expected --%s=VALUE", f.name)
		}
	case *int:
		n, err := strconv.ParseInt(value, 10, 32)
		if *target = int(n); err != nil {
			return fmt.Errorf("expected --%s=INTEGER", f.name)
		}
	case *float32:
		x, err := strconv.ParseFloat(value, 32)
		if *target = float32(x); err != nil {
			return fmt.Errorf("expected --%s=NUMBER", f.name)
		}
	}
	return nil
}

// describe is the flag's line of help. Its target must still have the default.
func (f flag) describe() string {
	var kind string
	switch target := f.target.(type) {
	case *bool:
		kind = fmt.Sprintf(" (bool, default = %t)", *target)
	case *int:
		kind = fmt.Sprintf(" (int, default = %d)", *target)
	case *float32:
		kind = fmt.Sprintf(" (float, default = %g)", *target)
	case *string:
		kind = fmt.Sprintf(" (string, default = %q)", *target)
	}
	return fmt.Sprintf("  --%-25s : %s%s\n", f.name, f.help, kind)
}

func checkRange(name string, value, low, high int) error {
	switch {
	case value < low:
		return fmt.Errorf("--%s is %d, but must be at least %d", name, value, low)
	case value > high:
		return fmt.Errorf("--%s is %d, but must be at most %d", name, value, high)
	}
	return nil
}

// splitArguments returns the options, which come first, and the rest. Those that Kaldi lacks may have their value in
// the next word, as in Blazar's other commands.
func splitArguments(args []string) (options, rest []string) {
	for ; len(args) > 0 && strings.HasPrefix(args[0], "--"); args = args[1:] {
		switch word := args[0]; {
		case word == "--":
			return options, args[1:]
		case (word == "--device" || word == "--threads") && len(args) > 1:
			options, args = append(options, word+"="+args[1]), args[1:]
		default:
			options = append(options, word)
		}
	}
	return options, args
}

// parseOptions applies all config files, and then the options themselves.
func parseOptions(files *kaldiio.Files, flags []flag, options []string) error {
	for _, word := range options {
		if name, path, _ := splitFlag(word); name == "config" && path != "" {
			if err := files.Read(path, func(in *kaldiio.Input) error { return readConfig(in.Reader, flags) }); err != nil {
				return fmt.Errorf("cannot read the config file %q: %w", path, err)
			}
		}
	}
	return setAll(flags, options)
}

func readConfig(r *kaldiio.Reader, flags []flag) error {
	for number := 1; ; number++ {
		line, more := r.Line()
		if !more {
			return r.Err()
		}
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if err := set(flags, line); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
}

// compilerFlags tune Kaldi's compiler, and never change a result. They are accepted, and do nothing.
func compilerFlags() []flag {
	flags := []flag{{"debug-computation", new(bool), ""}, {"computation.debug", new(bool), ""}}
	for _, name := range []string{
		"optimize", "allocate-from-other", "allow-left-merge", "allow-right-merge", "backprop-in-place",
		"consolidate-model-update", "convert-addition", "extend-matrices", "initialize-undefined", "move-sizing-commands",
		"optimize-row-ops", "propagate-in-place", "remove-assignments", "snip-row-ops", "split-row-ops",
	} {
		flags = append(flags, flag{"optimization." + name, new(bool), ""})
	}
	for _, name := range []string{"memory-compression-level", "min-deriv-time", "max-deriv-time", "max-deriv-time-relative"} {
		flags = append(flags, flag{"optimization." + name, new(int), ""})
	}
	return flags
}
