//go:build !linux

package kaldiio

import "os"

func widen(*os.File) {}
