package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// MaxSize is the most bytes that a source file may have.
const MaxSize = 64 << 20

// Read loads and decodes a source file.
func Read(path string) (*File, error) { return ReadWith(os.Open, path) }

// ReadWith is Read with another way to open the file.
func ReadWith(open func(path string) (*os.File, error), path string) (*File, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // only read from
	data, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxSize {
		return nil, fmt.Errorf("%s: a source file may have at most %d MB", path, MaxSize>>20)
	}
	return Decode(path, data)
}

// Decode makes a File of text that DecodeText accepts.
func Decode(name string, data []byte) (*File, error) {
	text, err := DecodeText(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return NewFile(name, text), nil
}

// DecodeText reads UTF-8, or UTF-16 with a byte-order mark. Lines may end in LF, CRLF or CR, and then end in LF.
// Invalid bytes become U+FFFD, which does no harm in a comment or a heading.
func DecodeText(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		var err error
		if data, err = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err != nil {
			return "", err
		}
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("not a text file in UTF-8, or in UTF-16 with a byte-order mark")
	}
	text := string(data)
	if !utf8.ValidString(text) {
		text = strings.Map(func(r rune) rune { return r }, text) // which replaces each invalid byte
	}
	return WithLF(text), nil
}

// WithLF makes every line end in LF.
func WithLF(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
