package render

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes reports whether a console obeys escape sequences, after asking it to.
func enableEscapes(console *os.File) bool {
	handle := windows.Handle(console.Fd())
	var mode uint32
	if windows.GetConsoleMode(handle, &mode) != nil || os.Getenv("TERM") == "dumb" {
		return false
	}
	return windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
