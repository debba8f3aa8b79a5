// Package web embeds the pages that Blazar shows in a browser, and makes documents of them.
//
// Their source is the TypeScript in src, which `make` bundles into dist. Git holds no bundle, so a binary that was
// built by `go` alone has no pages.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"

	"github.com/blazar-lang/blazar/internal/server"
)

//go:embed all:dist
var bundle embed.FS

var errNotBundled = errors.New("this blazar was built without its web pages: run `make install` in a checkout of Blazar, with Node.js 20 or later")

// Page is the code of one entry point of the bundle.
type Page struct {
	script, style []byte
	// live says that the page talks to the server that it came from.
	live bool
}

// Load returns the page that is built from src/NAME/main.tsx.
func Load(name string) (Page, error) { return load(bundle, name) }

func load(files fs.FS, name string) (Page, error) {
	script, scriptErr := fs.ReadFile(files, "dist/"+name+".js")
	style, styleErr := fs.ReadFile(files, "dist/"+name+".css")
	if scriptErr != nil || styleErr != nil {
		return Page{}, errNotBundled
	}
	return Page{script: script, style: style}, nil
}

// Allowed gives the directives of a content security policy that let the page's own code run, and nothing else.
func (p Page) Allowed() string {
	hash := func(code []byte) string {
		sum := sha256.Sum256(code)
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	if p.live { // an editor makes its styles as it runs
		return fmt.Sprintf("script-src 'sha256-%s'; style-src 'unsafe-inline'; img-src data: blob:; connect-src 'self'", hash(p.script))
	}
	return fmt.Sprintf("script-src 'sha256-%s'; style-src 'sha256-%s'; img-src data:", hash(p.script), hash(p.style))
}

// Handler serves the page at the root. Unlike a saved page, it may make requests to its own server.
func (p Page) Handler(title string, parts ...Part) http.Handler {
	p.live = true
	return server.Document(func(w io.Writer) error { return p.Write(w, title, parts...) }, p.Allowed())
}

// layout has the script before the data, so that it can start early, and report a file that was cut short.
const layout = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; %s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<link rel="icon" href="data:image/svg+xml,%%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%%3E%%3Cpath fill='%%23e8590c' d='M15 1 11 8a3 3 0 0 1-3 3l-7 4 4-7a3 3 0 0 1 3-3z'/%%3E%%3C/svg%%3E">
<style>%s</style>
<script type="module" async>%s</script>
<body>
<noscript>This page needs JavaScript.</noscript>
`

// Part is data that the page finds, as JSON, in the element with the ID.
type Part struct {
	ID   string
	Data func() any
}

// Write makes a self-contained document, which may make no request. Each part is written before the next is asked
// for, so a browser can show the first while the others are worked out.
func (p Page) Write(w io.Writer, title string, parts ...Part) error {
	if _, err := fmt.Fprintf(w, layout, p.Allowed(), html.EscapeString(title), p.style, p.script); err != nil {
		return err
	}
	for _, part := range parts {
		// JSON from Go has every < escaped, so no text can end the element.
		data, err := json.Marshal(part.Data())
		if err != nil {
			return err
		}
		// The comment tells the page that the part is whole.
		if _, err := fmt.Fprintf(w, "<script type=\"application/json\" id=\"%s\">%s</script><!---->\n", part.ID, data); err != nil {
			return err
		}
	}
	return nil
}
