package lower

import (
	"errors"
	"slices"

	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

type conditionKind uint8

const (
	always conditionKind = iota
	hasFeatures
	hasIVector
	allOf
	anyOf
	anyInWindow // its one link holds somewhere in the window
)

// condition says at which indexes something is computable.
type condition struct {
	kind   conditionKind
	links  []link
	window window
	number int
}

// link holds if its route leads to an index at which its condition does.
type link struct {
	route route
	to    *condition
}

// window is count frames, a step apart, from where a route leads.
type window struct {
	start       route
	step, count int
}

// each visits the window's indexes within some frames, for as long as visit returns true.
func (w window) each(from index, within frames, s *supply, visit func(index) bool) {
	i, ok := w.start.follow(from, s)
	last := min(i.t+(w.count-1)*w.step, within.last)
	if i.t < within.first {
		i.t = within.first + mod(i.t-within.first, w.step)
	}
	for ok && i.t <= last && visit(i) {
		i.t += w.step
	}
}

// conditions makes those of a network.
type conditions struct {
	ofNode map[*model.Node]*condition
	// reentered has the nodes whose conditions have been asked for a second time.
	reentered map[*model.Node]bool
	count     int
}

func newConditions() *conditions {
	return &conditions{ofNode: map[*model.Node]*condition{}, reentered: map[*model.Node]bool{}}
}

func (c *conditions) new(kind conditionKind, links ...link) *condition {
	if kind == allOf {
		links = slices.DeleteFunc(links, func(l link) bool { return l.to.kind == always && l.route.isShift() })
		switch {
		case len(links) == 0:
			kind = always
		case len(links) == 1 && len(links[0].route) == 0:
			return links[0].to
		}
	}
	c.count++
	return &condition{kind: kind, links: links, number: c.count - 1}
}

func (c *conditions) node(node *model.Node) *condition {
	if known := c.ofNode[node]; known != nil {
		c.reentered[node] = true
		return known
	}
	standIn := c.new(anyOf) // for a node that requires itself
	c.ofNode[node] = standIn
	if found := c.derive(node); c.reentered[node] {
		standIn.links = []link{{to: found}}
	} else {
		c.ofNode[node] = found
	}
	return c.ofNode[node]
}

func (c *conditions) derive(node *model.Node) *condition {
	switch {
	case node.Kind == model.InputNode && node.Name == "input":
		return c.new(hasFeatures)
	case node.Kind == model.InputNode && node.Name == "ivector":
		return c.new(hasIVector)
	case node.Kind == model.InputNode:
		return c.new(anyOf)
	case node.Kind == model.DimRangeNode:
		return c.node(node.Source)
	case node.Kind == model.OutputNode:
		return c.input(node)
	}
	if constant, ok := node.Component.Op.(model.Constant); ok && !constant.NeedsInput {
		return c.new(always)
	}
	input := c.input(node)
	if w, ok := windowOf(node.Component.Op); ok {
		found := c.new(anyInWindow, link{to: input})
		found.window = w
		return found
	}
	var links []link
	for _, r := range requiredRoutes(node.Component) {
		links = append(links, link{r, input})
	}
	return c.new(allOf, links...)
}

// input returns the condition of all that a node's descriptor gives it.
func (c *conditions) input(node *model.Node) *condition { return c.new(allOf, c.links(node.Input)...) }

func (c *conditions) links(descriptors []*model.Descriptor) []link {
	links := make([]link, len(descriptors))
	for i, d := range descriptors {
		links[i] = c.link(d)
	}
	return links
}

func (c *conditions) descriptor(d *model.Descriptor) *condition { return c.new(allOf, c.link(d)) }

func (c *conditions) link(d *model.Descriptor) link {
	switch d.Kind {
	case model.Ref:
		return link{to: c.node(d.Node)}
	case model.Const, model.IfDefined:
		return link{to: c.new(always)}
	case model.Sum:
		return link{to: c.new(allOf, c.links(d.Args)...)}
	case model.Failover:
		return link{to: c.new(anyOf, c.links(d.Args)...)}
	case model.Switch:
		links := c.links(d.Args)
		for k := range links {
			links[k].route = route{{kind: phaseT, a: len(links), b: k}}.then(links[k].route...)
		}
		return link{to: c.new(anyOf, links...)}
	}
	inner := c.link(d.Args[0])
	return link{route{}.then(moveOf(d)).then(inner.route...), inner.to}
}

// moveOf returns what a descriptor with one argument does to the index.
func moveOf(d *model.Descriptor) move {
	switch d.Kind {
	case model.Round:
		return move{kind: roundT, a: d.T}
	case model.ReplaceT:
		return move{kind: setT, a: d.T}
	case model.ReplaceX:
		return move{kind: setX, a: d.X}
	default:
		return move{kind: shift, a: d.T, b: d.X}
	}
}

// requiredRoutes leads to the rows of its input that a component cannot do without.
func requiredRoutes(c *model.Component) (routes []route) {
	offsets := []int{0}
	switch op := c.Op.(type) {
	case model.Distribute:
		return []route{{{kind: divideX, a: c.InputDim / c.OutputDim}}}
	case model.Affine:
		offsets = op.Offsets
	case model.Convolution:
		offsets = op.Required
	case model.Attention:
		offsets = nil
		for j := -op.LeftRequired; j <= op.RightRequired; j++ {
			offsets = append(offsets, j*op.Stride)
		}
	}
	for _, offset := range offsets {
		routes = append(routes, later(offset))
	}
	return routes
}

// windowOf returns the frames that a component sums over, if it does.
func windowOf(op model.Op) (window, bool) {
	switch op := op.(type) {
	case model.StatisticsExtraction:
		return window{route{}.then(move{kind: roundT, a: op.OutputPeriod}), op.InputPeriod, (op.OutputPeriod-1)/op.InputPeriod + 1}, true
	case model.StatisticsPooling:
		start := route{{kind: phaseT, a: op.InputPeriod}}.then(later(-op.Left)...)
		return window{start, op.InputPeriod, (op.Left+op.Right)/op.InputPeriod + 1}, true
	}
	return window{}, false
}

// How far the indexes of a chunk may lie from its input.
const (
	reachT = 1 << 16
	reachX = 1 << 10
	// mostStrays bounds the looks at frames outside the input, which a cycle through a wide window multiplies.
	mostStrays = 1 << 22
)

var errOutOfReach = errors.New("the network reads too far from its input; does a recurrence never end?")

// supply is the inputs of a chunk, and what has been found to be computable from them.
type supply struct {
	features, ivector frames
	findings          []finding // by condition
	strays            int
	overreached       bool
}

type finding struct {
	hull    frames
	hasHull bool
	// verdicts are fails or passes. What is being decided fails, so nothing is computable from itself.
	verdicts grid
}

const (
	fails = 1 + iota
	passes
)

func (c *conditions) supply(features, ivector frames) *supply {
	return &supply{features: features, ivector: ivector, findings: make([]finding, c.count)}
}

func (s *supply) reaches(i index) bool {
	if !s.features.has(i.t) {
		s.strays++
	}
	if s.strays > mostStrays || i.t < s.features.first-reachT || i.t > s.features.last+reachT || max(i.x, -i.x) > reachX {
		s.overreached = true
	}
	return !s.overreached
}

func (s *supply) holds(c *condition, i index) bool {
	switch {
	case c.kind == always:
		return true
	case !s.hull(c).has(i.t):
		return false
	case c.kind == hasFeatures || c.kind == hasIVector:
		return i.x == 0
	case !s.reaches(i):
		return false
	}
	verdicts := &s.findings[c.number].verdicts
	if verdict := verdicts.get(i); verdict != 0 {
		return verdict == passes
	}
	verdicts.set(i, fails)
	if !s.decide(c, i) {
		return false
	}
	verdicts.set(i, passes)
	return true
}

func (s *supply) decide(c *condition, i index) (holds bool) {
	if c.kind == anyInWindow {
		input := c.links[0].to
		c.window.each(i, s.hull(input), s, func(at index) bool { holds = s.holds(input, at); return !holds && !s.overreached })
		return holds
	}
	for _, l := range c.links {
		at, arrives := l.route.follow(i, s)
		if holds = arrives && s.holds(l.to, at); holds == (c.kind == anyOf) {
			break
		}
	}
	return holds
}

// hull bounds the frames at which a condition holds, which spares a wide window the search beyond them.
func (s *supply) hull(c *condition) frames {
	f := &s.findings[c.number]
	if !f.hasHull {
		f.hull, f.hasHull = allFrames, true
		f.hull = s.deriveHull(c)
	}
	return f.hull
}

func (s *supply) deriveHull(c *condition) frames {
	hull := allFrames
	switch c.kind {
	case hasFeatures:
		return s.features
	case hasIVector:
		return s.ivector
	case anyInWindow:
		hull = s.hull(c.links[0].to)
		hull.first -= (c.window.count - 1) * c.window.step
		return c.window.start.origins(hull)
	case anyOf:
		hull = noFrames
	}
	for _, l := range c.links {
		if own := l.route.origins(s.hull(l.to)); c.kind == anyOf {
			hull = frames{min(hull.first, own.first), max(hull.last, own.last)}
		} else {
			hull = frames{max(hull.first, own.first), min(hull.last, own.last)}
		}
	}
	return hull
}
