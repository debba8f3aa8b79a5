package cpu

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"

	"github.com/blazar-lang/blazar/internal/device/cpu/amd64"
	"github.com/blazar-lang/blazar/internal/device/cpu/arm64"
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
)

// instructionSet is a target that knows whether this processor runs its code.
type instructionSet interface {
	codegen.Target
	Runs() bool
}

// instructionSets has the best of each architecture first. One that the project's own tests cannot always run
// comes before one that they can, on which it falls back.
var instructionSets = []instructionSet{amd64.Target{AVX512: true}, amd64.Target{}, arm64.Target{}}

// nativeTargets returns the named instruction set, or without a name all that this processor runs.
func nativeTargets(name string) ([]codegen.Target, error) {
	if !exec.Available {
		return nil, exec.ErrUnavailable
	}
	var names []string
	var found []codegen.Target
	for _, isa := range instructionSets {
		own := isa.Machine().Name
		switch named := strings.EqualFold(name, own); {
		case isa.Runs() && (named || name == ""):
			found = append(found, isa)
		case named:
			return nil, fmt.Errorf("this processor cannot run %s code", own)
		}
		names = append(names, own)
	}
	switch {
	case found != nil:
		return found, nil
	case name == "":
		return nil, fmt.Errorf("this processor has none of the instruction sets %s", strings.Join(names, ", "))
	default:
		return nil, fmt.Errorf("unknown instruction set %q: choose from %s", name, strings.Join(names, ", "))
	}
}

// firstTrusted returns the first candidate that passes the self-test. The last needs none.
func firstTrusted(candidates []codegen.Target, selfTest func(isa string) error) codegen.Target {
	last := len(candidates) - 1
	for _, isa := range candidates[:last] {
		if selfTest(isa.Machine().Name) == nil {
			return isa
		}
	}
	return candidates[last]
}

// processorName returns the model that Linux reports, or the architecture where it reports none.
func processorName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // the name is only for show
	if match := regexp.MustCompile(`(?m)^model name\s*: (.+)$`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}
