package builtin

import (
	"context"
	"fmt"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile"
	"github.com/blazar-lang/blazar/internal/array/videofile"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func videoRows() []row {
	return []row{
		{"vidopen(path: string)", vidopen, "Opens a video through an installed ffmpeg. The result has the fields frame_width, frame_height, avg_frame_rate, duration_sec, bits_per_color, pts in seconds, and rgb_data."},
		{"vidreadframe(video)", using("vidopen", vidreadframe), "Puts the next frame in rgb_data, as uint8, or above 8 bits as uint16 in 0..65535. It is false at the end."},
		{"vidseek(video, seconds: number)", using("vidopen", vidseek), "Makes the next frame the first at or after a time."},
		{"vidcreate(path: string, fps?: number)", vidcreate, "Starts a video, at 25 frames a second by default: .mp4, .mov, .webm or .gif to show, and .mkv or .avi without loss."},
		{"vidwriteframe(video, img: reals)", using("vidcreate", vidwriteframe), "Adds a frame in 0..255, or of uint16 in 0..65535. After a deep image has been read, .mkv and .avi get 16 bits as imwrite would give them, and a frame that does not fit is an error."},
		{"vidclose(video)", using("vidopen or vidcreate", closeResource), "Closes a video. Only now does a new one appear."},
	}
}

type videoReader struct{ *videofile.Reader }

// Commit implements closer.
func (v videoReader) Commit() error {
	v.Close()
	return nil
}

// Discard implements closer.
func (v videoReader) Discard() { v.Close() }

func vidopen(c call) (value.Value, error) {
	path, _ := c.findFile(c.text(0))
	r, err := c.open("qvideo", "read the video", path, func(ctx context.Context) (closer, error) {
		video, err := videofile.Open(ctx, path)
		return videoReader{video}, err
	})
	if err != nil {
		return none, err
	}
	video := r.state.(videoReader)
	c.depth().note(video.Elem())
	black, err := arrayResult(array.New(video.Elem(), video.Rows, video.Columns, 3))
	r.fields.Set("frame_width", value.Int(video.Columns))
	r.fields.Set("frame_height", value.Int(video.Rows))
	r.fields.Set("avg_frame_rate", c.scalar(video.Rate))
	r.fields.Set("duration_sec", c.scalar(video.Duration))
	r.fields.Set("bits_per_color", value.Int(video.Bits))
	r.fields.Set("pts", c.scalar(0))
	r.fields.Set("rgb_data", black)
	return resourceResult(r, datafile.Error("read the video", path, err))
}

func vidreadframe(c call, r *resource, video videoReader) (value.Value, error) {
	frame, err := video.Next()
	if frame != nil {
		r.fields.Set("rgb_data", value.OfArray(frame))
		r.fields.Set("pts", c.scalar(video.Time))
	}
	return value.Bool(frame != nil), datafile.Error("read the video", r.path, err)
}

func vidseek(c call, _ *resource, video videoReader) (value.Value, error) {
	if math.IsNaN(c.number(1)) {
		return c.fail("the time is NaN")
	}
	video.Seek(c.number(1))
	return value.Bool(true), nil
}

type videoWriter struct {
	*videofile.Writer
	hasFrames bool
}

func vidcreate(c call) (value.Value, error) {
	path, rate := outputPath(c.text(0)), 25.0
	if c.has(1) {
		rate = c.number(1)
	}
	return resourceResult(c.open("qvideo", "write the video", path, func(ctx context.Context) (closer, error) {
		video, err := videofile.Create(ctx, path, rate)
		return &videoWriter{Writer: video}, err
	}))
}

func vidwriteframe(c call, r *resource, video *videoWriter) (value.Value, error) {
	frame := c.array(1)
	if err := imagefile.Check(frame); err != nil {
		return none, datafile.Error("write the video", r.path, err)
	}
	source := c.depth().sourceOf(frame)
	elem := typeFor(source, video.Types(frame))
	err := checkFit(frame, source, elem)
	if err == nil && !video.hasFrames { // a later one may be a fade to black
		err = checkBrightness(frame, elem)
	}
	if err != nil {
		return none, datafile.Error("write the video", r.path,
			fmt.Errorf("%w; rescale(img, 0, 255) makes it fit, and a video whose frames are uint16 goes from 0 to 65535", err))
	}
	video.hasFrames = true
	return none, datafile.Error("write the video", r.path, video.Add(frame, elem))
}
