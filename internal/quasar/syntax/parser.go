package syntax

import (
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// MaxNesting is how deep blocks, brackets and types may lie inside one another.
	MaxNesting = 1000
	// MaxOperators is the most operators, calls and indexings in one statement. A chain of them makes a deep tree.
	MaxOperators = 100_000
	// maxErrors is where reporting stops: by then most errors follow from earlier ones.
	maxErrors = 20
)

type parser struct {
	file   *source.File
	tokens []token
	at     int
	tok    *token // tokens[at]

	brackets  int // open around tok; line ends do not count inside them
	nesting   int
	operators int
	// statementStart is the index of the latest statement's first token.
	statementStart int

	schedule        Schedule // asked for the next loop
	defaultSchedule Schedule

	diagnostics source.Diagnostics
	errors      int
	lastError   int32       // its offset, to report one error for each place
	elseIf      source.Span // the latest `else if`, a likely cause of a missing `end`
	skippedEnd  bool        // recovery has passed over the end of a block, which so only seems to be missing
}

// abandon is the panic that gives up on a statement after an error has been recorded.
type abandon struct{}

func newParser(file *source.File, from, to int) *parser {
	tokens := scan(file.Text[:to], from)
	return &parser{file: file, tokens: tokens, tok: &tokens[0], lastError: -1}
}

// Parse reads a whole file. After errors the module holds the statements that could be read.
func Parse(file *source.File) (*Module, source.Diagnostics) {
	p := newParser(file, 0, len(file.Text))
	top := &Function{Name: TopLevel}
	for top.Body = p.statements(); p.tok.kind != tokEOF; top.Body = append(top.Body, p.statements()...) {
		if p.errors == 0 { // otherwise its block was probably abandoned
			p.report(p.withHint(source.Errorf(p.span(p.tok), "%s has no block to belong to", p.tok)))
		}
		p.next()
	}
	top.At = source.Span{File: file, End: int32(len(file.Text))}
	return &Module{File: file, Top: top}, p.diagnostics
}

// ParseExpr reads a file that is one expression.
func ParseExpr(file *source.File) (Expr, error) {
	return parseWhole(file, (*parser).expr)
}

// ParseType reads a file that is one type.
func ParseType(file *source.File) (*Type, error) {
	return parseWhole(file, (*parser).typ)
}

func parseWhole[T any](file *source.File, parse func(*parser) T) (result T, err error) {
	p := newParser(file, 0, len(file.Text))
	p.attempt(func() {
		result = parse(p)
		if p.tok.kind != tokEOF {
			p.expected("the end of the text")
		}
	})
	return result, p.diagnostics.Err()
}

// attempt runs parse and reports whether it finished without abandoning.
func (p *parser) attempt(parse func()) (ok bool) {
	nesting := p.nesting
	defer func() {
		if r := recover(); r != nil {
			if _, expected := r.(abandon); !expected {
				panic(r)
			}
			p.nesting, p.brackets = nesting, 0
		}
	}()
	parse()
	return true
}

// recovering runs parse. After an error it skips the rest of the line, and of any brackets opened.
func (p *parser) recovering(parse func()) {
	first := p.at
	if p.attempt(parse) {
		return
	}
	last := first
	for i := first; p.tokens[i].kind != tokEOF && (i <= last || i < p.at || !p.tokens[i].startsLine); i++ {
		last = max(last, i, int(p.tokens[i].closer))
		p.skippedEnd = p.skippedEnd || i >= p.at && p.tokens[i].kind == tokKeyword && endsBlock(&p.tokens[i])
	}
	p.seek(max(p.at, last+1))
}

func (p *parser) seek(at int) {
	p.at = min(at, len(p.tokens)-1)
	p.tok = &p.tokens[p.at]
}

func (p *parser) next() *token {
	t := p.tok
	p.seek(p.at + 1)
	return t
}

func (p *parser) peek(ahead int) *token { return &p.tokens[min(p.at+ahead, len(p.tokens)-1)] }

// afterBracket returns the token that follows the match of an opening bracket.
func (p *parser) afterBracket(open *token) *token {
	if open.closer == 0 {
		return open
	}
	return &p.tokens[open.closer+1]
}

