// Package source holds program text, positions in it, and the diagnostics that point at them.
package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// File is the UTF-8 text of one input.
type File struct {
	Name string
	Text string
	// Library marks text that ships with Blazar. Diagnostics point at the user's call instead.
	Library bool

	lineStarts []int32
}

// NewFile indexes the lines of text.
func NewFile(name, text string) *File {
	f := &File{Name: name, Text: text, lineStarts: []int32{0}}
	for i := range len(text) {
		if text[i] == '\n' {
			f.lineStarts = append(f.lineStarts, int32(i+1))
		}
	}
	return f
}

// Line returns the text of a line, counted from 1, without its ending.
func (f *File) Line(line int) string {
	text, _, _ := strings.Cut(f.Text[f.lineStarts[line-1]:], "\n")
	return strings.TrimSuffix(text, "\r")
}

// Span is the bytes [Start, End) of a file. The zero Span is nowhere.
type Span struct {
	File       *File
	Start, End int32
}

// Position returns the line and column, in characters, of the span's start. Both count from 1.
func (s Span) Position() (line, column int) {
	line, _ = slices.BinarySearch(s.File.lineStarts, s.Start+1)
	return line, utf8.RuneCountInString(s.File.Text[s.File.lineStarts[line-1]:s.Start]) + 1
}

// Text returns the source text that the span covers.
func (s Span) Text() string { return s.File.Text[s.Start:s.End] }

// String formats the span as file:line:column.
func (s Span) String() string {
	if s.File == nil {
		return "<unknown>"
	}
	line, column := s.Position()
	return fmt.Sprintf("%s:%d:%d", s.File.Name, line, column)
}

// Site is a place in a function, with the chain of inlined calls that leads to it.
type Site struct {
	Span     Span
	Function string
	Caller   *Site
}

// Contains reports whether all of another span lies in this one.
func (s Span) Contains(inner Span) bool {
	return s.File == inner.File && s.Start <= inner.Start && inner.End <= s.End
}
