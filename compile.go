package blazar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/opt"
)

// Timings says where the compiler's time went, and counts its hits and misses. Its String method gives one line.
type Timings = compiler.Timings

// PassNames lists the optional passes, in alphabetical order.
func PassNames() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(opt.Switches(opt.Neutral), cpu.Switches(), gpu.Switches()))))
}

// CheckPasses returns an error for the first name that is not among PassNames.
func CheckPasses(names []string) error {
	for _, name := range names {
		if known := PassNames(); !slices.Contains(known, name) {
			return fmt.Errorf("there is no optional pass %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// compiler returns the compiler for one run.
func (o Options) compiler(options compiler.Options) (*compiler.Compiler, error) {
	if err := CheckPasses(o.DisabledPasses); err != nil {
		return nil, err
	}
	if o.Device == nil {
		o.Device, _ = OpenDevice("auto", DeviceOptions{}) // which always finds one
	}
	options.Profile, options.Remarks = o.Profile != nil, o.Remarks != nil
	if options.Disabled = o.DisabledPasses; o.Device.cache != nil {
		options.Disk = o.Device.cache.disk
	}
	return compiler.New(o.Device.device, options), nil
}
