package failure

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/state"
)

var (
	complaint = regexp.MustCompile(`(?i)missing|unknown|unrecogni[sz]ed|unexpected arg|no such|no rule|no module|not found|` +
		`(cannot|can't|could not) (find|open)|does not exist|not defined|ENOENT`)
	pathWord = regexp.MustCompile(`[\w.@+/-]*\w`)
)

// Missed returns the first of some words or paths of which a failure that names no test says that
// there is no such thing, or "". It is a reason to run a control, and proves nothing.
func Missed(e *state.Evidence, names []string) string {
	if e == nil || len(e.Failed) > 0 {
		return ""
	}
	for _, line := range e.Lines {
		if !complaint.MatchString(line) {
			continue
		}
		words := pathWord.FindAllString(line, -1)
		for _, name := range names {
			step := "/" + strings.TrimPrefix(name, "./") + "/"
			// A path may be given from further up, or further down.
			isIt := func(word string) bool {
				return strings.Contains("/"+word+"/", step) || strings.HasSuffix(name, "/"+word)
			}
			if slices.ContainsFunc(words, isIt) {
				return name
			}
		}
	}
	return ""
}

// Unfound returns the paths of which a build that failed says that there are none, without any "../" before them.
func Unfound(e *state.Evidence) (names []string) {
	if e == nil || !e.Unbuilt {
		return nil
	}
	for _, line := range e.Lines {
		if !complaint.MatchString(line) {
			continue
		}
		for _, word := range pathWord.FindAllString(line, -1) {
			if path.Ext(word) != "" {
				names = append(names, path.Clean("/" + word)[1:])
			}
		}
	}
	return names
}

// Mistyped returns an argument of the check that its failure misses, or "".
func Mistyped(e *state.Evidence, t *state.Settings) string {
	words := pathWord.FindAllString(strings.Join(t.Command, " ")+" "+t.Exec, -1)
	return Missed(e, words[min(1, len(words)):])
}
