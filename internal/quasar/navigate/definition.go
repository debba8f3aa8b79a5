// Package navigate answers an editor's questions about Quasar text: what a name means, where else it is used, what
// could be typed next, and which call the cursor is in.
//
// Such text is seldom a whole program. So definitions come from the tree as parsed, before any rule has rewritten it,
// and uses come from the tokens, which a line with a mistake has too. Where the parser has given up, whatever looks like
// a parameter or an assignment counts as one.
//
// No types are inferred. A field is found through its variable's declaration or first value, and otherwise by its name alone.
package navigate

import (
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/quasar/manual"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Kind says what a name stands for.
type Kind uint8

// The kinds.
const (
	Variable Kind = iota
	Parameter
	Function
	Type
	Field
	Method
	Constant
	Keyword
	File
	Folder
)

// Definition is what gives a name its meaning. A variable has one, where it first gets a value; an overloaded function has several.
type Definition struct {
	Name string
	Kind Kind
	// At is the name, and Extent the whole statement. Both are nowhere for a part of the library.
	At, Extent source.Span
	// Children are the definitions inside a function, or the fields of a class.
	Children []*Definition

	header source.Span // the text that introduces it
	usage  string      // how it is called, if it can be
	doc    string      // of a part of the library
	holds  string      // the name of its declared type, or of the function or method that gave its first value
	local  bool        // it is inside a function
}

// maxHeader is the most bytes of a statement that are shown to introduce a name.
const maxHeader = 400

// Header returns the code that introduces the name.
func (d *Definition) Header() string {
	if d.header.File == nil {
		return d.usage
	}
	text := d.header.Text()
	if len(text) > maxHeader {
		text = strings.ToValidUTF8(text[:maxHeader], "") + " …"
	}
	return strings.TrimSpace(text)
}

// Doc returns the library's description, or the comment above the definition.
func (d *Definition) Doc() string {
	if d.Extent.File == nil || d.Kind == Parameter {
		return d.doc
	}
	return syntax.CommentAbove(d.Extent)
}

// IsShared reports whether other files can name it, if only as a named argument.
func (d *Definition) IsShared() bool { return !d.local || d.Kind == Parameter }

// libraryIndex is the manual as definitions.
type libraryIndex struct {
	all     []*Definition
	byName  map[string][]*Definition
	members []*Definition
	byOwner map[string][]*Definition
}

var library = sync.OnceValue(func() *libraryIndex {
	l := &libraryIndex{byName: map[string][]*Definition{}, byOwner: map[string][]*Definition{}}
	addMember := func(owner string, d *Definition) {
		l.members, l.byOwner[owner] = append(l.members, d), append(l.byOwner[owner], d)
	}
	for _, topic := range manual.Topics() {
		for _, e := range topic.Entries {
			d := &Definition{Name: e.Name, Kind: Function, usage: e.Use, doc: e.Doc}
			if owner, method, isMethod := strings.Cut(e.Name, "."); isMethod {
				d.Name, d.Kind = method, Method
				addMember(owner, d)
				continue
			}
			if fields := e.Fields(); fields != nil {
				for _, name := range fields {
					addMember(e.Name, &Definition{Name: name, Kind: Field, usage: e.Name + "." + name})
				}
				continue
			}
			if !strings.Contains(e.Use, "(") {
				d.Kind = Constant
			}
			l.all, l.byName[d.Name] = append(l.all, d), append(l.byName[d.Name], d)
		}
	}
	return l
})

// membersOfResult returns the members of what a function or method of the library gives: add_slider a qslider, and any
// other the first type that its description names.
func (l *libraryIndex) membersOfResult(d *Definition) []*Definition {
	if control, adds := strings.CutPrefix(d.Name, "add_"); adds {
		return l.byOwner["q"+control]
	}
	for word := range strings.FieldsSeq(d.doc) {
		if members := l.byOwner[strings.Trim(word, ".,:;")]; members != nil {
			return members
		}
	}
	return nil
}
