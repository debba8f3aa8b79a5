package dap

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	protocol "github.com/google/go-dap"
)

// web/tests/dap.spec.ts has whole exchanges with the real binary.

// messagesIn returns the fields of all that a server has sent.
func messagesIn(t *testing.T, sent *bytes.Buffer) (messages []map[string]any) {
	for reader := bufio.NewReader(sent); ; {
		var message map[string]any
		data, err := protocol.ReadBaseMessage(reader)
		if errors.Is(err, io.EOF) {
			return messages
		} else if err = errors.Join(err, json.Unmarshal(data, &message)); err != nil {
			t.Fatal(err)
		}
		messages = append(messages, message)
	}
}

func TestOutputComesInFewEventsOfWholeCharacters(t *testing.T) {
	var sent bytes.Buffer
	client, text := &Client{out: &sent}, strings.Repeat("€", outputBytes)
	for _, piece := range []string{"a", text, "b"} {
		_, _ = io.WriteString(client.Stdout(), piece)
	}
	client.Send("exited", nil)
	messages, got := messagesIn(t, &sent), ""
	for _, message := range messages[:len(messages)-1] {
		got += message["body"].(map[string]any)["output"].(string)
	}
	if got != "a"+text+"b" || len(messages) < 4 || len(messages) > 7 {
		t.Errorf("%d events have %d bytes", len(messages), len(got))
	}
}

func FuzzEveryRequestIsAnsweredOnce(f *testing.F) {
	for command := range (&server{}).handlers() {
		f.Add(command, `{"expression": "x", "frameId": -1, "recorders": [{"line": 0}]}`)
		f.Add(command, `[]`)
	}
	f.Add("setBreakpoints", `{"source": {"path": "a.q"}, "breakpoints": [{"line": -3, "condition": "pos == [1,", "hitCondition": "%0"}]}`)
	f.Add("launch", `{"program": "a.q", "profile": 3}`)
	f.Add("launch", `{"program": "a.q", "noDebug": true}`)
	f.Fuzz(func(t *testing.T, command, arguments string) {
		data, err := json.Marshal(map[string]any{"seq": 1, "type": "request", "command": command, "arguments": json.RawMessage(arguments)})
		if err != nil {
			return
		}
		var received, sent bytes.Buffer
		load := func(Setup) (func(context.Context) error, error) { return context.Cause, nil }
		if err := errors.Join(protocol.WriteBaseMessage(&received, data), Serve(t.Context(), &received, &sent, load)); err != nil {
			t.Fatal(err)
		}
		responses := 0
		for _, message := range messagesIn(t, &sent) {
			if message["type"] == "response" {
				responses++
			}
		}
		if responses != 1 {
			t.Errorf("there are %d responses", responses)
		}
	})
}
