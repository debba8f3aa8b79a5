package server

import (
	"context"
	"net/http"
	"net/url"
	"testing"

	"github.com/coder/websocket"
)

func echo(ctx context.Context, connection *websocket.Conn) {
	for {
		kind, message, err := connection.Read(ctx)
		if err != nil || connection.Write(ctx, kind, message) != nil {
			return
		}
	}
}

func TestSocketsAreGuardedAlsoBehindAProxy(t *testing.T) {
	inner := serve(t, Socket(16, echo))
	target, err := url.Parse(inner.URL())
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []*Server{inner, serve(t, Proxy(target))} {
		own := "http://" + s.listener.Addr().String()
		for _, c := range []struct {
			name, address, host, origin string
			accepted                    bool
		}{
			{"its own page", s.URL(), "", own, true},
			{"a tunnel", s.URL(), "localhost:9000", "http://localhost:9000", true},
			{"no token", own + "/", "", own, false},
			{"a foreign host", s.URL(), "site.example", "http://site.example", false},
			{"a foreign origin", s.URL(), "", "http://site.example", false},
			{"another local origin", s.URL(), "", "http://127.0.0.1:1", false},
		} {
			options := &websocket.DialOptions{Host: c.host, HTTPHeader: http.Header{"Origin": {c.origin}}}
			connection, _, err := websocket.Dial(t.Context(), c.address, options)
			if (err == nil) != c.accepted {
				t.Errorf("%s: got %v", c.name, err)
			}
			if err != nil {
				continue
			}
			for _, message := range []string{"short", "longer than the limit"} {
				if err := connection.Write(t.Context(), websocket.MessageText, []byte(message)); err != nil {
					t.Fatal(err)
				}
				if _, answer, err := connection.Read(t.Context()); (err == nil && string(answer) == message) != (message == "short") {
					t.Errorf("%s: %q was answered with %q (%v)", c.name, message, answer, err)
				}
			}
			_ = connection.CloseNow()
		}
	}
}
