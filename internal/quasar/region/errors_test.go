package region_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/quasar/region"
)

const faultyPreamble = `type P : class; x : scalar; next : ^P; end
function y = twice(x : vec); y = 2 * x; end
function y = unset(n); if n > 9; y = 1; endif; end
function y = two(a : mat); y = 1; end
function y = two(a : string); y = 2; end
function [] = __kernel__ tiled(x : mat'checked, pos : ivec2, blkpos : ivec2); x[pos] = 1; end
function [] = inner(A, v, n, p)
`

// Each is a statement that fails, with A 30x40, v 1x50 and n 5.
var faultyStatements = []string{
	"A[n, 8 * n] = 1", "x = v[-n]", "x = A[n, n, n]", "x = A[[n, 10 * n]]", "x = A[2000]", "A[n..40, 0] += 1", "x = A[0, n..-2..-5]",
	"x = A[:, [1, 9 * n]]", "v[0..n] = A", "v[0] = v", "v[0] = 1j", "x = A + v", "x = A * v", "x = A * A", "x = n[0]", "x = twice[0]", "x = v(n)",
	`x = v["a"]`, `x = n - "a"`, `x = sin("a")`, "x = sin(n, n)", "x = twice(A)", "x = twice()", "x = twice(y:=1)", "x = unset(n)", "x = two(n)",
	"x = zeros(n, -n)", "x = ones(100000 * n, 100000)", `x = zeros("a")`, "x = reshape(A, [n, n])", "x = [A, v]", "x = [A, n]", "[a, b] = v",
	"[a, b] = twice(v)", "x : vec3 = v", "x : int = A", "x = 0..1j", "x = 0..n-5..3", "x = max(zeros(n - 5))", "x = dotprod(v, A)",
	"x = size(A, -n)", "x = p.y", "x = p.next.x", "p.x = 1", "x = P(1, null, 3)", "x = P(x:=v)", "x = missing", "x = tic()", "x = toc(1)",
	`error("n is ", n, " or ", n / 3)`, "error(A[0..1, 0..1])", "assert(v > 0)", "b : vec[uint8'checked] = v + 60 * n", "x = shared(n)",
	"tiled(A)", "parallel_do([n, -n], A, tiled)", "parallel_do([[n, n], [2, 2]], A, tiled)", "parallel_do([40, 40], A, tiled)",
	"parallel_do(n, A, twice)", "parallel_do(n, v, v, tiled)", `parallel_do(n, "A", tiled)`, "x = transpose(zeros(n, n, n))", `x = sprintf(n)`,
}

func TestErrorsAreTheInterpreters(t *testing.T) {
	onEachDevice(t, func(t *testing.T, target device.Device) {
		for _, statement := range faultyStatements {
			text := faultyPreamble + "print 1\n" + statement + "\nend\nfor k = 0..0; inner(zeros(30, 40), zeros(50), 5 + k, P()); end"
			compiled := 0
			want := transcript(t, text, array.Float32, nil)
			if got := transcript(t, text, array.Float32, region.New(exactCompiler(target, &compiled), region.Always)); got != want {
				t.Errorf("%s: compiled:\n%s\ninterpreted:\n%s", statement, got, want)
			} else if compiled == 0 || want == "1\n" {
				t.Errorf("%s: compiled %d regions and printed %s", statement, compiled, want)
			}
		}
	})
}
