package failure

import (
	"slices"
	"strings"

	"github.com/xrash/smetrics"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/scan"
	"github.com/git-culprit/git-culprit/state"
)

// keysOf returns the keys of a run's lines in their order. A nil run has none.
func keysOf(e *state.Evidence) []uint32 {
	if e == nil {
		return nil
	}
	return unpack(e.Signature.Keys)
}

func setOf(runs ...*state.Evidence) map[uint32]bool {
	set := map[uint32]bool{}
	for _, e := range runs {
		for _, key := range keysOf(e) {
			set[key] = true
		}
	}
	return set
}

// without returns the keys that are not in a set.
func without(keys []uint32, set map[uint32]bool) []uint32 {
	return slices.DeleteFunc(slices.Clone(keys), func(key uint32) bool { return set[key] })
}

// between returns the keys from one rank to another.
func between(keys []uint32, low, high rank) []uint32 {
	return slices.DeleteFunc(slices.Clone(keys), func(key uint32) bool {
		return rankOf(key) < low || rankOf(key) > high
	})
}

func lastOf(keys []uint32, n int) []uint32 { return keys[max(0, len(keys)-n):] }

// Same reports whether other shows the failure that target does, going by their
// telling lines: those that no passing run printed. It must have them, give or take a
// word, whatever else it prints. The caller compares how the two ended.
//
// A wrong yes can blame an innocent commit where a wrong no only costs runs, so
// doubt means no, and the answer can turn to yes as more passing runs are known.
func Same(target, other *state.Evidence, passing []*state.Evidence) bool {
	if OtherBuildError(target, other, passing) {
		return false
	}
	harmless := setOf(passing...)
	ours := without(keysOf(target), harmless)
	theirs := without(keysOf(other), harmless)
	inTarget := setOf(target)
	inOther := setOf(other)
	for key, respelled := range respellings(target, other) {
		inOther[key] = true
		inTarget[respelled] = true
	}

	// A compiler goes on after an error, so later commits add to the first one.
	if errors := between(ours, buildError, buildError); len(errors) > 0 && target.Unbuilt {
		return inOther[errors[0]]
	}

	if alarms := between(ours, mention, buildError); len(alarms) > 0 {
		// Among many lines, a few may be of tests that the other commit does not have.
		missing := without(alarms, inOther)
		if len(missing) > len(alarms)/10 || len(between(missing, alarm, buildError)) > 0 {
			return false
		}
		// The alarms may be ones that many failures share, with the cause in plain words.
		onlyOurs := without(nearAlarms(ours), inOther)
		onlyTheirs := without(nearAlarms(theirs), inTarget)
		hasOwnAlarm := len(without(between(theirs, mention, buildError), inTarget)) > 0
		return len(onlyOurs) == 0 || len(onlyTheirs) == 0 && !hasOwnAlarm
	}

	onlyOurs := without(ours, inOther)
	onlyTheirs := without(theirs, inTarget)
	hasNewAlarm := len(between(onlyTheirs, mention, buildError)) > 0
	if len(onlyOurs) == len(onlyTheirs) && len(onlyOurs) <= varyingLines(passing) && !hasNewAlarm {
		return true
	}
	// One may print more on its way, as long as both end alike.
	oneHasAll := len(onlyOurs) == 0 || len(onlyTheirs) == 0
	endsAlike := len(ours) > 0 && slices.Equal(lastOf(ours, 1), lastOf(theirs, 1))
	return len(passing) > 0 && oneHasAll && endsAlike && !hasNewAlarm && len(without(lastOf(ours, 2), inOther)) == 0
}

// varyingLines is how many lines one passing run has in the place of another's, such as one that
// names the commit. As many may differ between two runs of one failure.
func varyingLines(passing []*state.Evidence) (most int) {
	for _, e := range passing {
		most = max(most, min(len(without(keysOf(e), setOf(passing[0]))), len(without(keysOf(passing[0]), setOf(e)))))
	}
	return most
}

// nearAlarms returns the plain lines that may say what the alarms are about: those beside one,
// such as a test's name, and the last ones.
func nearAlarms(keys []uint32) []uint32 {
	const beside, last = 2, 3
	near := lastOf(between(keys, plain, plain), last)
	for i, key := range keys {
		around := keys[max(0, i-beside):min(len(keys), i+beside+1)]
		if rankOf(key) == plain && len(between(around, mention, alarm)) > 0 {
			near = append(near, key)
		}
	}
	return near
}

// Speaks reports that a failure has lines that tell of it in so many words. They then say
// more than its exit code, which may count the tests that fail.
func Speaks(target *state.Evidence, passing []*state.Evidence) bool {
	return len(between(without(keysOf(target), setOf(passing...)), alarm, alarm)) > 0
}

