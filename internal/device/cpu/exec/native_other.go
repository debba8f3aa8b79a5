//go:build !((linux || darwin || windows) && (amd64 || arm64))

package exec

// Available reports whether this system can run generated code.
const Available = false

func mapCode([]byte) ([]byte, error) { return nil, ErrUnavailable }

func mapSparse(int) ([]byte, error) { return nil, ErrUnavailable }

// With neither a Program nor a Thread, nothing gets to these.

func run(*context, uintptr) { panic(ErrUnavailable) }

func discard([]byte) { panic(ErrUnavailable) }

func unmap([]byte) { panic(ErrUnavailable) }

func enter(*context, uintptr) { panic(ErrUnavailable) }
