package bisectlog

import (
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// notePattern matches the comment that git writes before each verdict, such as
// "# good: [<hash>]". A Markdown viewer takes its "#" for a heading, and drops it.
const notePattern = `(?:#|(?m:^))\s*([^\s#:]+):\s+\[([0-9a-f\n]+)\]`

var (
	noteOrCommand = regexp.MustCompile(`(?i)` + notePattern + `|` + gitBisect + `(\S+)`)
	commandLine   = regexp.MustCompile(`(?i)^` + gitBisect)
	hash          = regexp.MustCompile(`(?i)^[0-9a-f]{7,64}$`)
	hexDigits     = regexp.MustCompile(`(?i)^[0-9a-f]+$`)
)

const (
	// maxCommand is the most bytes in a command.
	maxCommand = 1 << 16
	// maxPieces is more than a note and a command for each of the most verdicts.
	maxPieces = 2*maxEntries + 1000
)

// A piece is a note or a command, found anywhere in the text. Line breaks cannot be
// relied on: mail wraps long lines, and a web page runs them all together.
type piece struct {
	line int
	// verb is a note's term, or the word after "git bisect".
	verb string
	// noted is the hash in a note, and empty for a command.
	noted string
	// before is what its line has in front of it, and after the text up to the next piece.
	before, after string
}

func scan(lines []string) []piece {
	content := strings.Join(lines, "\n")
	matches := noteOrCommand.FindAllStringSubmatchIndex(content, maxPieces)
	pieces := make([]piece, len(matches))
	// The byte at counted is on the line with this number, which begins at lineStart.
	var counted, lineStart int
	number := 1
	for i, at := range matches {
		passed := content[counted:at[0]]
		number += strings.Count(passed, "\n")
		if end := strings.LastIndexByte(passed, '\n'); end >= 0 {
			lineStart = counted + end + 1
		}
		counted = at[0]

		next := len(content)
		if i+1 < len(matches) {
			next = matches[i+1][0]
		}
		p := piece{line: number, before: content[lineStart:at[0]], after: content[at[1]:next]}
		if isNote := at[2] >= 0; isNote {
			p.verb = content[at[2]:at[3]]
			p.noted = strings.ReplaceAll(content[at[4]:at[5]], "\n", "")
		} else {
			p.verb = content[at[6]:at[7]]
		}
		pieces[i] = p
	}
	return pieces
}

// hasProse reports whether there is more than comments and commands.
func hasProse(lines []string) bool {
	continued := false
	for _, line := range lines {
		if line != "" && line[0] != '#' && !continued && !commandLine.MatchString(line) {
			return true
		}
		continued = strings.HasSuffix(line, `\`)
	}
	return false
}

func (p piece) is(verb string) bool { return p.noted == "" && strings.EqualFold(p.verb, verb) }

func (p piece) beginsLine() bool { return p.before == "" }

func (p piece) isCommentedOut() bool { return strings.HasSuffix(strings.TrimRight(p.before, " "), "#") }

// args returns a command's arguments. Quotes are read; nothing is run.
func (p piece) args() ([]string, error) {
	line := p.unwrapped()
	refusal := fmt.Errorf("want a git bisect command, not %.60q", "git bisect "+p.verb+line)
	if len(line) > maxCommand {
		return nil, refusal
	}
	var words []string
	for w, err := range syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil, refusal
		}
		word, plain := text.Unquote(w)
		if !plain {
			return nil, refusal
		}
		words = append(words, word)
	}
	return words, nil
}

// unwrapped returns the rest of a command's line, with what was wrapped onto later ones.
func (p piece) unwrapped() string {
	line, rest, _ := strings.Cut(p.after, "\n")
	for next := range strings.SplitSeq(rest, "\n") {
		if len(line) > maxCommand || strings.Contains(line, " #") {
			break
		}
		firstWord, _, _ := strings.Cut(next, " ")
		lastWord := line[strings.LastIndexByte(line, ' ')+1:]
		isOpen := strings.Count(strings.ReplaceAll(line, `\'`, ""), "'")%2 == 1
		switch {
		case next == "" || next[0] == '#':
			return line
		case strings.HasSuffix(line, `\`):
			line = strings.TrimSuffix(line, `\`) + " " + next
		case p.is("start") && isOpen, isWholeHash(lastWord+firstWord) && lastWord != "":
			line += next
		case p.is("start") && next[0] == '\'', !p.is("start") && line == "" && hash.MatchString(firstWord):
			line += " " + next
		default:
			return line
		}
	}
	return line
}

func isWholeHash(word string) bool {
	return (len(word) == 40 || len(word) == 64) && hexDigits.MatchString(word)
}
