package source

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most bytes that a source file may have.
const MaxSize = 64 << 20

// Read loads and decodes a source file.
func Read(path string) (*File, error) {
	f, err := os.Open(path)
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

// Decode makes a File from UTF-8, or from UTF-16 with a byte-order mark. Lines may end in LF, CRLF or
// CR. Invalid bytes become U+FFFD, which does no harm in a comment.
func Decode(name string, data []byte) (*File, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%s: not a text file in UTF-8, or in UTF-16 with a byte-order mark", name)
	}
	text := strings.ToValidUTF8(string(data), "\uFFFD")
	return NewFile(name, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)), nil
}
