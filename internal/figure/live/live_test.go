package live

import (
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/figure"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func grey(side int, level func(i int) float32) *figure.Image {
	data := make([]float32, side*side)
	for i := range data {
		data[i] = level(i)
	}
	return must(figure.NewImage(array.Borrow(data, []int{side, side}), &figure.Range{High: 255}))
}

// page is the other end of a hub's socket.
type page struct {
	*testing.T
	socket *websocket.Conn
}

func open(t *testing.T, screen *figure.Screen) page {
	server := httptest.NewServer(Hub(screen))
	socket, _, err := websocket.Dial(t.Context(), server.URL+"/socket", nil)
	if err != nil {
		t.Fatal(err)
	}
	socket.SetReadLimit(-1)
	t.Cleanup(func() {
		_ = socket.CloseNow()
		server.Close()
	})
	return page{t, socket}
}

func (p page) send(m message) {
	if err := p.socket.Write(p.Context(), websocket.MessageText, must(json.Marshal(m))); err != nil {
		p.Fatal(err)
	}
}

// next reads an answer, and acknowledges it.
func (p page) next() (header string, payload []byte) {
	_, data, err := p.socket.Read(p.Context())
	if err != nil {
		p.Fatal(err)
	}
	p.send(message{Watch: binary.LittleEndian.Uint32(data), Ack: true})
	end := 8 + binary.LittleEndian.Uint32(data[4:])
	return string(data[8:end]), data[end:]
}

func liveBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestAStalledPageHoldsNothingUpAndThenGetsTheLastFrame(t *testing.T) {
	const side, frames = 512, 200
	screen, gallery := figure.NewScreen(nil), figure.NewGallery("", io.Discard)
	gallery.Hold = true
	gallery.ShowOn(screen)
	show := func(level int) string {
		return must(gallery.Show(nil, grey(side, func(int) float32 { return float32(level) }))).ID
	}
	p, id := open(t, screen), show(0)
	for watch := range uint32(8) {
		p.send(message{Watch: watch, Ask: &question{Kind: "pixels", Figure: id, Area: [4]int{0, 0, side, side}, Size: [2]int{side, side}}})
	}
	var early uint64
	for level := 1; level <= frames; level++ {
		if show(level); level == frames/10 {
			early = liveBytes()
		}
	}
	if grown := int64(liveBytes() - early); grown > 16<<20 {
		t.Errorf("%d frames of 1 MB have taken %d bytes", frames, grown)
	}
	stale := 0
	for fresh := 0; fresh < 8; {
		if _, pixels := p.next(); pixels[0] == frames {
			fresh++
		} else {
			stale++
		}
	}
	if stale > 8 {
		t.Errorf("eight views got %d stale frames", stale)
	}
}

func TestALargeImageComesAtTheSizeOfTheViewAndIsThenRefined(t *testing.T) {
	const side = 1200
	screen := figure.NewScreen(nil)
	screen.Pin("stripes", figure.Figure{Image: grey(side, func(i int) float32 { return float32(i % 2 * 200) })})
	p := open(t, screen)
	p.send(message{Ask: &question{Kind: "pixels", Figure: "stripes", Area: [4]int{-5, -5, 9999, 9999}, Size: [2]int{100, 100}}})
	_, rough := p.next()
	_, exact := p.next()
	if len(rough) != 100*100 || rough[0] == 100 || slices.Min(exact) != 100 || slices.Max(exact) != 100 {
		t.Errorf("got %d pixels of %d, and then %d to %d", len(rough), rough[0], slices.Min(exact), slices.Max(exact))
	}
}

func TestTheSceneComesOnceAndThenByChanges(t *testing.T) {
	screen, gallery := figure.NewScreen(nil), figure.NewGallery("", io.Discard)
	gallery.ShowOn(screen)
	slider := &figure.Control{Kind: figure.Slider, Limits: figure.Range{Low: math.Inf(-1), High: math.Inf(1)}, Step: math.NaN()}
	gallery.NewForm("first").Root.Add(slider)
	p := open(t, screen)
	p.send(message{Ask: &question{Kind: "scene"}})
	if header, _ := p.next(); !strings.Contains(header, "first") {
		t.Errorf("got %s", header)
	}
	gallery.NewForm("second")
	if header, _ := p.next(); strings.Contains(header, "first") || !strings.Contains(header, `"windows":["form-1","form-2"]`) {
		t.Errorf("got %s", header)
	}
}

