// Package filetest helps to test file formats against other programs.
package filetest

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// Must returns a result that has no error.
func Must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// Run runs the words of a command in a folder, and returns its output. It skips the test if the program is missing.
func Run(t testing.TB, folder, command string) []byte {
	t.Helper()
	words := strings.Fields(command)
	if _, err := exec.LookPath(words[0]); err != nil {
		t.Skipf("%s is not installed", words[0])
	}
	var complaints bytes.Buffer
	child := exec.Command(words[0], words[1:]...)
	child.Dir, child.Stderr = folder, &complaints
	output, err := child.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", command, err, &complaints)
	}
	return output
}

// Put writes a file, and returns its path.
func Put(t testing.TB, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Input returns data as a file to be read.
func Input(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// Image returns slopes with a little noise and a flat band, from 0 to top. Grey has one channel.
func Image(elem array.Elem, top float64, rows, columns, channels int) *array.Array {
	random, numbers := rand.New(rand.NewPCG(1, 2)), make([]float64, rows*columns*channels)
	for i := range numbers {
		y, x, c := float64(i/channels/columns)/float64(rows), float64(i/channels%columns)/float64(columns), float64(i%channels)
		if numbers[i] = top / 2; y < 0.8 {
			numbers[i] = top * (0.3*x + 0.2*y + 0.1*c + 0.01*random.Float64())
		}
	}
	shape := []int{rows, columns, channels}
	a := Must(array.New(array.Float64, shape[:min(channels+1, 3)]...))
	a.SetReals(0, numbers)
	return Must(datafile.Convert(a, elem))
}

// Numbers returns the numbers of an array.
func Numbers(a *array.Array) []float64 {
	all := make([]float64, a.Len()*a.Elem().Size()/a.Elem().Part().Size())
	a.CopyReals(all, 0)
	return all
}

// Compare fails unless got has the shape of want, and its numbers times scale within a tolerance.
func Compare(t testing.TB, got, want *array.Array, scale, tolerance float64) {
	t.Helper()
	if !slices.Equal(got.Shape(), want.Shape()) {
		t.Fatalf("got the shape %v, want %v", got.Shape(), want.Shape())
	}
	wanted := Numbers(want)
	for i, x := range Numbers(got) {
		if !(math.Abs(x-scale*wanted[i]) <= tolerance) {
			t.Fatalf("number %d is %g, want %g", i, x, scale*wanted[i])
		}
	}
}

// WantError fails unless there is an error that has all the parts.
func WantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}
