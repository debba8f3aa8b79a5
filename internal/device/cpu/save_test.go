package cpu

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
)

func TestLoadedCodeAgreesWithReference(t *testing.T) {
	d := eager(t, 2)
	irtest.Compare(t, seeds(60), irtest.Options{}, func(m *ir.Module) (device.Executable, error) {
		_, places := m.Digest()
		compiled, err := pipeline(d)(m)
		if err != nil {
			return nil, err
		}
		data, err := d.Save(compiled, places)
		if err != nil {
			return nil, fmt.Errorf("saving: %w", err)
		}
		return d.Load(data, places)
	})
}

func TestAllThatRunsIsInTheImage(t *testing.T) {
	var beside []string
	for field := range reflect.TypeFor[executable]().Fields() {
		beside = append(beside, field.Name)
	}
	// Code with a layout is profiled, and never saved.
	if got := fmt.Sprint(beside); got != "[image device program module remarks layout]" {
		t.Errorf("an executable has the fields %s: one that Run reads belongs in the image, or Load must set it", got)
	}
}
