package mln

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// This file makes random models, and answers them by evaluating every grounding in every world. It shares no code with
// the package.

type testPredicate struct {
	name    string
	domains []string
	mark    string // on the last argument
	fuzzy   bool
}

type testFormula struct {
	op       string // atom, =, !, ^, v, =>, <=> or EXIST
	name     string // of the predicate, or of the quantified variable
	terms    []string
	operands []*testFormula
}

type testRule struct {
	weight float64
	*testFormula
}

// testModel names a variable by its domain and a digit, as in ?p1.
type testModel struct {
	domains    map[string][]string
	predicates []testPredicate
	rules      []testRule
	evidence   map[string]float64
	closed     []string
	// formulas are ground queries, beside all atoms.
	formulas []*testFormula
}

func pick[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func atomText(name string, terms []string) string { return name + "(" + strings.Join(terms, ",") + ")" }

func (f *testFormula) String() string {
	switch f.op {
	case "atom":
		return atomText(f.name, f.terms)
	case "=":
		return f.terms[0] + "=" + f.terms[1]
	case "!":
		return fmt.Sprintf("!(%s)", f.operands[0])
	case "EXIST":
		return fmt.Sprintf("EXIST %s (%s)", f.name, f.operands[0])
	}
	return fmt.Sprintf("(%s) %s (%s)", f.operands[0], f.op, f.operands[1])
}

// free lists the free variables among the arguments of atoms.
func (f *testFormula) free() (variables []string) {
	if f.op == "atom" {
		variables = slices.DeleteFunc(slices.Clone(f.terms), func(term string) bool { return term[0] != '?' })
	}
	for _, operand := range f.operands {
		variables = append(variables, operand.free()...)
	}
	slices.Sort(variables)
	return slices.DeleteFunc(slices.Compact(variables), func(v string) bool { return f.op == "EXIST" && v == f.name })
}

func (m *testModel) randomFormula(random *rand.Rand, depth int, constants float64) *testFormula {
	if depth == 0 || random.IntN(5) == 0 {
		p := pick(random, m.predicates...)
		f := &testFormula{op: "atom", name: p.name}
		for i, domain := range p.domains {
			if random.Float64() < constants || i == len(p.domains)-1 && p.mark != "" && random.IntN(4) > 0 {
				f.terms = append(f.terms, pick(random, m.domains[domain]...))
			} else {
				f.terms = append(f.terms, "?"+domain+pick(random, "1", "1", "2", "2", "3"))
			}
		}
		return f
	}
	first := m.randomFormula(random, depth-1, constants)
	switch op, free := pick(random, "!", "^", "^", "v", "v", "=>", "<=>", "EXIST", "="), first.free(); {
	case op == "!" || len(free) == 0 && (op == "EXIST" || op == "="):
		return &testFormula{op: "!", operands: []*testFormula{first}}
	case op == "EXIST":
		return &testFormula{op: op, name: pick(random, free...), operands: []*testFormula{first}}
	case op == "=":
		equality := &testFormula{op: op, terms: []string{pick(random, free...), pick(random, append(free, "P0")...)}}
		return &testFormula{op: pick(random, "^", "v", "=>"), operands: []*testFormula{equality, first}}
	default:
		return &testFormula{op: op, operands: []*testFormula{first, m.randomFormula(random, depth-1, constants)}}
	}
}

// variant returns a formula that asks other constants of blocks.
func (m *testModel) variant(random *rand.Rand, f *testFormula) *testFormula {
	other := &testFormula{op: f.op, name: f.name, terms: slices.Clone(f.terms)}
	for _, p := range m.predicates {
		if last := len(f.terms) - 1; p.name == f.name && p.mark != "" && f.terms[last][0] != '?' {
			other.terms[last] = pick(random, m.domains[p.domains[last]]...)
		}
	}
	for _, operand := range f.operands {
		other.operands = append(other.operands, m.variant(random, operand))
	}
	return other
}

// randomModel returns one with at most 2^11 worlds. Symmetric ones have more people, and say little about any one.
func randomModel(random *rand.Rand, symmetric bool, scale float64) *testModel {
	for {
		m := &testModel{domains: map[string][]string{"c": {"Red", "Green", "Blue"}}, evidence: map[string]float64{}}
		people, constants, known := 2+random.IntN(3), 0.2, pick(random, 0.1, 0.3, 0.6)
		if symmetric {
			people, constants, known = 5+random.IntN(7), 0.01, 0.05
		}
		for i := range people {
			m.domains["p"] = append(m.domains["p"], fmt.Sprint("P", i))
		}
		for i := range 1 + random.IntN(4) {
			p := testPredicate{name: string(rune('A' + i)), domains: pick(random, []string{"p"}, []string{"p"}, []string{"p", "p"}, []string{"p", "c"}, []string{"c"})}
			if p.mark = pick(random, "", "", "!", "?"); p.mark == "" && random.IntN(6) == 0 {
				p.fuzzy = true
			}
			if m.predicates = append(m.predicates, p); p.fuzzy || p.mark != "!" && random.IntN(4) == 0 {
				m.closed = append(m.closed, p.name)
			}
			m.addEvidence(random, p, known)
		}
		for range 1 + random.IntN(5) {
			rule := testRule{scale * math.Round(random.NormFloat64()*100) / 100, m.randomFormula(random, 3, constants)}
			for _, v := range rule.free() {
				if people > 8 && random.IntN(6) == 0 { // which is too long for a table
					rule.testFormula = &testFormula{op: "EXIST", name: v, operands: []*testFormula{rule.testFormula}}
				}
			}
			if random.IntN(7) == 0 {
				rule.weight = math.Inf(1)
			}
			for m.rules = append(m.rules, rule); random.IntN(3) == 0; {
				m.rules = append(m.rules, testRule{rule.weight * random.Float64(), m.variant(random, rule.testFormula)})
			}
		}
		for i := 0; symmetric && i < people && random.IntN(3) > 0; i++ { // which sets one person apart
			m.rules = append(m.rules, testRule{scale * pick(random, 0.5, -1), m.randomFormula(random, 0, 1)})
		}
		for range 3 {
			f := m.randomFormula(random, 3, 0.5)
			for _, v := range f.free() {
				f = &testFormula{op: "EXIST", name: v, operands: []*testFormula{f}}
			}
			m.formulas = append(m.formulas, f)
		}
		worlds := 1
		for _, choices := range m.unknowns() {
			worlds = min(worlds*len(choices), 1<<20)
		}
		if 16 <= worlds && worlds <= 1<<11 && worlds*m.work() < 400_000 {
			return m
		}
	}
}

func (m *testModel) work() (atoms int) {
	var count func(f *testFormula) int
	count = func(f *testFormula) (n int) {
		for _, operand := range f.operands {
			n += count(operand)
		}
		if f.op == "EXIST" {
			n *= len(m.domains[f.name[1:2]])
		}
		return n + 1
	}
	for _, r := range m.rules {
		atoms += count(r.testFormula) * len(m.bindings(r.free()))
	}
	for _, f := range m.formulas {
		atoms += count(f)
	}
	return atoms
}

func (m *testModel) bindings(variables []string) []map[string]string {
	all := []map[string]string{{}}
	for _, v := range variables {
		var longer []map[string]string
		for _, binding := range all {
			for _, binding[v] = range m.domains[v[1:2]] {
				longer = append(longer, maps.Clone(binding))
			}
		}
		all = longer
	}
	return all
}

// blocks lists a predicate's atoms by all but their last argument.
func (m *testModel) blocks(p testPredicate) (blocks [][]string) {
	prefixes := [][]string{nil}
	if len(p.domains) == 2 {
		prefixes = slices.Collect(slices.Chunk(m.domains[p.domains[0]], 1))
	}
	for _, prefix := range prefixes {
		var block []string
		for _, last := range m.domains[p.domains[len(p.domains)-1]] {
			block = append(block, atomText(p.name, append(slices.Clone(prefix), last)))
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func (m *testModel) addEvidence(random *rand.Rand, p testPredicate, share float64) {
	for _, block := range m.blocks(p) {
		mayBeTrue := pick(random, block...)
		for _, atom := range block {
			switch {
			case p.fuzzy:
				m.evidence[atom] = pick(random, 0, 0.25, 0.5, 0.875, 1)
			case random.Float64() >= share:
			case p.mark == "" && random.IntN(3) > 0, p.mark != "" && atom == mayBeTrue:
				m.evidence[atom] = 1
			default:
				m.evidence[atom] = 0
			}
		}
	}
}

// unknowns lists the independent choices of a world. Each is among atoms to make true, or "" for none.
func (m *testModel) unknowns() (choices [][]string) {
	for _, p := range m.predicates {
		for _, block := range m.blocks(p) {
			open := slices.DeleteFunc(slices.Clone(block), func(atom string) bool { _, known := m.evidence[atom]; return known })
			switch {
			case slices.Contains(m.closed, p.name):
			case p.mark == "":
				for _, atom := range open {
					choices = append(choices, []string{"", atom})
				}
			case slices.ContainsFunc(block, func(atom string) bool { return m.evidence[atom] == 1 }):
			case p.mark == "?":
				choices = append(choices, append(open, ""))
			default:
				choices = append(choices, open)
			}
		}
	}
	return choices
}

// testWorld holds the truth of each atom.
type testWorld map[string]*float64

func (w testWorld) at(atom string) *float64 {
	if w[atom] == nil {
		w[atom] = new(float64)
	}
	return w[atom]
}

// truth returns what evaluates a grounding in the world as it then is.
func (m *testModel) truth(f *testFormula, binding map[string]string, world testWorld) func() float64 {
	terms := slices.Clone(f.terms)
	for i, term := range terms {
		if term[0] == '?' {
			terms[i] = binding[term]
		}
	}
	var parts []func() float64
	if f.op == "EXIST" {
		inner := maps.Clone(binding)
		for _, inner[f.name] = range m.domains[f.name[1:2]] {
			parts = append(parts, m.truth(f.operands[0], inner, world))
		}
	} else {
		for _, operand := range f.operands {
			parts = append(parts, m.truth(operand, binding, world))
		}
	}
	switch f.op {
	case "atom":
		atom := world.at(atomText(f.name, terms))
		return func() float64 { return *atom }
	case "=":
		truth := map[bool]float64{true: 1}[terms[0] == terms[1]]
		return func() float64 { return truth }
	case "!":
		return func() float64 { return 1 - parts[0]() }
	case "^":
		return func() float64 { return min(parts[0](), parts[1]()) }
	case "=>":
		return func() float64 { return max(1-parts[0](), parts[1]()) }
	case "<=>":
		return func() float64 { x, y := parts[0](), parts[1](); return min(max(1-x, y), max(x, 1-y)) }
	}
	return func() (truth float64) {
		for _, part := range parts {
			truth = max(truth, part())
		}
		return truth
	}
}

// verdict is what enumeration says about a model.
type verdict struct {
	atoms    map[string]float64
	formulas []float64
	// best is the largest logarithm of a score, and logOf gives that of the world with some truths.
	best  float64
	logOf func(truths map[string]float64) float64
	// isVague says that a hard formula can have a truth between 0 and 1.
	isVague bool
}

func (m *testModel) enumerate() *verdict {
	v, world := &verdict{atoms: map[string]float64{}, formulas: make([]float64, len(m.formulas)), best: math.Inf(-1)}, testWorld{}
	for _, p := range m.predicates {
		for _, atom := range slices.Concat(m.blocks(p)...) {
			*world.at(atom) = m.evidence[atom]
		}
	}
	var weights []float64
	var groundings, formulas []func() float64
	for _, r := range m.rules {
		for _, binding := range m.bindings(r.free()) {
			weights, groundings = append(weights, r.weight), append(groundings, m.truth(r.testFormula, binding, world))
		}
	}
	for _, f := range m.formulas {
		formulas = append(formulas, m.truth(f, map[string]string{}, world))
	}
	log := func() (sum float64) {
		for i, weight := range weights {
			if truth := groundings[i](); !math.IsInf(weight, 1) {
				sum += weight * truth
			} else if truth < 1 {
				sum, v.isVague = math.Inf(-1), v.isVague || truth > 0
			}
		}
		return sum
	}
	v.logOf = func(truths map[string]float64) float64 {
		for _, atom := range slices.Concat(m.unknowns()...) {
			*world.at(atom) = truths[atom]
		}
		return log()
	}
	var logs []float64
	eachWorld(m.unknowns(), world, func() { logs = append(logs, log()) })
	if v.best = slices.Max(logs); math.IsInf(v.best, -1) {
		return v
	}
	total := 0.0
	for _, log := range logs {
		total += math.Exp(log - v.best)
	}
	eachWorld(m.unknowns(), world, func() {
		p := math.Exp(logs[0]-v.best) / total
		for atom, truth := range world {
			v.atoms[atom] += p * math.Ceil(*truth)
		}
		for i, truth := range formulas {
			v.formulas[i] += p * math.Ceil(truth())
		}
		logs = logs[1:]
	})
	delete(v.atoms, "")
	return v
}

func eachWorld(choices [][]string, world testWorld, visit func()) {
	if len(choices) == 0 {
		visit()
		return
	}
	for _, atom := range choices[0] {
		*world.at(atom) = 1
		eachWorld(choices[1:], world, visit)
		*world.at(atom) = 0
	}
}

// request asks for all atoms.
func (m *testModel) request() Request {
	var model, evidence strings.Builder
	var queries []string
	for _, name := range slices.Sorted(maps.Keys(m.domains)) {
		fmt.Fprintf(&model, "%s = {%s}\n", name, strings.Join(m.domains[name], ", "))
	}
	for _, p := range m.predicates {
		if queries = append(queries, p.name); p.fuzzy {
			model.WriteString("#fuzzy\n")
		}
		fmt.Fprintf(&model, "%s(%s%s)\n", p.name, strings.Join(p.domains, ", "), p.mark)
	}
	for _, r := range m.rules {
		fmt.Fprintf(&model, "%s %s\n", strings.ToLower(fmt.Sprint(r.weight)), r.testFormula)
	}
	for _, atom := range slices.Sorted(maps.Keys(m.evidence)) {
		fmt.Fprintln(&evidence, m.evidence[atom], atom)
	}
	return Request{ModelText: model.String(), EvidenceText: evidence.String(), Queries: strings.Join(queries, ","), Closed: m.closed, Logic: "fuzzy"}
}
