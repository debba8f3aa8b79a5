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

// targets lists the instruction sets, the best of each architecture first.
var targets = []struct {
	isa  codegen.Target
	runs func() bool
}{
	{amd64.Target{}, amd64.Runs},
	{arm64.Target{}, arm64.Runs},
}

// nativeTarget returns the named instruction set, or without a name the best, if this processor runs it.
func nativeTarget(name string) (codegen.Target, error) {
	if !exec.Available {
		return nil, exec.ErrUnavailable
	}
	var names []string
	for _, t := range targets {
		own := t.isa.Machine().Name
		if t.runs() && (name == "" || strings.EqualFold(name, own)) {
			return t.isa, nil
		}
		if strings.EqualFold(name, own) {
			return nil, fmt.Errorf("this processor cannot run %s code", own)
		}
		names = append(names, own)
	}
	if name == "" {
		return nil, fmt.Errorf("this processor has none of the instruction sets %s", strings.Join(names, ", "))
	}
	return nil, fmt.Errorf("unknown instruction set %q: choose from %s", name, strings.Join(names, ", "))
}

// processorName returns the model that Linux reports, or the architecture where it reports none.
func processorName() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // the name is only for show
	if match := regexp.MustCompile(`(?m)^model name\s*: (.+)$`).FindSubmatch(info); match != nil {
		return string(match[1])
	}
	return runtime.GOARCH
}