func subjects() []*figure.Figure {
	random := rand.New(rand.NewPCG(1, 2))
	style, coordinates := figure.Style{Line: "-", Marker: 'o'}, make([]float64, mostInk/2)
	for i := range coordinates {
		coordinates[i] = random.Float64()
	}
	cloud := figure.NewSeries(coordinates[1:], coordinates[:len(coordinates)-1], style)
	awkward := []figure.Series{figure.NewSeries(nil, []float64{math.NaN(), 1e99, -1e99, math.Inf(1)}, style)}
	volume := must(figure.NewImage(array.Borrow(make([]int16, 30), []int{2, 3, 5}), &figure.Range{Low: math.NaN(), High: math.Inf(1)}))
	return []*figure.Figure{{}, {Series: awkward}, {Image: volume, Series: awkward}, {Series: []figure.Series{cloud}}}
}

func TestADensePlotGoesAsPixels(t *testing.T) {
	reply := traces(question{Size: [2]int{300, 200}}, subjects()[3], effort{})
	if header := reply.header.(tracesHeader); len(header.Palette) != 1 || len(reply.payload) != 300*200 || reply.payload[100*300+150] != 1 {
		t.Errorf("got %d bytes after %+v", len(reply.payload), header.Palette)
	}
}

func FuzzQuestions(f *testing.F) {
	f.Add(`{"area":[0,0,9,9],"size":[4,4],"point":[1,1]}`)
	f.Add(`{"area":[9,9,-9,-9],"size":[-1,0],"cut":{"axis":7,"index":-1},"range":[1e308,-1e308],"exposure":1e9,"point":[1e300,-1]}`)
	f.Add(`{"size":[50,50],"x":[1,1.0000000000000002],"y":[0,1e-105],"hidden":[-1,5]}`)
	figures := subjects()[:3]
	f.Fuzz(func(t *testing.T, text string) {
		var q question
		if json.Unmarshal([]byte(text), &q) != nil {
			return
		}
		for _, kind := range []string{"pixels", "value", "histogram", "traces", "nearest"} {
			for _, subject := range figures {
				if _, err := json.Marshal(answererOf(kind)(q, subject, effort{}).header); err != nil {
					t.Errorf("%s: %v", kind, err)
				}
			}
		}
	})
}

func TestExport(t *testing.T) {
	const title = "a \x00 </text> & b"
	screen := figure.NewScreen(nil)
	screen.Pin("image", figure.Figure{Image: grey(300, func(int) float32 { return 10 })})
	screen.Pin("plot", figure.Figure{Title: title, Series: subjects()[1].Series})
	get := func(view string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		Hub(screen).ServeHTTP(response, httptest.NewRequest("GET", "/export?view="+url.QueryEscape(view), nil))
		return response
	}
	picture := must(png.Decode(get(`{"kind":"png","figure":"image","range":[0,100],"exposure":1}`).Body))
	if red, _, _, _ := picture.At(0, 0).RGBA(); picture.Bounds().Dx() != 300 || red>>8 != 51 {
		t.Errorf("the image is %v with the level %d", picture.Bounds(), red>>8)
	}
	var texts []string
	for drawing := xml.NewDecoder(get(`{"kind":"svg","figure":"plot","x":[1,1.0000000000000002],"y":[0,1e-105]}`).Body); ; {
		token, err := drawing.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if text, ok := must(token, err).(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
	if !slices.Contains(texts, "a   </text> & b") {
		t.Errorf("the drawing has the texts %q", texts)
	}
	for view, want := range map[string]int{"": http.StatusBadRequest, `{"kind":"svg","figure":"image"}`: http.StatusBadRequest, `{"kind":"png"}`: http.StatusNotFound} {
		if got := get(view).Code; got != want {
			t.Errorf("%q: status %d, want %d", view, got, want)
		}
	}
}
