package outline

import (
	"regexp"
	"sync"
)

// expression compiles a regular expression at its first use. Few searches read a test's
// source, and compiling all that this takes would slow the start of every command.
func expression(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}
