package failure

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// maxShown is how much of a line is kept to be shown.
const maxShown = 240

// withoutEscapes removes a terminal's escape sequences. Coloured output has them in
// every line, where a regular expression would be too slow.
func withoutEscapes(line string) string {
	if strings.IndexByte(line, '\x1b') < 0 {
		return line
	}
	var plain strings.Builder
	for {
		before, sequence, found := strings.Cut(line, "\x1b")
		plain.WriteString(before)
		if !found || sequence == "" {
			return plain.String()
		}
		last := 0
		switch sequence[0] {
		case '[':
			last = 1 + strings.IndexFunc(sequence[1:], func(r rune) bool { return r >= '@' && r <= '~' })
		case ']':
			last = max(0, strings.IndexAny(sequence, "\a\\"))
		case '(', ')':
			last = min(1, len(sequence)-1)
		}
		line = sequence[last+1:]
	}
}

// shown makes a line short and safe to print.
func shown(line string) string {
	if len(line) > maxShown {
		line = strings.ToValidUTF8(line[:maxShown], "") + "..."
	}
	return text.Line(line)
}

func indentOf(line string) int { return len(line) - len(unindented(line)) }

func unindented(line string) string {
	for line != "" && (line[0] == ' ' || line[0] == '\t') {
		line = line[1:]
	}
	return line
}

// dedent makes lines safe to print, and removes the indentation that they share.
func dedent(lines []string) []string {
	var result []string
	shared := maxLine
	for _, line := range lines {
		line = shown(line)
		shared = min(shared, indentOf(line))
		result = append(result, line)
	}
	for i := range result {
		result[i] = result[i][shared:]
	}
	return result
}

func hasAnyPrefix(line string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if line != "" && line[0] == prefix[0] && strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}

func containsAny(line string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(line, part) {
			return true
		}
	}
	return false
}

// countOf returns the number before a word in a summary such as "2 failed, 4 passed".
func countOf(summary, word string) int {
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
	placePattern       = regexp.MustCompile(`((?:[A-Za-z]:)?[\w./\\@+~-]+\.[A-Za-z]\w*)(?::|\(| line )(\d+)`)
	pythonPlacePattern = regexp.MustCompile(`File "([^"<]+)", line (\d+)`)
)

// placeIn returns the first "file:line" that a line names, unless that is in a
// library or otherwise outside the checkout.
func placeIn(line string) string {
	line = line[:min(len(line), 2*maxShown)]
	match := pythonPlacePattern.FindStringSubmatch(line)
	if match == nil {
		match = placePattern.FindStringSubmatch(line)
	}
	if match == nil || isForeign(match[1]) || strings.Contains(line, "node:") {
		return ""
	}
	return strings.TrimPrefix(strings.ReplaceAll(match[1], `\`, "/"), "./") + ":" + match[2]
}

func isForeign(file string) bool {
	isAbsolute := strings.HasPrefix(file, "/") || strings.Contains(file, ":")
	return isAbsolute || containsAny(file, "node_modules", "site-packages")
}

// A details collects what a runner says about one failing test: the first lines and
// the last few. A nil one ignores everything.
type details struct {
	at     string
	lines  []string
	before string // as in [state.Test]
}

const (
	firstDetails = 6
	lastDetails  = 3
)

func (d *details) add(line string) {
	if d == nil || unindented(line) == "" {
		return
	}
	if len(d.lines) == firstDetails+lastDetails {
		d.lines = slices.Delete(d.lines, firstDetails, firstDetails+1)
	}
	d.lines = append(d.lines, strings.Clone(line[:min(len(line), maxShown+1)]))
}

// locate takes the place that a line names, unless one is known.
func (d *details) locate(line string) {
	if d != nil && d.at == "" {
		d.at = placeIn(line)
	}
}

// addJS takes a line of a JavaScript error. The message ends where its stack starts.
func (d *details) addJS(line string) {
	switch content := unindented(line); {
	case d == nil:
	case hasAnyPrefix(content, "at ", "❯ "):
		d.locate(content)
	case d.at == "" && !isCodeFrame(content):
		d.add(line)
	}
}

// isCodeFrame recognises quoted source, as in "> 12 | x = 1", and the marks under it.
func isCodeFrame(content string) bool {
	rest := strings.TrimLeft(content, "> 0123456789")
	return strings.HasPrefix(rest, "|") || content != "" && strings.Trim(content, "^~ ") == ""
}

// An outline follows the titles of groups of tests by their indentation.
type outline struct {
	indents []int
	titles  []string
}

// maxDepth bounds an outline.
const maxDepth = 32

// nested joins the title of a group to what is in it.
const nested = " > "

// enter starts a group, and ends those that are indented as far.
func (o *outline) enter(indent int, title string) {
	o.leave(indent)
	if len(o.titles) < maxDepth {
		o.indents = append(o.indents, indent)
		o.titles = append(o.titles, title)
	}
}

func (o *outline) leave(indent int) {
	depth, _ := slices.BinarySearch(o.indents, indent)
	o.indents = o.indents[:depth]
	o.titles = o.titles[:depth]
}

// name returns the full name of a test.
func (o *outline) name(indent int, title string) string {
	o.leave(indent)
	if len(o.titles) == 0 {
		return title
	}
	return strings.Join(o.titles, nested) + nested + title
}
