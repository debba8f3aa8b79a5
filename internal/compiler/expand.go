package compiler

import (
	"context"
	"errors"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
)

// code is an executable, with the places of the module that it was compiled or loaded for.
type code struct {
	executable device.Executable
	remarks    []ir.Remark
	places     *source.Places
}

// expand binds the code to a request whose module has the same digest.
func (c *code) expand(places *source.Places, calling any) *Computation {
	if places.Equal(c.places) {
		return &Computation{c.executable, calling, c.remarks}
	}
	return &Computation{Executable: &moved{c.executable, c.places, places}, Calling: calling}
}

// moved is an executable that stands in for the same code elsewhere, and reports its failures there.
type moved struct {
	device.Executable
	from, to *source.Places
}

func (m *moved) Run(ctx context.Context, call *device.Call) ([]device.Value, error) {
	results, err := m.Executable.Run(ctx, call)
	if failure, failed := errors.AsType[*device.Failure](err); failed {
		if path, known := m.from.Path(failure.Site); known {
			site, _ := m.to.Site(path) // both have as many places
			err = &device.Failure{Site: site, Message: failure.Message}
		}
	}
	return results, err
}
