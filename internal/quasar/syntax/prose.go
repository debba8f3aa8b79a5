package syntax

import (
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

// skipProse passes over a line that is a comment without its %, and reports whether there was one.
func (p *parser) skipProse() bool {
	if !p.tok.startsLine {
		return false
	}
	end := p.at + 1
	for !p.tokens[end].startsLine {
		end++
	}
	line := p.tokens[p.at:end]
	at := source.Span{File: p.file, Start: p.tok.start, End: line[len(line)-1].end}
	if !isRuler(at.Text()) && !isProse(line) {
		return false
	}
	p.warn(source.Warningf(at, "this line is not code, and is ignored").Note(source.Span{}, "a comment starts with %%"))
	p.seek(end)
	return true
}

// isRuler reports whether a line starts as the rules and banners between sections do.
func isRuler(text string) bool {
	return len(text) >= 3 && strings.ContainsAny(text[:1], "=-*~#") && text[1] == text[0] && text[2] == text[0]
}

// isProse reports whether a line reads as words. To be sure that no effect is lost, it must assign nothing, and must
// neither start nor end with a call.
func isProse(line []token) bool {
	first := &line[0]
	switch {
	case len(line) < 2 || slices.ContainsFunc(line, isMarkOfCode) || startsCall(line):
		return false
	case first.kind == tokKeyword:
		return len(line) > 2 && isPlainWord(&line[1]) && isPlainWord(&line[2]) && !keywords[line[len(line)-1].text] && !hasCall(line)
	case first.kind == tokName && (line[1].is(":") && !mayBeType(line[2:]) || line[1].is(".") && len(line) == 2):
		return true
	case first.is("print") || first.is("type") || first.kind != tokName && first.kind != tokNumber && !first.is("-") && !first.is("*"):
		return false
	}
	sideBySide := false
	for i := 1; i < len(line) && !line[i].is("(") && !line[i].is("["); i++ {
		next := &line[i]
		sideBySide = sideBySide || line[i-1].kind == tokName &&
			(next.kind == tokName || next.kind == tokNumber || next.kind == tokKeyword && !keywords[next.text])
		if startsCall(line[i:]) && line[len(line)-1].is(")") {
			return false
		}
	}
	return sideBySide
}

// mayBeType tells what follows the colon of a declaration from what follows that of a label, as in `Date: 1/2/2016`.
func mayBeType(rest []token) bool {
	if len(rest) > 1 && rest[0].kind == tokName {
		return rest[1].kind == tokKeyword || rest[1].kind == tokSymbol && strings.ContainsAny(rest[1].text, "[({',")
	}
	return len(rest) > 0 && (rest[0].kind == tokName || rest[0].kind == tokSymbol)
}

func isMarkOfCode(t token) bool {
	_, assigns := assignmentOps[t.text]
	return t.kind == tokSymbol && (assigns || t.text == ";" || t.text == "->")
}

// isPlainWord excludes the words that a mistaken condition or loop would have, as in `if a and b`.
func isPlainWord(t *token) bool {
	return t.kind == tokName && !slices.Contains([]string{"and", "or", "not", "in", "print"}, t.text)
}

// startsCall reports whether some tokens begin with a name that a bracket or a field touches.
func startsCall(tokens []token) bool {
	return len(tokens) > 2 && tokens[0].kind == tokName && tokens[0].end == tokens[1].start &&
		(tokens[1].is("(") || tokens[1].is("[") || tokens[1].is(".") && tokens[1].end == tokens[2].start)
}

func hasCall(line []token) bool {
	for i := range line {
		if startsCall(line[i:]) {
			return true
		}
	}
	return false
}
