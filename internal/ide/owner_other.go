//go:build !unix

package ide

import (
	"io/fs"
	"os"
)

// keepOwner does nothing where a file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}
