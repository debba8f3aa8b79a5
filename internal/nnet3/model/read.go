package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/source"
)

// The limits of a model, far above those of any recipe.
const (
	MaxDim     = 1 << 20 // columns of a node
	MaxOffset  = 1 << 16 // frames in one offset, period or modulus
	maxNodes   = 100_000
	maxConfig  = 1 << 26
	maxFields  = 100 // of a component
	maxNesting = 100 // of descriptors and composites
	// maxColumns bounds the widths of all components together, for each of which a vector may be made.
	maxColumns = 1 << 23
)

// Load reads a raw or an acoustic model from an input name, which may be a pipe. With mapped set, the weights of
// a regular file are not copied: see kaldiio.Input.Map.
func Load(files *kaldiio.Files, name string, mapped bool) (net *Net, err error) {
	err = files.Read(name, func(in *kaldiio.Input) error {
		if mapped {
			in.Map()
		}
		net, err = read(name, in.Reader)
		if err == nil {
			files.WarnOf(in.Close()) // as Kaldi does, once the whole model has come
		}
		return err
	})
	return net, unreadable(name, err)
}

// Parse reads a model from memory, to which its weights may refer.
func Parse(name string, data []byte) (*Net, error) {
	net, err := read(name, kaldiio.FromBytes(data))
	return net, unreadable(name, err)
}

func unreadable(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the model %q: %w", name, err)
}

type reader struct {
	*kaldiio.Reader
	types   []componentType
	columns int
}

func read(name string, in *kaldiio.Reader) (*Net, error) {
	r := &reader{Reader: in, types: componentTypes()}
	r.Begin()
	net := &Net{}
	switch first := r.Token(); first {
	case "<TransitionModel>":
		net.Acoustic = true
		r.skipTransitionModel()
		r.Expect("<Nnet3>")
	case "<Nnet3>":
	default:
		r.Failf("this is not an nnet3 model: it starts with %s", kaldiio.Quote(first))
	}
	net.Config = source.NewFile(name, r.config())
	r.Expect("<NumComponents>")
	for range r.count() {
		r.Expect("<ComponentName>")
		name := r.Token()
		if r.Err() != nil {
			break
		}
		component, err := r.component(0)
		if err != nil {
			return nil, fmt.Errorf("component %s: %w", kaldiio.Quote(name), err)
		}
		component.Name, net.Components = name, append(net.Components, component)
	}
	r.Expect("</Nnet3>")
	if net.Acoustic {
		r.Expect("<LeftContext>")
		r.Int()
		r.Expect("<RightContext>")
		r.Int()
		r.Expect("<Priors>")
		net.Priors = r.Vector()
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if err := net.buildGraph(); err != nil {
		return nil, err
	}
	if count := net.untrained(); count > 0 {
		net.Warnings = append(net.Warnings, fmt.Sprintf("the model %q is untrained: %d of its batch norms have no statistics, and take mean 0 and variance 1", name, count))
	}
	return net, nil
}

// untrained counts the batch norms without statistics that the output depends on.
func (n *Net) untrained() (count int) {
	seen := map[*Node]bool{nil: true}
	for pending := []*Descriptor{{Node: n.Node("output")}}; len(pending) > 0; pending = pending[1:] {
		node := pending[0].Node
		if pending = append(pending, pending[0].Args...); seen[node] {
			continue
		}
		seen[node], pending = true, append(append(pending, node.Input...), &Descriptor{Node: node.Source})
		if c := node.Component; c != nil && c.kind.name == "BatchNorm" && c.fields.number("Count") == 0 {
			count++
		}
	}
	return count
}

func (r *reader) count() int {
	n := r.Int()
	if n < 0 || n > maxNodes {
		r.Failf("the number of components is %d, which is not from 0 to %d", n, maxNodes)
		return 0
	}
	return n
}

// config returns the lines that define the nodes. They follow one that stands for <Nnet3>, so that their numbers
// are those of a raw model as text.
func (r *reader) config() string {
	var text strings.Builder
	text.WriteString("<Nnet3>\n")
	r.Line()
	for lines := 0; ; lines++ {
		if r.Has("<NumComponents>") {
			break
		}
		line, ok := r.Line()
		if !ok {
			break
		}
		if lines == maxNodes || text.Len() > maxConfig {
			r.Failf("the model has more than %d nodes, or %d bytes of them", maxNodes, maxConfig)
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

func (r *reader) component(depth int) (*Component, error) {
	opening := r.Token()
	if r.Err() != nil {
		return nil, r.Err()
	}
	index := slices.IndexFunc(r.types, func(t componentType) bool { return opening == "<"+t.name+"Component>" })
	if index < 0 {
		r.Failf("unknown component type %s", kaldiio.Quote(opening))
		return nil, r.Err()
	}
	c := &Component{Type: opening[1 : len(opening)-1], kind: &r.types[index]}
	b := &builder{}
	// Some old files close a component with its opening tag.
	for token := r.Token(); token != opening && token != "</"+opening[1:] && r.Err() == nil; token = r.Token() {
		tag := strings.TrimSuffix(strings.TrimPrefix(token, "<"), ">")
		kind := kindOf(c.kind.name, tag)
		if kind == unknownField || len(tag)+2 != len(token) || len(b.fields) == maxFields {
			r.Failf("unexpected %s in a %s", kaldiio.Quote(token), c.Type)
		}
		if tag != "NumComponents" {
			b.fields = append(b.fields, readField(r.Reader, tag, kind))
			continue
		}
		if depth == maxNesting {
			r.Failf("components are nested more than %d deep", maxNesting)
		}
		for range r.count() {
			part, err := r.component(depth + 1)
			if err != nil {
				return nil, err
			}
			b.parts = append(b.parts, part)
		}
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	c.Op, c.InputDim, c.OutputDim = c.kind.build(b)
	c.fields, c.parts = b.fields, b.parts
	r.columns += c.OutputDim
	b.check(c.OutputDim > 0, "it has no output")
	b.product(max(c.InputDim, c.OutputDim))
	b.check(r.columns <= maxColumns, "the model's components have more than %d columns in all", maxColumns)
	if b.err != nil {
		r.Failf("%w", b.err)
	}
	return c, r.Err()
}

// skipTransitionModel passes over what only a decoder needs.
func (r *reader) skipTransitionModel() {
	r.Expect("<Topology>")
	if r.Binary {
		r.skipBinaryTopology()
		r.Expect("</Topology>")
	} else {
		for r.Token() != "</Topology>" && r.Err() == nil {
			continue
		}
	}
	width, list := 3, r.Token()
	if list == "<Tuples>" {
		width = 4
	} else if list != "<Triples>" {
		r.Failf("expected <Triples> or <Tuples>, found %s", kaldiio.Quote(list))
		return
	}
	r.repeat(r.Int()*width, func() { r.Int() })
	r.Expect("</" + list[1:])
	r.Expect("<LogProbs>")
	r.Vector()
	r.Expect("</LogProbs>")
	r.Expect("</TransitionModel>")
}

func (r *reader) skipBinaryTopology() {
	r.Ints(1)
	r.Ints(1)
	entries, classes := r.Int(), 1
	if entries == -1 {
		entries, classes = r.Int(), 2
	}
	r.repeat(entries, func() {
		r.repeat(r.Int(), func() {
			r.repeat(classes, func() { r.Int() })
			r.repeat(r.Int(), func() { r.Int(); r.Real() })
		})
	})
}

func (r *reader) repeat(count int, step func()) {
	for i := 0; i < count && r.Err() == nil; i++ {
		step()
	}
}
