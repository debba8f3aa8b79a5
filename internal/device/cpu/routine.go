package cpu

import (
	"errors"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
)

// Share implements device.Host.
func (d *Device) Share(pieces int, work func(worker, piece int)) { d.pool.Run(pieces, work) }

// Launching implements device.Host.
func (d *Device) Launching() []string { return []string{"outline"} }

// Routine implements device.Host.
func (d *Device) Routine(e device.Executable) func(args []uint64) error {
	program := e.(*executable).program
	return func(args []uint64) error {
		thread, err := exec.NewThread()
		if err != nil {
			return err
		}
		defer thread.Release()
		thread.Brief = true
		return thread.Call(program, 0, args, nil, func(int, []uint64) error { return errors.New("a routine has left its native code") })
	}
}
