package failure

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/state"
)

var (
	exceptionName = regexp.MustCompile(`\b\w*(Error|Exception)\b|\bpanic:`)
	crash         = regexp.MustCompile(`^([\w.]+(Error|Exception)|panic):|^Exception in | panicked at `)
	// value matches what is in quotes or brackets, and paths.
	value     = regexp.MustCompile(`'[^'\n]*'|"[^"\n]*"|\[[^\[\]\n]*\]|\{[^{}\n]*\}|\S*/\S*`)
	quotation = regexp.MustCompile(`\B'[^'\n]*'|"[^"\n]*"`)
	plainWord = regexp.MustCompile(`\b[a-z]{2,}\b`)
)

// FailsAlike reports whether a test fails in a run much as it did in t: with the same
// exceptions, and no other words in the place of its own. Values may differ. With no words to go by, it does.
// A test that [IsProgram] must print the lines that tell of t's failure.
func FailsAlike(e *state.Evidence, t state.Test) bool {
	f, fails := failureOf(e, t)
	if !fails || len(t.Lines) == 0 || len(f.Lines) == 0 || slices.Equal(f.Lines, t.Lines) {
		return true
	}
	if IsProgram(t) {
		return hasTellingLines(f.Lines, t.Lines)
	}
	ours := strings.Join(t.Lines, "\n")
	theirs := strings.Join(f.Lines, "\n")
	if !slices.Equal(distinct(exceptionName, ours), distinct(exceptionName, theirs)) {
		return false
	}
	// A line that both have, such as the test's source, may hold the words of either.
	ourWords := wordsOf(strings.Join(onlyIn(t.Lines, f.Lines), "\n"))
	theirWords := wordsOf(strings.Join(onlyIn(f.Lines, t.Lines), "\n"))
	hasAll := func(words, others []string) bool {
		return !slices.ContainsFunc(others, func(word string) bool { return !slices.Contains(words, word) })
	}
	return hasAll(ourWords, theirWords) || hasAll(theirWords, ourWords) || isNearly(ours, theirs)
}

// BesideInProgram is [Beside] for a test that [IsProgram], and fails in e otherwise than t did.
func BesideInProgram(e *state.Evidence, t state.Test, showing []*state.Evidence) bool {
	f, _ := failureOf(e, t)
	if !slices.ContainsFunc(f.Lines, tells) || hasTellingLines(t.Lines, f.Lines) {
		return false
	}
	return slices.ContainsFunc(showing, func(shown *state.Evidence) bool {
		both, _ := failureOf(shown, t)
		return hasTellingLines(both.Lines, f.Lines)
	})
}

// Crashes returns those of some lines that tell of one.
func Crashes(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return signalIn(line) == "" && !crash.MatchString(scan.Content(line)) })
}

// wordsOf returns the words of a message that are no values.
func wordsOf(message string) []string {
	return distinct(plainWord, strings.ToLower(value.ReplaceAllString(scan.WithoutPlaces(message), "")))
}

// hasTellingLines reports that lines have each of those wanted that speaks of a failure in its
// own words. A line that lists the test 'error("x")' does not.
func hasTellingLines(lines, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(want string) bool {
		return tells(quotation.ReplaceAllString(want, "")) && !slices.ContainsFunc(lines, func(line string) bool { return isNearly(line, want) })
	})
}

func distinct(pattern *regexp.Regexp, text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(pattern.FindAllString(text, -1))))
}

// IsRenumbered reports that the message of one failing test is all in another's, and that their
// names differ only in numbers. A row of a table is often named by its place, which moves.
func IsRenumbered(a, b state.Test) bool {
	withoutDigits := func(t state.Test) string { return strings.Join(strings.FieldsFunc(t.ID(), unicode.IsDigit), "0") }
	if withoutDigits(a) != withoutDigits(b) || len(a.Lines) == 0 || len(b.Lines) == 0 {
		return false
	}
	ours, theirs := "\n"+Wording(a)+"\n", "\n"+Wording(b)+"\n"
	return strings.Contains(ours, theirs) || strings.Contains(theirs, ours)
}

// Wording returns the messages with which some tests fail, without file positions.
func Wording(tests ...state.Test) string {
	var lines []string
	for _, test := range tests {
		lines = append(lines, test.Lines...)
	}
	return scan.WithoutPlaces(strings.Join(lines, "\n"))
}
