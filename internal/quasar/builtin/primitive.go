package builtin

import (
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// primitive is a function that only package stdlib calls, for work that has no use for a compiler. It gives some
// vecs of scalars, which its caller reshapes, so compiled code can call any of them in the same way.
type primitive struct {
	signature string
	results   int
	run       func(call) ([][]float64, error)
}

func primitives() []primitive {
	return []primitive{{"__percentiles(x: reals, p: reals, length: number, step: number)", 1, percentiles}}
}

// PrimitiveResults returns how many vecs of scalars a primitive gives, and 0 for any other name.
func PrimitiveResults(name string) int {
	for _, p := range primitives() {
		if strings.HasPrefix(p.signature, name+"(") {
			return p.results
		}
	}
	return 0
}

func (p primitive) row() row {
	return row{signature: p.signature, run: func(c call) (value.Value, error) {
		lists, err := p.run(c)
		if err != nil {
			return none, err
		}
		vectors := make([]value.Value, len(lists))
		for i, list := range lists {
			a, err := value.NewArray(c.Scalar(), len(list))
			if err != nil {
				return none, err
			}
			a.SetReals(0, list)
			vectors[i] = value.OfArray(a)
		}
		if len(vectors) == 1 {
			return vectors[0], nil
		}
		return value.Tuple(vectors...), nil
	}}
}
