// Package inspect helps a person at a prompt: it shows values in a few lines whatever their size, and completes
// names. It runs none of the program's code.
package inspect

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

const (
	// An array is shown whole up to so many elements, rows and columns.
	wholeElements, wholeExtent = 120, 12
	briefElements              = 6
	briefText, wholeText       = 60, 2000
	listedItems                = 20
)

// Summary shows a value as print does if that is short, and otherwise its type, size, range and corners.
func Summary(v value.Value) string {
	switch v.Kind() {
	case value.StringKind:
		return quoted(v.Text(), wholeText)
	case value.ArrayKind:
		if shape := v.Shape(); v.Len() > wholeElements || max(shape[0], shape[1]) > wholeExtent && v.Len() > 2*wholeExtent {
			return sizeOf(v) + statistics(v.Array()) + corners(v)
		}
	case value.CellKind:
		return listing(v, v.Cell().Items, func(i int) string { return "[" + strconv.Itoa(i) + "]" })
	case value.ObjectKind:
		return listing(v, v.Object().Values, func(i int) string { return v.Object().Names[i] })
	case value.TupleKind:
		texts := make([]string, len(v.Results()))
		for i, result := range v.Results() {
			texts[i] = Summary(result)
		}
		return strings.Join(texts, "\n")
	}
	return value.Format(v)
}

// Brief shows a value in a few words.
func Brief(v value.Value) string {
	switch v.Kind() {
	case value.StringKind:
		return quoted(v.Text(), briefText)
	case value.CellKind, value.ObjectKind:
		return sizeOf(v)
	case value.ArrayKind:
		if v.Len() > briefElements || value.Rank(v.Shape()) > 1 {
			return sizeOf(v)
		}
	}
	return value.Format(v)
}

func sizeOf(v value.Value) string {
	_, text, _ := strings.Cut(value.Describe(v), " ") // the article
	return text
}

func quoted(text string, most int) string {
	if count := utf8.RuneCountInString(text); count > most {
		return fmt.Sprintf("%s... (%d characters)", quoted(fmt.Sprintf("%.*s", most, text), most), count)
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

func listing(v value.Value, items []value.Value, label func(int) string) string {
	text := sizeOf(v)
	for i, item := range items[:min(len(items), listedItems)] {
		text += "\n  " + label(i) + " = " + Brief(item)
	}
	if len(items) > listedItems {
		text += fmt.Sprintf("\n  ... and %d more", len(items)-listedItems)
	}
	return text
}

func statistics(a *array.Array) string {
	if a.Elem().IsComplex() {
		return ""
	}
	least, greatest, sum, undefined := math.Inf(1), math.Inf(-1), 0.0, 0
	for _, block := range a.Reals() {
		for _, x := range block {
			if math.IsNaN(x) {
				undefined++
			} else if sum += x; x < least || x > greatest {
				least, greatest = min(least, x), max(greatest, x)
			}
		}
	}
	if undefined == a.Len() {
		return ": all NaN"
	}
	text := fmt.Sprintf(": min %.7g, max %.7g, mean %.7g", least, greatest, sum/float64(a.Len()-undefined))
	if undefined > 0 {
		text += fmt.Sprintf(", and %d NaN", undefined)
	}
	return text
}

// edges gives, by rank, how many items are shown at each end of a dimension.
var edges = [...]int{1: 3, 2: 3, 3: 2}

func corners(v value.Value) string {
	rank := value.Rank(v.Shape())
	if rank >= len(edges) {
		return ""
	}
	var rows func(shape []int, first, count int, indent string) string
	rows = func(shape []int, first, count int, indent string) string {
		if len(shape) == 0 {
			return value.Format(v.Item(first))
		}
		var parts []string
		for i, each := 0, count/shape[0]; i < shape[0]; i++ {
			if i == edges[rank] && shape[0] > 2*i+1 {
				parts, i = append(parts, "..."), shape[0]-i
			}
			parts = append(parts, rows(shape[1:], first+i*each, each, indent+"  "))
		}
		if len(shape) == 1 {
			return "[ " + strings.Join(parts, ", ") + "]"
		}
		return "[ " + strings.Join(parts, ",\n"+indent) + " ]"
	}
	return "\n" + rows(v.Shape()[len(v.Shape())-rank:], 0, v.Len(), "  ")
}
