package blazar_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"sync"
	"time"

	"github.com/blazar-lang/blazar"
)

// start runs the top level of a program that is given as text.
func start(text string) *blazar.Instance {
	program, err := blazar.Parse("example.q", text)
	if err != nil {
		log.Fatal(blazar.Render(err))
	}
	instance, err := program.Start(context.Background(), blazar.Options{Stdout: os.Stdout})
	if err != nil {
		log.Fatal(blazar.Render(err))
	}
	return instance
}

func Example() {
	program, err := blazar.Parse("stretch.q", `
function [y, peak] = stretch(x : mat, top = 255)
    peak = max(x)
    y = x * top / peak
end`)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	instance, err := program.Start(ctx, blazar.Options{})
	if err != nil {
		log.Fatal(err)
	}

	pixels := []float32{0, 1, 2, 3, 4, 5}
	results, err := instance.Call(ctx, "stretch", blazar.Shaped(pixels, 2, 3), blazar.Named("top", 100))
	if err != nil {
		log.Fatal(err)
	}
	var stretched blazar.Array[float32]
	var peak float64
	if err := results.Scan(&stretched, &peak); err != nil {
		log.Fatal(err)
	}
	fmt.Println(stretched.Shape, stretched.Data, peak, instance.Close())
	// Output: [2 3] [0 20 40 60 80 100] 5 <nil>
}

// A function writes straight into the caller's slice.
func ExampleInstance_Call_inPlace() {
	instance := start(`
function [] = invert(x : vec[uint8])
    parallel_do(numel(x), x, __kernel__ (x : vec[uint8], pos : int) -> x[pos] = 255 - x[pos])
end`)
	pixels := []uint8{0, 55, 255}
	_, err := instance.Call(context.Background(), "invert", pixels)
	fmt.Printf("%d %v\n", pixels, err)
	// Output: [255 200 0] <nil>
}

func ExampleInstance_Call_cancel() {
	instance := start(`
function [] = spin()
    while true
    end
end`)
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	_, err := instance.Call(ctx, "spin")
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
	// Output: true
}

func ExampleInstance_Call_concurrent() {
	instance := start(`
weights = [1.0, 2.0, 1.0] / 4
smooth = (x : vec) -> dotprod(x, weights)`)
	smoothed := make([]float32, 4)
	var group sync.WaitGroup
	for i := range smoothed {
		group.Go(func() {
			results, err := instance.Call(context.Background(), "smooth", []float32{0, float32(i), 0})
			if err != nil {
				log.Fatal(err)
			}
			smoothed[i] = results[0].(float32)
		})
	}
	group.Wait()
	fmt.Println(smoothed)
	// Output: [0 0.5 1 1.5]
}

func ExampleError() {
	instance := start(`
function y = root(x)
    assert(x >= 0, "x is ", x)
    y = sqrt(x)
end`)
	_, err := instance.Call(context.Background(), "root", -4)
	if fault, ok := errors.AsType[*blazar.Error](err); ok {
		fmt.Println(fault.File, fault.Line, fault.Message)
	}
	// Output: example.q 3 assertion failed: x is -4
}

func ExampleSession() {
	session, err := blazar.NewSession(blazar.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, text := range []string{"x = 1..4", "sum(x)", "ans / 4"} {
		shown, err := session.Enter(context.Background(), text)
		fmt.Printf("%q %v\n", shown, err)
	}
	// Output:
	// "" <nil>
	// "10" <nil>
	// "2.5" <nil>
}
