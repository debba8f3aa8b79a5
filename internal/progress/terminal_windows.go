package progress

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks a console to obey the sequence that erases a line, and reports whether it will.
func enableEscapes(terminal *os.File) bool {
	console := windows.Handle(terminal.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil && windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
