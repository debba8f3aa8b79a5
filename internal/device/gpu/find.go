package gpu

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/dynlib"
)

// ErrNoDevice says that a library lists nothing.
var ErrNoDevice = errors.New("no device was found")

// MayExist reports, without loading a driver, whether the system shows a GPU to this process: NVIDIA's, one behind
// Windows, or any other along with a list of OpenCL libraries.
func MayExist() bool {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	return dynlib.Available && (exists("/dev/nvidiactl") || exists("/dev/dxg") || exists("/dev/dri") && exists("/etc/OpenCL/vendors"))
}

// Finder lists the devices of one vendor's library.
type Finder func() ([]driver.Found, error)

// First opens the first usable GPU that some finders list. Failing that it takes any device, if anyKind is set.
func First(anyKind bool, finders ...Finder) (driver.Driver, error) {
	var reasons []string
	var others []driver.Found
	try := func(f driver.Found) driver.Driver {
		d, err := f.Open()
		if err != nil {
			reasons = append(reasons, fmt.Sprintf("%s: %v", f.Description, err))
			return nil
		}
		return d
	}
	for _, find := range finders {
		found, err := find()
		if err != nil {
			reasons = append(reasons, err.Error())
		}
		for _, f := range found {
			if !f.IsGPU {
				others = append(others, f)
			} else if d := try(f); d != nil {
				return d, nil
			}
		}
	}
	for _, f := range others {
		if !anyKind {
			reasons = append(reasons, f.Description+": it is not a GPU")
		} else if d := try(f); d != nil {
			return d, nil
		}
	}
	if reasons == nil {
		return nil, ErrNoDevice
	}
	return nil, errors.New(strings.Join(reasons, "; "))
}
