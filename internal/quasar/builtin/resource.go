package builtin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// resource is an open file, video or stack, as a program holds it. Its fields are read-only.
type resource struct {
	fields         value.Object
	typeName, path string
	// state is nil once the resource is closed.
	state closer
	// interrupt ends the context that the state works under. That outlives the call which opened it.
	interrupt context.CancelFunc
}

// closer is the state of a resource. An output appears at Commit, and is dropped by Discard.
type closer interface {
	Commit() error
	Discard()
}

// TypeName implements value.Host.
func (r *resource) TypeName() string { return r.typeName }

// FieldNames implements value.Host.
func (r *resource) FieldNames() []string { return r.fields.Names }

// Field implements value.Host.
func (r *resource) Field(name string) (value.Value, bool) { return r.fields.Get(name) }

// SetField implements value.Host.
func (r *resource) SetField(name string, _ value.Value) error {
	return fmt.Errorf("`%s` of a %s cannot be assigned", name, r.typeName)
}

func (r *resource) close(keep bool) (err error) {
	if keep {
		err = datafile.Error("write", r.path, r.state.Commit())
	} else {
		r.state.Discard()
	}
	r.state = nil
	r.interrupt()
	return err
}

// openResources closes what a program leaves open. Its outputs are kept unless it has failed.
type openResources struct{ list []*resource }

func (c call) openResources() *openResources {
	return stateOf(c.Thread, func() *openResources {
		open, t := &openResources{}, c.Thread
		t.AtExit(func() (err error) {
			for _, r := range open.list {
				err = cmp.Or(err, r.close(!t.Failed()))
			}
			return err
		})
		return open
	})
}

// open makes a resource. The action is for the error, as in "open the video".
func (c call) open(typeName, action, path string, start func(context.Context) (closer, error)) (*resource, error) {
	ctx, interrupt := context.WithCancel(context.WithoutCancel(c.Context()))
	defer context.AfterFunc(c.Context(), interrupt)()
	state, err := start(ctx)
	if err != nil {
		interrupt()
		return nil, datafile.Error(action, path, err)
	}
	r, open := &resource{typeName: typeName, path: path, state: state, interrupt: interrupt}, c.openResources()
	open.list = append(open.list, r)
	return r, nil
}

func resourceResult(r *resource, err error) (value.Value, error) {
	if err != nil {
		return none, err
	}
	return value.OfHost(r), nil
}

// using makes a function whose first argument is an open resource with a state of type S, made by the function opener.
func using[S closer](opener string, run func(call, *resource, S) (value.Value, error)) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		r, _ := c.args[0].Host().(*resource)
		if r != nil && r.state == nil {
			return c.fail(`"%s" has been closed`, r.path)
		}
		if r != nil {
			if state, ok := r.state.(S); ok {
				if r.typeName != fileType { // whose calls are too short to be worth it
					defer context.AfterFunc(c.Context(), r.interrupt)()
				}
				return run(c, r, state)
			}
		}
		return c.fail("the first argument must come from %s, but got %s", opener, value.Describe(c.args[0]))
	}
}

func closeResource(c call, r *resource, _ closer) (value.Value, error) {
	open := c.openResources()
	open.list = slices.DeleteFunc(open.list, func(other *resource) bool { return other == r })
	return none, r.close(true)
}
