package ground

import (
	"github.com/blazar-lang/blazar/internal/mln/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// addFacts takes the number of each of the evidence's constants.
func (b *Base) addFacts(evidence *syntax.Evidence, values []int32) error {
	facts := evidence.Facts
	counts, byRelation := make([]int, len(b.relations)), make([][]entry[int], len(b.relations))
	for i := range facts {
		counts[facts[i].Predicate.Index]++
	}
	for i, count := range counts {
		byRelation[i] = make([]entry[int], 0, count)
	}
	for i := range facts {
		fact := &facts[i]
		r, key := b.relations[fact.Predicate.Index], uint64(0)
		if 0 < fact.Truth && fact.Truth < 1 && !r.Fuzzy {
			return source.Errorf(fact.Span, "a value between 0 and 1 needs #fuzzy before the declaration of %s, and --logic fuzzy", r.Name)
		}
		for k, place := range evidence.Arguments(fact) {
			key += uint64(values[place]) * r.strides[k]
		}
		byRelation[r.Index] = append(byRelation[r.Index], entry[int]{key, i})
	}
	for i, r := range b.relations {
		if err := b.addFactsOf(r, byRelation[i], facts); err != nil {
			return err
		}
	}
	return nil
}

// addFactsOf takes the keys of some facts, with their places.
func (b *Base) addFactsOf(r *relation, entries []entry[int], facts []syntax.Fact) error {
	sortEntries(entries)
	latest := entries[:0]
	for _, e := range entries {
		if last := len(latest) - 1; last >= 0 && latest[last].key == e.key {
			if err := b.replace(r.text(e.key), &facts[latest[last].value], &facts[e.value]); err != nil {
				return err
			}
			latest = latest[:last]
		}
		latest = append(latest, e)
	}
	r.facts = newDirectory(latest, func(place int) float64 { return facts[place].Truth })
	if r.Block == syntax.NoBlock {
		return nil
	}
	return r.chooseInBlocks(latest, facts)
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
func (r *relation) chooseInBlocks(entries []entry[int], facts []syntax.Fact) error {
	var chosen []entry[int] // by block, the places in entries
	falseAtoms := map[uint64]int{}
	for i, e := range entries {
		if fact, block := &facts[e.value], r.blockOf(e.key); fact.Truth == 1 {
			chosen = append(chosen, entry[int]{block, i})
		} else if falseAtoms[block]++; falseAtoms[block] == r.size(r.Block) && !r.Optional {
			return source.Errorf(fact.Span, "contradictory evidence: with %s false, its block has no atom left to be true", r.text(e.key)).
				Note(r.Span, "the ! here asks for exactly one")
		}
	}
	sortEntries(chosen)
	for i := 1; i < len(chosen); i++ {
		if first, second := entries[chosen[i-1].value], entries[chosen[i].value]; chosen[i-1].key == chosen[i].key {
			if first.value > second.value {
				first, second = second, first
			}
			return source.Errorf(facts[second.value].Span, "contradictory evidence: %s and %s cannot both be true", r.text(second.key), r.text(first.key)).
				Note(facts[first.value].Span, "the other is given here")
		}
	}
	r.chosen = newDirectory(chosen, func(i int) uint64 { return entries[i].key })
	return nil
}
