package factor

import "slices"

// signal is a part of a formula whose truth depends on one variable, or on none if that is negative.
type signal struct {
	variable int32
	truths   []float64 // by value
}

// Narrow replaces the wide terms by circuits: chains of small tables, with a new variable for each gate. A gate has
// just one allowed value in each world, so no probability changes.
func (t *Tables) Narrow() {
	for _, term := range t.Wide {
		t.addCircuit(term.Expression, func(truth float64) float64 { return LogOf(term.Weight, truth) })
	}
	t.Wide = nil
}

func (t *Tables) addCircuit(e Expression, logOf func(truth float64) float64) {
	output := t.circuit(e)
	table := t.Table([]int32{output.variable}).Log
	for value, truth := range output.truths {
		table[value] += logOf(truth)
	}
}

func (t *Tables) circuit(e Expression) (s signal) {
	switch root := e[0]; root.Op {
	case Constant:
		return signal{-1, []float64{root.Truth}}
	case Is:
		s = signal{root.Variable, make([]float64, t.Size(root.Variable))}
		s.truths[root.Value] = 1
	default:
		e.Operands(func(operand Expression) {
			if next := t.circuit(operand); s.truths == nil {
				s = next
			} else {
				s = t.gate(root.Op, s, next)
			}
		})
	}
	if e[0].Negated {
		for value, truth := range s.truths {
			s.truths[value] = 1 - truth
		}
	}
	return s
}

func (t *Tables) gate(op Op, x, y signal) signal {
	if x.variable < 0 {
		x, y = y, x
	}
	if y.variable < 0 || x.variable == y.variable {
		for value, truth := range x.truths {
			x.truths[value] = op.Combine(truth, y.truths[value%len(y.truths)])
		}
		return x
	}
	x, y = t.compact(x), t.compact(y)
	var truths []float64
	for _, first := range x.truths {
		for _, second := range y.truths {
			truths = append(truths, op.Combine(first, second))
		}
	}
	return t.define([]int32{x.variable, y.variable}, truths)
}

// compact gives a signal from a large block a variable of its own, which keeps the tables of gates small.
func (t *Tables) compact(s signal) signal {
	const small = 8
	if len(s.truths) <= small {
		return s
	}
	return t.define([]int32{s.variable}, s.truths)
}

// define returns a new variable that has a value for each of the truths in a table over some inputs.
func (t *Tables) define(inputs []int32, truths []float64) signal {
	output := signal{int32(len(t.Variables)), slices.Compact(slices.Sorted(slices.Values(truths)))}
	like := t.Variables[inputs[len(inputs)-1]]
	like.Size, like.Role, like.Signed = int32(len(output.truths)), ^like.Role, false
	t.Variables = append(t.Variables, like)
	table := t.Table(append(inputs, output.variable)).Log
	for cell := range table {
		if truths[cell/len(output.truths)] != output.truths[cell%len(output.truths)] {
			table[cell] = Forbidden()
		}
	}
	return output
}
