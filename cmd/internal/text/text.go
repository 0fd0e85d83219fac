// Package text reads what people wrote, and keeps it harmless when it is shown or
// put into a command.
package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/xrash/smetrics"
)

// Plain removes a terminal's escape sequences.
func Plain(s string) string {
	if strings.IndexByte(s, '\x1b') < 0 {
		return s // Most text has none, and this is much quicker.
	}
	return ansi.Strip(s)
}

// Line returns s as one line that cannot steer a terminal. Escape sequences go,
// and other control characters become spaces or replacement marks.
func Line(s string) string {
	s = strings.ReplaceAll(Plain(s), "\t", "    ")
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Lines splits output into lines as a terminal would leave them, each made safe by
// Line. Blank lines at the end are dropped.
func Lines(s string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimRight(s, " \t\r\n")) {
		line = strings.TrimRight(line, "\r\n")
		lines = append(lines, Line(line[strings.LastIndexByte(line, '\r')+1:]))
	}
	return lines
}

// Count gives "1 probe" or "1,024 probes".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Number groups the digits of a count by threes.
func Number(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Short abbreviates a hash.
func Short(hash string) string { return hash[:min(len(hash), 7)] }

// Nearest returns the choice that is the fewest edits away from word.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(word[:min(len(word), 100)])
	best, fewest := "", 0
	for _, choice := range choices {
		if edits := smetrics.WagnerFischer(word, strings.ToLower(choice), 1, 1, 2); best == "" || edits < fewest {
			best, fewest = choice, edits
		}
	}
	return best
}

// IsNear reports that a word could be a slip of the fingers for another, or its start.
func IsNear(word, other string) bool {
	word = strings.ToLower(word[:min(len(word), 100)])
	return smetrics.WagnerFischer(word, other, 1, 1, 1) <= 2 || len(word) > 2 && strings.HasPrefix(other, word)
}

// shownNames is how many names one line has.
const shownNames = 3

// List names the first few of some things, and counts the rest.
func List(names []string) string {
	list := strings.Join(names[:min(len(names), shownNames)], ", ")
	if len(names) > shownNames {
		list += " and " + Number(len(names)-shownNames) + " more"
	}
	return list
}

// Clip cuts a text to a number of bytes, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

// Size puts a number of bytes into a few characters, such as "1.5 MiB".
func Size(bytes int64) string {
	value := float64(bytes)
	unit := "B"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if value < 1000 {
			break
		}
		value /= 1024
		unit = larger
	}
	if unit == "B" || value >= 10 {
		return fmt.Sprintf("%.0f %s", value, unit)
	}
	return fmt.Sprintf("%.1f %s", value, unit)
}

// Mentions reports whether a text has a phrase, and not as part of a longer word.
func Mentions(text, phrase string) bool {
	return phrase != "" && strings.Contains(text, phrase) &&
		regexp.MustCompile(`(^|[^\pL\pN_])`+regexp.QuoteMeta(strings.ToValidUTF8(phrase, "?"))+`($|[^\pL\pN_])`).MatchString(text)
}
