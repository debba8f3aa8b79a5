package manual

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Answer returns plain text of at most so many columns: the entries for a name, those that mention some words, or
// for no words the names by topic. It fails if nothing fits.
func Answer(words []string, columns int) (string, error) {
	text := sheet{columns: columns}
	if len(words) == 0 {
		for _, topic := range Topics() {
			text.paragraph(topic.Title, strings.Join(topic.Names(), " "))
		}
		return text.String(), nil
	}
	query := strings.Join(words, " ")
	if found := Lookup(query); found != nil {
		text.entries(found)
		text.WriteString("\nTopic: " + found[0].Topic + "\n")
		return text.String(), nil
	}
	suggestion := Suggest(query)
	if suggestion != "" {
		suggestion = fmt.Sprintf("did you mean `%s`?", suggestion)
	}
	found := Search(words)
	if found == nil {
		return "", errors.New(strings.TrimSuffix(fmt.Sprintf("nothing in the library is called or mentions `%s`; %s", query, suggestion), "; "))
	}
	if text.entries(found); suggestion != "" {
		text.WriteString("\nThese mention `" + query + "`; or " + suggestion + "\n")
	}
	return text.String(), nil
}

type sheet struct {
	strings.Builder
	columns int
}

func (s *sheet) entries(list []Entry) {
	for _, e := range list {
		s.paragraph(e.Use, e.Doc)
	}
}

// paragraph writes a heading, and below it the words of a text, indented and wrapped.
func (s *sheet) paragraph(heading, text string) {
	const indent = "\n   "
	s.WriteString(heading)
	used := s.columns
	for word := range strings.FieldsSeq(text) {
		length := 1 + utf8.RuneCountInString(word)
		if used += length; used > s.columns {
			s.WriteString(indent)
			used = len(indent) - 1 + length
		}
		s.WriteString(" " + word)
	}
	s.WriteByte('\n')
}
