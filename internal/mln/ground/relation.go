package ground

import (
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

	// facts has the truths that the evidence gives.
	facts directory[float64]
	// chosen has the true atom of each block that has one.
	chosen directory[uint64]
	// closed says that an atom without a fact is false.
	closed bool

	indexes []*index
}

// index gives, for the values of some arguments, those that another has in the atoms that are not false.
type index struct {
	given    uint64 // a bit for each argument
	argument int
	values   directory[int32]
}

func (b *Base) newRelation(p *syntax.Predicate) (*relation, error) {
	const maxArguments, maxAtoms = 64, 1 << 63
	r := &relation{Predicate: p, atoms: 1}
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

func (r *relation) hasFact(key uint64) bool { return len(r.facts.find(key)) > 0 }

// given returns the truth that the evidence itself gives an atom.
func (r *relation) given(key uint64) (truth float64, isKnown bool) {
	if truths := r.facts.find(key); len(truths) > 0 {
		return truths[0], true
	}
	return 0, len(r.chosen.keys) > 0 && len(r.chosen.find(r.blockOf(key))) > 0
}

// known is given, in a world that may be closed.
func (r *relation) known(key uint64) (truth float64, isKnown bool) {
	truth, isKnown = r.given(key)
	return truth, isKnown || r.closed
}

// isComplete reports whether the evidence leaves no atom unknown.
func (r *relation) isComplete() bool {
	return float64(len(r.facts.keys)) == r.atoms || r.Block != syntax.NoBlock && float64(len(r.chosen.keys)*r.size(r.Block)) == r.atoms
}

func (r *relation) firstUnknown() (key uint64) {
	for r.hasFact(key) {
		key++
	}
	return key
}

// lookup returns, sorted, the values of an argument in the atoms that are not false and agree with a partial key.
func (r *relation) lookup(given, key uint64, argument int) []int32 {
	for _, x := range r.indexes {
		if x.given == given && x.argument == argument {
			return x.values.find(key)
		}
	}
	entries := make([]entry[int32], 0, len(r.facts.keys))
	for at, atom := range r.facts.keys {
		if r.facts.values[at] == 0 {
			continue
		}
		partial := uint64(0)
		for i, stride := range r.strides {
			partial += given >> i & 1 * uint64(r.argument(atom, i)) * stride
		}
		entries = append(entries, entry[int32]{partial, r.argument(atom, argument)})
	}
	sortEntries(entries)
	r.indexes = append(r.indexes, &index{given, argument, newDirectory(slices.Compact(entries), func(value int32) int32 { return value })})
	return r.lookup(given, key, argument)
}
