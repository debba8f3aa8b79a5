package source

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const (
	// shownCalls is how many entries are kept at each end of a deep stack.
	shownCalls = 8
	// shownColumns is how much of a very long line is kept on each side of the caret.
	shownColumns = 100
)

// Render formats an error for a terminal. A diagnostic gets its source line, notes and call stack.
func Render(err error) string {
	if list, ok := errors.AsType[Diagnostics](err); ok {
		texts := make([]string, len(list))
		for i, d := range list {
			texts[i] = d.Render()
		}
		return strings.Join(texts, "\n")
	}
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return d.Render()
	}
	return fmt.Sprintf("error: %v\n", err)
}

// Render formats the diagnostic for a terminal.
func (d *Diagnostic) Render() string {
	var b strings.Builder
	span, stack := d.Visible()
	b.WriteString(d.Error() + "\n")
	b.WriteString(excerpt(span))
	if d.Suggestion != "" {
		fmt.Fprintf(&b, "  help: did you mean `%s`?\n", d.Suggestion)
	}
	for _, note := range d.Notes {
		if note.Span.File == nil || note.Span.File.Library {
			fmt.Fprintf(&b, "  note: %s\n", note.Message)
			continue
		}
		fmt.Fprintf(&b, "%s: note: %s\n%s", note.Span, note.Message, excerpt(note.Span))
	}
	for _, line := range stackLines(stack) {
		b.WriteString("  " + line + "\n")
	}
	return b.String()
}

// excerpt shows the first line of a span with carets under it.
func excerpt(span Span) string {
	if span.File == nil {
		return ""
	}
	line, column := span.Position()
	text := []rune(span.File.Line(line))
	marked, _, _ := strings.Cut(span.Text(), "\n")
	start := min(column-1, len(text))
	end := min(start+len([]rune(marked)), len(text))

	before, after := printable(text[max(0, start-shownColumns):start]), printable(text[start:min(len(text), start+shownColumns)])
	if start > shownColumns {
		before = "..." + before
	}
	if len(text) > start+shownColumns {
		after += "..."
	}
	carets := len([]rune(printable(text[start:min(end, start+shownColumns)])))
	number := strconv.Itoa(line)
	return fmt.Sprintf(" %4s | %s%s\n %*s | %*s%s\n", number, before, after,
		max(4, len(number)), "", len([]rune(before)), "", strings.Repeat("^", max(1, carets)))
}

// printable expands tabs, so that carets line up, and keeps control codes away from the terminal.
func printable(text []rune) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(string(text), "\t", "    "))
}

// stackLines folds runs of the same call, and drops the middle of what is still too long.
func stackLines(stack []Call) []string {
	var lines []string
	for i := 0; i < len(stack); {
		call, run := stack[i], 0
		for ; i < len(stack) && stack[i] == call; i++ {
			run++
		}
		line := "in " + call.Function
		if call.From.File != nil {
			line += ", called at " + call.From.String()
		}
		if run > 1 {
			line += fmt.Sprintf(" (%d times)", run)
		}
		lines = append(lines, line)
	}
	if omitted := len(lines) - 2*shownCalls; omitted > 1 {
		lines[shownCalls] = fmt.Sprintf("... %d more calls ...", omitted)
		lines = append(lines[:shownCalls+1], lines[len(lines)-shownCalls:]...)
	}
	return lines
}
