// Package live shows a figure.Screen to browsers.
//
// A page opens one WebSocket and keeps watches on it: one for the scene, and others for the pixels, traces, histogram or
// value that a view has in sight. A watch is answered whenever its question or its subject has changed, but only once the
// page has acknowledged the last answer. So stale frames are never made, the last one always is, and a stalled page holds
// at most one answer for each watch. web/src/figures/hub.ts is the other end.
//
// The handlers use relative addresses and check nobody: they belong behind a server.Server.
package live

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/coder/websocket"

	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/server"
	"github.com/blazar-lang/blazar/web"
)

const (
	// maxMessage is the most bytes that a page sends at once, which bounds the text of a text box.
	maxMessage = 1 << 20
	// maxWatches is the most on one connection. It leaves room for the largest grid of subplots.
	maxWatches = 4 * figure.MaxTiles * figure.MaxTiles
)

// Hub serves the data of a screen, for a page that embeds the views of web/src/figures.
func Hub(screen *figure.Screen) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /socket", server.Socket(maxMessage, func(ctx context.Context, socket *websocket.Conn) { talk(ctx, socket, screen) }))
	mux.HandleFunc("GET /export", func(w http.ResponseWriter, r *http.Request) { export(w, r, screen) })
	return mux
}

// Page is Hub with a page at the root, which shows the windows of the program with a name.
func Page(screen *figure.Screen, program string) (http.Handler, error) {
	page, err := web.Load("figures")
	if err != nil {
		return nil, err
	}
	mux := Hub(screen)
	mux.Handle("GET /{$}", page.Handler(program+" · Blazar", web.Part{ID: "program", Data: func() any { return program }}))
	return mux, nil
}

// message is what a page sends. It has one of the fields after Watch.
type message struct {
	Watch uint32
	// Ask starts the watch or changes its question, Ack says that its answer has been drawn, and Drop ends it.
	Ask       *question
	Ack, Drop bool

	Input *figure.Input
	// Close names a window.
	Close string
}

// talk serves one page until it leaves, or sends what no page would.
func talk(ctx context.Context, socket *websocket.Conn, screen *figure.Screen) {
	var ending error
	leave := screen.Join()
	defer func() { leave(ctx.Err() != nil || websocket.CloseStatus(ending) >= 0) }() // or else the connection broke
	var running sync.WaitGroup
	defer running.Wait()
	watching, cancel := context.WithCancel(ctx)
	defer cancel()

	watches := map[uint32]*watch{}
	for {
		var m message
		if _, data, err := socket.Read(ctx); err != nil || json.Unmarshal(data, &m) != nil {
			ending = err
			return
		}
		switch w := watches[m.Watch]; {
		case m.Input != nil:
			screen.Post(*m.Input)
		case m.Close != "":
			screen.Close(m.Close)
		case m.Ask != nil && w == nil:
			if len(watches) >= maxWatches {
				return
			}
			w = newWatch(m.Watch, screen, *m.Ask)
			watches[m.Watch] = w
			running.Go(func() { w.run(watching, socket) })
		case w == nil:
		case m.Ask != nil:
			replace(w.asked, *m.Ask)
		case m.Ack:
			replace(w.acknowledged, struct{}{})
		case m.Drop:
			close(w.dropped)
			delete(watches, m.Watch)
		}
	}
}

// replace puts a value in a channel with room for one, in place of any that is there. The channel has no other sender.
func replace[T any](channel chan T, value T) {
	select {
	case <-channel:
	default:
	}
	channel <- value
}
