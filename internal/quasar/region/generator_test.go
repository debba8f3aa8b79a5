package region_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes a random program. Whatever it stores is a small whole number or NaN, so that sums are exact
// in any order, and no kernel has a race.
type generator struct {
	*rand.Rand
	text     strings.Builder
	counters []string
	depth    int
	inKernel bool
	// longLoops is how deep the loops over an extent may nest.
	longLoops int
}

var (
	modes   = []string{"", "'safe", "'circular", "'mirror", "'clamped", "'unchecked", "'safe", "'mirror"}
	extents = []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 17, 19, 33}
	// Programs with a larger extent, which reaches tiles and chunks, have only short loops.
	largeExtents = []int{64, 70, 141}
)

// randomProgram returns a function of three vecs and two mats, and calls of it with sizes that change and
// arguments that may be the same array.
func randomProgram(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.longLoops = min(g.IntN(4), 2)
	g.line("q = x -> mod(floor(x), 23)")
	g.line("dq = __device__ (x) -> mod(floor(x), 23)")
	g.line("blend = (x, y) -> 2 * x - y")
	g.line("function y = bump(x, k); x[mod(abs(k), 2)] = k; y = x; end")
	g.line("function [] = work(u : vec%s, v : vec%s, w, A : mat%s, B : mat%s, n : int, r)", g.mode(), g.mode(), g.mode(), g.mode())
	g.line("i = 1; j = -2; s = 0; t = 0.5; p = [1, 2, 3]; c = p; bytes = vec[uint8](numel(u)); T = A")
	for range 1 + g.IntN(4) {
		g.statement()
	}
	g.line("print i, j, s + 0, t + 0, p + 0, c + 0, bytes, u + 0, v + 0, w + 0, A + 0, B + 0, T + 0")
	g.line("end")
	for range 2 {
		n, m := extents[1+g.IntN(len(extents)-1)], extents[2+g.IntN(6)]
		if g.IntN(12) == 0 {
			n = 0
		} else if g.longLoops == 0 {
			n, m = extents[4+g.IntN(len(extents)-4)], largeExtents[g.IntN(len(largeExtents))]
			if g.IntN(2) == 0 {
				n, m = m, n
			}
		}
		g.line("x = q(7 * (0..%d)); y = q(3 - 5 * (0..%[1]d)); z = x .* (x > 4)", n-1)
		g.line("X = reshape(q(11 * (1..%d)), [%d, %d]); Y = q(X .* X)", n*m, m, n)
		if n > 2 && g.IntN(3) == 0 {
			g.line("y[2] = 0 / 0; X[1, 1] = 0 / 0")
		}
		g.line("work(x, %s, %s, X, %s, %d, %s)", g.pick("x", "y", "y"), g.pick("x", "y", "z"), g.pick("X", "Y", "Y"), n, g.pick("1", "2", "2.0"))
		g.line("print x + 0, y + 0, z + 0, X + 0, Y + 0")
	}
	return g.text.String()
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }
func (g *generator) pick(choices ...string) string   { return choices[g.IntN(len(choices))] }
func (g *generator) mode() string                    { return g.pick(modes...) }

// expand picks a template and fills in its placeholders. Deep down it picks among the first few, which nest little.
func (g *generator) expand(simple int, templates ...string) string {
	g.depth++
	defer func() { g.depth-- }()
	if g.depth > 3 {
		templates = templates[:simple]
	}
	var text strings.Builder
	parts := strings.Split(g.pick(templates...), "#")
	text.WriteString(parts[0])
	for _, part := range parts[1:] {
		fill := map[byte]func() string{'I': g.integer, 'X': g.index, 'S': g.scalar, 'V': g.vector, 'M': g.matrix, 'K': g.cube, 'C': g.condition}
		text.WriteString(fill[part[0]]() + part[1:])
	}
	return text.String()
}

func (g *generator) counter() string {
	if len(g.counters) == 0 {
		return "0"
	}
	return g.pick(g.counters...)
}

func (g *generator) index() string {
	return g.expand(3, g.counter(), g.counter(), "0", g.counter()+" - 1", g.counter()+" + 1", "n - 1 - "+g.counter(), "mod(abs(#I), max(n, 1))", "#I",
		"mod("+g.counter()+" + n - 2, n)", "mod(n + #I - "+g.counter()+", n)")
}

func (g *generator) integer() string {
	return g.expand(5, g.counter(), "i", "j", "n", "3", "(#I + #I)", "mod(#I * #I, 13)", "min(#I, #I)", "(#C)", "int(mod(#S, 9))",
		"(#C ? #I : #I)", "mirror_ext(#I, 4)", "bytes[0]")
}

func (g *generator) scalar() string {
	templates := []string{"t", "s", "1.5", "u[#X]", "v[#X]", "v[#X]", "A[mod(abs(#I), size(A, 0)), #X]", "B[#X, #X]", "B[[#X, #X]]", "p[mod(abs(#I), 3)]",
		"(#S + #S)", "(#S * #S)", "(#S / 4)", "max(#S, #S)", "abs(#S)", "(#C ? #S : #I)", "#I", "dq(#S)", "dotprod(p, c)"}
	if !g.inKernel {
		templates = append(templates, "sum(q(#V))", "sum(q(#M))", "max(#V)", "median(q(#V))", "sort([#S, #S, t, 0 / 0, -1])[1]", "blend(#S, #S)")
	}
	return g.expand(3, templates...)
}

