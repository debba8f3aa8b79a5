//go:build unix

package ide

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	mockAdapterArgument = "mock-adapter"
	floodLines          = 20_000
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == mockAdapterArgument {
		mockAdapter()
		return
	}
	m.Run()
}

// mockAdapter answers every request, and does what the name of the launched program says.
func mockAdapter() {
	send := func(data []byte) { _ = writeFrame(os.Stdout, data) }
	for in := bufio.NewReader(os.Stdin); ; {
		var request struct {
			Seq       int
			Command   string
			Arguments struct{ Program string }
		}
		if data, err := readFrame(in); err != nil || json.Unmarshal(data, &request) != nil {
			return
		}
		send(fmt.Appendf(nil, `{"type":"response","request_seq":%d,"command":%q,"success":true}`, request.Seq, request.Command))
		if request.Command == "terminate" {
			send(eventOf("terminated", nil).data)
		}
		switch filepath.Base(request.Arguments.Program) {
		case "flood":
			for i := range floodLines {
				send(eventOf("output", output{Category: "stdout", Text: fmt.Sprintf("%1000d\n", i)}).data)
			}
			send(eventOf("terminated", nil).data)
		case "pause":
			send(eventOf("output", output{Category: "stdout", Text: "before\n"}).data)
			send(eventOf("stopped", nil).data)
		case "deaf":
			time.Sleep(time.Hour)
		case "crash":
			fmt.Fprintln(os.Stderr, "last words")
			os.Exit(2)
		}
	}
}

func serveMock(t *testing.T) served {
	return serve(t, map[string]string{"flood": "", "pause": "", "deaf": "", "crash": ""})
}

type tab struct {
	*testing.T
	socket *websocket.Conn
}

type received struct {
	Event, Command, Message string
	Body                    struct {
		Output   string
		ExitCode int
	}
}

func (s served) connect(name string) tab {
	socket, _, err := websocket.Dial(s.Context(), s.url+name, nil)
	must(s.T, err)
	socket.SetReadLimit(maxMessage)
	s.Cleanup(func() { _ = socket.CloseNow() })
	return tab{s.T, socket}
}

func (t tab) ask(command, program string) received {
	request := map[string]any{"seq": 1, "command": command, "arguments": map[string]string{"program": program}}
	must(t.T, wsjson.Write(t.Context(), t.socket, request))
	response, _ := t.until(command)
	return response
}

// until reads up to an event or the response to a command, and gathers the output on the way.
func (t tab) until(name string) (received, string) {
	t.Helper()
	var printed strings.Builder
	for {
		var m received
		must(t.T, wsjson.Read(t.Context(), t.socket, &m))
		if m.Event == name || m.Command == name {
			return m, printed.String()
		}
		printed.WriteString(m.Body.Output)
	}
}

func (s served) launch(program string) (tab, *run) {
	page := s.connect("dap/start")
	page.ask("launch", s.in(program))
	return page, s.current()
}

func isGone(r *run) bool { return syscall.Kill(r.child.Process.Pid, 0) == syscall.ESRCH }

func TestAStalledPageNeitherBlocksAFloodNorKeepsIt(t *testing.T) {
	s := serveMock(t)
	page, r := s.launch("flood")
	<-r.terminated
	r.mutex.Lock()
	for _, b := range []backlog{r.history, r.page.unsent} {
		if kept := len(b.outputs) * 1000; kept > maxOutput {
			t.Errorf("%d bytes are kept", kept)
		}
	}
	r.mutex.Unlock()
	_, printed := page.until("terminated")
	if !strings.Contains(printed, "left out") || !strings.HasSuffix(printed, fmt.Sprintln("", floodLines-1)) {
		t.Errorf("the page gets %d bytes that end in %q", len(printed), printed[len(printed)-20:])
	}
}

func TestANewPageTakesUpTheRun(t *testing.T) {
	s := serveMock(t)
	first, r := s.launch("pause")
	first.until("stopped")
	must(t, first.socket.CloseNow())
	second := s.connect("dap/follow")
	if _, printed := second.until("stopped"); printed != "before\n" {
		t.Errorf("the second page gets %q", printed)
	}
	second.ask("continue", "")
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.history.others) > 0 {
		t.Errorf("a third page would get %s", r.history.others[0].item.data)
	}
}

func TestStopEndsAChildThatDoesNotListen(t *testing.T) {
	s := serveMock(t)
	page, r := s.launch("deaf")
	s.expect(200, "POST api/stop", "")
	if !isGone(r) {
		t.Error("the child is still there")
	}
	if exited, _ := page.until("exited"); exited.Body.ExitCode != 130 {
		t.Errorf("the page hears of status %d", exited.Body.ExitCode)
	}
}

func TestTheNextRunAndTheEndOfTheIDEEndAChild(t *testing.T) {
	s := serveMock(t)
	_, first := s.launch("pause")
	_, second := s.launch("pause")
	if !isGone(first) || isGone(second) {
		t.Errorf("gone: the first child %v, the second %v", isGone(first), isGone(second))
	}
	if must(t, s.Close()); !isGone(second) {
		t.Error("the second child outlives the IDE")
	}
}

func TestACrashIsReported(t *testing.T) {
	page, _ := serveMock(t).launch("crash")
	if exited, printed := page.until("exited"); exited.Body.ExitCode != 1 || !strings.Contains(printed, "exit status 2") {
		t.Errorf("status %d after %q", exited.Body.ExitCode, printed)
	}
}

func TestAProgramOutsideTheFolderIsNotLaunched(t *testing.T) {
	s := serveMock(t)
	must(t, os.Symlink("../secret.q", s.in("link.q")))
	page := s.connect("dap/start")
	for _, program := range []string{"../secret.q", s.dir + "/../secret.q", filepath.Join(s.outer, "secret.q"), s.in("link.q")} {
		if response := page.ask("launch", program); !strings.Contains(response.Message, "outside the opened folder") {
			t.Errorf("%s gives %+v", program, response)
		}
	}
}
