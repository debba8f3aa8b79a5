package videofile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Info describes the first video stream of a file, as it is shown: after any rotation.
type Info struct {
	Rows, Columns int
	// Rate is the mean frames in a second, and Duration is in seconds. Either is 0 if it is unknown.
	Rate, Duration float64
	// Bits is the depth of a sample in the file.
	Bits int

	grey, alpha, float bool
	// indexed says that ffmpeg can seek exactly, and delay is the seconds by which the pictures start after the sound.
	indexed bool
	delay   float64
}

// report is what is used of ffprobe's answer.
type report struct {
	Streams []struct {
		Width, Height int
		Format        string `json:"pix_fmt"`
		MeanRate      string `json:"avg_frame_rate"`
		BaseRate      string `json:"r_frame_rate"`
		Start         string `json:"start_time"`
		Duration      string
		SideData      []struct{ Rotation float64 } `json:"side_data_list"`
	}
	Format struct {
		Name     string `json:"format_name"`
		Start    string `json:"start_time"`
		Duration string
	}
	Formats []pixelFormat `json:"pixel_formats"`
}

type pixelFormat struct {
	Name       string
	Flags      struct{ Alpha, Palette int }
	Components []struct {
		Bits int `json:"bit_depth"`
	}
}

func probe(ctx context.Context, file *os.File) (Info, error) {
	c, err := newChild(ctx, "ffprobe", file, inputOptions,
		[]string{"-select_streams", "V:0", "-show_streams", "-show_format", "-show_pixel_formats", "-of", "json"})
	if err != nil {
		return Info{}, err
	}
	answer, err := c.output()
	// Damage past the start is reported when reading reaches it.
	if err != nil && (c.ProcessState == nil || !c.ProcessState.Success()) {
		return Info{}, err
	}
	info, parseErr := parseReport(answer)
	if parseErr != nil {
		return Info{}, cmp.Or(err, parseErr)
	}
	return info, nil
}

func parseReport(answer []byte) (Info, error) {
	var r report
	if err := json.Unmarshal(answer, &r); err != nil {
		return Info{}, err
	}
	if len(r.Streams) == 0 {
		return Info{}, errors.New("it has no video")
	}
	stream := r.Streams[0]
	i := slices.IndexFunc(r.Formats, func(f pixelFormat) bool { return f.Name == stream.Format })
	if i < 0 || len(r.Formats[i].Components) == 0 || stream.Width <= 0 || stream.Height <= 0 {
		return Info{}, errors.New("ffmpeg cannot decode its pictures")
	}
	format := r.Formats[i]
	info := Info{
		Rows: stream.Height, Columns: stream.Width, Bits: max(8, format.Components[0].Bits),
		Rate:     cmp.Or(fraction(stream.MeanRate), fraction(stream.BaseRate)),
		Duration: cmp.Or(fraction(stream.Duration), fraction(r.Format.Duration)),
		grey:     len(format.Components) < 3 && format.Flags.Palette == 0, alpha: format.Flags.Alpha != 0 && format.Flags.Palette == 0,
		float: strings.Contains(format.Name, "f32") || strings.Contains(format.Name, "f16"),
	}
	container, _, _ := strings.Cut(r.Format.Name, ",")
	info.indexed = slices.Contains([]string{"mov", "matroska", "avi", "mxf", "nut", "yuv4mpegpipe"}, container)
	info.delay = seconds(stream.Start) - seconds(r.Format.Start)
	for _, side := range stream.SideData {
		if math.Mod(math.Abs(math.Round(side.Rotation)), 180) == 90 {
			info.Rows, info.Columns = stream.Width, stream.Height
		}
	}
	return info, nil
}

func seconds(text string) float64 {
	x, _ := strconv.ParseFloat(text, 64) // 0 if it is unknown
	return x
}

// fraction reads "2.5" or "5/2", and gives 0 for anything but a positive number.
func fraction(text string) float64 {
	above, below, _ := strings.Cut(text, "/")
	numerator, _ := strconv.ParseFloat(above, 64)
	denominator, _ := strconv.ParseFloat(cmp.Or(below, "1"), 64)
	if x := numerator / denominator; x > 0 && !math.IsInf(x, 0) {
		return x
	}
	return 0
}
