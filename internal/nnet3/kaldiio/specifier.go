package kaldiio

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// specifier is an rspecifier or a wspecifier, taken apart.
type specifier struct {
	name string
	// Both of these are set only for writing.
	archive, script bool

	text, flush                           bool
	permissive, sorted, sortedCalls, once bool
}

func parseSpecifier(text string, writing bool) (specifier, error) {
	options, name, found := strings.Cut(text, ":")
	s := specifier{name: name}
	if !found {
		return s, fmt.Errorf("a table's name starts with ark: or scp:, as in ark:%s", text)
	}
	var ignored bool
	flags := map[string]*bool{
		"ark": &s.archive, "scp": &s.script, "t": &s.text, "p": &s.permissive,
		"s": &s.sorted, "cs": &s.sortedCalls, "o": &s.once, "bg": &ignored, // reading always runs ahead
	}
	negations := map[string]string{"b": "t", "np": "p", "ns": "s", "ncs": "cs", "no": "o"}
	if writing {
		flags = map[string]*bool{"ark": &s.archive, "scp": &s.script, "t": &s.text, "p": &s.permissive, "f": &s.flush}
		negations = map[string]string{"b": "t", "nf": "f"}
	}
	for option := range strings.SplitSeq(options, ",") {
		switch option = strings.TrimSpace(option); {
		case option == "ark" && (s.script || s.archive), option == "scp" && (s.script || s.archive && !writing):
			return s, errors.New("its options are ark or scp, or for writing ark,scp")
		case flags[option] != nil:
			*flags[option] = true
		case negations[option] != "":
			*flags[negations[option]] = false
		default:
			return s, fmt.Errorf("%s is not an option of a table", Quote(option))
		}
	}
	if !s.archive && !s.script {
		return s, errors.New("its options have neither ark nor scp")
	}
	return s, nil
}

// Specify makes a specifier of a plain path, by its extension. It leaves a specifier as it is.
func Specify(name string) string {
	options, _, found := strings.Cut(name, ":")
	switch list := strings.Split(options, ","); {
	case found && (slices.Contains(list, "ark") || slices.Contains(list, "scp")):
		return name
	case strings.HasSuffix(strings.ToLower(name), ".scp"):
		return "scp:" + name
	case strings.HasSuffix(strings.ToLower(name), ".txt"):
		return "ark,t:" + name
	}
	return "ark:" + name
}

// tableError names the table and, unless it is empty, the key.
func tableError(action, table, key string, err error) error {
	switch {
	case err == nil:
		return nil
	case key == "":
		return fmt.Errorf("cannot %s %q: %w", action, table, err)
	}
	return fmt.Errorf("cannot %s %s in %q: %w", action, Quote(key), table, err)
}