func (g *generator) condition() string {
	return g.expand(2, "i < j", g.counter()+" > 1", "#S < #S", "#I == #I", "(#C && #C)", "(#C || #C)", "!(#C)")
}

func (g *generator) vector() string {
	return g.expand(3, "u", "v", "w", "(#V + #V)", "(#V .* #S)", "(#V > #V)", "v[n-1..-1..0]", "v[1..n]", "u[-r..n-1-r]", "A[0, :]", "(0..n-1)",
		"blend(#V, #V)", "v[abs(q(#V))]", "copy(#V)", "ones(n)", "bytes", "sum(q(#M), 0)", "cumsum(q(#V))", "sort(q(#V))", "(#C ? #V : 1.0 * #V)",
		"transpose(sum(q(transpose(#M)), 1))", "circshift(#V, [0, #I])", "(#V)[n-1..-1..0]", "horzcat(#V, #V)[1..n]", "sum(q(#K), 0)[0, :, 1]")
}

func (g *generator) matrix() string {
	return g.expand(3, "A", "B", "T", "(#M - #M)", "(#M .* #V)", "(#M + A[:, 0])", "min(#M, #S)", "B[:, 1..n]", "B[-1..size(B, 0)-2, :]",
		"transpose(transpose(#M))", "reshape(#M, size(A))", "zeros(size(A))", "(q(A * transpose(B)) * q(#M))",
		"(#M + repmat(#V, [size(A, 0), 1]))", "repmat(sum(q(#M), 1), [1, n])", "repmat(#M, [2, 2])[1..size(A, 0), 1..n]", "circshift(#M, [#I, r])",
		"cumsum(q(#M), 0)", "cumsum(q(#M), 1)", "vertcat(#M, #M)[1..size(A, 0), :]", "(#M)[size(A, 0)-1..-1..0, :]", "copy(#M)",
		"sum(q(#K), 2)", "(#K)[:, :, 1]", "(#M + sum(q(#K), 1)[:, 0, 1])", "reshape(transpose(#M), size(A))", "(#M + sum(q(#K), 0)[:, :, 0])",
		"(q(#M)[:, 0] * q(#V))", "(q(#M)[:, [0, 0]] * q(#M)[[0, 1], :])")
}

// cube returns an expression with the rows and columns of the mats, and a few layers.
func (g *generator) cube() string {
	return g.expand(2, "(#M .* reshape([1, 2, 3], [1, 1, 3]))", "(A + reshape(0..5 * r, [1, 1, 5 * r + 1]))", "repmat(#M, [1, 1, 2])",
		"cumsum(q(#K), 0)", "cumsum(q(#K), 1)", "cumsum(q(#K), 2)", "circshift(#K, [1, -1, 1])",
		"reshape(reshape(q(#K)[:, :, 0..1], [numel(A), 2]) * [[1, 2, 0], [3, -1, 1]], [size(A, 0), n, 3])",
		"shuffledims(cumsum(q(shuffledims(#K, [2, 0, 1])), 1), [1, 2, 0])", "shuffledims(cumsum(q(shuffledims(#K, [1, 0, 2])), 1), [1, 0, 2])")
}

func (g *generator) statement() {
	switch kind := g.IntN(12); {
	case len(g.counters) >= 3 || kind < 5 && len(g.counters) > 0:
		g.line("%s", g.assignment())
	case kind < 7:
		g.loop()
	case kind == 7:
		g.line("if %s", g.condition())
		g.block("")
		g.line("else")
		g.block("")
		g.line("endif")
	case kind == 10 && len(g.counters) > 0 && !g.inKernel:
		g.line("if %s\nnote = object(); note.i = i; %s", g.condition(), g.assignment()) // only the interpreter can
		g.line("%s\nendif", g.pick("", "", "break", "continue", "if i > j; return; endif"))
	case kind == 8 && !g.inKernel:
		g.launch()
	case kind == 9 && len(g.counters) > 0 && g.counters[len(g.counters)-1] != "pos":
		g.line("if %s; %s; endif", g.condition(), g.pick("break", "continue"))
	default:
		g.line("%s", g.assignment())
	}
}

