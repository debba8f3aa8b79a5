package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// dice draws the choices of one trial.
type dice struct{ *rand.Rand }

// between includes both ends.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }
func (d dice) oneIn(n int) bool          { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// value is a descriptor with its width.
type value struct {
	text string
	dim  int
}

func (v value) String() string { return v.text }

// network is a config for nnet3-init that grows a layer at a time.
type network struct {
	dice
	config  strings.Builder
	names   int
	layers  []value // their last nodes, which later layers may read
	ivector int
	// pooled says that an x-vector's pooling has been passed, after which there is only frame 0.
	pooled bool
}

func (n *network) printf(format string, args ...any) { fmt.Fprintf(&n.config, format+"\n", args...) }

func (n *network) newName() string {
	n.names++
	return fmt.Sprint(pick(n.dice, "n", "layer.", "a-b_"), n.names)
}

// define adds a component, and a node with the same name.
func (n *network) define(name, kind string, input any, dim int, options string, args ...any) value {
	n.printf("component name=%s type=%sComponent %s", name, kind, fmt.Sprintf(options, args...))
	n.printf("component-node name=%s component=%[1]s input=%v", name, input)
	return value{name, dim}
}

func (n *network) add(kind string, input any, dim int, options string, args ...any) value {
	return n.define(n.newName(), kind, input, dim, options, args...)
}

func (n *network) columns(of value, offset, dim int) value {
	name := n.newName()
	n.printf("dim-range-node name=%s input-node=%s dim-offset=%d dim=%d", name, of, offset, dim)
	return value{name, dim}
}

func (n *network) width() int {
	return pick(n.dice, n.between(1, 9), n.between(8, 40), 16*n.between(1, 5))
}

func (n *network) latest() value { return n.layers[len(n.layers)-1] }

func appended(parts ...value) (all value) {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i], all.dim = part.text, all.dim+part.dim
	}
	all.text = "Append(" + strings.Join(texts, ", ") + ")"
	return all
}

func call(dim int, format string, args ...any) value { return value{fmt.Sprintf(format, args...), dim} }

// row returns a descriptor that selects one row of a node.
func (n *network) row(node value, depth int) value {
	if depth == 0 || n.pooled {
		return node
	}
	switch inner := n.row(node, n.IntN(depth)); n.IntN(12) {
	case 0:
		return call(node.dim, "Round(%s, %d)", inner, n.between(2, 3))
	case 1:
		return call(node.dim, "Switch(%s, %s)", inner, n.row(node, depth-1))
	case 2:
		return call(node.dim, "ReplaceIndex(Offset(%s, %d, 1), x, -1)", inner, n.between(-1, 1))
	default:
		return call(node.dim, "Offset(%s, %d)", inner, pick(n.dice, -3, -2, -1, 0, 1, 2, 3))
	}
}

// term returns a descriptor as wide as a node, which needs some row of it.
func (n *network) term(node value) value {
	other := node
	for _, layer := range n.layers {
		if layer.dim == node.dim && n.oneIn(2) {
			other = layer
		}
	}
	a, b := n.row(node, 2), n.row(other, 2)
	switch n.IntN(14) {
	case 0:
		return call(node.dim, "Sum(%s, %s, %s)", a, b, n.row(node, 1))
	case 1:
		return call(node.dim, "Sum(%s, IfDefined(%s))", a, b)
	case 2:
		return call(node.dim, "Failover(%s, %s)", b, a)
	case 3:
		return call(node.dim, "Sum(%s, Const(%.2f, %d))", a, n.NormFloat64(), node.dim)
	case 4:
		return call(node.dim, "Scale(%.2f, %s)", n.NormFloat64(), node)
	case 5:
		return n.offset(call(node.dim, "Sum(%s, %s)", a, b))
	}
	return a
}

func (n *network) offset(v value) value {
	if n.pooled || strings.Contains(v.text, "Const") { // which Kaldi cannot offset
		return v
	}
	return call(v.dim, "Offset(%s, %d)", v, n.between(-2, 2))
}

// input returns a descriptor that reads the latest layer, and perhaps others.
func (n *network) input() value {
	parts := []value{n.term(n.latest())}
	for range n.IntN(3) {
		switch node := pick(n.dice, append(n.layers, n.latest(), n.latest())...); n.IntN(10) {
		case 0:
			parts = append(parts, call(2*node.dim, "IfDefined(%s)", appended(n.row(node, 1), n.row(node, 1))))
		case 1:
			parts = append(parts, call(2, "Const(%.2f, 2)", n.NormFloat64()))
		case 2:
			offset := n.IntN(node.dim)
			parts = append(parts, n.row(n.columns(n.add("NoOp", node, node.dim, "dim=%d", node.dim), offset, n.between(1, node.dim-offset)), 1))
		default:
			parts = append(parts, n.term(node))
		}
	}
	if n.ivector > 0 && (len(n.layers) == 1 || n.oneIn(6)) {
		return appended(append(parts, value{"ReplaceIndex(ivector, t, 0)", n.ivector})...)
	}
	if n.oneIn(8) {
		return n.offset(appended(parts...))
	}
	return appended(parts...)
}

func (n *network) affine(input value, dim int) value {
	kind := pick(n.dice, "Affine", "NaturalGradientAffine", "NaturalGradientAffine", "FixedAffine", "Linear")
	if kind == "FixedAffine" { // whose random weights are not scaled down
		wide := n.add(kind, input, dim, "input-dim=%d output-dim=%d", input.dim, dim)
		return n.add("Dropout", wide, dim, "dim=%d dropout-proportion=0.8", dim)
	}
	return n.add(kind, input, dim, "input-dim=%d output-dim=%d", input.dim, dim)
}

// projected returns a new node of a given width.
func (n *network) projected(dim int) value { return n.affine(n.input(), dim) }

// stack adds layers. Each ends in a component that is not affine, since Kaldi merges a scaled affine layer wrongly.
func (n *network) stack(count int) {
	for range count {
		kinds := rowLayers()
		if !n.pooled && n.oneIn(2) {
			kinds = timeLayers()
		}
		last := pick(n.dice, kinds...)(n)
		for range n.IntN(3) {
			last = n.elementwise(last)
		}
		n.layers = append(n.layers, n.activation(last))
	}
}

// randomNetwork returns a config, and the width of its output.
func randomNetwork(d dice, features, ivector int, xvector bool) (config string, outputs int) {
	n := &network{dice: d, ivector: ivector, layers: []value{{"input", features}}}
	if n.printf("input-node name=input dim=%d", features); ivector > 0 {
		n.printf("input-node name=ivector dim=%d", ivector)
	}
	n.stack(n.between(1, 4))
	if xvector {
		n.layers, n.pooled = []value{n.statistics(n.latest(), 1, 0, 10000)}, true
		n.stack(n.IntN(3))
	}
	if n.oneIn(4) {
		n.printf("output-node name=output-xent input=%s objective=quadratic", n.projected(n.width()))
	}
	output := n.input()
	if !n.oneIn(4) {
		output = n.affine(output, n.width())
	}
	if n.oneIn(3) {
		output = n.add("LogSoftmax", output, output.dim, "dim=%d", output.dim)
	}
	n.printf("output-node name=output input=%s", output)
	return n.config.String(), output.dim
}
