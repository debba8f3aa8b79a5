// Package videofile reads and writes video, and some costly image formats, through an installed ffmpeg 5.1 or later.
//
// ffmpeg might take a file's name for an option, a URL or a pattern. So on Linux it inherits the open file, and elsewhere
// it gets a full path behind "file:". It may use the listed containers only, none of which is a playlist, and no network protocol. A child ends
// with its context, when it is closed, or on the broken pipe if Blazar is killed.
package videofile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// inherited is the child's name for the file on Linux. Windows has no such names, and on macOS they share the position in the file.
const inherited = "file:/dev/fd/3"

const containers = "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,mxf,nut,dv,ivf,obu,yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mjpeg," +
	"gif,apng,cine,ser,bmp_pipe,dpx_pipe,exr_pipe,j2k_pipe,jpeg_pipe,jpegxl_pipe,png_pipe,qoi_pipe"

var inputOptions = []string{"-protocol_whitelist", "file", "-format_whitelist", containers, "-i", inherited}

// child is ffmpeg or ffprobe at work on one file.
type child struct {
	*exec.Cmd
	ctx        context.Context
	fileName   string
	complaints firstBytes
	ended      bool
}

func newChild(ctx context.Context, program string, file *os.File, options ...[]string) (*child, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil, fmt.Errorf("this needs %s, which is not installed or not on the PATH; install the ffmpeg package", program)
	}
	c := &child{Cmd: exec.CommandContext(ctx, path, append([]string{"-loglevel", "error"}, slices.Concat(options...)...)...), ctx: ctx}
	if c.Stderr, c.fileName = &c.complaints, inherited; runtime.GOOS == "linux" {
		c.ExtraFiles = []*os.File{file}
		return c, nil
	}
	full, err := filepath.Abs(file.Name())
	c.fileName = "file:" + full
	c.Args[slices.Index(c.Args, inherited)] = c.fileName
	return c, err
}

// wait lets the child finish. ffmpeg passes over damage and still succeeds, so any complaint is a failure.
func (c *child) wait() error {
	c.ended = true
	err := c.Wait()
	complaint, _, _ := strings.Cut(strings.TrimSpace(string(c.complaints)), "\n")
	switch {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case strings.Contains(complaint, "not on whitelist"):
		return errors.New("it is a playlist, or in a container that is not supported")
	case complaint != "":
		origin := regexp.MustCompile(`^(\[.*?\] )*(` + regexp.QuoteMeta(c.fileName) + `: )?`)
		return fmt.Errorf("ffmpeg says: %s", strings.ReplaceAll(origin.ReplaceAllString(strings.TrimSpace(complaint), ""), c.fileName, "the file"))
	case err != nil:
		return fmt.Errorf("ffmpeg failed: %w", err)
	}
	return nil
}

// stop ends a child whose work is no longer wanted.
func (c *child) stop() {
	if !c.ended {
		_ = c.Process.Kill() // it may have ended by itself
		_ = c.wait()
	}
}

// firstBytes keeps the start of what is written to it.
type firstBytes []byte

func (b *firstBytes) Write(data []byte) (int, error) {
	const kept = 4096
	*b = append(*b, data[:min(len(data), kept-len(*b))]...)
	return len(data), nil
}

// output runs the child to its end.
func (c *child) output() ([]byte, error) {
	var out bytes.Buffer
	c.Stdout = &out
	if err := c.Start(); err != nil {
		return nil, err
	}
	err := c.wait()
	return out.Bytes(), err
}
