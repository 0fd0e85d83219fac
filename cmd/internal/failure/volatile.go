package failure

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
)

// This file removes from a line what differs between two runs that behave alike. It
// runs on every line of output, so it scans by hand.

// blank takes the place of what is removed.
const blank = '#'

var (
	timeUnits = []string{
		"ns", "µs", "μs", "us", "ms", "s", "m", "h", "sec", "secs", "second", "seconds", "msec", "milliseconds",
		"min", "mins", "minute", "minutes", "wallclock", "usr", "sys", "cusr", "csys", "CPU",
	}
	timeWords   = []string{"duration", "duration_ms", "elapsed", "time", "took", "timestamp", "real"}
	tempFolders = []string{"/tmp/", "/var/tmp/", "/var/folders/", "/private/"}
)

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80 }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' }
func isHex(c byte) bool    { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }

// span returns where the bytes from start on stop being of a kind.
func span(line string, start int, isKind func(byte) bool) int {
	for start < len(line) && isKind(line[start]) {
		start++
	}
	return start
}

// appendSteady appends a line without its times, addresses, versions and temporary files.
func appendSteady(out []byte, line string) []byte {
	line = strings.Replace(line, "\t(cached)", "\t0s", 1)
	for i := 0; i < len(line); {
		end := i + 1
		skip := 0
		switch c := line[i]; {
		case isDigit(c):
			skip = max(addressEnd(line, i), timeEnd(line, i))
			end = span(line, i, isWord)
		case c == 'v' && versionEnd(line, i) > 0:
			skip = versionEnd(line, i)
		case isWord(c):
			end = span(line, i, isWord)
		case c == '/' && startsPath(line, i) && scan.HasPrefix(line[i:], tempFolders...):
			skip = pathEnd(line, i)
		}
		if skip > 0 {
			out = append(out, blank)
			i = skip
			continue
		}
		out = append(out, line[i:end]...)
		i = end
	}
	return out
}

// addressEnd returns where an address that starts at i ends, or 0. Short hexadecimal
// numbers are values.
func addressEnd(line string, i int) int {
	if !strings.HasPrefix(line[i:], "0x") {
		return 0
	}
	if end := span(line, i+2, isHex); end-i >= len("0x123456") {
		return end
	}
	return 0
}

// versionEnd returns where a version such as v1.2.3 that starts at i ends, or 0. Build tools
// print the project's own, which changes with every release. One that is quoted or compared
// is a value, so only the form "name v1.2.3 (" counts.
func versionEnd(line string, i int) int {
	end := span(line, i+1, func(c byte) bool { return isDigit(c) || c == '.' })
	if strings.Count(line[i:end], ".") == 2 && strings.HasPrefix(line[end:], " (") {
		return end
	}
	return 0
}

// timeEnd returns where a duration, a date or a time of day that starts at i ends, or 0.
func timeEnd(line string, i int) int {
	inClock := func(c byte) bool { return isDigit(c) || c == ':' || c == '.' }
	for _, shape := range []string{"0000-00-00", "0000/00/00", "00:00:00", "0:00:00"} {
		if !hasShape(line[i:], shape) {
			continue
		}
		end := span(line, i+len(shape), inClock)
		if hasShape(line[end:], "T00:") {
			end = span(line, end+1, inClock)
		}
		return end
	}
	end := 0
	// A duration may have several parts, as "1m2.5s" has.
	for start := i; start < len(line) && isDigit(line[start]); start = end {
		unit := numberEnd(line, start)
		if strings.HasPrefix(line[unit:], " ") {
			unit++
		}
		unitEnd := span(line, unit, isLetter)
		isLength := line[unit-1:unitEnd] == " m"
		if unitEnd == unit || isLength || !slices.Contains(timeUnits, line[unit:unitEnd]) {
			break
		}
		end = unitEnd
	}
	if end == 0 && followsTimeWord(line[:i]) {
		return numberEnd(line, i)
	}
	return end
}

func numberEnd(line string, i int) int {
	end := span(line, i, isDigit)
	if hasShape(line[end:], ".0") {
		return span(line, end+1, isDigit)
	}
	return end
}

// hasShape reports whether text starts as shape does, where a 0 stands for any digit.
func hasShape(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := len(shape) - 1; i >= 0; i-- {
		if text[i] != shape[i] && (shape[i] != '0' || !isDigit(text[i])) {
			return false
		}
	}
	return true
}

