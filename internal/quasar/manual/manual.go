// Package manual describes the library, for docs/library.md and for blazar doc.
//
// It holds next to no text of its own. An element-wise function or a built-in one brings its description in its row
// of a table, and one that is written in Quasar in the comment right above it. The first line of a module names its
// topic, and topics of one title are joined.
package manual

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Entry describes one way to use a name.
type Entry struct {
	// Name is that of a function, constant or type, or type.method.
	Name, Use, Doc, Topic string
}

// Fields lists the fields of a type that the entry describes, if it does.
func (e Entry) Fields() (names []string) {
	if list, isType := strings.CutPrefix(e.Doc, "Has the field"); isType {
		for i, part := range strings.Split(list, "`") {
			if i%2 == 1 {
				names = append(names, part)
			}
		}
	}
	return names
}

// Topic is a group of entries.
type Topic struct {
	Title   string
	Entries []Entry
}

// Names lists the functions and types of a topic, each once.
func (t Topic) Names() []string {
	var names []string
	for _, e := range t.Entries {
		if name, _, _ := strings.Cut(e.Name, "."); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// ofTheLanguage is what the interpreter itself provides.
var ofTheLanguage = []builtin.Entry{
	{Signature: "parallel_do(dims, ...arguments, kernel)", Doc: "Runs a kernel once for each point of a grid of size dims, in any order. A dims of two rows gives the size of a block too."},
	{Signature: "serial_do(dims, ...arguments, kernel)", Doc: "As parallel_do, but point after point, in row-major order."},
	{Signature: "shared(...dims)", Doc: "In a kernel, an array that the threads of a block have in common."},
	{Signature: "shared_zeros(...dims)", Doc: "As shared, filled with zeros."},
	{Signature: "eval(text)", Doc: "The value of an expression that is given as a string."},
	{Signature: "cell(...dims)", Doc: "A cell array, whose elements may hold any value."},
	{Signature: "object()", Doc: "An empty record, which gains each field that is assigned."},
	{Signature: "vec[T](n)", Doc: "A vector of zeros of the type T. Without [T] they are scalars."},
	{Signature: "mat[T](rows, columns)", Doc: "A matrix of zeros of the type T."},
	{Signature: "cube[T](...dims)", Doc: "An array of zeros of the type T, in three or more dimensions."},
	{Signature: "pi", Doc: "The ratio of a circle's circumference to its diameter."},
}

// Topics returns the whole manual. The caller must not change it.
func Topics() []Topic { return load() }

var load = sync.OnceValue(func() []Topic {
	var c collector
	for _, f := range numeric.Functions {
		c.add("Mathematics, element by element", "", builtin.Entry{Signature: f.Name + "(" + f.Params + ")", Doc: f.Doc})
	}
	for _, e := range ofTheLanguage {
		c.add("Kernels, types and constants", "", e)
	}
	for _, topic := range builtin.Topics() {
		for _, e := range topic.Entries {
			c.add(topic.Title, "", e)
		}
	}
	for _, module := range stdlib.Modules() {
		c.addModule(module)
	}
	slices.SortFunc(c, func(a, b Topic) int { return strings.Compare(a.Title, b.Title) })
	return c
})

type collector []Topic

func (c *collector) add(title, outputs string, e builtin.Entry) {
	i := slices.IndexFunc(*c, func(t Topic) bool { return t.Title == title })
	if i < 0 {
		i, *c = len(*c), append(*c, Topic{Title: title})
	}
	name := e.Signature[:strings.IndexAny(e.Signature+"(", "[(")]
	(*c)[i].Entries = append((*c)[i].Entries, Entry{name, outputs + e.Signature, e.Doc, title})
}

func (c *collector) addModule(file *source.File) {
	module, _ := syntax.Parse(file) // its tests see to it that there are no errors
	for _, statement := range module.Top.Body {
		def, isFunction := statement.(*syntax.FuncDef)
		if !isFunction || strings.HasPrefix(def.Name.Text, "__") {
			continue
		}
		if doc := syntax.CommentAbove(def.At); doc != "" {
			c.add(strings.TrimPrefix(file.Line(1), "% "), outputsOf(def.Func), builtin.Entry{Signature: signatureOf(def.Func), Doc: doc})
		}
	}
}

// outputsOf names the outputs of a function that has several.
func outputsOf(fn *syntax.Function) string {
	if len(fn.Outputs) < 2 {
		return ""
	}
	return "[" + listOf(fn.Outputs) + "] = "
}

func signatureOf(fn *syntax.Function) string { return fn.Name + "(" + listOf(fn.Params) + ")" }

func listOf(params []*syntax.Param) string {
	texts := make([]string, len(params))
	for i, p := range params {
		switch texts[i] = p.Name.Text; {
		case p.Variadic:
			texts[i] = "..." + texts[i]
		case p.Default == nil:
		case strings.Contains(p.Default.Span().Text(), "__"):
			texts[i] += "?"
		default:
			texts[i] += " = " + p.Default.Span().Text()
		}
	}
	return strings.Join(texts, ", ")
}

func entriesWhere(wanted func(Entry) bool) []Entry {
	var found []Entry
	for _, topic := range Topics() {
		for _, e := range topic.Entries {
			if wanted(e) {
				found = append(found, e)
			}
		}
	}
	return found
}

// Lookup returns the entries for a name: those of a function, or else of a method, or a type with its methods.
func Lookup(name string) []Entry {
	if found := entriesWhere(func(e Entry) bool { return e.Name == name || strings.HasPrefix(e.Name, name+".") }); found != nil {
		return found
	}
	return entriesWhere(func(e Entry) bool { return strings.HasSuffix(e.Name, "."+name) })
}

// Search returns the entries that mention every word, in any case: within the name, or at the start of a word of
// the description or the topic.
func Search(words []string) []Entry {
	patterns := make([]*regexp.Regexp, len(words))
	for i, word := range words {
		patterns[i] = regexp.MustCompile(`(?i)(^\S*|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(word, "?")))
	}
	return entriesWhere(func(e Entry) bool {
		text := e.Name + " " + e.Doc + " " + e.Topic
		return !slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return !p.MatchString(text) })
	})
}

// Suggest returns the name that a word is most likely a misspelling of, or "".
func Suggest(word string) string {
	var names []string
	for _, topic := range Topics() {
		for _, e := range topic.Entries {
			names = append(names, strings.Split(e.Name, ".")...)
		}
	}
	return source.Suggest(word, names)
}
