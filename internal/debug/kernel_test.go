package debug_test

import (
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/debug"
)

const counting = `
function y = __device__ weight(row)
    y = row + 1 % weight
end
function [] = __kernel__ count(y : mat, pos : ivec2)
    w = weight(pos[0]) % first
    y[pos] += w % store
end % done
y = zeros(600, 500)
for round = 1..2
    parallel_do(size(y), y, count) % launch
end % round
print sum(y - 2 * repmat(transpose(1..600), [1, 500]) != 0)
`

func TestChosenThread(t *testing.T) {
	s := newSession(t, counting).breakAt("first if pos == [599, 7]").start()
	s.expect("first < launch")
	s.check("pos", "[599, 7]", "y[pos + [1, 0]]", "0")
	s.move(debug.StepIn, "weight < first < launch")
	s.move(debug.StepOut, "store < launch")
	s.check("w", "600")
	s.move(debug.StepOver, "done < launch", "round")
	s.breakAt("weight if pos == [3, 4]", "store if pos==[2,499]").move(debug.Continue, "weight < first < launch")
	s.check("row", "3")
	s.move(debug.Continue, "store < launch")
	s.check("pos", "[2, 499]")
	if s.finish("0\n"); s.timings.Misses == 0 {
		t.Error("the other threads were not compiled")
	}
}

func TestPlainBreakpointStopsInOneThreadOfEachLaunch(t *testing.T) {
	s := newSession(t, counting).breakAt("store").start()
	s.expect("store < launch")
	s.move(debug.Continue, "store < launch")
	if got := s.evaluate(1, "round", false); got != "2" {
		t.Errorf("the second stop is in round %s", got)
	}
	s.breakAt("store if w == 2 && pos[1] >= 498").move(debug.Continue, "store < launch")
	s.move(debug.Continue, "store < launch")
	s.check("pos", "[1, 499]")
	s.finish("0\n")
}

func TestStepIntoALaunch(t *testing.T) {
	s := newSession(t, counting).breakAt("launch").start()
	s.expect("launch")
	s.move(debug.StepIn, "first < launch")
	s.check("pos", "[0, 0]")
	s.move(debug.StepOut, "round")
	s.finish("0\n")
}

func TestThreadOutsideTheGrid(t *testing.T) {
	s := newSession(t, counting).breakAt("first if pos == 5").start()
	if s.expect("ended"); s.written() != "Line 6: this launch of count has no thread at pos 5, since its grid is 600x500.\n0\n" {
		t.Errorf("it prints\n%s", s.written())
	}
}

func TestSerialLaunchKeepsItsOrder(t *testing.T) {
	s := newSession(t, `
function [] = __kernel__ scan(x : vec, pos : int)
    x[pos] += x[pos - 1] % add
end
x = ones(100000)
serial_do(size(x), x, scan) % launch
print x[99999]
`).breakAt("add if pos == 50").start()
	s.expect("add < launch")
	s.check("x[49..51]", "[50, 1, 1]")
	s.finish("100000\n")
}

func TestStepOverABarrier(t *testing.T) {
	s := newSession(t, `
function [] = __kernel__ flip(x : vec, pos : int, blkdim : int)
    held = shared(8)
    held[pos] = x[pos] % fill
    syncthreads % barrier
    x[pos] = held[7 - pos] % take
end
x = 1.0 * (1..8)
parallel_do([[8], [8]], x, flip) % launch
print x
`).breakAt("fill if pos == 2").start()
	s.expect("fill < launch")
	s.move(debug.StepOver, "barrier < launch", "take < launch")
	s.check("pos", "2", "held[7]", "8")
	s.finish("[ 8, 7, 6, 5, 4, 3, 2, 1]\n")
}

func TestErrorInACompiledKernelNamesItsThread(t *testing.T) {
	s := newSession(t, `
function [] = __kernel__ shift(y : mat, x : mat'checked, pos : ivec2)
    y[pos] = x[pos[0], pos[1] + int(y[pos])] % read
end
y = zeros(600, 500)
y[321, 499] = 1
parallel_do(size(y), y, copy(y), shift) % launch
`).start()
	s.expect("read < launch")
	if s.check("pos", "[321, 499]", "size(x)", "[600, 500]"); !strings.Contains(s.event.Text, "[321, 500]") {
		t.Errorf("the event is %+v", s.event)
	}
}
