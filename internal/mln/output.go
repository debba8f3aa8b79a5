package mln

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array/tablefile"
)

// appendProbability writes nine decimals, several times faster than strconv does.
func appendProbability(text []byte, p float64) []byte {
	const unit = 1_000_000_000
	start := len(text)
	text = strconv.AppendInt(text, 10*unit+int64(math.Round(min(p, 1)*unit)), 10) // the leading 1 holds the zeros in place
	text[start], text[start+1] = text[start+1], '.'
	return text
}

// WriteText writes a line for each answer: the probability, a space and the query. A sampled one ends in its error.
// With bars, each line starts with one.
func (r *Result) WriteText(w io.Writer, bars bool) error {
	const barWidth, bufferSize = 20, 8 << 10
	out := bufio.NewWriterSize(w, bufferSize)
	for _, a := range r.Answers {
		line := out.AvailableBuffer()
		if filled := int(math.Round(a.Probability * barWidth)); bars {
			line = append(line, strings.Repeat("█", filled)+strings.Repeat("░", barWidth-filled)+" "...)
		}
		if line = append(append(appendProbability(line, a.Probability), ' '), a.Query...); r.Sampled {
			line = appendProbability(append(line, " ± "...), a.Error)
		}
		_, _ = out.Write(append(line, '\n')) // Flush reports a failure
	}
	return out.Flush()
}

// WriteJSON writes one object, with the methods and the answers.
func (r *Result) WriteJSON(w io.Writer) error {
	type answer struct {
		Query       string   `json:"query"`
		Probability float64  `json:"probability"`
		Error       *float64 `json:"error,omitempty"`
	}
	answers := make([]answer, len(r.Answers))
	for i, a := range r.Answers {
		if answers[i] = (answer{Query: a.Query, Probability: a.Probability}); r.Sampled {
			answers[i].Error = &r.Answers[i].Error
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Methods []string `json:"methods"`
		Answers []answer `json:"answers"`
	}{append([]string{}, r.Methods...), answers})
}

// WriteCSV writes the columns query, probability and, if sampled, error. A query stays text in a spreadsheet.
func (r *Result) WriteCSV(w io.Writer) error {
	out, header := bufio.NewWriter(w), "query,probability"
	if r.Sampled {
		header += ",error"
	}
	_, _ = out.WriteString(header + "\n") // Flush reports a failure
	for _, a := range r.Answers {
		line := appendProbability(append(tablefile.AppendText(out.AvailableBuffer(), a.Query), ','), a.Probability)
		if r.Sampled {
			line = appendProbability(append(line, ','), a.Error)
		}
		_, _ = out.Write(append(line, '\n'))
	}
	return out.Flush()
}
