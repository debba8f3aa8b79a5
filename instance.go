package blazar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/progress"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// ErrClosed is the error of a call after Close.
var ErrClosed = errors.New("the instance is closed")

// Instance is a program whose top level has run, and whose functions can be called. It is safe for concurrent use.
//
// Calls that overlap run side by side, each in an interpreter of its own. They share the compiled code, and the
// variables of the top level, as goroutines share those of a package: reading them is safe, but calls that store
// into one of their elements or fields must not overlap with others that use it.
type Instance struct {
	engine    *engine
	name, dir string
	loaded    *interp.Loaded

	mutex   sync.Mutex
	idle    []*caller // the most recently used last
	closed  bool
	running sync.WaitGroup
}

// caller is what one call at a time needs for itself.
type caller struct {
	*interp.Session
	arguments arguments
}

func (in *Instance) newCaller() *caller {
	session := in.engine.newInterpreter(in.dir)
	return &caller{session, arguments{scalar: session.Thread().Scalar()}}
}

// Start runs the program's top level, but not its main. The context covers only that.
func (p *Program) Start(ctx context.Context, options Options) (*Instance, error) {
	e, err := newEngine(options)
	if err != nil {
		return nil, err
	}
	e.outlivesErrors = true
	in := &Instance{engine: e, name: p.module.File.Name, dir: p.dir()}
	in.idle = append(in.idle, in.newCaller())
	in.loaded, err = in.idle[0].Load(progress.NewContext(ctx, e.meter), p.module)
	if e.meter.Clear(); err != nil {
		return nil, cmp.Or(located(err), in.Close())
	}
	return in, nil
}

// Call calls a function of the program, or else of the library, and returns its outputs in order.
//
// An argument may be a number, bool, string or nil; a slice of numbers, which is a vec, or an Array; a []any or
// []string, which is a cell array; a map[string]any, which is a record; a Handle; or one of these made Named.
// Slices are not copied: the function reads and writes the caller's memory. Their floats must be as wide as scalar,
// and two of them must be either the same or apart.
func (in *Instance) Call(ctx context.Context, name string, args ...any) (Results, error) {
	session, err := in.acquire()
	if err != nil {
		return nil, err
	}
	defer in.running.Done()
	results, err := in.call(progress.NewContext(ctx, in.engine.meter), session, name, args)
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.idle = append(in.idle, session); uint64(len(in.idle)) == in.engine.interpreters {
		in.engine.meter.Clear() // the terminal is the caller's again
	}
	return results, err
}

func (in *Instance) acquire() (*caller, error) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.closed {
		return nil, ErrClosed
	}
	in.running.Add(1)
	if last := len(in.idle) - 1; last >= 0 {
		session := in.idle[last]
		in.idle = in.idle[:last]
		return session, nil
	}
	session := in.newCaller()
	session.Share(in.loaded)
	return session, nil
}

func (in *Instance) call(ctx context.Context, session *caller, name string, args []any) (_ Results, err error) {
	defer array.CatchLost(&err)
	fn, found := in.loaded.Globals[name]
	if !found {
		if fn, found = session.Thread().Global(name); !found {
			return nil, in.undefined(name)
		}
	}
	defer session.arguments.handBack()
	values, names, err := session.arguments.list(args)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	result, err := session.Call(ctx, fn, values, names)
	if err != nil {
		return nil, located(err)
	}
	return resultsOf(result)
}

// Variable returns a variable of the top level, in the form of a result.
func (in *Instance) Variable(name string) (_ any, err error) {
	defer array.CatchLost(&err)
	v, found := in.loaded.Globals[name]
	if !found {
		return nil, in.undefined(name)
	}
	return resultOf(v, 0)
}

// Functions lists the functions of the top level, imported ones too, in alphabetical order.
func (in *Instance) Functions() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(in.loaded.Globals)), func(name string) bool {
		return in.loaded.Globals[name].Kind() != value.FunctionKind
	})
}

func (in *Instance) undefined(name string) error {
	if near := source.Suggest(name, slices.Sorted(maps.Keys(in.loaded.Globals))); near != "" {
		return fmt.Errorf("`%s` is not defined; did you mean `%s`?", name, near)
	}
	return fmt.Errorf("`%s` is not defined", name)
}

// Close waits for the calls that are running, then writes the figures, and the compiled code to the cache.
func (in *Instance) Close() (err error) {
	in.mutex.Lock()
	again := in.closed
	in.closed = true
	in.mutex.Unlock()
	if again {
		return nil
	}
	in.running.Wait()
	for _, session := range in.idle {
		err = cmp.Or(err, session.Close())
	}
	in.idle = nil
	in.engine.close(in.name, nil)
	return err
}
