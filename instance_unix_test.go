//go:build unix

package blazar_test

import (
	"os"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/blazar-lang/blazar"
)

// A caller's slice has no padding and any alignment. Here a touch beyond either end kills the test.
func TestCompiledCodeStaysInsideASlice(t *testing.T) {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 6*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		err = unix.Mprotect(memory[page:5*page], unix.PROT_READ|unix.PROT_WRITE)
	}
	if err != nil {
		t.Fatal(err)
	}
	instance := startWith(t, blazar.Options{Compile: blazar.CompileAlways}, `
function total = smooth(x : cube'clamped)
    y = zeros(size(x))
    for i = 0..size(x,0)-1
        for j = 0..size(x,1)-1
            y[i,j,0..2] = (x[i,j-1,0..2] + x[i,j+1,0..2] + x[i+1,j,0..2] + x[i-1,j,0..2]) / 4
        end
    end
    x[:,:,:] = y + x[0,0,1]
    total = sum(x[:,:,1]) + sum(transpose(x[:,:,2]))
end
function total = tally(x : vec[uint8], at : vec[int])
    total = 0
    for i = 0..numel(x)-1
        total += x[i] + x[at[i]]
    end
end`)
	bytes, floats := memory[page:5*page], unsafe.Slice((*float32)(unsafe.Pointer(&memory[page])), page)
	for _, width := range []int{2, 5, 17, 67, 331} {
		n := 3 * width * 3
		for _, x := range [][]float32{floats[:n], floats[page-n:]} {
			copy(x, slices.Repeat([]float32{1}, n))
			if got := call(t, instance, "smooth", blazar.Shaped(x, 3, width, 3)); got[0] != float32(12*width) {
				t.Errorf("smooth of width %d gave %v", width, got)
			}
		}
		for _, x := range [][]byte{bytes[:n], bytes[len(bytes)-n:]} {
			copy(x, slices.Repeat([]byte{1}, n))
			if got := call(t, instance, "tally", x, slices.Repeat([]int32{int32(n - 1)}, n)); got[0] != 2*n {
				t.Errorf("tally of %d gave %v", n, got)
			}
		}
	}
}
