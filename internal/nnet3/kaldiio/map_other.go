//go:build !unix

package kaldiio

func evict([]byte) {}
