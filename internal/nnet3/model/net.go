// Package model reads Kaldi's nnet3 models as plain data: a graph of nodes, the descriptors that join them, and
// components with their weights.
//
// Kaldi's forty-odd component types come down to the operations in op.go, with everything that only training uses
// left out. A Net that Load returns is checked: names are resolved, descriptors are in normal form, and all
// dimensions agree. It is never changed afterwards, so it is safe for concurrent use.
package model

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/source"
)

// Matrix is a matrix of weights, with a row for each output.
type Matrix = kaldiio.Matrix

// Net is a network.
type Net struct {
	// Config has the model's name, and as its text the lines that define the nodes.
	Config     *source.File
	Nodes      []*Node      // in the file's order, which need not be that of evaluation
	Components []*Component // in the file's order
	// Acoustic says that the file was an acoustic model (.mdl), whose Priors may yet be empty.
	Acoustic bool
	Priors   []float32
	// Warnings say what is doubtful about the model.
	Warnings []string
}

// NodeKind says what a node is.
type NodeKind uint8

// The kinds of node.
const (
	InputNode NodeKind = iota
	ComponentNode
	DimRangeNode
	OutputNode
)

// Node is a named value, with one row of Dim columns for each frame.
type Node struct {
	Kind  NodeKind
	Name  string
	Index int         // in Net.Nodes
	Span  source.Span // its line in Net.Config
	Dim   int

	// Input is what a component node or an output node reads: these parts, side by side.
	Input []*Descriptor
	// Component is that of a component node. Nodes may share one.
	Component *Component
	// Source and DimOffset say whose columns a dim-range node is, and from which one on.
	Source    *Node
	DimOffset int
	// Objective is that of an output node: linear or quadratic.
	Objective string
}

// Component is a function with its parameters.
type Component struct {
	Name                string // empty inside a Composite
	Type                string // Kaldi's name for it, such as TdnnComponent
	InputDim, OutputDim int    // InputDim is 0 if the input is never read
	Op                  Op

	kind   *componentType
	fields fields
	parts  []*Component // of a composite, as the file nests them
}

// Node returns the node with a name, or nil.
func (n *Net) Node(name string) *Node {
	for _, node := range n.Nodes {
		if node.Name == name {
			return node
		}
	}
	return nil
}

// InputDim returns the width of an input node, or 0 if there is none with that name.
func (n *Net) InputDim(name string) int {
	if node := n.Node(name); node != nil && node.Kind == InputNode {
		return node.Dim
	}
	return 0
}

// IsSimple reports whether the net has an output called output, an input called input, and no other input but
// one called ivector.
func (n *Net) IsSimple() bool {
	for _, node := range n.Nodes {
		if node.Kind == InputNode && node.Name != "input" && node.Name != "ivector" {
			return false
		}
	}
	output := n.Node("output")
	return output != nil && output.Kind == OutputNode && n.InputDim("input") > 0
}

// WithOutput returns a net whose output is the value of any node. The two share everything else.
func (n *Net) WithOutput(name string) (*Net, error) {
	node, old := n.Node(name), n.Node("output")
	switch {
	case node == nil:
		return nil, n.noNode(name)
	case old != nil && old.Kind != OutputNode:
		return nil, fmt.Errorf("the node output of the model %q is not an output-node", n.Config.Name)
	case node == old:
		return n, nil
	}
	output := &Node{Kind: OutputNode, Name: "output", Index: len(n.Nodes), Span: node.Span, Dim: node.Dim, Input: node.Input, Objective: "linear"}
	if node.Kind != OutputNode {
		output.Input = []*Descriptor{{Kind: Ref, Node: node, Dim: node.Dim, Value: 1}}
	}
	changed := *n
	changed.Nodes, changed.Acoustic, changed.Priors = append(slices.Clone(n.Nodes), output), false, nil
	if old != nil {
		output.Index, changed.Nodes[old.Index] = old.Index, output
		changed.Nodes = changed.Nodes[:len(n.Nodes)]
	}
	return &changed, nil
}

func (n *Net) noNode(name string) error {
	names := make([]string, len(n.Nodes))
	for i, node := range n.Nodes {
		names[i] = node.Name
	}
	if similar := source.Suggest(name, names); similar != "" {
		return fmt.Errorf("the model %q has no node %q; did you mean %q?", n.Config.Name, name, similar)
	}
	return fmt.Errorf("the model %q has no node %q", n.Config.Name, name)
}

// Matrices lists the weights of all matrix products.
func (n *Net) Matrices() []Matrix { return appendMatrices(nil, n.Components) }

func appendMatrices(list []Matrix, components []*Component) []Matrix {
	for _, c := range components {
		switch op := c.Op.(type) {
		case Affine:
			list = append(list, op.Weights)
		case BlockAffine:
			list = append(list, op.Weights)
		case Convolution:
			list = append(list, op.Weights)
		case GRU:
			list = append(list, op.Weights)
		case Composite:
			list = appendMatrices(list, op.Parts)
		}
	}
	return list
}

// Multiplications returns about how many the matrix products take for one frame.
func (n *Net) Multiplications() (count int) {
	for _, node := range n.Nodes {
		if node.Component == nil {
			continue
		}
		uses := 1
		if op, ok := node.Component.Op.(Convolution); ok {
			uses = op.HeightOut
		}
		for _, m := range appendMatrices(nil, []*Component{node.Component}) {
			count += uses * len(m.Data)
		}
	}
	return count
}

// Period returns the frames after which all descriptors repeat. It is a multiple of Modulus.
func (n *Net) Period() int { return n.repeatsAfter((*Descriptor).period) }

// Modulus is Kaldi's figure for the period, which overlooks what lies under a Round or a ReplaceIndex.
func (n *Net) Modulus() int { return n.repeatsAfter((*Descriptor).modulus) }

func (n *Net) repeatsAfter(frames func(*Descriptor) int) int {
	common := 1
	for _, node := range n.Nodes {
		for _, part := range node.Input {
			common = LCM(common, frames(part))
		}
	}
	return common
}

// LCM returns the least common multiple of two positive numbers.
func LCM(a, b int) int {
	x, y := a, b
	for y != 0 {
		x, y = y, x%y
	}
	return a / x * b
}
