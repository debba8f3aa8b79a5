package live

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"hash/maphash"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/blazar-lang/blazar/internal/figure"
)

const (
	// calm is how long a view must stand still before a rough answer is made exact.
	calm = 200 * time.Millisecond
	// rest follows a change that made no difference to an answer, so that a tight loop of those does not take a core.
	rest = 5 * time.Millisecond
)

// question is what a watch wants to know. Each kind reads the fields that it needs.
type question struct {
	Kind   string
	Figure string

	// Area is the left, top, right and bottom of a part of an image, and Size the device pixels that a view has.
	Area [4]int
	Size [2]int
	Cut  *figure.Cut
	// Range replaces the program's black and white. Each step of Exposure doubles the light.
	Range    *pair
	Exposure float64

	// X and Y replace the limits of the axes. Hidden lists series to leave out.
	X, Y   *pair
	Hidden []int
	// Point is the column and row of an image, or a place within Size.
	Point [2]float64
}

// answer is a header, which goes as JSON, and bytes. Without a header there is nothing to say.
type answer struct {
	header  any
	payload []byte
	// rough says that it was made from a sample.
	rough bool
}

// effort says how carefully to answer.
type effort struct {
	exact bool
	// stop turns true once the answer is no longer wanted, or the image is about to change.
	stop *atomic.Bool
}

func answererOf(kind string) func(question, *figure.Figure, effort) answer {
	switch kind {
	case "pixels":
		return pixels
	case "value":
		return valueAt
	case "histogram":
		return histogram
	case "traces":
		return traces
	case "nearest":
		return nearest
	}
	return nil
}

// watch keeps the answer to one question up to date.
type watch struct {
	id     uint32
	screen *figure.Screen

	asked                 chan question
	acknowledged, dropped chan struct{}

	question question
	scene    sceneWatch
	// digest is that of the last answer sent, under seed.
	digest uint64
	seed   maphash.Seed
}

func newWatch(id uint32, screen *figure.Screen, q question) *watch {
	return &watch{
		id: id, screen: screen, question: q, seed: maphash.MakeSeed(),
		asked: make(chan question, 1), acknowledged: make(chan struct{}, 1), dropped: make(chan struct{}),
	}
}

// run answers until the watch is dropped or the connection ends.
func (w *watch) run(ctx context.Context, socket *websocket.Conn) {
	for alive := true; alive; {
		select {
		case w.question = <-w.asked:
		default:
		}
		reply, changed := w.answer(w.question, effort{})
		var calmed <-chan time.Time
		if reply.rough {
			calmed = time.After(calm)
		}
		alive = w.send(ctx, socket, reply) && w.await(ctx, socket, changed, calmed)
	}
}

// await waits for a change to the question or its subject, and reports whether to go on. If things have calmed before
// that, it sends the exact answer.
func (w *watch) await(ctx context.Context, socket *websocket.Conn, changed <-chan struct{}, calmed <-chan time.Time) bool {
	var stop atomic.Bool
	defer stop.Store(true)
	refined := make(chan answer, 1)
	for {
		select {
		case <-calmed:
			go func(q question) {
				reply, _ := w.answer(q, effort{true, &stop})
				refined <- reply
			}(w.question)
		case reply := <-refined:
			if !stop.Load() && !w.send(ctx, socket, reply) {
				return false
			}
		case w.question = <-w.asked:
			return true
		case <-changed:
			return true
		case <-w.dropped:
			return false
		case <-ctx.Done():
			return false
		}
	}
}

func (w *watch) answer(q question, e effort) (reply answer, changed <-chan struct{}) {
	if q.Kind == "scene" {
		return w.scene.answer(w.screen)
	}
	subject, changed := w.screen.Figure(q.Figure)
	if answerer := answererOf(q.Kind); answerer != nil && subject != nil {
		subject.Image.Read(func() { reply = answerer(q, subject, e) })
	}
	return reply, changed
}

// send passes on an answer that says something new, and waits until the page has drawn it. It reports whether to go on.
//
// A message has the watch's number and the length of the header, in 32 bits each, then the header, then the payload.
func (w *watch) send(ctx context.Context, socket *websocket.Conn, reply answer) bool {
	header, err := json.Marshal(reply.header)
	if err != nil {
		panic(err) // headers have only finite numbers
	}
	digest := maphash.Bytes(w.seed, header) ^ maphash.Bytes(w.seed, reply.payload)
	if reply.header == nil || digest == w.digest {
		time.Sleep(rest)
		return true
	}
	w.digest = digest
	for len(header)%4 != 0 { // the payload may hold floats
		header = append(header, ' ')
	}
	start := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, w.id), uint32(len(header)))
	if socket.Write(ctx, websocket.MessageBinary, slices.Concat(start, header, reply.payload)) != nil {
		return false
	}
	select {
	case <-w.acknowledged:
		return true
	case <-w.dropped:
	case <-ctx.Done():
	}
	return false
}
