package ground

import (
	"maps"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// relation is a predicate with its evidence. The key of an atom is its place among all of them, the last argument
// running fastest. The key of a block is that of its first atom.
type relation struct {
	*syntax.Predicate
	domains []*domain
	strides []uint64
	atoms   float64

	facts map[uint64]*syntax.Fact
	// chosen has the true atom of each block that has one.
	chosen map[uint64]*syntax.Fact
	// closed says that an atom without a fact is false.
	closed bool

	positive []uint64 // the atoms that are not false, sorted, once an index has needed them
	indexes  []*index
}

// index gives, for the values of some arguments, those that another has in the atoms that are not false.
type index struct {
	given    uint64 // a bit for each argument
	argument int
	values   map[uint64][]int32
}

func (b *Base) newRelation(p *syntax.Predicate) (*relation, error) {
	const maxArguments, maxAtoms = 64, 1 << 63
	r := &relation{Predicate: p, atoms: 1, facts: map[uint64]*syntax.Fact{}, chosen: map[uint64]*syntax.Fact{}}
	r.domains, r.strides = make([]*domain, len(p.Domains)), make([]uint64, len(p.Domains))
	stride := uint64(1)
	for i, name := range slices.Backward(p.Domains) {
		r.domains[i], r.strides[i] = b.domains[name], stride
		stride, r.atoms = stride*uint64(r.size(i)), r.atoms*float64(r.size(i))
	}
	if len(p.Domains) > maxArguments || r.atoms > maxAtoms {
		return nil, source.Errorf(p.Span, "%s is too large: a predicate may have %d arguments and 2^63 atoms", p.Name, maxArguments)
	}
	return r, nil
}

func (r *relation) size(argument int) int { return len(r.domains[argument].names) }

func (r *relation) argument(key uint64, i int) int32 {
	return int32(key / r.strides[i] % uint64(r.size(i)))
}

func (r *relation) blockOf(key uint64) uint64 {
	return key - uint64(r.argument(key, r.Block))*r.strides[r.Block]
}

func (r *relation) keyOf(fact *syntax.Fact) (key uint64) {
	for i, constant := range fact.Constants {
		key += uint64(r.domains[i].index[constant]) * r.strides[i]
	}
	return key
}

func (r *relation) write(text *strings.Builder, key uint64) {
	text.WriteString(r.Name)
	separator := byte('(')
	for i, d := range r.domains {
		text.WriteByte(separator)
		text.WriteString(d.names[r.argument(key, i)])
		separator = ','
	}
	text.WriteByte(')')
}

func (r *relation) text(key uint64) string {
	var text strings.Builder
	r.write(&text, key)
	return text.String()
}

// given returns the truth that the evidence itself gives an atom.
func (r *relation) given(key uint64) (truth float64, isKnown bool) {
	if fact := r.facts[key]; fact != nil {
		return fact.Truth, true
	}
	return 0, len(r.chosen) > 0 && r.chosen[r.blockOf(key)] != nil
}

// known is given, in a world that may be closed.
func (r *relation) known(key uint64) (truth float64, isKnown bool) {
	truth, isKnown = r.given(key)
	return truth, isKnown || r.closed
}

// isComplete reports whether the evidence leaves no atom unknown.
func (r *relation) isComplete() bool {
	return float64(len(r.facts)) == r.atoms || r.Block != syntax.NoBlock && float64(len(r.chosen)*r.size(r.Block)) == r.atoms
}

func (r *relation) firstUnknown() (key uint64) {
	for r.facts[key] != nil {
		key++
	}
	return key
}

// lookup returns, sorted, the values of an argument in the atoms that are not false and agree with a partial key.
func (r *relation) lookup(given, key uint64, argument int) []int32 {
	for _, x := range r.indexes {
		if x.given == given && x.argument == argument {
			return x.values[key]
		}
	}
	if r.indexes == nil {
		r.positive = slices.DeleteFunc(slices.Sorted(maps.Keys(r.facts)), func(key uint64) bool { return r.facts[key].Truth == 0 })
	}
	x := &index{given, argument, map[uint64][]int32{}}
	for _, atom := range r.positive {
		partial := uint64(0)
		for i, stride := range r.strides {
			partial += given >> i & 1 * uint64(r.argument(atom, i)) * stride
		}
		x.values[partial] = append(x.values[partial], r.argument(atom, argument))
	}
	for partial, values := range x.values {
		if len(values) > 1 {
			slices.Sort(values)
			x.values[partial] = slices.Compact(values)
		}
	}
	r.indexes = append(r.indexes, x)
	return x.values[key]
}

func (b *Base) addFacts(facts []syntax.Fact) error {
	for i := range facts {
		fact := &facts[i]
		r := b.relations[fact.Predicate.Index]
		key := r.keyOf(fact)
		switch earlier := r.facts[key]; {
		case 0 < fact.Truth && fact.Truth < 1 && !r.Fuzzy:
			return source.Errorf(fact.Span, "a value between 0 and 1 needs #fuzzy before the declaration of %s, and --logic fuzzy", r.Name)
		case earlier != nil && fact.HasValue:
			return source.Errorf(fact.Span, "%s has a value already", r.text(key)).Note(earlier.Span, "it was given here")
		case earlier != nil && earlier.Truth != fact.Truth:
			b.Warnings = append(b.Warnings, source.Warningf(fact.Span, "this contradicts the earlier evidence on %s, and replaces it", r.text(key)).
				Note(earlier.Span, "it was given here"))
		}
		r.facts[key] = fact
	}
	return b.checkBlocks(facts)
}

func (b *Base) checkBlocks(facts []syntax.Fact) error {
	type block struct {
		*relation
		key uint64
	}
	falseAtoms := map[block]int{}
	for i := range facts {
		fact := &facts[i]
		r := b.relations[fact.Predicate.Index]
		if r.Block == syntax.NoBlock {
			continue
		}
		switch key := r.keyOf(fact); {
		case r.facts[key] != fact:
		case fact.Truth == 0:
			at := block{r, r.blockOf(key)}
			if falseAtoms[at]++; falseAtoms[at] == r.size(r.Block) && !r.Optional {
				return source.Errorf(fact.Span, "contradictory evidence: with %s false, its block has no atom left to be true", r.text(key)).
					Note(r.Span, "the ! here asks for exactly one")
			}
		case r.chosen[r.blockOf(key)] != nil:
			other := r.chosen[r.blockOf(key)]
			return source.Errorf(fact.Span, "contradictory evidence: %s and %s cannot both be true", r.text(key), r.text(r.keyOf(other))).
				Note(other.Span, "the other is given here")
		default:
			r.chosen[r.blockOf(key)] = fact
		}
	}
	return nil
}
