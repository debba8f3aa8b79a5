package manual

import (
	"fmt"
	"regexp"
	"strings"
)

const preface = `# The library

Every function here is visible without an import, and a program may reuse any of the names. Importing one of Quasar's
standard modules, such as "system.q" or "Quasar.UI.dll", is accepted and does nothing. Dimensions count from 0.
In a signature, a question mark, square brackets or a default mark an optional parameter, and dots any number of arguments.
[The language](language.md) covers operators, types and kernels. ` + "`blazar doc NAME`" + ` prints an entry of this page.

[Figures and forms](figures.md) open in the browser. Without one, each figure, and each display of a form, is written as a PNG
file when the program ends, also if it fails: to the folder given with --figures, or else to a new one that is named on standard error.

This page is generated: go test ./internal/quasar/builtin -run TestReference -update

`

// Page returns the manual in Markdown.
func Page() string {
	var page strings.Builder
	page.WriteString(preface)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, topic := range Topics() {
		anchor := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(topic.Title), ""), " ", "-")
		fmt.Fprintf(&page, "- [%s](#%s)\n", topic.Title, anchor)
	}
	inCell := strings.NewReplacer("|", `\|`)
	for _, topic := range Topics() {
		fmt.Fprintf(&page, "\n## %s\n\n| Use | Meaning |\n|---|---|\n", topic.Title)
		for _, e := range topic.Entries {
			fmt.Fprintf(&page, "| `%s` | %s |\n", inCell.Replace(e.Use), inCell.Replace(e.Doc))
		}
	}
	return page.String()
}