func (g *generator) assignment() string {
	templates := []string{"i = mod(#I, 19)", "j = mod(j + #I, 7)", "s += dq(#S)", "t = dq(#S)", "t = max(t, dq(#S))", "if #C; i = 3; endif", "if #C; j = -4; endif", "[i, j] = [j, i]"}
	if g.inKernel {
		return g.expand(1, append(templates, "c = [dq(#S), t, 1.0]", "c = dq(c + p)",
			"h = zeros(7); for a = 0..n-1; h[dq(#S + a)] += a; g = h; h[mod(a, 7)] = g[dq(#S)] + 1; end; t = dq(dotprod(h, 1..7))",
			"h = [t, 4, s, 9, 1, #S]; for a = 1..5; b = a; while b > 0 && h[b-1] > h[b]; [h[b], h[b-1]] = [h[b-1], h[b]]; b -= 1; end; end; t = dq(h[2])",
			"h = zeros(40); for a = 0..n-1; if #C; h[a + i] = #S; endif; end; t = dq(h[dq(#S)] + h[n])")...)
	}
	return g.expand(1, append(templates, "u[#X] = q(#S)", "u[#X] = q(#S)", "v[#X] += q(#S)", "v[#X] += q(#S)", "A[0, #X] = q(#S)", "B[#X, #X] -= q(#S)",
		"bytes[mod(abs(#I), max(n, 1))] = 20 * q(#S)", "p[mod(abs(#I), 3)] = q(#S)", "p = q(p + c)", "c = p", "c += 1", "c = bump(p, mod(#I, 5))",
		"w = q(#V)", "w += q(#V)", "[u, w] = [w, u]", "u[:] = q(#V)", "v[1..n] = q(#V)", "u[n-1..-1..0] += q(#V)", "v[abs(q(#V))] = q(#V)", "bytes[:] = q(#V)",
		"T = q(#M)", "T = A", "A[:, :] = q(#M)", "B[0, :] = q(#V)", "B[:, 1..n] -= q(#M)", "T += q(#S)",
		"for a = -1..1; for b = 0..r; T += q(circshift(#M, [a, b])); end; end", "for a = 0..2; w = max(w, q(#V) - a); end",
		"for a = 0..n-1; t = sum(q(T)); s = sum(q(T .* A)); T = q(T + A + t); end", "for a = 1..n; C = q(T + a); if #C; break; endif; T = C; end",
		"for a = 0..1; w -= q(#V + #S); end", "T = zeros(size(A)); T[1..size(T, 0)-1, 0..n-1-r] = q(#M)[1..size(T, 0)-1, r..n-1]",
		"T = zeros(size(A)); T[0, :] = q(#V); T[1..size(T, 0)-1, :] = q(#M)[1..size(T, 0)-1, :]",
		"C = q(#K); C[:, :, 0] = C[:, :, 1] + q(#M); C[:, :, 1] += 1; T = sum(C, 2)",
		"T = copy(A); T[1..size(T, 0)-2, r..n-2] = q(#M)[1..size(T, 0)-2, r..n-2]", "T = q(#M); w = q(#V); A[:, :] = q(T - #M)", "T = q(sum(q(#K), 2))",
		"try; u[#X] = 1; for k = 0..n-1; v[k] = k; u[2 * k] += 1; end; catch; s += 1; end", "print #I, q(#S) + 0",
		"T = zeros(size(A)); for b = 0..size(T, 1)-1; for a = 0..size(T, 0)-1; T[a, b] = q(A[a, b] + a - 2 * b); end; end")...)
}

func (g *generator) block(counter string) {
	if counter != "" {
		g.counters = append(g.counters, counter)
		defer func() { g.counters = g.counters[:len(g.counters)-1] }()
	}
	for range 1 + g.IntN(2) {
		g.statement()
	}
}

func (g *generator) loop() {
	k := fmt.Sprint("k", len(g.counters))
	switch {
	case len(g.counters) >= g.longLoops:
		g.line("for %s = %s", k, g.pick("0..2", "-r..r", "0..mod("+g.counter()+", 4)"))
	case g.IntN(12) == 0 && !g.inKernel:
		g.line("for %s = int(abs(q(v)))", k)
	case g.IntN(6) == 0:
		g.line("%s = -1\nwhile %[1]s < %s\n%[1]s += 1", k, g.pick("2", "n - 1"))
	default:
		g.line("for %s = %s", k, g.pick("0..n-1", "0..n-1", "0..n-1", "1..n-2", "0..2", "-r..r", "n-1..-1..0", "0..2..n-1", "0..mod("+g.counter()+", 4)"))
	}
	g.block(k)
	g.line("end")
}

func (g *generator) launch() {
	name := fmt.Sprint("kernel", g.text.Len())
	g.line("function [] = __kernel__ %s(out, tally : vec'circular, pos : int)", name)
	g.inKernel = true
	g.block("pos")
	g.counters = append(g.counters, "pos")
	g.line("out[pos] = dq(%s)\ntally[%s] += pos", g.scalar(), g.integer())
	g.line("%s", g.expand(1, "", "if #C; out[pos] = t; endif", "if #C; out[pos] += 1; elseif #C; out[pos] = 2; t = out[pos]; else; out[pos] = s; endif",
		"i = #I * pos; out[pos] += dq(v[i] - v[i + 1] + B[j, i + 2] * B[j, i + 3])"))
	g.counters, g.inKernel = g.counters[:len(g.counters)-1], false
	g.line("end\nfresh = zeros(n); counts = zeros(3)\n%s(size(u), fresh, counts, %s)", g.pick("parallel_do", "serial_do"), name)
	g.line("w = fresh; p = q(counts)")
}
