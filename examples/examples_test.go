// Package examples holds programs to start from. Its tests run every one.
package examples

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar"
)

// within is the range that a printed number must lie in.
type within struct{ low, high float64 }

// trial is one run of an example. The groups of its pattern are the numbers that it must print.
type trial struct {
	args, pattern string
	numbers       []within
	// check, if set, is a program that asserts something of the files written, or of figure, the first one's pixels.
	check string
}

// inputs makes files for the examples to read, with what each should find in them.
const inputs = `
clean = zeros(96, 128, 3)
clean[20..59, 30..89, :] = 200
clean = clean + 25
imwrite("clean.png", clean)
imwrite("noisy.png", clean + 8 * randn(size(clean)))
imwrite("blurred.png", gaussian_filter(clean, 2))
imwrite("shifted.png", circshift(gaussian_filter(clean, 2), [3, -5, 0]))
imwrite("short.png", linear2srgb(clean / 225))
imwrite("long.png", linear2srgb(saturate(clean / 225 * 4)))

dots = zeros(100, 100)
for centre = ` + "`[20, 20], [60, 30], [70, 75]'" + `
    dots[centre[0]-8..centre[0]+8, centre[1]-8..centre[1]+8] = 200 * disk(8)
end
imwrite("dots.png", dots)
tiffwrite("stack.tif", ` + "`dots, dots, dots, dots, 0 * dots'" + `)
imwrite("sinogram.png", repmat(8 * sqrt(max(15^2 - (-31.5..31.5) .^ 2, 0)), [90, 1]))
csvwrite("tone.csv", transpose(sin(2 * pi * 220 * (0..3999) / 8000)))
`

var trials = map[string][]trial{
	"count": {
		{"", `(\d+) cells in (\d+) clumps`, []within{{120, 120}, {100, 119}}, ""},
		{"dots.png 8", `(\d+) cells`, []within{{3, 3}}, ""},
	},
	"deconvolve": {
		{"", `from (\S+) dB to (\S+) dB`, []within{{15, 17}, {18, 30}}, ""},
		{"blurred.png 2 30 out.png", "", nil, `assert(psnr(imread("out.png"), imread("clean.png")) > psnr(imread("blurred.png"), imread("clean.png")) + 1)`},
	},
	"demosaic": {
		{"", `PSNR (\S+) dB`, []within{{35, 80}}, ""},
		{"blurred.png", `PSNR (\S+) dB`, []within{{40, 100}}, ""},
	},
	"denoise": {
		{"", `(?s)channel 0: (\S+).* to (\S+) dB`, []within{{24, 26}, {30, 40}}, ""},
		{"noisy.png out.png", `channel 2: (\S+)`, []within{{7, 9}}, `assert(psnr(imread("out.png"), imread("clean.png")) > 40)`},
	},
	"hdr": {
		{"", `(?s)spans (\S+) stops.*light: (\S+)%`, []within{{14, 16}, {0, 3}}, ""},
		{"short.png 0.25 long.png 1", `spans (\S+) stops`, []within{{3.1, 3.3}}, ""},
	},
	// The set is symmetric about the centre of the picture, below the title.
	"julia": {{"", "Painted", nil, `x = figure[size(figure, 0)-719..size(figure, 0)-1, 1..1079, 0]; assert(std(x) > 20 && psnr(x, flipud(fliplr(x))) > 40)`}},
	"pitch": {
		{"", `from (\S+) to (\S+) Hz, with a median of (\S+) Hz`, []within{{127, 130}, {190, 193}, {159, 161}}, ""},
		{"tone.csv 8000", `median of (\S+) Hz`, []within{{219.5, 220.5}}, ""},
	},
	"register": {
		{"", `by (\S+) degrees, scaled by (\S+), shifted by (\S+) rows and (\S+) columns`, []within{{4.95, 5.05}, {1.038, 1.042}, {9.4, 9.6}, {-21.35, -21.15}}, ""},
		{"blurred.png shifted.png out.png", `by (\S+) rows and (\S+) columns`, []within{{2.9, 3.1}, {-5.1, -4.9}},
			`assert(psnr(imread("out.png")[10..80, 10..110], imread("blurred.png")[10..80, 10..110, 0]) > 40)`},
	},
	// Seven sources are symmetric about the middle column, and all their crests meet at the centre.
	"ripples": {{"", "", nil, `x = figure[:, 1..511, 1]; assert(psnr(x, fliplr(x)) > 40 && figure[256, 256, 1] > 240 && min(x) < 40)`}},
	"tomography": {
		{"", `PSNR of (\S+) dB`, []within{{28, 60}}, ""},
		{"sinogram.png out.png", "", nil, `x = imread("out.png"); assert(min(x[24..39, 24..39]) > 220 && max(x[0..12, :]) < 20)`},
	},
	"volume": {
		{"", `(?s)(\d+) objects.*\n(\S+)% of the voxels`, []within{{2, 2}, {0, 0.2}}, ""},
		{"stack.tif", `(\d+) objects fill (\S+)%`, []within{{3, 3}, {4.6, 4.9}}, ""},
	},
}

func run(t *testing.T, program *blazar.Program, err error, args ...string) string {
	t.Helper()
	var output bytes.Buffer
	if err == nil {
		err = program.Run(t.Context(), args, blazar.Options{Figures: "figures", Stdout: &output})
	}
	if err != nil {
		t.Fatal(blazar.Render(err))
	}
	return output.String()
}

func TestExamples(t *testing.T) {
	folder, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	paths, err := filepath.Glob(filepath.Join(folder, "*.q"))
	if err != nil || len(paths) != len(trials) {
		t.Fatalf("there are %d examples, but trials for %d (%v)", len(paths), len(trials), err)
	}
	t.Chdir(t.TempDir())
	program, err := blazar.Parse("inputs.q", inputs)
	run(t, program, err)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".q")
		t.Run(name, func(t *testing.T) {
			if warnings, err := blazar.Check(path); err != nil || len(warnings) > 0 || trials[name] == nil {
				t.Fatalf("it has no trial, or: %v %v", warnings, err)
			}
			for _, trial := range trials[name] {
				trial.run(t, path)
			}
		})
	}
}

func (c trial) run(t *testing.T, path string) {
	if err := os.RemoveAll("figures"); err != nil {
		t.Fatal(err)
	}
	program, err := blazar.Load(path)
	output := run(t, program, err, strings.Fields(c.args)...)
	match := regexp.MustCompile(c.pattern).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("%q printed\n%swhich lacks %s", c.args, output, c.pattern)
	}
	for i, want := range c.numbers {
		if x, err := strconv.ParseFloat(match[i+1], 64); err != nil || !(want.low <= x && x <= want.high) {
			t.Errorf("%q printed\n%swhere %s is not within %v", c.args, output, match[i+1], want)
		}
	}
	figures, err := filepath.Glob("figures/*.png")
	if err != nil || len(figures) == 0 {
		t.Fatalf("%q drew no figure (%v)", c.args, err)
	}
	if c.check != "" {
		program, err := blazar.Parse("check.q", `figure = imread("`+figures[0]+`")`+"\n"+c.check)
		run(t, program, err)
	}
}
