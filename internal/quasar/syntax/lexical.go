package syntax

import (
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

// TokenClass says what a Token is.
type TokenClass uint8

// The classes of token.
const (
	NameToken TokenClass = iota
	KeywordToken
	SymbolToken
	// LiteralToken is a number, a string, an attribute or what is none of the above.
	LiteralToken
)

// Token is a word of the text, for tools that must make sense of lines that do not parse.
type Token struct {
	Class      TokenClass
	StartsLine bool
	Start, End int32
}

// Tokens splits some text, and leaves out its comments.
func Tokens(text source.Span) []Token {
	scanned := scan(text.File.Text[:text.End], int(text.Start))
	tokens := make([]Token, len(scanned)-1)
	for i, t := range scanned[:len(tokens)] {
		tokens[i] = Token{Class: LiteralToken, StartsLine: t.startsLine, Start: t.start, End: t.end}
		switch t.kind {
		case tokName:
			tokens[i].Class = NameToken
		case tokKeyword:
			tokens[i].Class = KeywordToken
		case tokSymbol:
			tokens[i].Class = SymbolToken
		}
	}
	return tokens
}

// CommentAbove returns the words of the comment that ends on the line before a span.
func CommentAbove(at source.Span) string {
	var lines []string
	for line, _ := at.Position(); line > 1; line-- {
		text := strings.TrimSpace(at.File.Line(line - 1))
		if !strings.HasPrefix(text, "%") {
			break
		}
		lines = append(lines, strings.TrimLeft(text, "%"))
	}
	slices.Reverse(lines)
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}
