package web

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"
)

func TestABinaryWithoutTheBundleSaysHowToGetIt(t *testing.T) {
	_, err := load(fstest.MapFS{"dist/.gitkeep": {}}, "profile")
	if !errors.Is(err, errNotBundled) {
		t.Errorf("got %v", err)
	}
}

func TestTextCannotBecomeMarkup(t *testing.T) {
	page, err := load(fstest.MapFS{"dist/a.js": {Data: []byte("run()")}, "dist/a.css": {Data: []byte("p{}")}}, "a")
	if err != nil {
		t.Fatal(err)
	}
	tags := func(text string) int {
		var document strings.Builder
		if err := page.Write(&document, text, Part{"data", func() any { return text }}); err != nil {
			t.Fatal(err)
		}
		return strings.Count(document.String(), "<")
	}
	if got, want := tags("</title></script><!--<script>"), tags("plain"); got != want {
		t.Errorf("the document has %d tags, want %d", got, want)
	}
}
