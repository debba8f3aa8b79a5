package syntax

import (
	"maps"
	"slices"

	"github.com/blazar-lang/blazar/internal/source"
)

// Keywords lists the reserved words, in order.
func Keywords() []string { return slices.Sorted(maps.Keys(keywords)) }

// ParseEntry is Parse for what is typed at a prompt.
func ParseEntry(file *source.File) (*Module, source.Diagnostics) {
	p := newParser(file)
	p.atPrompt = true
	module := p.module(p.topLevel())
	return module, p.diagnostics
}

// IsUnfinished reports whether a file ends inside a statement, or after an attribute for a loop still to come.
func IsUnfinished(file *source.File) bool {
	p := newParser(file)
	p.topLevel()
	return p.endedEarly && !p.gaveUp || p.schedule != Automatic
}
