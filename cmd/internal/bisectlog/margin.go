package bisectlog

import (
	"regexp"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// gitBisect matches the start of a command, up to its verb.
const gitBisect = `\bgit(?:\s+bisect|\s+culprit|-bisect)\s+`

var (
	// logPiece matches a command that a log can have, or a note. Its first group is a start.
	logPiece = regexp.MustCompile(`(?i)` + gitBisect + `(?:(start)\b|(?:good|bad|old|new|skip)\b|\S+\s+[0-9a-f]{7})` +
		`|(?:# )?\b(?:good|bad|old|new|skip):(?: \[|$)|# \S+: \[`)
	// varying matches what may differ between two lines with the same margin.
	varying = regexp.MustCompile(`\d+|\s+`)
	markup  = regexp.MustCompile(`(?i)</?(?:br|p|pre|code) ?/?>`)
	// typeset undoes what editors and web pages do to text.
	typeset = strings.NewReplacer("‘", "'", "’", "'", "&#39;", "'", "\u200b", "", "\ufeff", "")
)

const (
	// maxMargin is far more than a time stamp and the name of a job take.
	maxMargin   = 200
	sampleLines = 100
)

// bareLines returns the lines of a text without what was put around each: the marks of
// a quotation, and whatever else stands before most of the log's commands.
func bareLines(content string) []string {
	var lines []string
	for line := range strings.Lines(text.Unix(content)) {
		line = markup.ReplaceAllString(typeset.Replace(text.Line(line)), "")
		lines = append(lines, trim(line))
	}
	if margin := findMargin(lines); margin != "" {
		pattern := regexp.MustCompile("^" + margin)
		for i, line := range lines {
			lines[i] = trim(line[len(pattern.FindString(line)):])
		}
	}
	return lines
}

func trim(line string) string {
	return strings.TrimRight(strings.TrimLeft(line, " >|`"), " |`")
}

// findMargin returns a pattern for what stands before the most lines of the log, such as
// a time or a line's number. The first lines are enough to tell.
func findMargin(lines []string) string {
	var sample, margins []string
	// unmarked counts the lines that have no margin, and starts has the margins of starts.
	unmarked := 0
	starts := map[string]bool{}
	for _, line := range lines {
		at := logPiece.FindStringSubmatchIndex(line)
		if at == nil || at[0] > maxMargin {
			continue
		}
		margin := marginPattern(line[:at[0]])
		starts[margin] = starts[margin] || at[2] >= 0
		if margin == "" {
			unmarked++
		} else {
			margins = append(margins, margin)
		}
		sample = append(sample, line)
		if len(sample) == sampleLines {
			break
		}
	}

	best := ""
	most := max(unmarked, 1)
	for _, margin := range margins {
		// A "#" comments a command out, unless the start of the search has it too.
		if strings.Contains(margin, "#") && (starts[""] || !starts[margin]) {
			continue
		}
		pattern := regexp.MustCompile("^" + margin)
		count := 0
		for _, line := range sample {
			if pattern.MatchString(line) {
				count++
			}
		}
		if count > most {
			best = margin
			most = count
		}
	}
	return best
}

// marginPattern matches the margin with any numbers and any amount of space in it.
func marginPattern(margin string) string {
	return varying.ReplaceAllStringFunc(regexp.QuoteMeta(margin), func(part string) string {
		if part[0] == ' ' {
			return ` +`
		}
		return `\d+`
	})
}
