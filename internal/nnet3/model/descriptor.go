package model

import (
	"fmt"
	"strconv"
	"strings"
)

// DescriptorKind is the operator of a descriptor.
type DescriptorKind uint8

// The operators. In normal form those from Sum to Const stand outside the others, and each of the others
// selects one row of one node.
const (
	Sum       DescriptorKind = iota // Args[0] + Args[1]
	Failover                        // Args[0] if it is computable, and otherwise Args[1]
	IfDefined                       // Args[0] if it is computable, and otherwise zeros
	Const                           // Dim copies of Value
	Offset                          // Args[0] at t+T and x+X
	Switch                          // Args[t mod len(Args)]
	Round                           // Args[0] at t rounded down to a multiple of T
	ReplaceT                        // Args[0] at t = T
	ReplaceX                        // Args[0] at x = X
	Ref                             // Value times the row of Node
)

// Descriptor says where Dim columns of a node's input come from, at frame t and spare coordinate x.
type Descriptor struct {
	Kind  DescriptorKind
	Dim   int
	Args  []*Descriptor
	Node  *Node
	T, X  int
	Value float32
}

func (d *Descriptor) modulus() int {
	switch d.Kind {
	case Round:
		return d.T
	case ReplaceT, ReplaceX:
		return 1
	}
	modulus := 1
	if d.Kind == Switch {
		modulus = len(d.Args)
	}
	for _, arg := range d.Args {
		modulus = LCM(modulus, arg.modulus())
	}
	return modulus
}

func (d *Descriptor) period() int {
	period := d.modulus()
	for _, arg := range d.Args {
		period = LCM(period, arg.period())
	}
	return period
}

// String writes the descriptor as Kaldi does.
func (d *Descriptor) String() string {
	value := strconv.FormatFloat(float64(d.Value), 'g', 6, 32)
	switch d.Kind {
	case Const:
		return fmt.Sprintf("Const(%s, %d)", value, d.Dim)
	case Offset:
		if d.X != 0 {
			return fmt.Sprintf("Offset(%s, %d, %d)", d.Args[0], d.T, d.X)
		}
		return fmt.Sprintf("Offset(%s, %d)", d.Args[0], d.T)
	case Round:
		return fmt.Sprintf("Round(%s, %d)", d.Args[0], d.T)
	case ReplaceT:
		return fmt.Sprintf("ReplaceIndex(%s, t, %d)", d.Args[0], d.T)
	case ReplaceX:
		return fmt.Sprintf("ReplaceIndex(%s, x, %d)", d.Args[0], d.X)
	case Ref:
		if d.Value != 1 {
			return fmt.Sprintf("Scale(%s, %s)", value, d.Node.Name)
		}
		return d.Node.Name
	}
	args := make([]string, len(d.Args))
	for i, arg := range d.Args {
		args[i] = arg.String()
	}
	names := [...]string{Sum: "Sum", Failover: "Failover", IfDefined: "IfDefined", Switch: "Switch"}
	return names[d.Kind] + "(" + strings.Join(args, ", ") + ")"
}
