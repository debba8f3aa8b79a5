// Package dynlib calls C functions of libraries that are loaded at run time, without cgo.
//
// It serves 64-bit Linux, and functions whose arguments are all integers or pointers. Loading needs the system's C
// library, so the build tag nogpu leaves it out, which gives a static binary.
package dynlib

import (
	"bytes"
	"fmt"
	"unsafe"
)

// Function is a C function.
type Function struct {
	Name    string
	address uintptr
}

// Library is a loaded library, which is never unloaded.
type Library struct {
	path   string
	handle uintptr
}

// Open loads a library by its path, or by a name that the system's loader finds.
func Open(path string) (Library, error) {
	handle, err := open(path)
	return Library{path, handle}, err
}

// Bind looks up functions by their names.
func (l Library) Bind(functions map[string]*Function) error {
	var missing string
	for name, f := range functions {
		if *f = (Function{name, symbol(l.handle, name)}); f.address == 0 {
			missing = max(missing, name)
		}
	}
	if missing != "" {
		return fmt.Errorf("%s is too old: it lacks %s", l.path, missing)
	}
	return nil
}

// Call returns the function's result, of which only the lower half counts if that is an int. A pointer must be
// converted to uintptr in the call's own list of arguments, which keeps its memory alive and in place.
//
//go:uintptrescapes
func (f Function) Call(args ...uintptr) uintptr { return call(f.address, args) }

// CString returns text with a zero after it.
func CString(text string) *byte { return &append([]byte(text), 0)[0] }

// Text returns what comes before the first zero.
func Text(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

// GoString copies a string that a C function has returned.
func GoString(address uintptr) string {
	start, length := *(*unsafe.Pointer)(unsafe.Pointer(&address)), 0
	for start != nil && *(*byte)(unsafe.Add(start, length)) != 0 {
		length++
	}
	return string(unsafe.Slice((*byte)(start), length))
}
