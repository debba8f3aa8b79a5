//go:build !linux || !(amd64 || arm64) || nogpu

package dynlib

import "errors"

// Available reports whether this build can load libraries.
const Available = false

func open(string) (uintptr, error) { return 0, errors.New("this build of Blazar has no GPU support") }

func symbol(uintptr, string) uintptr { return 0 }

func call(uintptr, []uintptr) uintptr { panic("dynlib: no library is loaded") }
