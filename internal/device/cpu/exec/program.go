package exec

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/blazar-lang/blazar/internal/source"
)

// ErrUnavailable says that this system cannot run generated code.
var ErrUnavailable = errors.New("native code cannot run on " + runtime.GOOS + "/" + runtime.GOARCH)

// Code is a compiled module. It runs at any address that starts a page.
type Code struct {
	Bytes []byte
	Funcs []Func
	// Slots is the most slots that any exit uses.
	Slots int
}

// Func describes one function of Code.
type Func struct {
	Name string
	Site *source.Site
	// Entry is the offset of code that takes its arguments from the slots and leaves its results there.
	// It is negative if the function passes vectors, and so cannot be called from Go.
	Entry           int
	Params, Results int
}

// Program is Code that is ready to run, on any number of threads. Its pages go when it is collected.
type Program struct {
	pages []byte
	funcs []Func
	slots int
}

// Load maps code into executable pages, which are never writable at the same time.
func Load(code *Code) (*Program, error) {
	pages, err := mapCode(code.Bytes)
	if err != nil {
		return nil, fmt.Errorf("loading native code: %w", err)
	}
	p := &Program{pages: pages, funcs: code.Funcs, slots: code.Slots}
	runtime.AddCleanup(p, unmap, pages)
	return p, nil
}
