//go:build !unix

package kaldiio

import "os"

func mapFile(*os.File, int64) []byte { return nil }

func evict([]byte) {}
