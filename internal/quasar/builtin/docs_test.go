package builtin

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
)

var update = flag.Bool("update", false, "rewrite docs/library.md")

const preface = `# The library

Every function here is visible without an import, and a program may reuse any of the names. Importing one of Quasar's
standard modules, such as "system.q" or "Quasar.UI.dll", is accepted and does nothing. Dimensions count from 0.
In a signature, a question mark, square brackets or a default mark an optional parameter, and dots any number of arguments.
The constants are pi, true, false, null and nullptr. [The language](language.md) covers operators, calling a type,
parallel_do, serial_do, shared, shared_zeros and eval.

Each figure, and each display of a form, is written as a PNG file when the program ends, also if it fails. The files go
to the folder given with --figures, or else to a new one that is named on standard error.

This page is generated: go test ./internal/quasar/builtin -run TestReference -update
`

type page struct{ strings.Builder }

func (p *page) section(title string) {
	fmt.Fprintf(&p.Builder, "\n## %s\n\n| Use | Meaning |\n|---|---|\n", title)
}

func (p *page) entry(signature, doc string) {
	fmt.Fprintf(&p.Builder, "| `%s` | %s |\n", signature, doc)
}

func (p *page) rows(receiver string, rows []row) {
	kinds := regexp.MustCompile(`: \w+`)
	for _, r := range rows {
		p.entry(receiver+kinds.ReplaceAllString(r.signature, ""), r.doc)
	}
}

func (p *page) class(c class) {
	var fields []string
	for _, f := range c.fields {
		fields = append(fields, "`"+f.name+"`")
	}
	if fields != nil {
		p.entry(c.name, "Has the fields "+strings.Join(fields, ", ")+".")
	}
	p.rows(c.name+".", c.methods)
}

// documented matches a function of a module that programs may call, with the comment above it.
var documented = regexp.MustCompile(`(?m)^% (.*)\nfunction .*? = (?:__device__ )?([a-z]\w*)(?:\[\w+\])?(\(.*\))$`)

func reference() string {
	var p page
	p.WriteString(preface)
	p.section("Mathematics, element by element")
	for _, f := range numeric.Functions {
		p.entry(f.Name+"("+f.Params+")", f.Doc)
	}
	annotations := regexp.MustCompile(` : [\w{:}\[\]]+`)
	hiddenDefault := regexp.MustCompile(` = __\w+\(\w+\)`)
	for _, module := range stdlib.Modules() {
		for i, match := range documented.FindAllStringSubmatch(module.Text, -1) {
			if i == 0 {
				p.section(strings.TrimPrefix(module.Line(1), "% "))
			}
			p.entry(match[2]+hiddenDefault.ReplaceAllString(annotations.ReplaceAllString(match[3], ""), "?"), match[1])
		}
	}
	for _, section := range table() {
		p.section(section.title)
		p.rows("", section.rows)
	}
	p.section("Fields and methods of figures and forms")
	p.class(figureClass())
	p.class(formClass())
	for _, kind := range []figure.Kind{
		figure.DisplayArea, figure.Heading, figure.Label, figure.Button, figure.TextBox, figure.Checkbox, figure.Slider,
		figure.SpinButton, figure.ComboBox,
	} {
		p.class(controlClass(kind))
	}
	p.class(eventClass())
	return p.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/library.md"
	want := reference()
	for _, name := range stdlib.Names() {
		if !strings.Contains(want, "| `"+name+"(") {
			t.Errorf("%s has no comment of one line above it", name)
		}
		if slices.Contains(Names(), name) {
			t.Errorf("%s is both built in and in a module", name)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/library.md is out of date (%v); run this test with -update", err)
	}
}
