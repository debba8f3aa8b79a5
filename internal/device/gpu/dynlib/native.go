//go:build linux && (amd64 || arm64) && !nogpu

package dynlib

import "github.com/ebitengine/purego"

// Available reports whether this build can load libraries.
const Available = true

func open(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func symbol(library uintptr, name string) uintptr {
	address, _ := purego.Dlsym(library, name) // 0 says it all
	return address
}

func call(function uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}
