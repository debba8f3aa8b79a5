package source

import (
	"slices"
	"unicode/utf16"
)

// UTF16Position returns where an offset is as editors count: in lines and UTF-16 code units, both from 0.
func (f *File) UTF16Position(offset int32) (line, unit int) {
	line, _ = slices.BinarySearch(f.lineStarts, offset+1)
	for _, r := range f.Text[f.lineStarts[line-1]:offset] {
		unit += utf16.RuneLen(r)
	}
	return line - 1, unit
}

// UTF16Offset is the inverse of UTF16Position. A position past the end of its line, or of the file, means that end.
func (f *File) UTF16Offset(line, unit int) int32 {
	if line >= len(f.lineStarts) {
		return int32(len(f.Text))
	}
	start, text := f.lineStarts[line], f.Line(line+1)
	for i, r := range text {
		if unit -= utf16.RuneLen(r); unit < 0 {
			return start + int32(i)
		}
	}
	return start + int32(len(text))
}
