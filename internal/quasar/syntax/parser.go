package syntax

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// MaxNesting is how deep blocks, brackets and types may lie inside one another.
	MaxNesting = 1000
	// MaxOperators is the most operators, calls and indexings in one statement. A chain of them makes a deep tree.
	MaxOperators = 100_000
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

	open []string // the keywords of the blocks around tok
	// byLayout says that indentation bounds each function, since the file's blocks do not add up.
	byLayout bool

	diagnostics    source.Diagnostics
	errors, faults int                // those reported, and all
	lastError      int32              // its offset, to report one error for each place
	elseIf         source.Span        // the latest `else if`, a likely cause of a missing `end`
	disorder       *source.Diagnostic // see spoil
	gaveUp         bool
	atPrompt       bool // where a name on its own asks for its value
	endedEarly     bool // a mistake was met at the end of the text
}

func newParser(file *source.File) *parser {
	tokens := scan(file.Text, 0)
	return &parser{file: file, tokens: tokens, tok: &tokens[0], lastError: -1}
}

// Parse reads a whole file. A Fault stands for each part that has an error. If the file's blocks cannot be
// told apart, its first statement is one.
func Parse(file *source.File) (*Module, source.Diagnostics) {
	p := newParser(file)
	body := p.topLevel()
	if p.disorder != nil {
		again := newParser(file)
		again.byLayout = true
		if laidOut := again.topLevel(); again.disorder == nil {
			p, body = again, laidOut
		}
	}
	return p.module(body), p.diagnostics
}

func (p *parser) module(body []Stmt) *Module {
	if d := p.disorder; d != nil {
		body = slices.Insert(body, 0, (&Fault{Located: Located{d.Span}, Problem: d}).Statement())
	}
	whole := Located{source.Span{File: p.file, End: int32(len(p.file.Text))}}
	return &Module{File: p.file, Top: &Function{Located: whole, Name: TopLevel, Body: body}}
}

func (p *parser) topLevel() []Stmt {
	body := p.statements()
	for p.tok.kind != tokEOF {
		if p.disorder == nil { // otherwise its block was probably abandoned
			p.spoil(p.withHint(source.Errorf(p.span(p.tok), "%s has no block to belong to", p.tok)))
			p.report(p.disorder)
		}
		p.next()
		body = append(body, p.statements()...)
	}
	return body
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
	p := newParser(file)
	_ = p.attempt(func() {
		result = parse(p)
		if p.tok.kind != tokEOF {
			p.expected("the end of the text")
		}
	})
	return result, p.diagnostics.Err()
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
	return &p.tokens[min(int(open.closer)+1, len(p.tokens)-1)]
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

// maxWarnings bounds what one file reports.
const maxWarnings = 100

func (p *parser) warn(d *source.Diagnostic) {
	if len(p.diagnostics)-p.errors < maxWarnings {
		p.diagnostics = append(p.diagnostics, d)
	}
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
