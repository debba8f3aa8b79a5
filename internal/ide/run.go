package ide

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/blazar-lang/blazar/internal/server"
)

const (
	// stopGrace is how long a program has, after Stop, to remove unfinished files and report its profile.
	stopGrace = 3 * time.Second
	// closeGrace is how long it has when the IDE ends, which must itself be prompt.
	closeGrace = 400 * time.Millisecond
)

// run is one child process that speaks DAP. Its messages are always read at once, whatever the page does, and it
// lasts through a reload of the page.
type run struct {
	child *exec.Cmd
	input io.WriteCloser
	// terminated closes when the child has said that it is done, and ended when it is gone and all its messages are in.
	terminated, ended chan struct{}

	mutex sync.Mutex
	// history is what a new page needs: the latest output, and the last event of each kind.
	history backlog
	page    *page
	// debugging says how the program was launched, and exited that it has returned.
	debugging, exited, stopping bool
	figures                     http.Handler
}

// startRun starts a command line in a folder.
func startRun(command []string, dir string) (*run, error) {
	r := &run{child: exec.Command(command[0], command[1:]...), terminated: make(chan struct{}), ended: make(chan struct{})}
	messages, written := io.Pipe()
	r.child.Dir, r.child.SysProcAttr = dir, childAttributes()
	r.child.Stdout, r.child.Stderr = written, errorOutput{r}
	r.child.WaitDelay = time.Second // a process that it has started may hold its output open
	var err error
	if r.input, err = r.child.StdinPipe(); err != nil {
		return nil, err
	}
	started := make(chan error)
	go func() {
		// Linux ends the child with the thread that started it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := r.child.Start()
		if started <- err; err != nil {
			return
		}
		var reading sync.WaitGroup
		reading.Go(func() { r.read(messages) })
		err = r.child.Wait()
		_ = written.Close() // a pipe closes without error
		reading.Wait()
		r.finish(err)
	}()
	return r, <-started
}

func (r *run) read(messages *io.PipeReader) {
	for in := bufio.NewReader(messages); ; {
		data, err := readFrame(in)
		if err == nil {
			err = r.receive(data)
		}
		if err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // readers return these as they are
			return
		}
		if err != nil {
			r.print(output{Category: "stderr", Text: fmt.Sprintf("error: cannot follow the program: %v\n", err)})
			_, _ = messages.Close(), kill(r.child.Process) // it may have gone
			return
		}
	}
}

// receive takes one message of the child.
func (r *run) receive(data []byte) error {
	var m struct {
		Event, Command string
		Success        bool
		RequestSeq     int `json:"request_seq"`
		Body           json.RawMessage
	}
	if err := json.Unmarshal(data, &m); err != nil {
		return err
	}
	switch m.Event {
	case "":
		if m.RequestSeq != ownRequest {
			r.respond(data, m.Success && resumes(m.Command))
		}
	case "output":
		var o output
		if err := json.Unmarshal(m.Body, &o); err != nil {
			return err
		}
		r.print(o)
	case "blazar.figures":
		return r.showFigures(m.Body)
	default:
		r.announce(message{m.Event, data})
	}
	return nil
}

// resumes tells the requests after which a program runs on without an event that says so.
func resumes(command string) bool {
	return command == "continue" || command == "next" || command == "stepIn" || command == "stepOut"
}

// showFigures puts the child's figures under the IDE's own address, so that one tunnel is enough.
func (r *run) showFigures(body []byte) error {
	var hub struct{ URL string }
	if err := json.Unmarshal(body, &hub); err != nil {
		return err
	}
	target, err := url.Parse(hub.URL)
	if err != nil {
		return err
	}
	r.mutex.Lock()
	r.figures = server.Proxy(target)
	r.mutex.Unlock()
	r.announce(eventOf("blazar.figures", map[string]string{"url": "figures/"}))
	return nil
}

func (r *run) print(o output) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.history.addOutput(o)
	r.tellPage(func(b *backlog) { b.addOutput(o) })
}

func (r *run) respond(data []byte, resumed bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if resumed {
		r.history.forget("stopped")
	}
	r.tellPage(func(b *backlog) { b.add(message{data: data}) })
}

func (r *run) announce(m message) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch m.event {
	case "continued":
		r.history.forget("stopped")
	case "exited", "terminated":
		r.history.forget("stopped")
		r.exited = true
	}
	if m.event == "terminated" && !isClosed(r.terminated) {
		close(r.terminated)
		if !r.debugging { // with no probes to show, the child can give its memory back
			_ = r.input.Close() // it may have gone
		}
	}
	if m.event != "initialized" { // it would have a new page launch the program again
		r.history.forget(m.event)
		r.history.add(m)
	}
	r.tellPage(func(b *backlog) { b.add(m) })
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// finish says what the child could not, once it is gone.
func (r *run) finish(cause error) {
	r.mutex.Lock()
	exited, stopping := r.exited, r.stopping
	r.figures = nil
	r.history.forget("blazar.figures")
	r.mutex.Unlock()
	if !exited {
		const interrupted = 130
		status := interrupted
		if !stopping {
			status = 1
			if cause != nil {
				r.print(output{Category: "stderr", Text: fmt.Sprintf("error: the program's process has ended: %v\n", cause)})
			}
		}
		r.announce(eventOf("exited", map[string]int{"exitCode": status}))
	}
	if !isClosed(r.terminated) {
		r.announce(eventOf("terminated", struct{}{}))
	}
	close(r.ended)
}

// ownRequest numbers the IDE's own requests, whose responses no page expects.
const ownRequest = 1<<31 - 1

// stop asks the program to end, kills its process in any case, and waits until that is gone.
func (r *run) stop(grace time.Duration) {
	r.mutex.Lock()
	r.stopping = true
	r.mutex.Unlock()
	request := fmt.Appendf(nil, `{"seq":%d,"type":"request","command":"terminate"}`, ownRequest)
	go func() { _ = writeFrame(r.input, request) }() // a child that does not listen is killed all the same
	select {
	case <-r.terminated:
	case <-time.After(grace):
	}
	if !isClosed(r.ended) {
		_ = kill(r.child.Process) // it may just have gone
	}
	<-r.ended
}

// errorOutput shows what the child writes outside DAP, such as the report of a crash.
type errorOutput struct{ run *run }

func (w errorOutput) Write(data []byte) (int, error) {
	w.run.print(output{Category: "stderr", Text: string(data)})
	return len(data), nil
}
