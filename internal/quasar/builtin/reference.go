package builtin

import (
	"regexp"
	"strings"

	"github.com/blazar-lang/blazar/internal/figure"
)

// Topic is a part of the library, as the manual describes it.
type Topic struct {
	Title   string
	Entries []Entry
}

// Entry describes a function, a method, or the fields of a type.
type Entry struct{ Signature, Doc string }

// Topics describes every row of the table, and the handles that they return.
func Topics() []Topic {
	var topics []Topic
	for _, section := range table() {
		topics = append(topics, Topic{section.title, entriesOf("", section.rows)})
	}
	classes := []class{figureClass(), formClass()}
	for _, kind := range []figure.Kind{
		figure.DisplayArea, figure.Heading, figure.Label, figure.Button, figure.TextBox, figure.Checkbox, figure.Slider,
		figure.SpinButton, figure.ComboBox,
	} {
		classes = append(classes, controlClass(kind))
	}
	members := Topic{Title: "Fields and methods of figures and forms"}
	for _, c := range append(classes, eventClass()) {
		members.Entries = append(members.Entries, c.entries()...)
	}
	return append(topics, members)
}

func entriesOf(receiver string, rows []row) []Entry {
	kinds := regexp.MustCompile(`: \w+`)
	entries := make([]Entry, len(rows))
	for i, r := range rows {
		entries[i] = Entry{receiver + kinds.ReplaceAllString(r.signature, ""), r.doc}
	}
	return entries
}

func (c class) entries() []Entry {
	methods := entriesOf(c.name+".", c.methods)
	if c.fields == nil {
		return methods
	}
	names := make([]string, len(c.fields))
	for i, f := range c.fields {
		names[i] = "`" + f.name + "`"
	}
	return append([]Entry{{c.name, "Has the fields " + strings.Join(names, ", ") + "."}}, methods...)
}
