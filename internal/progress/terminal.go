//go:build !windows

package progress

import "os"

// enableEscapes reports whether a terminal can erase a line.
func enableEscapes(*os.File) bool { return os.Getenv("TERM") != "dumb" }