// lineEnded reports whether a line end separates the current token from a complete expression before it.
func (p *parser) lineEnded() bool { return p.tok.startsLine && p.brackets == 0 }

// continuesWith reports whether the current token is text and belongs to the same statement.
func (p *parser) continuesWith(text string) bool { return p.tok.is(text) && !p.lineEnded() }

func (p *parser) accept(text string) bool {
	if !p.tok.is(text) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected("`" + text + "`")
	}
}

func (p *parser) name() *Name {
	if p.tok.kind != tokName {
		p.expected("a name")
	}
	t := p.next()
	return &Name{Located: Located{p.span(t)}, Text: t.text}
}

// list reads comma-separated items between the current token and closer.
func (p *parser) list(closer string, item func()) {
	open := p.next()
	p.brackets++
	for !p.tok.is(closer) {
		item()
		for closer == ")" && p.accept(";") { // an empty statement, as in f(() -> (a = 1););
			continue
		}
		if !p.accept(",") {
			break
		}
	}
	p.close(open, closer)
}

// close reads the end of a bracket that has been counted in p.brackets.
func (p *parser) close(open *token, closer string) {
	if !p.accept(closer) {
		d := p.unexpected("`" + closer + "`")
		if closer == "]" && !p.tok.startsLine && (p.tok.is(";") || p.tok.kind == tokNumber || p.tok.kind == tokName) {
			d = d.Note(source.Span{}, "commas separate elements, and a matrix is written row by row: [[1, 2], [3, 4]]")
		}
		p.fail(d.Note(p.span(open), "to match this `%s`", open.text))
	}
	p.brackets--
}

func (p *parser) enter() {
	if p.nesting++; p.nesting > MaxNesting {
		p.giveUp("the program is nested more than %d deep here", MaxNesting)
	}
}

func (p *parser) leave() { p.nesting-- }

func (p *parser) countOperator() {
	if p.operators++; p.operators > MaxOperators {
		p.giveUp("this statement has more than %d operators", MaxOperators)
	}
}

func (p *parser) span(t *token) source.Span {
	return source.Span{File: p.file, Start: t.start, End: t.end}
}

// from returns the place from start to the end of the last token read.
func (p *parser) from(start int32) Located {
	return Located{source.Span{File: p.file, Start: start, End: max(start, p.tokens[max(p.at-1, 0)].end)}}
}

func (p *parser) report(d *source.Diagnostic) {
	if p.errors == maxErrors || d.Span.Start == p.lastError {
		return
	}
	p.diagnostics = append(p.diagnostics, d)
	p.lastError = d.Span.Start
	if p.errors++; p.errors == maxErrors {
		p.seek(len(p.tokens))
	}
}

func (p *parser) fail(d *source.Diagnostic) {
	p.report(d)
	panic(abandon{})
}

// giveUp reports an error after which nothing more is read.
func (p *parser) giveUp(format string, args ...any) {
	p.report(source.Errorf(p.span(p.tok), format, args...))
	p.errors = maxErrors
	p.seek(len(p.tokens))
	panic(abandon{})
}

func (p *parser) expected(what string) { p.fail(p.unexpected(what)) }

func (p *parser) unexpected(what string) *source.Diagnostic {
	d := source.Errorf(p.span(p.tok), "expected %s, found %s", what, p.tok)
	if p.tok.kind == tokInvalid {
		d.Message = p.tok.text
	} else if p.tok.startsLine && p.at > 0 && !p.startsStatement() { // what is missing belongs to the line before
		d.Span.Start = p.tokens[p.at-1].end
		d.Span.End = d.Span.Start
	}
	return p.withHint(d)
}

func (p *parser) withHint(d *source.Diagnostic) *source.Diagnostic {
	if hint := hintAt(p.file.Text, p.tok); hint != "" && p.tok.kind != tokAttribute {
		d = d.Note(source.Span{}, "%s", hint)
	}
	return d
}

func (p *parser) startsStatement() bool { return p.at == p.statementStart }
