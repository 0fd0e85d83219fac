package failure

import (
	"slices"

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
// telling lines: those that no passing run printed. The caller compares how the two
// ended. A wrong yes can blame an innocent commit where a wrong no only costs runs, so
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
		const near = 3
		onlyOurs := without(lastOf(between(ours, plain, plain), near), inOther)
		onlyTheirs := without(lastOf(between(theirs, plain, plain), near), inTarget)
		hasOwnAlarm := len(without(between(theirs, mention, buildError), inTarget)) > 0
		return len(onlyOurs) == 0 || len(onlyTheirs) == 0 && !hasOwnAlarm
	}

	onlyOurs := without(ours, inOther)
	onlyTheirs := without(theirs, inTarget)
	if len(onlyOurs) == 0 && len(onlyTheirs) == 0 {
		return true
	}
	// One may print more on its way, as long as both end alike.
	oneHasAll := len(onlyOurs) == 0 || len(onlyTheirs) == 0
	endsAlike := len(ours) > 0 && slices.Equal(lastOf(ours, 1), lastOf(theirs, 1))
	hasNewAlarm := len(between(onlyTheirs, mention, buildError)) > 0
	return len(passing) > 0 && oneHasAll && endsAlike && !hasNewAlarm && len(without(lastOf(ours, 2), inOther)) == 0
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

// Common returns the first of several runs of one failure, with a signature of only
// the lines that all of them print.
func Common(first *state.Evidence, others ...*state.Evidence) *state.Evidence {
	if first == nil {
		return nil
	}
	keys := keysOf(first)
	for _, other := range others {
		inOther := setOf(other)
		keys = slices.DeleteFunc(keys, func(key uint32) bool { return !inOther[key] })
	}
	common := *first
	common.Signature.Keys = pack(keys)
	return &common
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
		if text := target.Signature.Texts[key]; text != "" && len(lines) < maxExcerpt {
			lines = append(lines, text)
		}
	}
	return lines
}
