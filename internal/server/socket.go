package server

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"

	"github.com/coder/websocket"
)

// Socket serves WebSockets. A connection takes messages of up to limit bytes, and is closed when talk returns.
// Talk's context ends with the server.
func Socket(limit int64, talk func(context.Context, *websocket.Conn)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		connection, err := websocket.Accept(w, r, nil)
		if err != nil {
			return // Accept has answered
		}
		defer func() { _ = connection.CloseNow() }() // the other end may have gone
		connection.SetReadLimit(limit)
		talk(r.Context(), connection)
	})
}

// Proxy passes requests and WebSockets on to another Server, given its URL. The proxy must itself be behind a Server,
// since it vouches for the Host and Origin of what it passes on.
func Proxy(target *url.URL) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Origin")
		},
		Transport: &http.Transport{DisableKeepAlives: true}, // so that nothing outlasts the other server
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			http.Error(w, "The program has ended.", http.StatusBadGateway)
		},
	}
}
