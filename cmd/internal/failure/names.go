package failure

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/testlog"
	"github.com/git-culprit/git-culprit/state"
)

// withoutParents drops the tests that fail because a subtest does, as reports list both.
func withoutParents(failed []state.Test) []state.Test {
	isParent := map[string]bool{}
	for _, t := range failed {
		separator := all.Runner(t.Runner).Subtests
		for separator != "" && strings.Contains(t.Name, separator) {
			t.Name = t.Name[:strings.LastIndex(t.Name, separator)]
			isParent[t.ID()] = true
		}
	}
	return slices.DeleteFunc(failed, func(t state.Test) bool { return isParent[t.ID()] })
}

// onceEach drops the second name of a failure that two runners tell of.
//
// A runner may run others: a failing program may be a single test of an inner runner, by the
// same name, or may hold many. The name that is kept is the one that selects the least. A JUnit
// file of unknown origin comes last, as its names select nothing.
func onceEach(failed []state.Test) []state.Test {
	if !slices.ContainsFunc(failed, func(t state.Test) bool { return t.Runner != failed[0].Runner }) {
		return failed
	}
	byRunner := map[string][]state.Test{}
	for _, t := range failed {
		byRunner[t.Runner] = append(byRunner[t.Runner], t)
	}
	return slices.DeleteFunc(failed, func(t state.Test) bool {
		for runner, others := range byRunner {
			others = others[:min(len(others), testlog.MaxDetailed)]
			if runner != t.Runner && slices.ContainsFunc(others, func(other state.Test) bool { return standsFor(other, t) }) {
				return true
			}
		}
		return false
	})
}

// standsFor reports that kept is the better name for the failure of a test of another runner.
func standsFor(kept, t state.Test) bool {
	switch {
	case t.Runner == junitFormat:
		return kept.Name != "" && strings.Contains(t.Name, lastTitle(kept.Name)) || strings.HasPrefix(kept.Name, t.Name+"/")
	case kept.Runner == junitFormat:
		return false
	case IsProgram(t) && !IsProgram(kept) && t.Name != kept.String():
		return slices.ContainsFunc(t.Lines, func(line string) bool { return strings.Contains(line, kept.Name) })
	case IsProgram(kept) != IsProgram(t):
		return IsProgram(kept) && kept.Name == t.String()
	}
	isListedFirst := slices.Index(all.Runners(), all.Runner(kept.Runner)) < slices.Index(all.Runners(), all.Runner(t.Runner))
	return isListedFirst && kept.Name == t.Name && (kept.Suite == "") != (t.Suite == "")
}

// IsSubtest reports that a test is a part of another.
func IsSubtest(t state.Test) bool {
	return strings.Contains(t.Name, cmp.Or(all.Runner(t.Runner).Subtests, testlog.Nested))
}

// IsProgram reports that a test is a program of its own. That may hold many tests, so that it
// fails does not say which of them does.
func IsProgram(t state.Test) bool { return all.Runner(t.Runner).RunsPrograms }

func lastTitle(name string) string {
	titles := strings.Split(strings.ReplaceAll(name, "::", testlog.Nested), testlog.Nested)
	return titles[len(titles)-1]
}

// markTwins gives longer names to the tests that people could not tell apart.
func markTwins(failed []state.Test) {
	count := map[string]int{}
	for _, t := range failed {
		count[t.String()]++
	}
	for i, t := range failed {
		failed[i].HasTwin = count[t.String()] > 1
	}
}

var nameSeparator = regexp.MustCompile(`::| [>›] |[/\\.\[\]#]`)

// Matches reports whether typed names the test, or a group or suite that it is in.
// It may be spelled with any runner's separators, and in any letter case.
func Matches(t state.Test, typed string) bool {
	if typed != "" && (typed == t.ID() || typed == t.Name) {
		return true
	}
	if spell := all.Runner(t.Runner).Spell; spell != nil {
		typed = spell(typed)
	}
	wanted := foldName(nameSeparator.ReplaceAllString(typed, " "))
	parts := nameSeparator.Split(t.Suite+"/"+t.Name, -1)
	for first := range parts {
		for last := first; last < len(parts) && wanted != ""; last++ {
			name := foldName(strings.Join(parts[first:last+1], " "))
			if name == wanted {
				return true
			}
			if !strings.HasPrefix(wanted, name) {
				break
			}
		}
	}
	return false
}

// foldName takes underscores for spaces, as some runners write them so.
func foldName(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(name, "_", " "))), " ")
}
