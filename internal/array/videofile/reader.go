package videofile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"strconv"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile/raster"
)

// layout is a way to pass pixels through a pipe.
type layout struct {
	elem     array.Elem
	channels int
}

// pixelFormats has ffmpeg's names. It has colour floats only as planes, in the order green, blue, red, alpha.
var pixelFormats = map[layout]string{
	{array.Uint8, 1}: "gray", {array.Uint8, 3}: "rgb24", {array.Uint8, 4}: "rgba",
	{array.Uint16, 1}: "gray16le", {array.Uint16, 3}: "rgb48le", {array.Uint16, 4}: "rgba64le",
	{array.Float32, 1}: "grayf32le", {array.Float32, 3}: "gbrpf32le", {array.Float32, 4}: "gbrapf32le",
}

// Reader decodes frames in order, as RGB: Uint8, or above 8 bits Uint16 stretched to 0..65535.
type Reader struct {
	Info
	// Time is when the last frame is shown, in seconds, by its number and the mean rate.
	Time float64

	ctx    context.Context
	file   *os.File
	layout layout
	next   int    // the number of the next frame
	child  *child // nil until a frame is wanted
	frames io.Reader
}

// Open reads a video's description. The caller must Close the result.
func Open(ctx context.Context, path string) (*Reader, error) {
	file, _, err := datafile.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{ctx: ctx, file: file, layout: layout{array.Uint8, 3}}
	if r.Info, err = probe(ctx, file); err != nil {
		r.Close()
		return nil, err
	}
	if r.Bits > 8 {
		r.layout.elem = array.Uint16
	}
	return r, nil
}

// Elem returns the type of a frame's samples.
func (r *Reader) Elem() array.Elem { return r.layout.elem }

func (r *Reader) startChild() error {
	// On some systems the child shares the file's position.
	if _, err := r.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	// Every frame passes, whatever its time stamp.
	seek, filters := []string(nil), "setpts=N/TB"
	if r.next > 0 && r.indexed {
		// Aim between two frames, since the file's stamps are rounded.
		seek = []string{"-ss", strconv.FormatFloat(max(r.delay+(float64(r.next)-0.5)/r.Rate, 0), 'f', 6, 64)}
	} else if r.next > 0 {
		filters = "trim=start_frame=" + strconv.Itoa(r.next) + "," + filters
	}
	c, err := newChild(r.ctx, "ffmpeg", r.file, seek, inputOptions, []string{
		"-nostdin", "-map", "0:V:0", "-fps_mode", "passthrough", "-vf", filters, "-s", array.FormatShape([]int{r.Columns, r.Rows}),
		"-f", "rawvideo", "-pix_fmt", pixelFormats[r.layout], "pipe:1",
	})
	if err != nil {
		return err
	}
	if r.frames, err = c.StdoutPipe(); err == nil {
		err = c.Start()
	}
	if err == nil {
		r.child = c
	}
	return err
}

// Next returns the next frame, or nil at the end. Damage that ffmpeg has passed over is reported there.
func (r *Reader) Next() (*array.Array, error) {
	if r.child == nil {
		if err := r.startChild(); err != nil {
			return nil, err
		}
	}
	if r.child.ended {
		return nil, nil
	}
	frame, data, err := raster.New(r.layout.elem, r.Rows, r.Columns, r.layout.channels)
	if err != nil {
		return nil, err
	}
	if n, err := io.ReadFull(r.frames, data); n == 0 {
		return nil, r.child.wait()
	} else if err != nil {
		return nil, cmp.Or(r.child.wait(), err)
	}
	if r.Rate > 0 {
		r.Time = float64(r.next) / r.Rate
	}
	r.next++
	return frame, nil
}

// Seek makes the next frame the first one that is shown at or after a time in seconds.
func (r *Reader) Seek(seconds float64) {
	r.stopChild()
	const slack = 0.05 // of a frame, since the time is rounded
	r.next = int(math.Ceil(min(max(seconds, 0), math.MaxInt32)*r.Rate - slack))
}

func (r *Reader) stopChild() {
	if r.child != nil {
		r.child.stop()
		r.child = nil
	}
}

// Close ends the child and closes the file.
func (r *Reader) Close() {
	r.stopChild()
	_ = r.file.Close() // only read from
}

// ReadStill returns the first picture of a file, with the channels and the kind of samples that it has.
func ReadStill(ctx context.Context, path string) (*array.Array, error) {
	r, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if r.alpha {
		r.layout.channels = 4
	} else if r.grey {
		r.layout.channels = 1
	}
	if r.float {
		r.layout.elem = array.Float32
	}
	pixels, err := r.Next()
	if err == nil {
		_, err = r.Next() // reaches the end, where damage is reported
	}
	switch {
	case err != nil:
		return nil, err
	case pixels == nil:
		return nil, errors.New("it has no picture")
	case r.float && r.layout.channels > 1:
		return interleave(pixels)
	}
	return pixels, nil
}

func interleave(planes *array.Array) (*array.Array, error) {
	pixels, to, err := datafile.NewArray(array.Float32, planes.Shape()...)
	if err != nil {
		return nil, err
	}
	channels, count := planes.Extent(2), planes.Extent(0)*planes.Extent(1)
	for plane, channel := range []int{1, 2, 0, 3}[:channels] {
		datafile.Gather(to[4*channel:], 4*channels, array.Read[uint8](planes), 4*plane*count, 4, count, 4)
	}
	return pixels, nil
}
