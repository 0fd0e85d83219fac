package bisectlog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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

var (
	// noVerdicts are the commands that people paste along with a log.
	noVerdicts = []string{"log", "run", "reset", "replay", "next", "terms", "visualize", "view", "help"}
	// asGitStarts matches what git writes after "start": nothing, or quoted words.
	asGitStarts = regexp.MustCompile(`^ *(?:'|#|\n|$)`)
)

// Parse reads a log, however it was saved or pasted.
//
// In a text with nothing but comments and commands, each command is taken at its word.
// Among prose, which may well speak of git bisect, a verdict has to look like one.
func Parse(data []byte) (*Log, error) {
	lines := bareLines(text.Decode(data))
	pieces := scan(lines)
	r := reader{log: &Log{}, prose: hasProse(lines), bestStart: 1}
	r.log.FindFix = slices.ContainsFunc(lines, hasFixMark)
	for _, p := range pieces {
		r.bestStart = max(r.bestStart, startRank(p))
	}
	for _, p := range pieces {
		if err := r.read(p); err != nil {
			return nil, fmt.Errorf("line %d: %w", p.line, err)
		}
	}
	if len(pieces) == maxPieces {
		return nil, fmt.Errorf("there are more than %s", text.Count(maxEntries, "verdict"))
	}
	if !r.started {
		return nil, errors.New(`there is no "git bisect start" line`)
	}
	r.abandonNote()
	return r.log, nil
}

func hasFixMark(line string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimLeft(line, "# ")), strings.TrimLeft(fixMark, "# "))
}

// startRank says how much a piece looks like the start of a log, from 0 to 3.
func startRank(p piece) int {
	switch {
	case !p.is("start") || p.isCommentedOut():
		return 0
	case !asGitStarts.MatchString(p.after) && p.beginsLine():
		return 1
	case !asGitStarts.MatchString(p.after):
		return 0
	case !p.beginsLine():
		return 2
	}
	return 3
}

// A reader builds a log from the pieces of a text, in their order.
type reader struct {
	log   *Log
	prose bool
	// bestStart is the highest startRank in the text.
	bestStart int
	started   bool
	// notes holds those since the last command.
	notes     []piece
	narrowing int
}

func (r *reader) read(p piece) error {
	switch {
	case p.noted != "":
		r.abandonNote()
		r.notes = append(r.notes, p)
		return nil
	case p.is("start"):
		return r.readStart(p)
	case p.isCommentedOut():
		if r.announces(p) {
			r.notes = nil
		}
		return nil
	case r.announces(p):
		return r.add(p, r.notes[len(r.notes)-1].noted)
	}

	args, err := p.args()
	if p.is("terms") && p.beginsLine() && len(args) == 2 {
		r.log.TermNew = args[0]
		r.log.TermOld = args[1]
	}
	if slices.ContainsFunc(noVerdicts, p.is) || !r.isVerdict(p, args) {
		return nil
	}
	if err != nil {
		return err
	}
	return r.add(p, args...)
}

// abandonNote lists a note whose verdict never came. Without prose around it, the verdict
// was taken out on purpose.
func (r *reader) abandonNote() {
	if r.started && r.prose && len(r.notes) > 0 && r.isTerm(r.notes[0].verb) {
		r.log.Unread = append(r.log.Unread, r.notes[0].line)
	}
	if r.started {
		r.notes = nil
	}
}

func (r *reader) isTerm(word string) bool {
	terms := []string{"good", "bad", "old", "new", "skip", r.log.TermOld, r.log.TermNew}
	return slices.ContainsFunc(terms, func(term string) bool { return strings.EqualFold(term, word) })
}

// announces reports whether the last note is about this very verdict. Then it is part of
// the log wherever it stands.
func (r *reader) announces(p piece) bool {
	if len(r.notes) == 0 {
		return false
	}
	last := r.notes[len(r.notes)-1]
	first, rest, _ := strings.Cut(strings.TrimSpace(p.unwrapped()), " ")
	// On a line of its own, it may name more commits than the note does. Other words are
	// a remark.
	second, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	namesMore := p.beginsLine() && hash.MatchString(second)
	return p.is(last.verb) && strings.EqualFold(first, last.noted) && !namesMore
}