// followsTimeWord recognises the start of "duration_ms: 3.9" or `"Elapsed":0.01`.
func followsTimeWord(before string) bool {
	end := len(before)
	for end > 0 && len(before)-end < 4 && strings.IndexByte(" \t:=\"", before[end-1]) >= 0 {
		end--
	}
	start := end
	for start > 0 && isWord(before[start-1]) {
		start--
	}
	word := before[start:end]
	return slices.ContainsFunc(timeWords, func(w string) bool {
		return len(w) == len(word) && strings.EqualFold(w, word)
	})
}

func startsPath(line string, i int) bool {
	isFirst := i == 0 || strings.IndexByte(" \t\"'`(=[<", line[i-1]) >= 0
	return isFirst && i+1 < len(line) && line[i+1] != ' '
}

func pathEnd(line string, i int) int {
	return span(line, i, func(c byte) bool { return strings.IndexByte(" \t\"'`:,)]>", c) < 0 })
}

// gistOf returns what stays the same in a line when a failure happens again on
// another commit. Beyond what appendSteady removes, that lacks folders, hashes, line
// numbers, long numbers such as ports, and progress such as "3/40". With keepNumbers
// other numbers stay, as "got 3" and "got 4" are two failures.
func gistOf(line string, keepNumbers bool) string {
	var buffer [2 * scan.MaxShown]byte
	line = string(appendSteady(buffer[:0], line[:min(len(line), len(buffer))]))
	out := buffer[:0]
	for i := 0; i < len(line); {
		end := i + 1
		keep := true
		switch c := line[i]; {
		case c == ' ' || c == '\t':
			if len(out) > 0 && out[len(out)-1] != ' ' {
				out = append(out, ' ')
			}
			i++
			continue
		case (i == 0 || line[i-1] == ' ') && progressEnd(line, i) > 0:
			end = progressEnd(line, i)
			keep = false
		case (c == '/' || hasShape(line[end:], `:\`)) && startsPath(line, i):
			end = pathEnd(line, min(i+2, len(line)))
			keep = false
		case isDigit(c) && span(line, i, isWord) == span(line, i, isDigit):
			end = numberEnd(line, i)
			keep = keepNumbers && isValue(line[:i], line[i:end], line[end:])
		case isWord(c):
			end = span(line, i, isWord)
			keep = !isHash(line[i:end])
		}
		if keep {
			out = append(out, line[i:end]...)
		} else {
			out = append(out, blank)
		}
		i = end
	}
	return string(out)
}

// progressEnd returns where a word such as "..F.E" that starts at i ends, or 0. It has a mark
// for each test, and their order may be random.
func progressEnd(line string, i int) int {
	end := span(line, i, func(c byte) bool { return strings.IndexByte(".FEsSxX*", c) >= 0 })
	if (end == len(line) || line[end] == ' ') && strings.ContainsAny(line[i:end], ".F") {
		return end
	}
	return 0
}

// marksBefore matches a test runner's marks, before what a test may have printed on the same line.
// Their number depends on the order of the tests.
var marksBefore = regexp.MustCompile(`^[.FES]*\.\.\.(?:[.FES]*\.)?(?:[FES]+\b)?`)

// withoutSpinner drops the frame of an animation from the start of a line. Those are drawn in Braille.
func withoutSpinner(line string) (rest string, hadOne bool) {
	content := scan.Content(line)
	if first, size := utf8.DecodeRuneInString(content); first > unicode.MaxASCII && unicode.Is(unicode.Braille, first) {
		return content[size:], true
	}
	return line, false
}

// isValue reports whether a number may be the point of its line.
func isValue(before, number, after string) bool {
	word := before[strings.LastIndexByte(before, ' ')+1:]
	isPlace := strings.HasSuffix(word, ":") && strings.ContainsAny(word, ".#/") ||
		strings.HasSuffix(before, "line ") || strings.HasSuffix(before, "line number ") || strings.HasSuffix(before, "not ok ")
	isOrdinal := strings.HasPrefix(after, ") ") || after == ")"
	isProgress := strings.HasSuffix(before, "/") || scan.HasPrefix(after, "/", "%") || isOrdinal && !strings.Contains(before, "(")
	isCompared := scan.Contains(before, "got", "want", "xpected", "ctual", "ssert")
	isLong := span(number, 0, isDigit) >= 4
	// A thread or process is told by its name and its number, as in "'main' (783)".
	isID := strings.HasSuffix(before, "' (") && strings.HasPrefix(after, ")")
	return !isPlace && !isProgress && !isID && (!isLong || isCompared)
}

// isHash also takes addresses that are too short for appendSteady.
func isHash(word string) bool {
	allHex := len(word) >= 7 && span(word, 0, isHex) == len(word) && strings.ContainsAny(word, "0123456789")
	return allHex || strings.HasPrefix(word, "0x") && len(word) > len("0xff")
}
