package syntax

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

var baseSuffixes = map[byte]int{'b': 2, 'o': 8, 'h': 16}

func (p *parser) number() Expr {
	here := Located{p.span(p.tok)}
	text := p.next().text
	body, suffix := text[:len(text)-1], text[len(text)-1]
	if base, ok := baseSuffixes[suffix]; ok {
		switch bits, err := strconv.ParseUint(body, base, 64); {
		case err != nil:
		case bits <= math.MaxUint32: // a pattern of bits, so the highest is the sign
			return &IntLit{Located: here, Value: int32(bits)}
		default:
			return &FloatLit{Located: here, Value: float64(bits)}
		}
	}
	if n, err := strconv.ParseInt(text, 10, 32); err == nil {
		return &IntLit{Located: here, Value: int32(n)}
	}
	imaginary := suffix == 'i' || suffix == 'j'
	if !imaginary {
		body = text
	}
	x, err := strconv.ParseFloat(body, 64)
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(body, "xX") {
		p.fail(source.Errorf(here.At, "`%s` is not a number", text))
	}
	return &FloatLit{Located: here, Value: x, Imaginary: imaginary}
}

func unquote(text string) string { return strings.ReplaceAll(text, `""`, `"`) }

func (p *parser) interpolation() Expr {
	t := p.next()
	s := &Interpolation{Located: Located{p.span(t)}}
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			s.Parts = append(s.Parts, &StringLit{Located: s.Located, Value: text.String()})
			text.Reset()
		}
	}
	offset := int(t.start) + len(`$"`)
	for i := 0; i < len(t.text); i++ {
		c := t.text[i]
		switch {
		case (c == '{' || c == '}' || c == '"') && i+1 < len(t.text) && t.text[i+1] == c:
			text.WriteByte(c)
			i++
		case c == '{':
			flush()
			end := i + strings.IndexByte(t.text[i:], '}') // the scanner has seen it
			s.Parts = append(s.Parts, p.embedded(offset+i+1, offset+end))
			i = end
		default:
			text.WriteByte(c)
		}
	}
	flush()
	return s
}

// embedded reads the expression that fills the given bytes of the file.
func (p *parser) embedded(from, to int) Expr {
	tokens, at := p.tokens, p.at
	defer func() {
		p.tokens = tokens
		if p.gaveUp {
			at = len(tokens)
		}
		p.seek(at)
	}()
	p.tokens = scan(p.file.Text[:to], from)
	p.seek(0)
	x := p.expr()
	if p.tok.kind != tokEOF {
		p.expected("`}`")
	}
	return x
}
