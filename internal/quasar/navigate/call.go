package navigate

import (
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Signature is one way to call the function around the cursor.
type Signature struct {
	*Definition
	// Label is the call as the function's author wrote it, and Params are parts of that.
	Label  *source.File
	Params []source.Span
	// Active is the parameter that the cursor's argument goes to. It is len(Params) if there is none.
	Active int
}

// maxCallTokens bounds the search for the bracket that opens or closes a call.
const maxCallTokens = 10_000

// Signatures returns the ways to call the innermost function whose brackets are around an offset.
func (p *Program) Signatures(offset int32) []Signature {
	last := p.tokenBefore(offset)
	callee, argument, first := p.callAround(last)
	if callee < 0 {
		return nil
	}
	var list []Signature
	for _, d := range p.meaning(callee) {
		s := signatureOf(d)
		if s.Label == nil {
			continue
		}
		if s.Active = argument; p.text(callee-1) == "." && d.Kind == Function {
			s.Active++ // the receiver comes first
		}
		if rest := slices.IndexFunc(s.Params, func(at source.Span) bool { return strings.HasPrefix(at.Text(), "...") }); rest >= 0 {
			s.Active = min(s.Active, rest)
		}
		if p.text(first+1) == ":=" {
			s.Active = slices.IndexFunc(s.Params, func(at source.Span) bool { return firstWord(at) == p.text(first) })
		}
		if s.Active < 0 || s.Active > len(s.Params) {
			s.Active = len(s.Params)
		}
		list = append(list, s)
	}
	return list
}

func firstWord(at source.Span) string {
	t := syntax.Tokens(at)[0]
	return at.File.Text[t.Start:t.End]
}

// signatureOf finds the parameters in a definition's usage. Its Label is nil if it has no list of them.
func signatureOf(d *Definition) Signature {
	label := source.NewFile(d.Name, d.usage)
	usage := &Outline{File: label}
	usage.tokens = syntax.Tokens(usage.span(0, int32(len(label.Text))))
	for i := range usage.tokens {
		if usage.text(i) != d.Name {
			continue
		}
		if params, closer := usage.listAfter(i); closer > 0 {
			return Signature{Definition: d, Label: label, Params: params}
		}
	}
	return Signature{}
}

// depthChange says how a token changes the number of open brackets.
func depthChange(token string) int {
	switch token {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// listAfter returns the items in the round brackets that follow a name and its [T], and the token that closes them, or 0.
func (o *Outline) listAfter(name int) (items []source.Span, closer int) {
	depth, first := 0, 0
	for i := name + 1; i < min(len(o.tokens), name+maxCallTokens); i++ {
		text := o.text(i)
		if depth == 0 && text == "(" {
			first = i + 1
		} else if depth == 0 && text != "[" {
			break
		}
		if depth += depthChange(text); first > 0 && (depth == 0 || depth == 1 && text == ",") {
			if i > first {
				items = append(items, o.span(o.tokens[first].Start, o.tokens[i-1].End))
			}
			if first = i + 1; depth == 0 {
				return items, i
			}
		}
	}
	return nil, 0
}

// callAround goes back from a token to the call that is still open after it. It returns the token that names the
// function or -1, the number of the current argument, and that argument's first token.
func (o *Outline) callAround(last int) (callee, argument, first int) {
	depth := 0
	first = -1
	for i := last; i > max(0, last-maxCallTokens); i-- {
		text := o.text(i)
		depth -= depthChange(text)
		if first < 0 && (depth < 0 || depth == 0 && text == ",") {
			first = i + 1
		}
		switch {
		case depth == 0 && text == ",":
			argument++
		case depth < 0:
			if callee = o.calleeBefore(i); text == "(" && callee >= 0 {
				return callee, argument, first
			}
			depth, argument, first = 0, 0, -1 // these were the brackets of an array, an index or a formula
		}
		if depth == 0 && o.tokens[i].StartsLine && text != "," && o.endsOperand(i-1) {
			break
		}
	}
	return -1, 0, 0
}

// endsOperand reports whether a statement could end with a token.
func (o *Outline) endsOperand(i int) bool {
	return o.tokens[i].Class != syntax.SymbolToken || depthChange(o.text(i)) < 0 || o.text(i) == ";"
}

// calleeBefore returns the token that names what a bracket calls, as in f( and vec[int](, or -1.
func (o *Outline) calleeBefore(bracket int) int {
	i := bracket - 1
	if o.text(i) == "]" {
		for depth := 1; depth > 0 && i > max(0, bracket-maxCallTokens); depth -= depthChange(o.text(i)) {
			i--
		}
		i--
	}
	if i < 0 || o.tokens[i].Class != syntax.NameToken {
		return -1
	}
	return i
}

// parametersOfCallAround returns what a named argument after a token could name.
func (p *Program) parametersOfCallAround(last int) (params []*Definition) {
	callee, _, _ := p.callAround(last)
	if callee < 0 {
		return nil
	}
	for _, d := range p.meaning(callee) {
		for _, child := range d.Children {
			if child.Kind == Field || child.Kind == Parameter && child.At.Start > d.At.Start {
				params = append(params, child)
			}
		}
	}
	return params
}
