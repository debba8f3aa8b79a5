package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/profile"
)

// row is a function with its own figures, or with those of an edge to it.
type row struct {
	profile.Function
	profile.Figures
	index int
	label string
}

// SortKey is one of the orders of Python's pstats.
type SortKey struct {
	names      []string
	title      string
	needsCalls bool
	compare    func(a, b *row) int
}

func sortKeys() []SortKey {
	name := func(a, b *row) int { return cmp.Compare(a.Name, b.Name) }
	file := func(a, b *row) int { return cmp.Compare(cmp.Or(a.File, "~"), cmp.Or(b.File, "~")) }
	line := func(a, b *row) int { return cmp.Compare(a.Line, b.Line) }
	return []SortKey{
		{[]string{"cumulative", "cumtime"}, "cumulative time", false, func(a, b *row) int { return cmp.Compare(b.Cumulative, a.Cumulative) }},
		{[]string{"time", "tottime"}, "internal time", false, func(a, b *row) int { return cmp.Compare(b.Own, a.Own) }},
		{[]string{"calls", "ncalls"}, "call count", true, func(a, b *row) int { return cmp.Compare(b.Calls, a.Calls) }},
		{[]string{"pcalls"}, "primitive call count", true, func(a, b *row) int { return cmp.Compare(b.Primitive, a.Primitive) }},
		{[]string{"name"}, "function name", false, name},
		{[]string{"filename", "module"}, "file name", false, file},
		{[]string{"line"}, "line number", false, line},
		{[]string{"nfl"}, "name/file/line", false, func(a, b *row) int { return cmp.Or(name(a, b), file(a, b), line(a, b)) }},
		{[]string{"stdname"}, "standard name", false, func(a, b *row) int { return cmp.Compare(a.label, b.label) }},
	}
}

// SortKeyNames lists what ParseSortKey takes.
func SortKeyNames() (names []string) {
	for _, key := range sortKeys() {
		names = append(names, key.names...)
	}
	return names
}

// ParseSortKey takes a key's name, or a prefix that no other key has.
func ParseSortKey(name string) (SortKey, error) {
	found := slices.DeleteFunc(sortKeys(), func(key SortKey) bool {
		return !slices.ContainsFunc(key.names, func(full string) bool { return strings.HasPrefix(full, name) })
	})
	if len(found) != 1 {
		return SortKey{}, fmt.Errorf("%q does not name one order; give %s", name, strings.Join(SortKeyNames(), ", "))
	}
	return found[0], nil
}

// sortRows keeps the order of rows that tie on all keys.
func sortRows(rows []*row, keys []SortKey) {
	slices.SortStableFunc(rows, func(a, b *row) int {
		for _, key := range keys {
			if order := key.compare(a, b); order != 0 {
				return order
			}
		}
		return 0
	})
}
