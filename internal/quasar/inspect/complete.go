package inspect

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Complete returns the ways to finish the last word of a line, in order, and the offset where that word starts.
// In a string it is a file's name, after a dot a field of a variable, and otherwise a variable or one of the words.
func Complete(line string, variables map[string]value.Value, words []string) (start int, candidates []string) {
	if strings.Count(line, `"`)%2 == 1 {
		start = strings.LastIndexByte(line, '"') + 1
		folder, _ := filepath.Split(line[start:])
		start += len(folder)
		return start, matching(filesIn(folder, strings.HasPrefix(line[start:], ".")), line[start:])
	}
	before := strings.TrimRightFunc(line, func(r rune) bool { return r == '_' || r == '.' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	path := line[len(before):]
	if i := strings.LastIndex(path, ".."); i >= 0 { // a range
		path = path[i+2:]
	}
	names := strings.Split(path, ".")
	prefix := names[len(names)-1]
	if start = len(line) - len(prefix); len(names) > 1 {
		return start, matching(fieldsOf(variables[names[0]], names[1:len(names)-1]), prefix)
	}
	if prefix == "" {
		return start, nil
	}
	candidates = slices.Clone(words)
	for name := range variables {
		candidates = append(candidates, name)
	}
	return start, matching(candidates, prefix)
}

func matching(names []string, prefix string) []string {
	names = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
	return slices.Compact(names)
}

func fieldsOf(v value.Value, path []string) []string {
	switch object, host := v.Object(), v.Host(); {
	case object != nil && len(path) == 0:
		return object.Names
	case host != nil && len(path) == 0:
		return host.FieldNames()
	case object != nil:
		v, _ = object.Get(path[0])
	case host != nil:
		v, _ = host.Field(path[0])
	default:
		return nil
	}
	return fieldsOf(v, path[1:])
}

func filesIn(folder string, hiddenToo bool) []string {
	entries, _ := os.ReadDir(filepath.Clean(folder)) // what cannot be listed has nothing to offer
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if hiddenToo || name[0] != '.' {
			names = append(names, name)
		}
	}
	return names
}
