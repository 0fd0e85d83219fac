// Package bisectlog reads what `git bisect log` writes, and writes what
// `git bisect replay` reads.
package bisectlog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// The limits for a log.
const (
	MaxSize    = 16 << 20
	maxEntries = 100_000
	// maxNarrowing is for verdicts other than skip, each of which is checked against
	// those before it.
	maxNarrowing = 1000
)

// fixMark is a comment to git. To us it says that the new end is the one that passes.
const fixMark = "# git-culprit: find-fix"

// A Log is a search by its verdicts.
type Log struct {
	// New and Old are the ends that the search started with, if any.
	New                  string
	Old                  []string
	TermOld, TermNew     string
	FindFix, FirstParent bool
	Paths                []string
	Entries              []Entry
	// Culprit, if it has a Rev, is written as a comment.
	Culprit Entry
}

// An Entry is one verdict.
type Entry struct {
	Term, Rev string
	// Subject is only written, and Line only read.
	Subject string
	Line    int
}

// Parse reads a log, however it was saved.
func Parse(data []byte) (*Log, error) {
	log, started, number := &Log{}, false, 0
	// named holds the commits that git puts in comments before the start line,
	// whose own revisions, such as HEAD, may have moved since.
	var named []string
	for line := range strings.Lines(text.Unix(text.Decode(data))) {
		number++
		line = strings.TrimSpace(line)
		log.FindFix = log.FindFix || strings.EqualFold(line, fixMark)
		if line == "" || line[0] == '#' {
			if _, rest, ok := strings.Cut(line, ": ["); ok && !started {
				hash, _, _ := strings.Cut(rest, "]")
				named = append(named, hash)
			}
			continue
		}
		args, err := command(line)
		switch {
		case err != nil:
		case strings.EqualFold(args[0], "start") && started:
			err = errors.New("a second search starts here")
		case strings.EqualFold(args[0], "start"):
			started, err = true, log.start(args[1:], named)
		case args[0] == "terms" && len(args) == 3:
			log.TermNew, log.TermOld = args[1], args[2]
		case !started:
			err = errors.New(`a verdict comes before "git bisect start"`)
		case len(args) == 1:
			err = fmt.Errorf("%q names no commit", args[0])
		case len(log.Entries)+len(args) > maxEntries:
			err = fmt.Errorf("there are more than %s", text.Count(maxEntries, "verdict"))
		default:
			for _, rev := range args[1:] {
				log.Entries = append(log.Entries, Entry{Term: args[0], Rev: rev, Line: number})
			}
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if narrowing := slices.DeleteFunc(slices.Clone(log.Entries), func(e Entry) bool { return strings.EqualFold(e.Term, "skip") }); len(narrowing) > maxNarrowing {
		return nil, fmt.Errorf("line %d: there are more than %s beside skips", narrowing[maxNarrowing].Line, text.Count(maxNarrowing, "verdict"))
	}
	if !started {
		return nil, errors.New(`there is no "git bisect start" line`)
	}
	return log, nil
}

// command returns the words after "git bisect". Quotes are read; nothing is run.
func command(line string) ([]string, error) {
	refusal := fmt.Errorf("want a git bisect command, not %.60q", line)
	if len(line) > 1<<16 {
		return nil, refusal
	}
	var words []string
	line = strings.ReplaceAll(line, "\u00a0", " ")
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
	switch {
	case len(words) > 1 && strings.EqualFold(words[0], "git-bisect"):
		return words[1:], nil
	case len(words) > 2 && strings.EqualFold(words[0], "git") && (strings.EqualFold(words[1], "bisect") || strings.EqualFold(words[1], "culprit")):
		return words[2:], nil
	}
	return nil, refusal
}

func (log *Log) start(args, named []string) error {
	var revs []string
	for ; len(args) > 0; args = args[1:] {
		name, value, hasValue := strings.Cut(args[0], "=")
		if strings.HasPrefix(name, "--term-") && !hasValue && len(args) > 1 {
			value, args = args[1], args[1:]
		}
		switch name {
		case "--":
			log.Paths, args = args[1:], args[:1]
		case "--term-old", "--term-good":
			log.TermOld = value
		case "--term-new", "--term-bad":
			log.TermNew = value
		case "--first-parent":
			log.FirstParent = true
		case "--no-checkout":
		default:
			if strings.HasPrefix(name, "-") {
				return fmt.Errorf("unknown option %q", name)
			}
			revs = append(revs, args[0])
		}
	}
	if len(named) > 0 && len(named) <= len(revs) {
		// Git takes the first word that is no revision for a path, and so the rest.
		revs, log.Paths = named, append(revs[len(named):], log.Paths...)
	}
	if len(revs) > 0 {
		log.New, log.Old = revs[0], revs[1:]
	}
	return nil
}

// String writes the log. It leaves out the paths, which git would take as a filter.
func (log *Log) String() string {
	var out strings.Builder
	if log.FindFix {
		out.WriteString(fixMark + "\n")
	}
	var args []string
	if log.TermOld != "" {
		args = append(args, "--term-old="+log.TermOld, "--term-new="+log.TermNew)
	}
	if log.FirstParent {
		args = append(args, "--first-parent")
	}
	if log.New != "" {
		args = append(append(args, log.New), log.Old...)
	}
	out.WriteString("git bisect start")
	for _, arg := range args {
		out.WriteString(" '" + arg + "'") // Git wants every word quoted.
	}
	out.WriteString("\n")
	for _, e := range log.Entries {
		fmt.Fprintf(&out, "# %s: [%s] %s\ngit bisect %[1]s %[2]s\n", e.Term, e.Rev, text.Line(e.Subject))
	}
	if c := log.Culprit; c.Rev != "" {
		fmt.Fprintf(&out, "# first %s commit: [%s] %s\n", cmp.Or(log.TermNew, "bad"), c.Rev, text.Line(c.Subject))
	}
	return out.String()
}
