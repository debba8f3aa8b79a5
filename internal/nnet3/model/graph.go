package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/source"
)

// configLine is the key=value fields of a line. Taking one removes it, so that strangers are left over.
type configLine map[string]string

// parseLine takes a line apart. A value runs up to the last blank before the next =, unless it is quoted.
func parseLine(text string) (keyword string, line configLine, err error) {
	text = strings.ReplaceAll(text, "\t", " ")
	keyword, rest, _ := strings.Cut(text, " ")
	line = configLine{}
	for rest = strings.TrimSpace(rest); rest != ""; rest = strings.TrimSpace(rest) {
		key, value, found := strings.Cut(rest, "=")
		if _, twice := line[key]; !found || !isName(key) || twice {
			return "", nil, fmt.Errorf("expected a new key=value, found %s", kaldiio.Quote(rest))
		}
		rest = ""
		if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
			if value, rest, found = strings.Cut(value[1:], value[:1]); !found {
				return "", nil, fmt.Errorf("the quote after %s= is not closed", key)
			}
		} else if next := strings.IndexByte(value, '='); next >= 0 {
			if blank := strings.LastIndexByte(value[:next], ' '); blank >= 0 {
				value, rest = value[:blank], value[blank:]
			}
		}
		line[key] = strings.TrimSpace(value)
	}
	return keyword, line, nil
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '-'
}

func isName(word string) bool {
	return word != "" && word[0] >= 'A' && !slices.ContainsFunc([]byte(word), func(c byte) bool { return !isNameByte(c) })
}

func (l configLine) take(key string) (string, error) {
	value, found := l[key]
	if !found {
		return "", fmt.Errorf("%s= is missing", key)
	}
	delete(l, key)
	return value, nil
}

func (l configLine) takeInt(key string, least int) (int, error) {
	value, err := l.take(key)
	if err != nil {
		return 0, err
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < least || n > MaxDim {
		return 0, fmt.Errorf("%s= is %s, not an integer from %d to %d", key, kaldiio.Quote(value), least, MaxDim)
	}
	return n, nil
}

// graph builds the nodes of a net in two passes, since a line may name a node that comes later.
type graph struct {
	nodes      map[string]*Node
	components map[string]*Component
	terms      int // in all descriptors so far
	period     int // of those, to keep it within bounds
}

func (n *Net) buildGraph() error {
	g := &graph{nodes: map[string]*Node{}, components: map[string]*Component{}, period: 1}
	for _, c := range n.Components {
		if g.components[c.Name] != nil {
			return fmt.Errorf("two components are called %s", kaldiio.Quote(c.Name))
		}
		g.components[c.Name] = c
	}
	var lines []configLine
	end := 0
	for text := range strings.Lines(n.Config.Text) {
		start := end
		end += len(text)
		text, _, _ = strings.Cut(text, "#")
		if strings.TrimSpace(text) == "" || start == 0 {
			continue
		}
		node := &Node{Index: len(n.Nodes), Span: source.Span{File: n.Config, Start: int32(start), End: int32(end - 1)}}
		line, err := g.declare(node, strings.TrimSpace(text))
		if err != nil {
			return node.blame(err)
		}
		n.Nodes, lines = append(n.Nodes, node), append(lines, line)
	}
	for i, node := range n.Nodes {
		if err := g.connect(node, lines[i]); err != nil {
			return node.blame(err)
		}
	}
	if len(n.Priors) > 0 && n.Node("output") != nil && len(n.Priors) != n.Node("output").Dim {
		return fmt.Errorf("there are %d priors for an output of %d columns", len(n.Priors), n.Node("output").Dim)
	}
	return nil
}

func (n *Node) blame(err error) error {
	if n.Name != "" {
		err = fmt.Errorf("node %s: %w", n.Name, err)
	}
	line, _ := n.Span.Position()
	return fmt.Errorf("line %d: %w", line, err)
}

// declare gives a node its name, its kind and, unless it is an output, its width.
func (g *graph) declare(node *Node, text string) (configLine, error) {
	keyword, line, err := parseLine(text)
	if err != nil {
		return nil, err
	}
	kind := slices.Index(nodeKeywords(), keyword)
	if kind < 0 {
		return nil, fmt.Errorf("expected a kind of node, found %s", kaldiio.Quote(keyword))
	}
	name, err := line.take("name")
	switch {
	case err != nil:
		return nil, err
	case !isName(name):
		return nil, fmt.Errorf("%s is not a valid name", kaldiio.Quote(name))
	case g.nodes[name] != nil:
		return nil, fmt.Errorf("two nodes are called %s", name)
	}
	node.Kind, node.Name, g.nodes[name] = NodeKind(kind), name, node
	switch node.Kind {
	case InputNode, DimRangeNode:
		node.Dim, err = line.takeInt("dim", 1)
	case ComponentNode:
		if name, err = line.take("component"); err != nil {
			return nil, err
		}
		if node.Component = g.components[name]; node.Component == nil {
			return nil, fmt.Errorf("there is no component %s", kaldiio.Quote(name))
		}
		node.Dim = node.Component.OutputDim
	case OutputNode:
		if node.Objective, _ = line.take("objective"); node.Objective == "" {
			node.Objective = "linear"
		}
		if node.Objective != "linear" && node.Objective != "quadratic" {
			err = errors.New("objective= is neither linear nor quadratic")
		}
	}
	return line, err
}

func nodeKeywords() []string {
	return []string{InputNode: "input-node", ComponentNode: "component-node", DimRangeNode: "dim-range-node", OutputNode: "output-node"}
}

func (g *graph) connect(node *Node, line configLine) (err error) {
	switch node.Kind {
	case DimRangeNode:
		err = g.connectRange(node, line)
	case ComponentNode, OutputNode:
		err = g.connectInput(node, line)
	}
	if err == nil && len(line) > 0 {
		err = fmt.Errorf("unexpected %s=", slices.Sorted(maps.Keys(line))[0])
	}
	return err
}

func (g *graph) connectRange(node *Node, line configLine) error {
	name, err := line.take("input-node")
	if err != nil {
		return err
	}
	if node.DimOffset, err = line.takeInt("dim-offset", 0); err != nil {
		return err
	}
	switch node.Source = g.nodes[name]; {
	case node.Source == nil || node.Source.Kind != InputNode && node.Source.Kind != ComponentNode:
		return fmt.Errorf("there is no input or component node %s", kaldiio.Quote(name))
	case node.DimOffset+node.Dim > node.Source.Dim:
		return fmt.Errorf("columns %d to %d are not among the %d of %s", node.DimOffset, node.DimOffset+node.Dim-1, node.Source.Dim, name)
	}
	return nil
}

func (g *graph) connectInput(node *Node, line configLine) error {
	text, err := line.take("input")
	if err != nil {
		return err
	}
	if node.Input, err = g.parseDescriptor(text); err != nil {
		return err
	}
	width := 0
	for _, part := range node.Input {
		width += part.Dim
	}
	switch c := node.Component; {
	case width > MaxDim:
		return fmt.Errorf("its input has more than %d columns", MaxDim)
	case c == nil:
		node.Dim = width
	case c.InputDim != 0 && c.InputDim != width:
		return fmt.Errorf("its input has %d columns, but the component %s takes %d", width, kaldiio.Quote(c.Name), c.InputDim)
	}
	return nil
}