// isVerdict tells a verdict that no note announces from words about one. It lists in the
// log what it leaves out and a person might have meant.
func (r *reader) isVerdict(p piece, args []string) bool {
	isTerm := r.isTerm(p.verb)
	namesHash := len(args) > 0 && hash.MatchString(strings.TrimRight(args[0], ".,?!"))
	// While a note waits for its verdict, this may be its subject, wrapped.
	namesOne := isTerm && len(args) <= 1 && r.started && len(r.notes) == 0
	isWord := func(arg string) bool { return !hash.MatchString(arg) }
	onlyHashes := r.started && len(args) > 0 && !slices.ContainsFunc(args, isWord)
	if p.beginsLine() && (!r.prose || onlyHashes || namesOne) {
		return true
	}
	if isTerm && (namesHash || p.beginsLine()) {
		r.log.Unread = append(r.log.Unread, p.line)
	}
	return false
}

func (r *reader) add(p piece, revs ...string) error {
	r.notes = nil
	if !p.is("skip") {
		r.narrowing += len(revs)
	}
	switch {
	case !r.started:
		return errors.New(`a verdict comes before "git bisect start"`)
	case len(revs) == 0:
		return fmt.Errorf("%q names no commit", p.verb)
	case len(r.log.Entries)+len(revs) > maxEntries:
		return fmt.Errorf("there are more than %s", text.Count(maxEntries, "verdict"))
	case r.narrowing > maxNarrowing:
		return fmt.Errorf("there are more than %s beside skips", text.Count(maxNarrowing, "verdict"))
	}
	for _, rev := range revs {
		r.log.Entries = append(r.log.Entries, Entry{Term: p.verb, Rev: rev, Line: p.line})
	}
	return nil
}

func (r *reader) readStart(p piece) error {
	// Once verdicts have been read, any line that begins so would mix two searches.
	isAnother := p.beginsLine() && (!r.prose || len(r.log.Entries) > 0 && len(strings.Fields(p.unwrapped())) <= 2)
	if startRank(p) < r.bestStart && !isAnother {
		return nil
	}
	if r.started {
		return errors.New("a second search starts here")
	}
	r.started = true
	args, err := p.args()
	if err != nil {
		return err
	}
	revs, err := r.log.readOptions(args)
	// The notes name the ends by their hashes, where the command has names such as HEAD
	// that may have moved since.
	if noted := r.notedEnds(); len(noted) > 0 && len(noted) <= len(revs) {
		// Git takes the first word that is no revision for a path, and so the rest.
		r.log.Paths = slices.Concat(revs[len(noted):], r.log.Paths)
		revs = noted
	}
	if len(revs) > 0 {
		r.log.New = revs[0]
		r.log.Old = revs[1:]
	}
	r.notes = nil
	return err
}

// notedEnds returns the new end and then the old ones, from the notes before the start.
func (r *reader) notedEnds() []string {
	var ends []string
	for _, n := range r.notes {
		isNew := slices.Contains([]string{"bad", "new", strings.ToLower(r.log.TermNew)}, strings.ToLower(n.verb))
		if isNew {
			ends = []string{n.noted}
		} else if len(ends) > 0 {
			ends = append(ends, n.noted)
		}
	}
	return ends
}

// readOptions takes the options and the paths from the arguments of start, and returns
// the revisions.
func (log *Log) readOptions(args []string) (revs []string, err error) {
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(args[i], "=")
		if strings.HasPrefix(name, "--term-") && !hasValue && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch name {
		case "--":
			log.Paths = args[i+1:]
			return revs, nil
		case "--term-old", "--term-good":
			log.TermOld = value
		case "--term-new", "--term-bad":
			log.TermNew = value
		case "--first-parent":
			log.FirstParent = true
		case "--no-checkout":
			log.NoCheckout = true
		default:
			if strings.HasPrefix(name, "-") {
				return nil, fmt.Errorf("unknown option %q", name)
			}
			revs = append(revs, args[i])
		}
	}
	return revs, nil
}
