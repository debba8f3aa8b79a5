// Package model reads Kaldi's nnet3 models as plain data: a graph of nodes, the descriptors that join them, and
// components with their weights.
//
// Kaldi's forty-odd component types come down to the operations in op.go, with everything that only training uses
// left out. A Net that Load returns is checked: names are resolved, descriptors are in normal form, and all
// dimensions agree. It is never changed afterwards, so it is safe for concurrent use.
package model

import (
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

// Modulus returns the period in time of the net's structure, counting nodes that no output needs too.
func (n *Net) Modulus() int {
	modulus := 1
	for _, node := range n.Nodes {
		for _, part := range node.Input {
			modulus = LCM(modulus, part.modulus())
		}
	}
	return modulus
}

// LCM returns the least common multiple of two positive numbers.
func LCM(a, b int) int {
	x, y := a, b
	for y != 0 {
		x, y = y, x%y
	}
	return a / x * b
}
