package figure

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// flat returns a square grey image.
func flat(side int, level float64) *Image {
	pixels := must(array.New(array.Float32, side, side))
	pixels.SetReals(0, slices.Repeat([]float64{level}, side*side))
	return must(NewImage(pixels, &Range{0, 255}))
}

func line(y ...float64) Series { return NewSeries(nil, y, Style{Line: "-", Colour: 'r'}) }

func grey(picture image.Image, x, y int) uint8 {
	return color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y
}

// count returns how many pixels of an area satisfy a test.
func count(picture image.Image, area image.Rectangle, test func(color.RGBA) bool) int {
	n := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if test(color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)) {
				n++
			}
		}
	}
	return n
}

func dark(c color.RGBA) bool { return c.R < 100 && c.G < 100 }
func red(c color.RGBA) bool  { return int(c.R) > int(c.G)+60 }

func files(folder string) []string {
	var names []string
	for _, entry := range must(os.ReadDir(folder)) {
		names = append(names, entry.Name())
	}
	return names
}

func TestImageIsASnapshotShownThroughItsRange(t *testing.T) {
	pixels := must(array.New(array.Float32, 1, 300))
	pixels.SetReals(0, []float64{10, 5, math.Inf(1), math.NaN()})
	shown := must(NewImage(pixels, nil))
	pixels.SetReals(0, []float64{0})
	picture := (&Figure{Image: shown}).Render()
	got := []uint8{grey(picture, 0, 0), grey(picture, 1, 0), grey(picture, 2, 0), grey(picture, 3, 0)}
	if picture.Bounds().Size() != image.Pt(300, 1) || !slices.Equal(got, []uint8{255, 128, 255, 0}) {
		t.Errorf("got %v: %v", picture.Bounds(), got)
	}
	shown.Linear = true
	if got := grey((&Figure{Image: shown}).Render(), 1, 0); got != 188 {
		t.Errorf("half the light shows as %d", got)
	}
}

func TestTitleStandsAboveTheImage(t *testing.T) {
	picture := (&Figure{Image: flat(300, 200), Title: "A title"}).Render()
	top := picture.Bounds().Dy() - 300
	if count(picture, image.Rect(0, 0, 300, top), dark) < 30 {
		t.Error("no title is visible")
	}
	if count(picture, image.Rect(0, top, 300, top+300), func(c color.RGBA) bool { return c.R == 200 }) != 300*300 {
		t.Error("the pixels changed")
	}
}

func TestAwkwardDataIsDrawn(t *testing.T) {
	long := make([]float64, 100000)
	for i := range long {
		long[i] = math.Sin(float64(i))
	}
	for name, series := range map[string]Series{
		"constant": line(1e30, 1e30), "zero": line(0, 0), "one point": line(3), "tiny": line(1e-300, 2e-300),
		"gaps": line(1, 2, math.NaN(), math.Inf(-1), 3, 1), "close": line(1, 1+1e-9), "long": line(long...),
	} {
		picture := (&Figure{Series: []Series{series, line()}}).Render()
		if count(picture, picture.Bounds(), red) == 0 {
			t.Errorf("%s: nothing was drawn", name)
		}
	}
}

func TestLimitsClip(t *testing.T) {
	picture := (&Figure{Series: []Series{line(5, 1e30)}, YLimits: must(NewLimits(0, 1))}).Render()
	if n := count(picture, picture.Bounds(), red); n > 0 {
		t.Errorf("%d pixels lie outside the limits", n)
	}
	if _, err := NewLimits(1, 1); err == nil {
		t.Error("empty limits were accepted")
	}
}

