package cpu

import (
	"fmt"

	features "golang.org/x/sys/cpu"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/device/plain"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
)

// image is all that running needs of a compiled module. It must stay plain data: see package plain.
type image struct {
	code    *exec.Code
	exits   exitTable
	results []ir.Type // of the entry function
}

// exitKinds has one of each type of exit. An executable with any other cannot be saved.
var exitKinds = []any{
	failExit{}, markExit{}, releaseExit{}, allocExit{}, handleExit{}, serviceExit{}, &launchExit{}, drainExit{}, guestExit{},
}

// Processor is the same for two processors that have the same features.
func Processor() string { return fmt.Sprint(features.X86, features.ARM64) }

// Identity implements device.Persistent. The number of threads shapes no code.
func (d *Device) Identity() string {
	return fmt.Sprintln(d.target().ISA.Machine().Name, d.launchWork, Processor())
}

// Save implements device.Persistent.
func (d *Device) Save(e device.Executable, places *source.Places) ([]byte, error) {
	return plain.Format{Kinds: exitKinds, Places: places}.Encode(&e.(*executable).image)
}

// Load implements device.Persistent.
func (d *Device) Load(data []byte, places *source.Places) (device.Executable, error) {
	e := &executable{device: d}
	err := plain.Format{Kinds: exitKinds, Places: places}.Decode(data, &e.image)
	if err != nil {
		return nil, err
	}
	if e.program, err = exec.Load(e.code); err != nil {
		return nil, err
	}
	return e, nil
}
