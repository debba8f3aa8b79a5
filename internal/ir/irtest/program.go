package irtest

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
)

const (
	// guardBytes follow each input buffer, to catch writes past its end.
	guardBytes = 64
	guard      = 0x5a
	// patience is far more than any generated program needs.
	patience = 20 * time.Second
)

// Program is a generated module with its inputs.
type Program struct {
	Module *ir.Module

	inputs   []input
	results  []slot
	services []service
}

// slot is the type of a value that passes in or out, and for a buffer the number of its elements.
type slot struct {
	ir.Type
	length int
}

func scalarSlots(types []ir.Type) []slot {
	slots := make([]slot, len(types))
	for i, t := range types {
		slots[i].Type = t
	}
	return slots
}

type input struct {
	slot
	bits     ir.Bits
	contents []byte
}

type service struct {
	args    []slot
	results []ir.Type
}

// Outcome is all that can be seen of one run.
type Outcome struct {
	// Failure is the message and place of the program's failure, or empty.
	Failure string

	// seen is what services were given, then the results and buffers. A failure leaves no results, and no
	// buffers either unless it is exact.
	seen []observation
}

type observation struct {
	name    string
	of      ir.Type
	numbers []ir.Bits
}

// Run runs the compiled module on fresh copies of the inputs. A failure of the program is part of the outcome.
func (p *Program) Run(code device.Executable) (*Outcome, error) {
	o := &Outcome{}
	call := &device.Call{Handles: map[uintptr]*array.Storage{}}
	call.Serve = func(id int, args []device.Value) ([]device.Value, error) { return o.serve(p.services[id], args), nil }
	for _, in := range p.inputs {
		arg, err := in.value()
		if err != nil {
			return nil, err
		}
		call.Args = append(call.Args, arg)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	results, err := code.Run(ctx, call)
	if failure, ok := errors.AsType[*device.Failure](err); ok && failure.Site != nil {
		o.Failure = fmt.Sprintf("%s: %s", failure.Site.Span, failure.Message)
		if !p.Module.ExactFailures {
			return o, nil
		}
	} else if err != nil {
		return nil, err
	}
	for k, result := range results {
		o.observe(fmt.Sprint("result ", k), p.results[k], result)
	}
	for k, in := range p.inputs {
		if in.Kind == ir.KindBuffer {
			o.observe(fmt.Sprintf("parameter %%%d (%d elements, then a guard)", k, in.length), slot{in.Type, in.length + guardBytes/in.Elem.Size()}, call.Args[k])
		}
	}
	return o, nil
}

func (in input) value() (device.Value, error) {
	if in.Kind != ir.KindBuffer {
		return device.Value{Bits: in.bits}, nil
	}
	storage, err := array.Allocate(len(in.contents) + guardBytes)
	if err != nil {
		return device.Value{}, err
	}
	bytes := storage.Acquire(array.ForOverwrite)
	for i := copy(bytes, in.contents); i < len(bytes); i++ {
		bytes[i] = guard
	}
	return device.Value{Storage: storage}, nil
}

// serve records its arguments, clears the first element of each buffer, and answers with a count.
func (o *Outcome) serve(s service, args []device.Value) []device.Value {
	for k, arg := range s.args {
		o.observe(fmt.Sprintf("argument %d of a service, after %d others", k, len(o.seen)), arg, args[k])
		if arg.length > 0 {
			clear(args[k].Storage.Acquire(array.ForWrite)[:arg.Elem.Size()])
		}
	}
	results := make([]device.Value, len(s.results))
	for k, t := range s.results {
		n := len(o.seen) + k
		if results[k].Bits = ir.Bits(n).Canonical(t); t.IsFloat() {
			results[k].Bits = ir.FloatBits(t, float64(n)/3)
		}
	}
	return results
}

func (o *Outcome) observe(name string, s slot, v device.Value) {
	if s.Kind != ir.KindBuffer {
		o.seen = append(o.seen, observation{name, s.Type, []ir.Bits{v.Bits}})
		return
	}
	seen := observation{name, ir.ValueOf(s.Elem), make([]ir.Bits, s.length)}
	for i := range seen.numbers {
		var word [8]byte
		copy(word[:s.Elem.Size()], v.Storage.Acquire(array.ForRead)[i*s.Elem.Size():])
		seen.numbers[i] = ir.Bits(binary.LittleEndian.Uint64(word[:])).Canonical(seen.of)
	}
	o.seen = append(o.seen, seen)
}

// Same reports whether two scalars of type t have the same bits, or are both NaN.
func Same(t ir.Type, x, y ir.Bits) bool {
	return x == y || t.IsFloat() && math.IsNaN(x.Float(t)) && math.IsNaN(y.Float(t))
}

// Differs describes the first way in which o is not the outcome wanted, or returns nil.
func (o *Outcome) Differs(want *Outcome) error {
	if o.Failure != want.Failure {
		return fmt.Errorf("the failure is %q, want %q", o.Failure, want.Failure)
	}
	for k, wanted := range want.seen {
		if k == len(o.seen) || o.seen[k].of != wanted.of || len(o.seen[k].numbers) != len(wanted.numbers) {
			return fmt.Errorf("the services differ: %s is missing", wanted.name)
		}
		for i, x := range o.seen[k].numbers {
			if y := wanted.numbers[i]; !Same(wanted.of, x, y) {
				return fmt.Errorf("%s: element %d is %s (%#x), want %s (%#x)", wanted.name, i, x.Format(wanted.of), uint64(x), y.Format(wanted.of), uint64(y))
			}
		}
	}
	if len(o.seen) > len(want.seen) {
		return errors.New("there are too many calls of services")
	}
	return nil
}

// scalars lists the scalar inputs by the names that they have in the module's text.
func (p *Program) scalars() string {
	text := ""
	for k, in := range p.inputs {
		if in.Kind != ir.KindBuffer {
			text += fmt.Sprintf(" %%%d=%s", k, in.bits.Format(in.Type))
		}
	}
	return text
}
