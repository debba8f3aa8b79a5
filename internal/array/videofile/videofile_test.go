package videofile

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/filetest"
)

func must[T any](result T, err error) T { return filetest.Must(result, err) }

const frames = 12

func frame(elem array.Elem, i int) *array.Array {
	return filetest.Image(elem, float64((100+10*i)*elem.Size()*elem.Size()), 48, 64, 3)
}

func record(t *testing.T, path string, elem array.Elem) string {
	filetest.Run(t, ".", "ffmpeg -version")
	w := must(Create(t.Context(), path, 30))
	for i := range frames {
		must(0, w.Add(frame(elem, i), elem))
	}
	return must(path, w.Commit())
}

func TestRoundTripAndSeek(t *testing.T) {
	t.Chdir(t.TempDir())
	// ffmpeg would take these names for an option, a protocol and a pattern.
	for _, test := range []struct {
		name      string
		elem      array.Elem
		tolerance float64
	}{{"-y.mkv", array.Uint8, 0}, {"concat:a|b.avi", array.Uint16, 0}, {"a%03d.mp4", array.Uint8, 25}} {
		r := must(Open(t.Context(), record(t, test.name, test.elem)))
		if r.Rate != 30 || r.Duration != 0.4 || r.Bits != 8*test.elem.Size() {
			t.Errorf("%s: got %+v", test.name, r.Info)
		}
		for _, first := range []int{0, 7, 1} {
			r.Seek(float64(first) / 30)
			for i := first; i < frames; i++ {
				if filetest.Compare(t, must(r.Next()), frame(test.elem, i), 1, test.tolerance); r.Time != float64(i)/30 {
					t.Errorf("%s: frame %d is at %g", test.name, i, r.Time)
				}
			}
			for range 2 {
				if must(r.Next()) != nil {
					t.Errorf("%s goes on", test.name)
				}
			}
		}
		r.Close()
	}
}

func TestSeekWithoutAnIndex(t *testing.T) {
	t.Chdir(t.TempDir())
	filetest.Run(t, ".", "ffmpeg -i "+record(t, "a.mp4", array.Uint8)+" -c copy a.ts")
	r := must(Open(t.Context(), "a.ts"))
	defer r.Close()
	r.Seek(0.3)
	filetest.Compare(t, must(r.Next()), frame(array.Uint8, 9), 1, 25)
}

func TestTheChildEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := must(Open(ctx, record(t, filepath.Join(t.TempDir(), "a.mkv"), array.Uint16)))
	must(r.Next())
	first := r.child
	r.Seek(0)
	must(r.Next())
	cancel()
	var err error
	for i := 0; err == nil && i < frames; i++ {
		_, err = r.Next()
	}
	if filetest.WantError(t, err, "canceled"); first.ProcessState == nil || r.child.ProcessState == nil {
		t.Error("a child was not waited for")
	}
	r.Close()
}

func TestFaults(t *testing.T) {
	t.Chdir(t.TempDir())
	whole := must(os.ReadFile(record(t, "a.mkv", array.Uint8)))
	r := must(Open(t.Context(), filetest.Put(t, "cut.mkv", whole[:len(whole)/2])))
	defer r.Close()
	var err error
	for i := 0; err == nil && i < frames; i++ {
		_, err = r.Next()
	}
	filetest.WantError(t, err, "ffmpeg says")
	_, err = Open(t.Context(), filetest.Put(t, "list.mp4", []byte("ffconcat version 1.0\nfile a.mkv\n")))
	filetest.WantError(t, err, "playlist")

	w := must(Create(t.Context(), "b.mp4", 25))
	must(0, w.Add(frame(array.Uint8, 0), array.Uint8))
	filetest.WantError(t, w.Add(filetest.Image(array.Uint8, 1, 2, 2, 3), array.Uint8), "2x2x3", "48x64x3")
	if w.Discard(); len(must(os.ReadDir("."))) != 3 || w.child.ProcessState == nil {
		t.Error("a file or a child was left behind")
	}
	t.Setenv("PATH", "")
	_, err = Open(t.Context(), "a.mkv")
	filetest.WantError(t, err, "install the ffmpeg package")
}

const rotated = `{"streams": [{"width": 4, "height": 2, "pix_fmt": "p", "avg_frame_rate": "0/0", "r_frame_rate": "50/2",
	"side_data_list": [{"rotation": -90}]}], "format": {"duration": "1.5"}, "pixel_formats": [{"name": "p", "components": [{"bit_depth": 10}]}]}`

func TestRotationSwapsTheSize(t *testing.T) {
	if got := must(parseReport([]byte(rotated))); got != (Info{Rows: 4, Columns: 2, Rate: 25, Duration: 1.5, Bits: 10, grey: true}) {
		t.Errorf("got %+v", got)
	}
}
