package cpu

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// selfTestKernel has narrow, masked, reversed and gathered accesses, both widths of lanes, the conversions
// between them, and a reduction. Its parameters are a count, and buffers of that many elements.
//
//go:embed selftest.ir
var selfTestKernel string

// SelfTest compares the code of the named instruction set with the reference device. It takes a few milliseconds,
// and its verdict depends only on this program and the processor.
func SelfTest(isa string) error {
	native, err := New(Options{Threads: 1, ISA: isa})
	if err != nil {
		return err
	}
	if err := CompareWithReference(native, selfTestKernel); err != nil {
		return fmt.Errorf("%s code on this processor: %w", isa, err)
	}
	return nil
}

// CompareWithReference runs the text of a function on a device and on the reference device. Its parameters are a count
// and buffers of that many random elements, and it has one result.
func CompareWithReference(d device.Device, function string) error {
	got, err := selfTestOutput(d, function)
	if err != nil {
		return err
	}
	want, err := selfTestOutput(reference.New(), function)
	if err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return errors.New("the self-test gives wrong results")
	}
	return nil
}

// selfTestOutput returns all that the kernel computes from fixed random inputs.
func selfTestOutput(d device.Device, function string) ([]byte, error) {
	const count = 83 // several vectors and a tail
	m, err := ir.Parse("selftest.ir", function)
	if err != nil {
		return nil, err
	}
	args, random := []device.Value{{Bits: count}}, rand.NewChaCha8([32]byte{})
	for _, param := range m.Funcs[0].Body.Params[1:] {
		input, err := array.New(param.Type.Elem, count)
		if err != nil {
			return nil, err
		}
		_, _ = random.Read(input.Storage().Acquire(array.ForOverwrite)) // it never fails
		args = append(args, device.Value{Storage: input.Storage()})
	}
	if _, err := opt.Run(m, opt.Neutral, opt.Options{}); err != nil {
		return nil, err
	}
	code, err := d.Compile(m, device.Options{})
	if err != nil {
		return nil, err
	}
	results, err := code.Run(context.Background(), &device.Call{Args: args})
	if err != nil {
		return nil, err
	}
	output := binary.LittleEndian.AppendUint64(nil, uint64(results[0].Bits))
	for _, arg := range args[1:] {
		output = append(output, arg.Storage.Acquire(array.ForRead)...)
	}
	return output, nil
}
