package ground

import (
	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

func (b *Base) addFacts(facts []syntax.Fact) error {
	counts, byRelation := make([]int, len(b.relations)), make([][]entry[int], len(b.relations))
	for i := range facts {
		counts[facts[i].Predicate.Index]++
	}
	for i, count := range counts {
		byRelation[i] = make([]entry[int], 0, count)
	}
	for i := range facts {
		fact := &facts[i]
		r := b.relations[fact.Predicate.Index]
		if 0 < fact.Truth && fact.Truth < 1 && !r.Fuzzy {
			return source.Errorf(fact.Span, "a value between 0 and 1 needs #fuzzy before the declaration of %s, and --logic fuzzy", r.Name)
		}
		byRelation[r.Index] = append(byRelation[r.Index], entry[int]{r.keyOf(fact), i})
	}
	for i, r := range b.relations {
		sortEntries(byRelation[i])
		latest := make([]entry[*syntax.Fact], 0, len(byRelation[i]))
		for _, e := range byRelation[i] {
			if last := len(latest) - 1; last >= 0 && latest[last].key == e.key {
				if err := b.replace(r.text(e.key), latest[last].value, &facts[e.value]); err != nil {
					return err
				}
				latest = latest[:last]
			}
			latest = append(latest, entry[*syntax.Fact]{e.key, &facts[e.value]})
		}
		if r.facts = newDirectory(latest); r.Block != syntax.NoBlock {
			if err := r.chooseInBlocks(); err != nil {
				return err
			}
		}
	}
	return nil
}

// replace checks a fact that takes the place of an earlier one on the same atom.
func (b *Base) replace(atom string, earlier, later *syntax.Fact) error {
	const maxWarnings = 20
	if later.HasValue {
		return source.Errorf(later.Span, "%s has a value already", atom).Note(earlier.Span, "it was given here")
	} else if later.Truth != earlier.Truth && len(b.Warnings) < maxWarnings {
		b.Warnings = append(b.Warnings,
			source.Warningf(later.Span, "this contradicts the earlier evidence on %s, and replaces it", atom).Note(earlier.Span, "it was given here"))
	}
	return nil
}

// chooseInBlocks finds the true atom of each block, and refuses evidence that leaves a block two, or none that it needs.
func (r *relation) chooseInBlocks() error {
	var chosen []entry[uint64]
	falseAtoms := map[uint64]int{}
	for i, key := range r.facts.keys {
		if fact, block := r.facts.values[i], r.blockOf(key); fact.Truth == 1 {
			chosen = append(chosen, entry[uint64]{block, key})
		} else if falseAtoms[block]++; falseAtoms[block] == r.size(r.Block) && !r.Optional {
			return source.Errorf(fact.Span, "contradictory evidence: with %s false, its block has no atom left to be true", r.text(key)).
				Note(r.Span, "the ! here asks for exactly one")
		}
	}
	sortEntries(chosen)
	for i := 1; i < len(chosen); i++ {
		if first, second := chosen[i-1].value, chosen[i].value; chosen[i-1].key == chosen[i].key {
			if r.fact(first).Span.Start > r.fact(second).Span.Start {
				first, second = second, first
			}
			return source.Errorf(r.fact(second).Span, "contradictory evidence: %s and %s cannot both be true", r.text(second), r.text(first)).
				Note(r.fact(first).Span, "the other is given here")
		}
	}
	r.chosen = newDirectory(chosen)
	return nil
}
