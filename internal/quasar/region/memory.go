package region

import (
	"errors"
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Memory passes translations from one run of a program to the next, as in a batch. It serves one run at a time, and
// one compiler. A run still decides by its own counts what to compile and to loosen, and only then looks here, so its
// results hardly depend on which runs came before. A nil Memory keeps nothing.
type Memory struct {
	variants map[recollection][]*variant // the most recently made first
	refusals map[occasion]*lower.Refusal
}

type recollection struct {
	node syntax.Node
	shape
	loose string
}

func recollectionOf(s *site, r *lower.Region) recollection {
	var loose []string
	for path, misses := range s.misses {
		if misses >= missesToLoosen {
			loose = append(loose, path)
		}
	}
	slices.Sort(loose)
	return recollection{s.node, shapeOf(r), fmt.Sprintf("%q", loose)}
}

// recall returns a variant that applies, with the entry ready to run it, or nil.
func (m *Memory) recall(s *site, e *entry, r *lower.Region) *variant {
	if m == nil {
		return nil
	}
	for _, v := range m.variants[recollectionOf(s, r)] {
		if v.MoveTo(e.thread); e.bind(&v.Calling, r, nil) {
			return v
		}
	}
	return nil
}

func (m *Memory) keep(s *site, r *lower.Region, v *variant) {
	if m == nil || !v.OutlivesRun() {
		return
	}
	if m.variants == nil {
		m.variants = map[recollection][]*variant{}
	}
	key := recollectionOf(s, r)
	m.variants[key] = withFirst(m.variants[key], v)
}

const (
	maxRefusals = 1 << 12
	// maxTrusted is the most work that is left to the interpreter on the strength of an earlier run's refusal, which
	// may have had a cause that an occasion does not show.
	maxTrusted = 100 * worthwhile
)

// occasion is a region with the types and small extents of its variables and operands.
type occasion struct {
	recollection
	types string
}

func occasionOf(s *site, r *lower.Region) occasion {
	const large = 5
	var types []byte
	for _, v := range slices.Concat(r.Frame.Slots, r.Operands) {
		if types = append(types, ';'); v.IsDefined() {
			types = append(types, value.TypeOf(v).String()...)
		}
		if v.Kind() == value.ArrayKind {
			for _, extent := range v.Array().Shape() {
				types = append(types, byte(min(extent, large)))
			}
		}
	}
	return occasion{recollectionOf(s, r), string(types)}
}

// refusal returns why a region like this one could not be translated, or nil.
func (m *Memory) refusal(s *site, r *lower.Region) *lower.Refusal {
	if m == nil || s.work > maxTrusted {
		return nil
	}
	return m.refusals[occasionOf(s, r)]
}

func (m *Memory) keepRefusal(s *site, r *lower.Region, err error) {
	refusal, isRefusal := errors.AsType[*lower.Refusal](err)
	if m == nil || !isRefusal || len(m.refusals) == maxRefusals {
		return
	}
	if m.refusals == nil {
		m.refusals = map[occasion]*lower.Refusal{}
	}
	m.refusals[occasionOf(s, r)] = refusal
}

// withFirst puts a variant in front of a list, which keeps at most maxVariants.
func withFirst(list []*variant, v *variant) []*variant {
	return slices.Insert(list[:min(len(list), maxVariants-1)], 0, v)
}
