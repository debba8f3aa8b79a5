package server

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const page = "<p>private</p>"

func start(t *testing.T) *Server {
	return serve(t, Document(func(w io.Writer) error {
		_, err := io.WriteString(w, page)
		return err
	}, "img-src data:"))
}

func serve(t *testing.T, handler http.Handler) *Server {
	s, err := Listen(0, handler)
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- s.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return s
}

// fetch follows redirects. An empty host or origin is what a browser would send for the address.
func fetch(t *testing.T, method, address, host, origin string) (status int, policy, body string) {
	t.Helper()
	request, err := http.NewRequest(method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	if origin != "" {
		request.Header.Set("Origin", origin)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, response.Header.Get("Content-Security-Policy"), string(text)
}

func TestGuards(t *testing.T) {
	s := start(t)
	own, root := "http://"+s.listener.Addr().String(), "/"+s.token+"/"
	for _, c := range []struct {
		name, method, path, host, origin string
		status                           int
	}{
		{name: "the printed address", path: root, status: 200},
		{name: "without its last slash", path: "/" + s.token, status: 200},
		{name: "its own origin", path: root, origin: own, status: 200},
		{name: "a tunnel", path: root, host: "localhost:9000", origin: "http://localhost:9000", status: 200},
		{name: "a tunnel over IPv6", path: root, host: "[::1]:9000", status: 200},
		{name: "no token", path: "/", status: 403},
		{name: "a short token", path: root[:10] + "/", status: 403},
		{name: "a long token", path: "/" + s.token + "A/", status: 403},
		{name: "another server's token", path: "/" + start(t).token + "/", status: 403},
		{name: "a foreign host", path: root, host: "site.example", status: 403},
		{name: "a host that starts well", path: root, host: "localhost.site.example:80", status: 403},
		{name: "a foreign origin", path: root, origin: "http://site.example", status: 403},
		{name: "another local origin", path: root, origin: "http://127.0.0.1:1", status: 403},
		{name: "a hidden origin", path: root, origin: "null", status: 403},
		{name: "another path", path: root + "server.go", status: 404},
		{name: "another method", method: "POST", path: root, status: 405},
	} {
		status, policy, body := fetch(t, cmp.Or(c.method, "GET"), own+c.path, c.host, c.origin)
		if status != c.status || (body == page) != (status == 200) || strings.Contains(body, s.token) {
			t.Errorf("%s: status %d with %q, want %d", c.name, status, body, c.status)
		}
		if !strings.HasPrefix(policy, closedPolicy) || strings.Contains(policy, "img-src") != (status == 200) {
			t.Errorf("%s: the policy is %q", c.name, policy)
		}
	}
}

func TestListensOnLoopbackUntilTheContextEnds(t *testing.T) {
	s, err := Listen(0, http.NotFoundHandler())
	if err != nil {
		t.Fatal(err)
	}
	address := s.listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		t.Errorf("it listens on %v", address)
	}
	if _, err := Listen(address.Port, nil); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("taking the port twice gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Serve(ctx); err != nil {
		t.Error(err)
	}
	if _, err := s.listener.Accept(); err == nil {
		t.Error("the port is still open")
	}
}

func TestTheBrowserGetsAnAddressThatWorksOnce(t *testing.T) {
	s, folder := start(t), t.TempDir()
	t.Setenv("PATH", folder)
	if err := s.OpenBrowser(); err == nil {
		t.Error("a browser opened where there is none")
	}
	for _, opener := range []string{"xdg-open", "open"} {
		if err := os.WriteFile(filepath.Join(folder, opener), []byte("#!/bin/sh\nprintf %s \"$1\" >\"$PATH/address\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.OpenBrowser(); err != nil {
		t.Fatal(err)
	}
	address, err := os.ReadFile(filepath.Join(folder, "address"))
	if err != nil || strings.Contains(string(address), s.token) {
		t.Fatalf("the browser was given %q (%v)", address, err)
	}
	for _, want := range []int{200, 403} {
		if status, _, _ := fetch(t, "GET", string(address), "", ""); status != want {
			t.Errorf("status %d, want %d", status, want)
		}
	}
}
