package dap

import (
	"encoding/json"
	"io"
	"sync"
	"time"
	"unicode/utf8"

	protocol "github.com/google/go-dap"

	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// outputDelay is how long output waits for more, so that a program that prints much makes few events.
	outputDelay = 20 * time.Millisecond
	// outputBytes is how much of it is sent without waiting.
	outputBytes = 64 << 10
)

// Client is the editor at the other end. Its methods may be called from any goroutine, and block while it does not read.
type Client struct {
	mutex sync.Mutex
	out   io.Writer
	seq   int
	// held is output of one category that has yet to be sent.
	held     []byte
	category string
	// firstLine and firstColumn are the numbers that the client counts from.
	firstLine, firstColumn int
}

type event struct {
	protocol.Event
	Body any `json:"body,omitempty"`
}

type response struct {
	protocol.Response
	Body any `json:"body,omitempty"`
}

// Send sends an event, after the output so far.
func (c *Client) Send(name string, body any) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.flush()
	c.event(name, body)
}

func (c *Client) event(name string, body any) {
	c.write(event{protocol.Event{ProtocolMessage: c.next("event"), Event: name}, body})
}

func (c *Client) respond(to *request, body any, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.flush()
	r := response{protocol.Response{ProtocolMessage: c.next("response"), RequestSeq: to.Seq, Command: to.Command, Success: err == nil}, body}
	if err != nil {
		r.Message, r.Body = err.Error(), protocol.ErrorResponseBody{}
	}
	c.write(r)
}

func (c *Client) next(kind string) protocol.ProtocolMessage {
	c.seq++
	return protocol.ProtocolMessage{Seq: c.seq, Type: kind}
}

func (c *Client) write(message any) {
	data, err := json.Marshal(message)
	if err != nil {
		panic(err) // every body is made of plain, finite values
	}
	_ = protocol.WriteBaseMessage(c.out, data) // a client that has gone has closed its side too, which ends the server
}

// Stdout takes what the program prints.
func (c *Client) Stdout() io.Writer { return output{c, "stdout"} }

// Stderr takes the program's warnings.
func (c *Client) Stderr() io.Writer { return output{c, "stderr"} }

type output struct {
	*Client
	as string
}

func (o output) Write(text []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.category != o.as {
		o.flush()
	}
	if len(o.held) == 0 {
		time.AfterFunc(outputDelay, func() {
			o.mutex.Lock()
			defer o.mutex.Unlock()
			o.flush()
		})
	}
	if o.held, o.category = append(o.held, text...), o.as; len(o.held) >= outputBytes {
		o.flush()
	}
	return len(text), nil
}

// flush sends the held output, in pieces that end with whole characters.
func (c *Client) flush() {
	for rest := c.held; len(rest) > 0; {
		end := min(len(rest), outputBytes)
		for end < len(rest) && !utf8.RuneStart(rest[end]) {
			end++
		}
		c.event("output", protocol.OutputEventBody{Category: c.category, Output: string(rest[:end])})
		rest = rest[end:]
	}
	c.held = c.held[:0]
}

// Report shows an error or some warnings as the command line does, with the place of the first.
func (c *Client) Report(problem error) {
	body := protocol.OutputEventBody{Category: "stderr", Output: source.Render(problem)}
	if at := placeOf(problem); at.File != nil {
		body.Source = sourceOf(at.File)
		body.Line, body.Column = c.position(at)
	}
	c.Send("output", body)
}

// position returns where a span starts, as the client counts.
func (c *Client) position(at source.Span) (line, column int) {
	line, column = at.Position()
	return line - 1 + c.firstLine, column - 1 + c.firstColumn
}
