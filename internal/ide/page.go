package ide

import (
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/coder/websocket"
)

const (
	// maxUnread is how many bytes, other than output, a page may leave unread before it is cut off.
	maxUnread = maxMessage
	// outputPause follows output, so that a flood reaches the page in few messages and leaves it time to draw.
	outputPause = 30 * time.Millisecond
)

// page is the tab that follows a run.
type page struct {
	// unsent is guarded by the run's mutex.
	unsent backlog
	wake   chan struct{}
	leave  context.CancelFunc
}

// tellPage adds to what the page, if there is one, has yet to be sent. The caller holds the mutex.
func (r *run) tellPage(add func(*backlog)) {
	if r.page == nil {
		return
	}
	if r.page.unsent.otherBytes > maxUnread {
		r.page.leave()
		return
	}
	add(&r.page.unsent)
	select {
	case r.page.wake <- struct{}{}:
	default:
	}
}

// follow connects a page to the run, in place of any other, until the socket or the run ends. Admit may refuse the
// program that the page asks to launch.
func (r *run) follow(ctx context.Context, socket *websocket.Conn, admit func(program string) error) {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	p := &page{wake: make(chan struct{}, 1), leave: leave}
	r.mutex.Lock()
	if r.page != nil {
		r.page.leave()
	}
	r.page, p.unsent = p, r.history.clone()
	r.mutex.Unlock()
	defer func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if r.page == p {
			r.page = nil
		}
	}()
	go func() {
		defer leave()
		for {
			_, data, err := socket.Read(ctx)
			if err != nil {
				return
			}
			r.request(data, admit)
		}
	}()
	r.send(ctx, socket, p)
}

func (r *run) send(ctx context.Context, socket *websocket.Conn, p *page) {
	for {
		last := isClosed(r.ended)
		r.mutex.Lock()
		unsent := p.unsent
		p.unsent = backlog{}
		r.mutex.Unlock()
		for _, data := range unsent.messages() {
			if socket.Write(ctx, websocket.MessageText, data) != nil {
				return
			}
		}
		if last {
			_ = socket.Close(websocket.StatusNormalClosure, "") // all has been sent
			return
		}
		if unsent.outputBytes > 0 {
			time.Sleep(outputPause)
		}
		select {
		case <-p.wake:
		case <-r.ended:
		case <-ctx.Done():
			return
		}
	}
}

// request passes a request of the page on to the child.
func (r *run) request(data []byte, admit func(program string) error) {
	var request struct {
		Seq       int
		Command   string
		Arguments struct {
			Program, Cwd string
			NoDebug      bool
			Profile      any
		}
	}
	// The arguments of other requests may have other types; the child judges those.
	if _ = json.Unmarshal(data, &request); request.Command == "launch" {
		program := request.Arguments.Program
		if !filepath.IsAbs(program) {
			program = filepath.Join(request.Arguments.Cwd, program)
		}
		if err := admit(program); err != nil {
			response, _ := json.Marshal(map[string]any{ // it is plain data
				"seq": 0, "type": "response", "request_seq": request.Seq, "command": "launch", "success": false,
				"message": "Cannot run " + program + ": " + refusalOf(err).reason + ".",
			})
			r.respond(response, false)
			return
		}
		r.mutex.Lock()
		r.debugging = !request.Arguments.NoDebug && (request.Arguments.Profile == nil || request.Arguments.Profile == false)
		r.mutex.Unlock()
	}
	_ = writeFrame(r.input, data) // the page hears of a child that has gone
}
