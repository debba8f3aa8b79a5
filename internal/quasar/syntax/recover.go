package syntax

import (
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// maxErrors is where reporting stops: by then most errors follow from earlier ones.
	maxErrors = 20
	// maxFaults is where reading stops, since the text is then no program.
	maxFaults = 10_000
)

// abandon is the panic that gives up on a statement after an error has been recorded.
type abandon struct{ problem *source.Diagnostic }

func (p *parser) report(d *source.Diagnostic) {
	p.endedEarly = p.endedEarly || p.tok.kind == tokEOF
	if p.errors < maxErrors && d.Span.Start != p.lastError && !p.gaveUp {
		p.diagnostics = append(p.diagnostics, d)
		p.lastError = d.Span.Start
		p.errors++
	}
}

func (p *parser) fail(d *source.Diagnostic) {
	if p.faults++; p.faults == maxFaults {
		p.giveUp("there are more than %d mistakes up to here", maxFaults)
	}
	p.report(d)
	panic(abandon{d})
}

// giveUp reports an error after which nothing more is read.
func (p *parser) giveUp(format string, args ...any) {
	d := source.Errorf(p.span(p.tok), format, args...)
	p.report(d)
	p.spoil(d)
	p.gaveUp = true
	p.seek(len(p.tokens))
	panic(abandon{d})
}

// spoil notes a mistake that leaves it open which block each statement belongs to.
func (p *parser) spoil(d *source.Diagnostic) {
	if p.disorder == nil {
		p.disorder = d
	}
}

// attempt runs parse and returns the error that it abandons with, if any.
func (p *parser) attempt(parse func()) (problem *source.Diagnostic) {
	nesting, open := p.nesting, len(p.open)
	defer func() {
		if r := recover(); r != nil {
			abandoned, expected := r.(abandon)
			if !expected {
				panic(r)
			}
			p.nesting, p.open, p.brackets, problem = nesting, p.open[:open], 0, abandoned.problem
		}
	}()
	parse()
	return nil
}

// recovering runs parse, which reads the rest of something that began at the token first. After an error it skips to
// the end of the statement, past any brackets opened, and returns what stands for the text.
func (p *parser) recovering(first int, parse func()) *Fault {
	problem := p.attempt(parse)
	if problem == nil {
		return nil
	}
	i := first
	for last := len(p.tokens) - 1; i < last; i = min(max(i, int(p.tokens[i].closer))+1, last) {
		t := &p.tokens[i]
		if i > first && i >= p.at && (t.startsLine || t.is(";") || p.endsBlock(t) && !p.tokens[i-1].is(".")) {
			break
		}
	}
	p.seek(i)
	return p.fault(p.tokens[first].start, problem)
}

// fault returns what stands for the text from start up to the current token.
func (p *parser) fault(start int32, problem *source.Diagnostic) *Fault {
	return &Fault{Located: p.from(start), Problem: problem}
}

// owners gives the word that opens the block which a word ends or divides. The others are end and that word.
var owners = map[string]string{"elseif": "if", "else": "if", "until": "repeat", "catch": "try", "|": "match"}

// isAwaited reports whether a block around the innermost could go on with the current token.
func (p *parser) isAwaited() bool {
	owner, known := owners[p.tok.text]
	if !known {
		owner = strings.TrimPrefix(p.tok.text, "end")
	}
	return slices.Contains(p.open[:len(p.open)-1], owner)
}

// begin reads the keyword that opens a block.
func (p *parser) begin() *token {
	p.open = append(p.open, p.tok.text)
	return p.next()
}

// end reads the word that closes the block opened by the keyword first, and returns the whole block's place.
func (p *parser) end(first *token) Located {
	if !p.accept("end") && !p.accept("end"+first.text) {
		p.failUnclosed(first, "end")
	}
	p.open = p.open[:len(p.open)-1]
	return p.from(first.start)
}

// failUnclosed gives up on a block that does not go on with the word that it needs.
func (p *parser) failUnclosed(first *token, needed string) {
	if p.tok.kind == tokEOF {
		d := source.Errorf(p.span(first), "this `%s` has no `%s`", first.text, needed)
		if p.elseIf.File != nil && p.elseIf.Start > first.start {
			d = d.Note(p.elseIf, "`else if` opens a further block, and `elseif` does not")
		}
		p.spoil(d)
		p.fail(d)
	}
	d := source.Errorf(p.span(p.tok), "expected `%s`, found %s", needed, p.tok).Note(p.span(first), "to close this `%s`", first.text)
	if p.endsBlock(p.tok) && strings.HasPrefix(p.tok.text, "end") && !p.isAwaited() {
		p.next() // it was meant for this block
	}
	p.fail(d)
}

// indentation returns the width of what stands before a token on its line.
func (p *parser) indentation(t *token) int {
	const tabWidth = 4
	before := p.file.Text[:t.start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	return len(before) + (tabWidth-1)*strings.Count(before, "\t")
}

// extentByLayout returns the token after the function that starts at the current one, going by indentation alone.
// It returns 0 if the body is not indented.
func (p *parser) extentByLayout() int {
	if !p.tok.startsLine {
		return 0
	}
	own, lines, last := p.indentation(p.tok), 0, len(p.tokens)-1
	for i := p.at + 1; i < last; i = max(i, int(p.tokens[i].closer)) + 1 {
		switch t := &p.tokens[i]; {
		case !t.startsLine:
		case p.indentation(t) > own:
			lines++
		case lines == 0:
			return 0
		case t.is("end") || t.is("endfunction"):
			return i + 1
		default:
			return i
		}
	}
	return last
}

// within runs parse as if the file ended before the token limit. Whatever is wrong with its blocks stays inside.
// It returns the error that parse abandons with, or else one for a word that ends more blocks than there are.
func (p *parser) within(limit int, parse func()) *source.Diagnostic {
	tokens, hidden, disorder := p.tokens, p.tokens[limit], p.disorder
	tokens[limit] = token{kind: tokEOF, startsLine: true, start: hidden.start, end: hidden.start}
	p.tokens = tokens[:limit+1]
	problem := p.attempt(func() {
		parse()
		if p.skipSeparators(); p.at < limit {
			p.fail(source.Errorf(p.span(&tokens[p.at-1]), "this ends the function before its indented text does"))
		}
	})
	p.tokens, tokens[limit] = tokens, hidden
	if p.gaveUp {
		limit = len(tokens)
	} else {
		p.disorder = disorder
	}
	p.seek(limit)
	return problem
}