// Beside reports that other, which does not show the target's failure, fails only in ways that
// were seen together with it, in the runs showing. So it is no earlier form of the failure, and
// does not hide it.
//
// Say that "FAIL: old" is all that tells in other, and "FAIL: new" in the target. That may be
// one failure that was reworded, until some run prints both.
func Beside(target, other *state.Evidence, showing, passing []*state.Evidence) bool {
	theirs := without(keysOf(other), setOf(passing...))
	alarms := between(theirs, mention, buildError)
	own := without(slices.Concat(alarms, nearAlarms(theirs)), setOf(target))
	if len(alarms) == 0 || len(own) == 0 || len(without(own, setOf(showing...))) > 0 {
		return false
	}
	// It must lack what tells of the failure, and not only have it in other surroundings.
	ours := without(keysOf(target), setOf(passing...))
	return len(without(slices.Concat(between(ours, mention, buildError), nearAlarms(ours)), setOf(other))) > 0
}

// respellings pairs the keys of lines that only the target has with those of nearly the same
// lines that only other has.
func respellings(target, other *state.Evidence) map[uint32]uint32 {
	if target == nil || other == nil {
		return nil
	}
	pairs := map[uint32]uint32{}
	onlyTheirs := without(keysOf(other), setOf(target))
	for _, ours := range without(keysOf(target), setOf(other)) {
		want := target.Signature.Texts[ours]
		for _, theirs := range onlyTheirs {
			line := other.Signature.Texts[theirs]
			if want == "" || line == "" {
				continue // Most lines are stored without their text.
			}
			isRespelled := rankOf(ours) == rankOf(theirs) && isNearly(line, want)
			if isRespelled || isLabelled(line, want) || isLabelled(want, line) {
				pairs[ours] = theirs
			}
		}
	}
	return pairs
}

// fewestWords is how long a line must be to survive a change. In a shorter one, the word that
// differs is likely the name of a test.
const fewestWords = 6

// isNearly reports that two lines differ at most by one word that was added, or spelled with one
// more letter. Another word or another number makes another failure.
func isNearly(a, b string) bool {
	split := func(line string) []string {
		return strings.FieldsFunc(strings.ToLower(gistOf(line, true)), func(r rune) bool { return r < 0x80 && !isWord(byte(r)) })
	}
	long, short := split(a), split(b)
	if len(long) < len(short) {
		long, short = short, long
	}
	isLong := len(short) >= fewestWords
	for len(short) > 0 && long[0] == short[0] {
		long, short = long[1:], short[1:]
	}
	for len(short) > 0 && long[len(long)-1] == short[len(short)-1] {
		long, short = long[:len(long)-1], short[:len(short)-1]
	}
	switch {
	case len(long) == 0:
		return gistOf(scan.Content(a), true) == gistOf(scan.Content(b), true)
	case !isLong || len(long) > 1 || strings.ContainsAny(long[0]+strings.Join(short, ""), "0123456789_"):
		return false
	}
	return len(short) == 0 && long[0] != "not" || len(short) == 1 && smetrics.WagnerFischer(long[0], short[0], 1, 1, 2) == 1
}

// isLabelled reports that a line is another with one more label before its message, as in
// "what(): line 3: no such key". A message of one word is likely the name of a test.
func isLabelled(long, short string) bool {
	long, short = gistOf(long, true), gistOf(short, true)
	lead, message, _ := strings.Cut(short, ": ")
	label, hasLead := strings.CutPrefix(long, lead+": ")
	return hasLead && strings.Contains(message, " ") && strings.HasSuffix(label, ": "+message)
}

// OtherBuildError reports whether other did not build, for a reason that neither
// the target nor a passing run shows.
func OtherBuildError(target, other *state.Evidence, passing []*state.Evidence) bool {
	if other == nil || !other.Unbuilt {
		return false
	}
	errors := between(keysOf(other), buildError, buildError)
	hasNewError := len(without(without(errors, setOf(passing...)), setOf(target))) > 0
	if target == nil || !target.Unbuilt {
		return len(errors) == 0 || hasNewError
	}
	ours := without(between(keysOf(target), buildError, buildError), setOf(passing...))
	if len(ours) > 0 {
		return !slices.Contains(errors, ours[0])
	}
	return hasNewError
}

// Alarms returns the lines of a run that speak of a failure, and those beside them.
func Alarms(e *state.Evidence) (lines []string) {
	for _, key := range slices.Concat(between(keysOf(e), mention, alarm), nearAlarms(keysOf(e))) {
		if text := e.Signature.Texts[key]; text != "" {
			lines = append(lines, text)
		}
	}
	return lines
}

// Telling returns the lines to show for a failure that names no test, best first. It
// is empty for a silent one.
func Telling(target *state.Evidence, passing []*state.Evidence) []string {
	telling := without(keysOf(target), setOf(passing...))
	// The first error causes the others, and the last plain words are closest to the end.
	plainKeys := between(telling, plain, plain)
	slices.Reverse(plainKeys)
	best := slices.Concat(between(telling, buildError, buildError), between(telling, alarm, alarm),
		between(telling, mention, mention), plainKeys)
	var lines []string
	for _, key := range best {
		if text := target.Signature.Texts[key]; text != "" && !isTally(text) && len(lines) < maxExcerpt {
			lines = append(lines, text)
		}
	}
	return lines
}
