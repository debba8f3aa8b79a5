package videofile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// Players want chroma at half the resolution, and so an even size. They guess the matrix unless it is stated.
const playable = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -colorspace smpte170m"

// encodings has ffmpeg's options for each extension.
var encodings = map[string]string{
	".mp4":  "-f mp4 -c:v libx264 -crf 17 " + playable,
	".mov":  "-f mov -c:v libx264 -crf 17 " + playable,
	".webm": "-f webm -c:v libvpx-vp9 -crf 20 -b:v 0 " + playable,
	".mkv":  "-f matroska -c:v ffv1",
	".avi":  "-f avi -c:v ffv1",
	".gif":  "-f gif -vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1",
}

// Writer encodes frames of one size. The file appears at Commit.
type Writer struct {
	ctx     context.Context
	out     *datafile.Output
	options []string
	rate    float64
	child   *child // nil until the first frame
	frames  io.WriteCloser
	shape   []int
	elem    array.Elem
}

// Create starts a video with a rate in frames a second. The caller must Commit or Discard it.
func Create(ctx context.Context, path string, rate float64) (*Writer, error) {
	encoding, known := encodings[strings.ToLower(filepath.Ext(path))]
	switch {
	case !known:
		return nil, errors.New("the name must end in .mp4, .mov, .webm, .mkv, .avi or .gif")
	case !(rate >= 0.001 && rate <= 1000):
		return nil, fmt.Errorf("the frame rate must be from 0.001 to 1000, but is %g", rate)
	}
	out, err := datafile.Create(ctx, path)
	if err != nil {
		return nil, err
	}
	return &Writer{ctx: ctx, out: out, options: strings.Fields(encoding), rate: rate}, nil
}

func (w *Writer) startChild(first *array.Array) error {
	c, err := newChild(w.ctx, "ffmpeg", w.out.File, []string{
		"-f", "rawvideo", "-pix_fmt", pixelFormats[layout{first.Elem(), first.Extent(2)}],
		"-s", array.FormatShape([]int{first.Extent(1), first.Extent(0)}), "-framerate", strconv.FormatFloat(w.rate, 'f', -1, 64), "-i", "pipe:0",
	}, w.options, []string{"-fflags", "+bitexact", "-y", inherited})
	if err != nil {
		return err
	}
	if w.frames, err = c.StdinPipe(); err == nil {
		err = c.Start()
	}
	if err == nil {
		w.child, w.shape, w.elem = c, first.Shape(), first.Elem()
	}
	return err
}

// Types returns those that a frame may be added in, the usual one first. All frames have that of the first. Uint16
// goes from 0 to 65535; a format for showing scales that down, and so takes it only from an array that has the type.
func (w *Writer) Types(frame *array.Array) []array.Elem {
	switch {
	case w.child != nil:
		return []array.Elem{w.elem}
	case frame.Elem() == array.Uint16 || slices.Contains(w.options, "ffv1"):
		return []array.Elem{array.Uint8, array.Uint16}
	default:
		return []array.Elem{array.Uint8}
	}
}

// Add rounds and clips a grey or colour image to one of its Types, and drops its alpha.
func (w *Writer) Add(frame *array.Array, elem array.Elem) error {
	frame, err := datafile.Convert(frame, elem)
	if err == nil && frame.Extent(2) > 1 {
		frame, err = raster.RGB(frame)
	}
	if err != nil {
		return err
	}
	return w.send(frame)
}

func (w *Writer) send(frame *array.Array) error {
	if w.child == nil {
		if err := w.startChild(frame); err != nil {
			return err
		}
	}
	if !slices.Equal(frame.Shape(), w.shape) {
		return fmt.Errorf("this frame is %s, but the first was %s", array.FormatShape(frame.Shape()), array.FormatShape(w.shape))
	}
	_, err := w.frames.Write(array.Read[uint8](frame))
	if err != nil && !w.child.ended {
		return cmp.Or(w.child.wait(), err)
	}
	return err
}

func (w *Writer) finish() error {
	switch {
	case w.child == nil:
		return errors.New("a video needs a frame at least")
	case w.child.ended:
		return errors.New("ffmpeg has failed")
	}
	err := w.frames.Close()
	return cmp.Or(w.child.wait(), err)
}

// Commit completes the file and puts it in its place.
func (w *Writer) Commit() error {
	defer w.Discard()
	if err := w.finish(); err != nil {
		return err
	}
	return w.out.Commit()
}

// Discard ends the child and drops the file. After Commit it does nothing.
func (w *Writer) Discard() {
	if w.child != nil {
		w.child.stop()
	}
	w.out.Discard()
}

// EncodeWebP writes a Uint8 image without loss.
func EncodeWebP(ctx context.Context, out *datafile.Output, pixels *array.Array) error {
	w := &Writer{ctx: ctx, out: out, options: strings.Fields("-f webp -c:v libwebp -lossless 1 -pix_fmt bgra"), rate: 1}
	if err := w.send(pixels); err != nil {
		return err
	}
	return w.finish()
}
