package builtin_test

import (
	"path/filepath"
	"testing"

	"github.com/blazar-lang/blazar/internal/array/filetest"
	"github.com/blazar-lang/blazar/internal/quasar/qtest"
)

// The chunks of a file share a folder, so that one can look at what another has left.
func TestFiles(t *testing.T) {
	for _, path := range filetest.Must(filepath.Glob(filetest.Must(filepath.Abs("testdata/files/*.q")))) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if t.Chdir(t.TempDir()); filepath.Base(path) == "video.q" {
				filetest.Run(t, ".", "ffmpeg -version")
			}
			qtest.Run(t, path, nil)
		})
	}
}
