// Package scan has what all readers of a check's output need to take a line apart. They see
// every line, so none of it is slow on one that does not concern them.
package scan

import (
	"bufio"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// MaxShown is how much of a line is kept to be shown.
const MaxShown = 240

// Shown makes a line short and safe to print.
func Shown(line string) string {
	if len(line) > MaxShown {
		line = strings.ToValidUTF8(line[:MaxShown], "") + "..."
	}
	return text.Line(line)
}

// Indent counts the spaces and tabs that a line starts with.
func Indent(line string) int { return len(line) - len(Content(line)) }

// Content returns a line without those.
func Content(line string) string {
	for line != "" && (line[0] == ' ' || line[0] == '\t') {
		line = line[1:]
	}
	return line
}

// Dedent makes lines safe to print, and removes the indentation that they share.
func Dedent(lines []string) []string {
	var result []string
	shared := math.MaxInt
	for _, line := range lines {
		line = Shown(line)
		shared = min(shared, Indent(line))
		result = append(result, line)
	}
	for i := range result {
		result[i] = result[i][shared:]
	}
	return result
}

// HasPrefix reports whether a line starts with any of the prefixes.
func HasPrefix(line string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if line != "" && line[0] == prefix[0] && strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

// Contains reports whether a line has any of the parts.
func Contains(line string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(line, part) {
			return true
		}
	}
	return false
}

// Count returns the number before a word in a summary such as "2 failed, 4 passed".
func Count(summary, word string) int {
	fields := strings.Fields(summary)
	for i := 1; i < len(fields); i++ {
		if strings.HasPrefix(fields[i], word) {
			n, _ := strconv.Atoi(fields[i-1]) // Without a number there are none.
			return n
		}
	}
	return 0
}

var (
	placePattern = regexp.MustCompile(`((?:[A-Za-z]:)?[\w./\\@+~-]+\.[A-Za-z]\w*)(?::|\(| line )(\d+)`)
	quotedPlace  = regexp.MustCompile(`File "([^"<]+)", line (\d+)`)
)

// Place returns the first "file:line" that a line names, unless that is in a
// library or otherwise outside the checkout.
func Place(line string) string {
	line = line[:min(len(line), 2*MaxShown)]
	match := quotedPlace.FindStringSubmatch(line)
	if match == nil {
		match = placePattern.FindStringSubmatch(line)
	}
	if match == nil || IsForeign(match[1]) || strings.Contains(line, "node:") {
		return ""
	}
	return strings.TrimPrefix(strings.ReplaceAll(match[1], `\`, "/"), "./") + ":" + match[2]
}

// IsForeign reports that a file is not the project's own.
func IsForeign(file string) bool {
	isAbsolute := strings.HasPrefix(file, "/") || strings.Contains(file, ":")
	return isAbsolute || Contains(file, Libraries...)
}

// IsCodeFrame recognises quoted source, as in "> 12 | x = 1", and the marks under it.
func IsCodeFrame(content string) bool {
	rest := strings.TrimLeft(content, "> 0123456789")
	return strings.HasPrefix(rest, "|") || content != "" && strings.Trim(content, "^~ ") == ""
}

// Libraries are the folders that hold a project's dependencies, in any language.
var Libraries = []string{"node_modules", "site-packages"}

// WithoutPlaces removes each "file:line".
func WithoutPlaces(line string) string { return placePattern.ReplaceAllString(line, "") }

// Lines gives each line of a file to visit, without its end. Of a long one it gives the start. A
// carriage return ends a line too, as progress bars use it so.
func Lines(file io.Reader, visit func(line string)) error {
	in := bufio.NewReader(Decoded(file))
	for continued := false; ; {
		piece, goesOn, err := in.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !continued {
			for line := range strings.SplitSeq(string(piece), "\r") {
				visit(strings.TrimRight(line, " \t"))
			}
		}
		continued = goesOn
	}
}

// Decoded is [text.Decode] for a file of any size.
func Decoded(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}
