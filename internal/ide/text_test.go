package ide

import (
	"bytes"
	"strings"
	"testing"
)

// FuzzText requires that a text which is saved as the editor has it, with LF, gives the bytes that it came from.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"", "a\r\nb\nc\r", "a\r\r\n\n\r", "\xEF\xBB\xBFx", "\xFF\xFEx\x00\r\x00\n\x00", "\xFE\xFF\xD8\x00", "caf\xE9 \x80", "\x81"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		decoded, err := decode(data)
		if err != nil {
			return
		}
		again, err := decoded.edited(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(decoded.content)).encode()
		if err != nil || !bytes.Equal(again, data) {
			t.Errorf("%q as %s is saved as %q, %v", data, decoded.format(), again, err)
		}
	})
}
