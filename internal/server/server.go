// Package server shows pages to the browser of the user who started it, and to nobody else.
//
// It listens on loopback only. Every path starts with a random token, which keeps out the machine's other users. The
// token is not a cookie, because browsers send those to every port of a host. The checks of Host and Origin keep out
// other sites, also those that point their own name at loopback; they allow any port, so an SSH tunnel works.
package server

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// closedPolicy is the content security policy of every response. It allows nothing; Document adds what a page needs.
const closedPolicy = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Server guards one handler.
type Server struct {
	listener net.Listener
	handler  http.Handler
	token    string
	// ticket stands for the token on a browser's command line, which other users can read. It works once.
	ticket     string
	ticketUsed atomic.Bool
}

// Listen takes a port of 127.0.0.1, or any free one for 0. The handler sees paths without the token.
func Listen(port int, handler http.Handler) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("cannot serve the page: %w", err)
	}
	token := rand.Text()
	return &Server{listener: listener, handler: http.StripPrefix("/"+token, handler), token: token, ticket: rand.Text()}, nil
}

// URL is the address of the handler's root, with the token.
func (s *Server) URL() string { return s.address(s.token) }

// Port is the one that it listens on.
func (s *Server) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }

func (s *Server) address(secret string) string {
	return "http://" + s.listener.Addr().String() + "/" + secret + "/"
}

// Serve answers requests until the context ends, and then closes the port and all connections.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{
		Handler: http.HandlerFunc(s.guard), ReadHeaderTimeout: 30 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx }, // Close does not reach a WebSocket
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve reports on the listener
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) guard(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", closedPolicy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	secret, _, rooted := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch origin := r.Header.Get("Origin"); {
	case !isLoopback(r.Host):
		http.Error(w, "Blazar answers only to localhost. From another machine, use an SSH tunnel.", http.StatusForbidden)
	case origin != "" && origin != "http://"+r.Host:
		http.Error(w, "Blazar does not answer the pages of other sites.", http.StatusForbidden)
	case matches(secret, s.token) && rooted:
		s.handler.ServeHTTP(w, r)
	case matches(secret, s.token), matches(secret, s.ticket) && !s.ticketUsed.Swap(true):
		http.Redirect(w, r, "/"+s.token+"/", http.StatusSeeOther)
	default:
		http.Error(w, "Open the whole address that Blazar printed. It is new each time that Blazar starts.", http.StatusForbidden)
	}
}

func isLoopback(host string) bool {
	switch strings.ToLower((&url.URL{Host: host}).Hostname()) {
	case "localhost", "127.0.0.1", "::1":
		return true
	}
	return false
}

func matches(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// Document serves one HTML page at the root, sending each write at once. Allowed lists what the page may do, as
// directives of a content security policy.
func Document(write func(io.Writer) error, allowed string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", closedPolicy+"; "+allowed)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = write(unbuffered{w}) // a page that is cut short says so, and a tab that has closed needs no answer
	})
	return mux
}

type unbuffered struct{ http.ResponseWriter }

func (w unbuffered) Write(data []byte) (int, error) {
	written, err := w.ResponseWriter.Write(data)
	if err == nil {
		err = http.NewResponseController(w.ResponseWriter).Flush()
	}
	return written, err
}
