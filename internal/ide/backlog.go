package ide

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxOutput is how much of the latest output is kept, in bytes. The page shows no more.
	maxOutput = 1 << 20
	// messageCost is about what keeping a message takes beside its text.
	messageCost = 128
)

// output is the body of DAP's output event.
type output struct {
	Category string          `json:"category,omitempty"`
	Text     string          `json:"output"`
	Source   json.RawMessage `json:"source,omitempty"`
	Line     int             `json:"line,omitempty"`
	Column   int             `json:"column,omitempty"`
}

// message is a DAP message for the page.
type message struct {
	// event is empty in a response.
	event string
	data  []byte
}

func eventOf(name string, body any) message {
	data, _ := json.Marshal(map[string]any{"seq": 0, "type": "event", "event": name, "body": body}) // it is plain data
	return message{name, data}
}

type numbered[T any] struct {
	number int
	item   T
}

// backlog holds messages in order, and makes room by dropping the oldest output.
type backlog struct {
	outputs                 []numbered[output]
	others                  []numbered[message]
	outputBytes, otherBytes int
	count                   int
	dropped                 bool
}

func (b *backlog) addOutput(o output) {
	if from := len(o.Text) + messageCost - maxOutput; from > 0 {
		for from < len(o.Text) && !utf8.RuneStart(o.Text[from]) {
			from++
		}
		o.Text, b.dropped = strings.Clone(o.Text[from:]), true
	}
	b.count++
	b.outputs = append(b.outputs, numbered[output]{b.count, o})
	for b.outputBytes += len(o.Text) + messageCost; b.outputBytes > maxOutput; b.outputs = b.outputs[1:] {
		b.outputBytes -= len(b.outputs[0].item.Text) + messageCost
		b.outputs[0], b.dropped = numbered[output]{}, true
	}
}

func (b *backlog) add(m message) {
	b.count++
	b.others = append(b.others, numbered[message]{b.count, m})
	b.otherBytes += len(m.data) + messageCost
}

// forget drops the events of one kind.
func (b *backlog) forget(event string) {
	b.others = slices.DeleteFunc(b.others, func(m numbered[message]) bool {
		if m.item.event == event {
			b.otherBytes -= len(m.item.data) + messageCost
		}
		return m.item.event == event
	})
}

func (b *backlog) clone() backlog {
	c := *b
	c.outputs, c.others = slices.Clone(b.outputs), slices.Clone(b.others)
	return c
}

// messages returns all in order, with neighbouring output joined.
func (b *backlog) messages() (all [][]byte) {
	if b.dropped {
		all = append(all, eventOf("output", output{Category: "console", Text: "[earlier output is left out]\n"}).data)
	}
	outputs := b.outputs
	outputsBefore := func(number int) {
		for len(outputs) > 0 && outputs[0].number < number {
			first := outputs[0].item
			var text strings.Builder
			text.WriteString(first.Text)
			for outputs = outputs[1:]; len(outputs) > 0 && outputs[0].number < number && joins(first, outputs[0].item); outputs = outputs[1:] {
				text.WriteString(outputs[0].item.Text)
			}
			first.Text = text.String()
			all = append(all, eventOf("output", first).data)
		}
	}
	for _, m := range b.others {
		outputsBefore(m.number)
		all = append(all, m.item.data)
	}
	outputsBefore(b.count + 1)
	return all
}

func joins(a, b output) bool { return a.Category == b.Category && a.Source == nil && b.Source == nil }