func TestParseStyle(t *testing.T) {
	for text, want := range map[string]Style{
		"": {Line: "-"}, "r--": {'r', "--", 0}, "ko": {'k', "", 'o'}, "-.b": {'b', "-.", 0}, ".-": {0, "-", '.'}, "g": {'g', "-", 0},
	} {
		if got := must(ParseStyle(text, Style{Line: "-"})); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	if _, err := ParseStyle("rq", Style{}); err == nil {
		t.Error("an unknown letter was accepted")
	}
}

func TestEachDisplayIsWrittenOnce(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	gallery := NewGallery(folder, io.Discard)
	must(gallery.Show(nil, flat(4, 0)))
	must(gallery.Show(nil, flat(4, 0)))
	gallery.Hold = true
	area := &Control{Kind: DisplayArea}
	gallery.NewForm("").Root.Add(area)
	for range 1000 {
		must(gallery.Show(nil, flat(4, 1)))
	}
	must(gallery.Plot(area.Display, line(1, 2)))
	if figure := must(gallery.Plot(area.Display, line(1, 2))); len(figure.Series) != 1 {
		t.Error("a display kept its old content")
	}
	if must(gallery.Show(nil, flat(4, 1))).display == area.Display {
		t.Error("a held window took over a form's display")
	}
	if got := files(folder); len(got) > 0 {
		t.Errorf("wrote %v before the end", got)
	}
	if err := gallery.Flush(); err != nil {
		t.Fatal(err)
	}
	if got := files(folder); !slices.Equal(got, []string{"figure-001.png", "figure-002.png", "form-1-display-1.png"}) {
		t.Errorf("wrote %v", got)
	}
}

func TestDefaultFolderIsMadeOnlyForFigures(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("TMPDIR", parent)
	var messages bytes.Buffer
	gallery := NewGallery("", &messages)
	if err := gallery.Flush(); err != nil || len(files(parent)) > 0 {
		t.Fatalf("an empty gallery gave %v and %v", err, files(parent))
	}
	must(gallery.Show(nil, flat(4, 0)))
	if err := gallery.Flush(); err != nil || !strings.Contains(messages.String(), files(parent)[0]) {
		t.Errorf("got %v and %q", err, messages.String())
	}
}

func TestMemoryIsBounded(t *testing.T) {
	folder := t.TempDir()
	gallery := NewGallery(folder, io.Discard)
	first := must(gallery.Show(nil, flat(4, 0)))
	for range maxPendingDisplays + 1 {
		must(gallery.Show(nil, flat(4, 0)))
	}
	if len(gallery.pending) != maxPendingDisplays || len(files(folder)) != 2 {
		t.Errorf("%d displays are pending and %d written", len(gallery.pending), len(files(folder)))
	}
	if err := gallery.changed(first); err != nil || !first.display.pending {
		t.Errorf("a change after an early write is lost (%v)", err)
	}
	gallery.Hold = true
	if got := len(must(gallery.Plot(nil, slices.Repeat([]Series{line(1)}, maxSeries+5)...)).Series); got != maxSeries+5 {
		t.Errorf("of one drawing %d series are kept", got)
	}
	if got := must(gallery.Plot(nil, line(1, 2))).Series; len(got) > maxSeries || got[len(got)-1].Len() != 2 {
		t.Errorf("the held plot has %d series", len(got))
	}
}

func TestASavedFigureNeedsNoTemporaryFolder(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	gallery := NewGallery("", io.Discard)
	for index := range 2 {
		if err := gallery.Subplot(Place{1, 2, index}); err != nil {
			t.Fatal(err)
		}
		if index == 0 {
			must(gallery.Show(nil, flat(4, 0)))
		}
	}
	plot := must(gallery.Plot(nil, line(1, 2)))
	for name, isKnown := range map[string]bool{"a.PNG": true, "a.svg": true, "a.pdf": false} {
		if err := gallery.Save(t.Context(), plot, filepath.Join(folder, name)); (err == nil) != isKnown {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := gallery.Flush(); err != nil || !slices.Equal(files(folder), []string{"a.PNG", "a.svg"}) {
		t.Errorf("wrote %v (%v)", files(folder), err)
	}
	if text := string(must(os.ReadFile(filepath.Join(folder, "a.svg")))); !strings.Contains(text, "<image") || !strings.Contains(text, "#D62728") {
		t.Error("the drawing lacks the image or the line")
	}
}

func TestSubplots(t *testing.T) {
	gallery, display := NewGallery("", io.Discard), newDisplay("", nil)
	for i, place := range []Place{{1, 1, 0}, {2, 2, 0}, {2, 2, 1}, {2, 2, 3}, {2, 1, 1}} {
		if err := display.Subplot(place); err != nil {
			t.Fatal(err)
		}
		must(gallery.Show(display, flat(200, float64(i))))
	}
	picture := display.Render()
	got := []uint8{grey(picture, 100, 100), grey(picture, 300, 100), grey(picture, 208, 300)}
	if len(display.Tiles) != 3 || !slices.Equal(got, []uint8{1, 2, 4}) {
		t.Errorf("%d tiles show %v", len(display.Tiles), got)
	}
	if display.Subplot(Place{2, 2, 4}) == nil || display.Subplot(Place{0, 1, 0}) == nil {
		t.Error("a tile outside the grid was accepted")
	}
}

func TestConnectIsTransitive(t *testing.T) {
	var a, b, c, d Figure
	a.Connect(&b)
	c.Connect(&b)
	b.Connect(&a)
	if !a.ConnectedTo(&c) || !c.ConnectedTo(&a) || a.ConnectedTo(&d) {
		t.Error("the links are wrong")
	}
}

func TestSubplotsFillAWindowBeforeOpeningAnother(t *testing.T) {
	gallery := NewGallery("", io.Discard)
	var names []string
	for _, index := range []int{0, 1, 0, -1, 1} {
		if index >= 0 {
			if err := gallery.Subplot(Place{1, 2, index}); err != nil {
				t.Fatal(err)
			}
		}
		names = append(names, must(gallery.Show(nil, flat(4, 0))).display.Name[9:])
	}
	if got := strings.Join(names, " "); got != "1 1 2 3 4" {
		t.Errorf("the windows were %s", got)
	}
}

func TestAHeldImageLiesUnderItsPoints(t *testing.T) {
	gallery := NewGallery("", io.Discard)
	gallery.Hold = true
	must(gallery.Show(nil, flat(300, 0)))
	picture := must(gallery.Plot(nil, NewSeries([]float64{250}, []float64{40}, Style{Marker: '.', Colour: 'r'}))).Render()
	marked, _, _, _ := picture.At(250, 40).RGBA()
	mirrored, _, _, _ := picture.At(250, 259).RGBA()
	if picture.Bounds().Dx() != 300 || marked == 0 || mirrored != 0 {
		t.Errorf("in %v, the point has the red %d and its mirror image %d", picture.Bounds(), marked, mirrored)
	}
}
