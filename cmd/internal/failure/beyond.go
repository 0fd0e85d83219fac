package failure

import (
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/state"
)

// FailsMore reports that a run has the failures of an old one, and announces more of them.
func FailsMore(e, old *state.Evidence) bool {
	return e.Signature.Alarms > old.Signature.Alarms && Same(old, e, nil)
}

// NewLines stand for the lines by which one more failure shows among many that name no test.
type NewLines []uint32

// Beyond returns the lines that two runs both have, and an old one lacks. The second leaves out
// what only comes by chance. A line that merely mentions a failure counts only if there is no other.
func Beyond(old, first, second *state.Evidence) NewLines {
	inSecond := setOf(second)
	lines := slices.DeleteFunc(without(keysOf(first), setOf(old)), func(key uint32) bool { return !inSecond[key] })
	if len(between(lines, buildError, buildError)) > 0 {
		return nil // A build that stops hides what it would have run.
	}
	if firm := slices.Concat(between(lines, plain, plain), between(lines, alarm, alarm)); len(firm) > 0 {
		return firm
	}
	return lines
}

// In counts those that a run has.
func (n NewLines) In(e *state.Evidence) int { return len(n) - len(without(n, setOf(e))) }

// Excerpt finds their text in what a check printed at a root.
func (n NewLines) Excerpt(printed []byte, root string) (lines []string) {
	r := NewReader(root)
	_, _ = r.Write(printed) // It never fails.
	r.endOutput()
	for _, line := range r.signature.inOrder() {
		if slices.Contains(n, line.key) && len(lines) < maxExcerpt {
			lines = append(lines, line.text)
		}
	}
	return scan.Dedent(lines)
}

// NamesAlike reports that a run shares with the target a line for each of some tests that the
// target mentions, and that no passing run has. So those tests fail in both, and with the same exceptions.
func NamesAlike(target, other *state.Evidence, titles []string, passing []*state.Evidence) (isAlike bool) {
	exceptions := func(e *state.Evidence) []string {
		isNoWord := func(line string) bool { return scan.Content(line) == "" || isNoise(scan.Content(line)) }
		return distinct(exceptionName, strings.Join(slices.DeleteFunc(slices.Clone(e.Lines), isNoWord), "\n"))
	}
	if len(titles) == 0 || !slices.Equal(exceptions(target), exceptions(other)) {
		return false
	}
	for _, title := range titles {
		naming := slices.DeleteFunc(without(keysOf(target), setOf(passing...)), func(key uint32) bool {
			return !strings.Contains(target.Signature.Texts[key], title)
		})
		if len(naming) > 0 && !failsAt(other, naming) {
			return false
		}
		isAlike = isAlike || len(naming) > 0
	}
	return isAlike
}

// failsAt reports that a run has some of the lines that name a test, as a part of its failure. A plain line
// may only say that the test has begun, so then it takes most of them, and one beside an alarm or at the end.
func failsAt(e *state.Evidence, naming NewLines) bool {
	near := nearAlarms(keysOf(e))
	isNear := func(key uint32) bool { return slices.Contains(near, key) }
	return NewLines(between(naming, mention, alarm)).In(e) > 0 || 2*naming.In(e) > len(naming) && slices.ContainsFunc(naming, isNear)
}

// EndsAlike reports that a run has all the target's lines, of which there are some, and ends in
// the same one. Whatever else it prints tells of no failure.
func EndsAlike(target, other *state.Evidence) bool {
	ours, theirs := keysOf(target), keysOf(other)
	more := without(theirs, setOf(target))
	hasAll := len(ours) > 0 && len(without(ours, setOf(other))) == 0
	return hasAll && slices.Equal(lastOf(ours, 1), lastOf(theirs, 1)) && len(between(more, mention, buildError)) == 0
}
