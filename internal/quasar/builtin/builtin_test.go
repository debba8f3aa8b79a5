package builtin_test

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/qtest"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/source"
)

func TestFunctions(t *testing.T) { qtest.Run(t, "testdata/*.q", nil) }

// run runs a program as if it were a file in folder, which also takes its figures. It returns what
// the program wrote to standard error.
func run(t *testing.T, folder, text string) (string, error) {
	t.Helper()
	module, diagnostics := resolve.Program(source.NewFile(filepath.Join(folder, "test.q"), text), resolve.Options{Library: interp.Library{}})
	if len(diagnostics) > 0 {
		t.Fatal(diagnostics)
	}
	var messages strings.Builder
	err := interp.Run(t.Context(), module, nil, interp.Options{
		Scalar: array.Float32, Stdout: io.Discard, Stderr: &messages,
		State: map[any]any{builtin.OptionsKey{}: builtin.Options{Figures: folder}},
	})
	return messages.String(), err
}

func TestImagesAreFoundInTheWorkingFolderThenBesideTheProgram(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(t.TempDir())
	_, err := run(t, folder, fmt.Sprintf(`
		imwrite("%[1]s/both.png", [[1, 2]])
		imwrite("%[1]s/lena_big.tif", 300 * ones(2, 2, 3))
		imwrite("both.png", [[3.4, 4.5]])
		assert(imread(".\both.png") == [3, 5])
		assert(imread("lena_big.tif") == 255 * ones(2, 2, 3))`, folder))
	if err != nil {
		t.Error(err)
	}
}

func TestASceneStandsInForTheSample(t *testing.T) {
	messages, err := run(t, t.TempDir(), `
		x = imread("lena_big.tif")
		assert(size(x) == [512, 512, 3] && min(x) >= 0 && max(x) <= 255 && max(x) - min(x) > 200)`)
	if err != nil || !strings.Contains(messages, "test.q:2:7: warning: lena_big.tif was not found") {
		t.Errorf("got %v and %q", err, messages)
	}
}

func TestFiguresAreWrittenWhenTheProgramFails(t *testing.T) {
	folder := t.TempDir()
	_, err := run(t, folder, `
		h = imshow(reshape(0..599, [2, 300]), [])
		pixels = h.rasterize()
		assert(size(pixels) == [2, 300, 3] && pixels[0, 299, 0] == 255 && pixels[1, 0, 0] == 0)
		h.onSelectPoint.add(pos -> 0)
		h.connect(hdr_imshow(eye(2)))
		h = plot(0..2, eye(3), "r--", [3, 4])
		hold("on")
		scatter([1, 2], [2, 1])
		title("Lines"); xlabel("x"); ylabel("y"); legend("a", "b"); xlim([0, 5]); ylim([-1, 1])
		assert(h.title == "Lines" && h.ylabel == "y")
		d = form("Window").add_verticallayout().add_display()
		d.subplot(1, 2, 1)
		d.plot([1, 2]).title = "Tile"
		error("the end")`)
	if err == nil || !strings.Contains(err.Error(), "the end") {
		t.Fatalf("got %v", err)
	}
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	for i := range files {
		files[i] = filepath.Base(files[i])
	}
	if !slices.Equal(files, []string{"figure-001.png", "figure-002.png", "figure-003.png", "form-1-display-1.png"}) {
		t.Errorf("wrote %v", files)
	}
}

// A wrong argument must give an error, which the program catches. A panic would end the test.
func TestNoArgumentCausesAPanic(t *testing.T) {
	t.Chdir(t.TempDir())
	names := slices.DeleteFunc(slices.Concat(builtin.Names(), stdlib.Names()), func(name string) bool {
		return name == "pause" || name == "print" || name == "pi"
	})
	_, err := run(t, t.TempDir(), `
		hold("on")
		values = `+"`"+`0, -1, 2, sqrt(-1.0), 1/0, 1i, "", [], [1, 0], zeros(0, 2), eye(2), cube[uint8](2, 1, 3), czeros(2, 1),
			ones(1, 2, 1, 2), cell(2), cell(0), null, object(), int, mat, x -> x'
		for f = `+"`"+strings.Join(names, ", ")+`'
			for a = values
				try; f(a); catch; end
				for b = values
					try; f(a, b); catch; end
				end
			end
		end`)
	if err != nil {
		t.Error(err)
	}
}
