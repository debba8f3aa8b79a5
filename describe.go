package blazar

import (
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/manual"
)

// Describe looks in the library's reference, and answers in plain text of at most so many columns: with the entry
// for a name, or else those that mention every word of the query. An empty query lists the names by topic.
func Describe(query string, columns int) (string, error) {
	return manual.Answer(strings.Fields(query), columns)
}
