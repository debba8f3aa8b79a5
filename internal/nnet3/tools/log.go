package tools

import (
	"fmt"
	"io"
	"path"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
	"github.com/blazar-lang/blazar/internal/stage"
)

// logger writes messages in Kaldi's form, which recipes search logs for. It is safe for concurrent use.
type logger struct {
	program string // with its version
	mutex   sync.Mutex
	out     io.Writer
}

// Write implements io.Writer.
func (l *logger) Write(text []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.out.Write(text)
}

// print writes plain text. A log that cannot be written is no reason to stop.
func (l *logger) print(text string) { _, _ = io.WriteString(l, text) }

func (l *logger) printf(level, format string, args ...any) {
	counter, file, line, _ := runtime.Caller(1)
	function, _, _ := strings.Cut(runtime.FuncForPC(counter).Name(), ".func")
	function = function[strings.LastIndexByte(function, '.')+1:]
	l.print(fmt.Sprintf("%s (%s:%s():%s:%d) %s\n", level, l.program, function, path.Base(file), line, fmt.Sprintf(format, args...)))
}

// commandLine quotes words so that a shell would give them back.
func commandLine(words []string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789^_-+=:.,/"
	var line strings.Builder
	for _, word := range words {
		if word == "" || strings.Trim(word, plain) != "" {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line.WriteString(word + " ")
	}
	return line.String() + "\n"
}

func number(x float64, digits int) string { return string(kaldiio.AppendReal(nil, x, digits)) }

// timingLine has Kaldi's wording. What that calls computing indexes is here the generation of machine code.
func timingLine(t compiler.Timings) string {
	seconds := func(d time.Duration) string { return number(d.Seconds(), 3) }
	of := func(s stage.Stage) string { return seconds(t.Times[s]) }
	return fmt.Sprintf("%s seconds taken in nnet3 compilation total (breakdown: %s compilation, %s optimization, "+
		"%s shortcut expansion, %s checking, %s computing indexes, %s misc.) + %s I/O.",
		seconds(t.Total()-t.Times[stage.IO]), of(stage.Build), of(stage.Optimise), of(stage.Expand), of(stage.Check),
		of(stage.Generate), of(stage.Misc), of(stage.IO))
}
