package gputest

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/cuda"
	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/dynlib"
)

//go:embed mock
var mockSources embed.FS

// Mock is a stand-in for NVIDIA's libraries that runs CUDA C on the host. mock/library.cc describes it.
type Mock struct {
	cuda.Libraries
	get, set dynlib.Function
}

// CUDAHeaders returns the folder that has cuda.h and nvrtc.h.
func CUDAHeaders(t testing.TB) string {
	t.Helper()
	for _, root := range []string{os.Getenv("CUDA_HOME"), os.Getenv("CONDA_PREFIX"), "/usr/local/cuda"} {
		for _, pattern := range []string{"include/nvrtc.h", "targets/*/include/nvrtc.h"} {
			if found, _ := filepath.Glob(filepath.Join(root, pattern)); root != "" && found != nil {
				return filepath.Dir(found[0])
			}
		}
	}
	Need(t, errors.New("the headers of CUDA are not in CUDA_HOME"))
	return ""
}

// NewMock builds the libraries with g++, which takes seconds. They last as long as the test.
func NewMock(t testing.TB) *Mock {
	t.Helper()
	if _, err := exec.LookPath("g++"); err != nil || !dynlib.Available {
		t.Skip("the mock needs g++ and a build that loads libraries")
	}
	headers, folder := CUDAHeaders(t), t.TempDir()
	sources, err := fs.Sub(mockSources, "mock")
	if err = errors.Join(err, os.CopyFS(folder, sources)); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(folder, "mock.so")
	build := exec.CommandContext(t.Context(), "g++", "-shared", "-fPIC", "-I", headers, fmt.Sprintf("-DFOLDER=%q", folder), "-o", path, filepath.Join(folder, "library.cc"))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	m := &Mock{Libraries: cuda.Libraries{Driver: path, Compilers: func(int) []string { return []string{path} }}}
	library, err := dynlib.Open(path)
	if err == nil {
		err = library.Bind(map[string]*dynlib.Function{"mock_get": &m.get, "mock_set": &m.set})
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Card returns a new card on the mock.
func (m *Mock) Card() *gpu.Card {
	return gpu.NewCard(func() (driver.Driver, error) { return gpu.First(false, m.Find) })
}

// Get reads one of the mock's figures.
func (m *Mock) Get(name string) int {
	return int(m.get.Call(uintptr(unsafe.Pointer(dynlib.CString(name)))))
}

// Set changes one of the mock's figures.
func (m *Mock) Set(name string, value int) {
	m.set.Call(uintptr(unsafe.Pointer(dynlib.CString(name))), uintptr(value))
}
