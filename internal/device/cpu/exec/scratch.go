package exec

import (
	"os"
	"runtime"
	"sync"
)

// Scratch is address space with unspecified contents. Only the pages that are written take memory.
type Scratch struct {
	// Bytes is an even number of pages.
	Bytes []byte
}

var idleScratch sync.Pool

// TakeScratch returns at least so many bytes.
func TakeScratch(size int) (*Scratch, error) {
	if s, ok := idleScratch.Get().(*Scratch); ok && len(s.Bytes) >= size {
		return s, nil
	}
	unit := 2 * os.Getpagesize()
	bytes, err := mapSparse((size + unit - 1) / unit * unit)
	if err != nil {
		return nil, err
	}
	s := &Scratch{bytes}
	runtime.AddCleanup(s, unmap, bytes)
	return s, nil
}

// Release offers the memory to the next caller of TakeScratch.
func (s *Scratch) Release() { idleScratch.Put(s) }
