package gpu

import (
	_ "embed"
	"errors"
	"fmt"

	"github.com/blazar-lang/blazar/internal/device/cpu"
)

// selfTestKernels has a stencil with a reduction, narrow and wide elements, rounding, atomics and a barrier.
//
//go:embed selftest.ir
var selfTestKernels string

// SelfTest opens the card and compares it with the reference device, once. The cache remembers a pass.
func (d *Device) SelfTest() error {
	d.card.testing.Do(func() { d.card.verdict = d.selfTest() })
	return d.card.verdict
}

func (d *Device) selfTest() error {
	info, err := d.card.Open()
	if err != nil {
		return err
	}
	key := fmt.Sprintf("self-test %q %q", info.Identity, info.Description)
	if d.Cache != nil {
		if _, passed := d.Cache.Get(key); passed {
			return nil
		}
	}
	before := d.card.launched.Load()
	if err := cpu.CompareWithReference(New(d.host, d.card, Options{}), selfTestKernels); err != nil {
		return err
	}
	if d.card.launched.Load() == before {
		return errors.New("it has no room for the self-test")
	}
	if d.Cache != nil {
		d.Cache.Put(key, nil)
	}
	return nil
}
