package failure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/state"
)

var (
	exceptionName = regexp.MustCompile(`\b\w*(Error|Exception)\b|\bpanic:`)
	plainWord     = regexp.MustCompile(`\b[a-z]{2,}\b`)
)

// FailsAlike reports whether a test fails in a run much as it did in t: with the same
// exceptions, and mostly the same words. Values may differ. With no words to go by, it does.
func FailsAlike(e *state.Evidence, t state.Test) bool {
	at := slices.IndexFunc(e.Failed, func(f state.Test) bool { return isSameTest(f, t) })
	if at < 0 || len(t.Lines) == 0 || len(e.Failed[at].Lines) == 0 {
		return true
	}
	ours := strings.Join(t.Lines, "\n")
	theirs := strings.Join(e.Failed[at].Lines, "\n")
	if !slices.Equal(distinct(exceptionName, ours), distinct(exceptionName, theirs)) {
		return false
	}
	ourWords := distinct(plainWord, strings.ToLower(withoutPlaces(ours)))
	theirWords := distinct(plainWord, strings.ToLower(withoutPlaces(theirs)))
	shared := 0
	for _, word := range ourWords {
		if slices.Contains(theirWords, word) {
			shared++
		}
	}
	return 2*shared >= min(len(ourWords), len(theirWords))
}

func distinct(pattern *regexp.Regexp, text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(pattern.FindAllString(text, -1))))
}
