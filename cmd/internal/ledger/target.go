package ledger

import (
	"cmp"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/state"
)

// A Sighting is what one run says about the failure that is looked for.
type Sighting int

// The sightings.
const (
	// Untestable code did not build, or was skipped for any reason that [Plain] knows.
	Untestable Sighting = iota
	Shows
	// Clear is a pass that was seen, and Inferred one of a test that is only missing among the failures.
	Clear
	Inferred
	// Absent and NoTurn are for a test that the commit lacks, and one that was not reached.
	Absent
	NoTurn
	// Different is another failure, or the same one in other words.
	Different
)

// comparedPasses is how many of the first passing runs, and of the last, tell which lines
// of a failure's output are harmless.
const comparedPasses = 3

// exitSignals and a signal's number make the exit code of a process that it ended.
const exitSignals = 128

// A Target is the question "does this run show that failure?".
type Target struct {
	spec     state.Question
	failures []*state.Probe
	passing  *state.Probe
	beside   *state.Evidence
	newLines failure.NewLines
	passes   []*state.Evidence
	// shown holds the output of the runs that show the failure.
	shown []*state.Evidence
	// showing holds, by the keys of its trials, the code on which some run showed the failure.
	showing map[string]shownIn
	isExact bool
	// same remembers which signatures were found to be the failure's.
	same map[string]bool
}

// shownIn says in which runs of some code the failure has shown.
type shownIn struct{ whole, selection bool }

// Asking returns the question that a session has stored, or for none that of any failure.
func Asking(s *state.Session, spec *state.Question) Question {
	switch {
	case spec != nil:
		return NewTarget(s, *spec)
	case failsToStart(s):
		return CannotStart{Of: Plain}
	}
	return Plain
}

// NewTarget looks up the runs that a question names. It holds until the session changes.
func NewTarget(s *state.Session, spec state.Question) *Target {
	q := &Target{spec: spec, showing: map[string]shownIn{}, same: map[string]bool{}, isExact: !IsStatistical(s)}
	for i := range s.Probes {
		p := &s.Probes[i]
		switch {
		case p.Evidence == nil:
		case slices.Contains(spec.Failures, p.Output):
			q.failures = append(q.failures, p)
		case p.Output == spec.Beside:
			q.beside = p.Evidence
		case p.Output == spec.Passing:
			q.passing = p
		case Plain.Answer(p).Verdict == bisect.Good && len(p.Evidence.Signature.Keys) > 0:
			q.passes = append(q.passes, p.Evidence)
		}
	}
	if n := len(q.passes); n > 2*comparedPasses {
		q.passes = slices.Delete(q.passes, comparedPasses, n-comparedPasses)
	}
	if q.beside != nil {
		q.passes = append(q.passes, q.beside)
	}
	if spec.OnlyNew && len(q.failures) > 0 {
		q.newLines = failure.Beyond(q.beside, q.failures[0].Evidence, q.failures[len(q.failures)-1].Evidence)
	}
	var sightings []*state.Probe
	for i := range s.Probes {
		if p := &s.Probes[i]; !p.Discarded && q.Sight(p) == Shows {
			sightings = append(sightings, p)
		}
	}
	isSound := q.soundSelections(sightings)
	for _, p := range sightings {
		key := p.Whole().Key()
		shown := q.showing[key]
		shown.whole = shown.whole || p.Only == nil
		shown.selection = shown.selection || p.Only != nil && isSound[p.Only.ID]
		q.showing[key] = shown
		if p.Evidence != nil {
			q.shown = append(q.shown, p.Evidence)
		}
	}
	return q
}

// soundSelections returns, by ID, those under which a test has failed as it does in some whole run.
// One that needs the others fails alone on any commit, which says nothing against a pass among them.
func (q *Target) soundSelections(sightings []*state.Probe) map[string]bool {
	isSound := map[string]bool{}
	for _, alone := range sightings {
		if alone.Only == nil || isSound[alone.Only.ID] {
			continue
		}
		isSound[alone.Only.ID] = len(q.spec.Tests) == 0 || slices.ContainsFunc(sightings, func(whole *state.Probe) bool {
			return whole.Only == nil && whole.Evidence != nil && failsAlike(alone.Evidence, Run{Facts: whole}.Failing(q.spec.Tests))
		})
	}
	return isSound
}

// Sight says what a run shows. A run whose output was never read goes by how it ended.
func (q *Target) Sight(p *state.Probe) Sighting {
	plain := Plain.Answer(p)
	switch {
	case (plain.Cause == state.Unrunnable || plain.Cause == state.Timeout) && q.endsAlike(p):
		return Shows
	case plain.Verdict == bisect.Skip:
		return Untestable
	case q.spec.ByMatch && p.Matched:
		return Shows
	case p.Evidence == nil || len(q.failures) == 0 || q.spec.ByMatch:
		return pick(plain.Verdict == bisect.Bad, Shows, Clear)
	case q.spec.ByOutput:
		return q.sightByOutput(p)
	case len(q.spec.Tests) > 0:
		return q.sightByTests(p, plain.Verdict == bisect.Bad)
	case plain.Verdict == bisect.Good:
		return Clear
	case q.spec.OnlyNew:
		return q.sightByNewLines(p)
	case (q.endsAlike(p) || q.speaksAlike(p)) && q.printsAlike(p.Evidence):
		return Shows
	case q.isUnbuilt(p):
		return Untestable
	case p.ExitCode != nil && failure.NamesAlike(q.failures[0].Evidence, p.Evidence, q.spec.Titles, q.passes):
		return Shows
	case q.beside != nil && failure.Same(p.Evidence, q.beside, q.passes[:len(q.passes)-1]):
		return Clear
	case q.failures[0].Evidence.Unbuilt && !p.Evidence.Unbuilt && len(p.Evidence.Failed) > 0:
		return Clear // It builds, or no test could have failed.
	case p.ExitCode != nil && !q.spec.SeenOnly && failure.Beside(q.failures[0].Evidence, p.Evidence, q.shown, q.passes):
		return Clear
	}
	return Different
}

func pick(condition bool, yes, no Sighting) Sighting {
	if condition {
		return yes
	}
	return no
}

// isUnbuilt reports that a run did not build, in a search for something else. If the
// failure is itself a build error, another one may be the same in other words.
func (q *Target) isUnbuilt(p *state.Probe) bool {
	target := q.failures[0].Evidence
	return p.ExitCode != nil && !target.Unbuilt && failure.OtherBuildError(target, p.Evidence, q.passes)
}

// endsAlike compares exit codes and signals. A timeout has neither.
func (q *Target) endsAlike(p *state.Probe) bool {
	return slices.ContainsFunc(q.failures, func(f *state.Probe) bool {
		if f.ExitCode == nil || p.ExitCode == nil {
			return f.ExitCode == p.ExitCode
		}
		// Make hides a signal behind its own exit code. A shell gives it one of its own.
		sameSignal := p.Evidence == nil || f.Evidence.Signal == p.Evidence.Signal || *p.ExitCode > exitSignals
		return *f.ExitCode == *p.ExitCode && sameSignal
	})
}

// speaksAlike reports that the exit code may be left aside, as the failure is told in words.
// Some runners exit with the number of failures.
func (q *Target) speaksAlike(p *state.Probe) bool {
	f := q.failures[0]
	return f.ExitCode != nil && p.ExitCode != nil && f.Evidence.Signal == p.Evidence.Signal && failure.Speaks(f.Evidence, q.passes)
}

// printsAlike compares signatures. The output of a hang may end anywhere, so any will do.
func (q *Target) printsAlike(e *state.Evidence) bool {
	key := string(e.Signature.Keys)
	same, known := q.same[key]
	if !known {
		same = slices.ContainsFunc(q.failures, func(f *state.Probe) bool {
			return f.ExitCode == nil || failure.Same(f.Evidence, e, q.passes)
		})
		q.same[key] = same
	}
	return same
}

func (q *Target) sightByTests(p *state.Probe, failed bool) Sighting {
	var statuses []failure.Status
	for _, test := range q.spec.Tests {
		statuses = append(statuses, failure.StatusOf(p.Evidence, test))
	}
	has := func(status failure.Status) bool { return slices.Contains(statuses, status) }
	switch {
	case failed && len(Renumbered(p, q.failures[0], q.spec.Tests)) > 0:
		return Shows
	case has(failure.Failed) && failed && failure.IsProgram(q.spec.Tests[0]) && !failsAlike(p.Evidence, q.spec.Tests):
		return pick(failure.BesideInProgram(p.Evidence, q.spec.Tests[0], q.shown), Clear, Different)
	case has(failure.Failed) && failed && q.spec.SameKind && !failsAlike(p.Evidence, q.spec.Tests):
		return Different
	case has(failure.Failed) && failed && q.spec.SameWords && Wording(p, q.spec.Tests) != Wording(q.failures[0], q.spec.Tests):
		return Different
	case has(failure.Failed):
		// A check that succeeds has forgiven the test, or retried it.
		return pick(failed, Shows, Clear)
	case has(failure.Passed):
		return Clear
	case p.Only.Omits(q.spec.Tests):
		return NoTurn
	case has(failure.Inferred):
		return pick(failed, Inferred, Clear)
	case failed && p.ExitCode != nil && p.Evidence.Unbuilt:
		return Untestable
	case has(failure.Absent) && !has(failure.NotReached):
		return Absent
	}
	return pick(failed, NoTurn, Clear)
}

func failsAlike(e *state.Evidence, tests []state.Test) bool {
	return slices.ContainsFunc(tests, func(test state.Test) bool {
		return failure.StatusOf(e, test) == failure.Failed && failure.FailsAlike(e, test)
	})
}

// sightByNewLines takes a run with none of them for a pass if it lacks just that one failure: some
// run that shows it has all of this one's, and is not far ahead in their number.
func (q *Target) sightByNewLines(p *state.Probe) Sighting {
	added := q.failures[0].Evidence.Signature.Alarms - q.beside.Signature.Alarms
	hasSameOthers := func(shown *state.Evidence) bool {
		return failure.FailsMore(shown, p.Evidence) && shown.Signature.Alarms <= p.Evidence.Signature.Alarms+added
	}
	switch has := q.newLines.In(p.Evidence); {
	case has == len(q.newLines):
		return Shows
	case q.isUnbuilt(p):
		return Untestable
	case has > 0 && failure.NamesAlike(q.failures[0].Evidence, p.Evidence, q.spec.Titles, q.passes):
		return Shows
	case has == 0 && slices.ContainsFunc(q.shown, hasSameOthers):
		return Clear
	}
	return Different
}

// sightByOutput takes a run for that of the end whose output is nearer.
func (q *Target) sightByOutput(p *state.Probe) Sighting {
	distance := func(end *state.Probe) float64 {
		d := failure.OutputDistance(end.Evidence, p.Evidence)
		if q.spec.LastLines > 0 {
			d = float64(max(0, q.spec.LastLines-failure.SharedEnd(end.Evidence, p.Evidence))) / float64(q.spec.LastLines)
		}
		if q.spec.Alarms {
			d = failure.AlarmsLacked(end.Evidence, p.Evidence)
		}
		if *cmp.Or(end.ExitCode, new(-1)) != *cmp.Or(p.ExitCode, new(-1)) {
			d++
		}
		return d
	}
	toBad := distance(q.failures[0])
	switch {
	case toBad == 0:
		return Shows
	case q.passing != nil && distance(q.passing) == 0:
		return Clear
	case q.isUnbuilt(p):
		return Untestable
	case q.passing == nil || distance(q.passing) < toBad:
		return Clear
	case distance(q.passing) > toBad:
		return Shows
	}
	return Different
}

// Answer implements [Question].
func (q *Target) Answer(p *state.Probe) Answer {
	sighting := q.Sight(p)
	shown := q.showing[p.Whole().Key()]
	// What a check says only the first time, as of a download, is no part of its output.
	if q.spec.ByOutput && sighting == Clear && shown.whole && failure.EndsInAll(p.Evidence, q.failures[0].Evidence) {
		sighting = Shows
	}
	answer := q.judge(sighting, Plain.Answer(p), shown)
	// Half a patch that fails in another way says nothing. But a revert that does has a second
	// cause, which need not look like the first.
	if answer.Cause == state.Different && p.Find(state.RevertEdit).Kind != "" {
		answer = Answer{Verdict: bisect.Bad, Why: answer.Why}
	}
	answer.Sighting = sighting
	return answer
}

// judge is the table of what a sighting means. Code that has shown the failure in some run
// may fail in other words the next time, but is never taken to pass. An inferred pass gives way
// if the test fails alone there. If it fails in the whole check too, that is for the audit.
func (q *Target) judge(sighting Sighting, plain Answer, shown shownIn) Answer {
	switch {
	case sighting == Shows:
		return Answer{Verdict: bisect.Bad, Cause: plain.Cause, Why: plain.Why}
	case sighting == Clear && (plain.Verdict != bisect.Bad || q.spec.ByOutput):
		return Answer{Verdict: bisect.Good}
	case sighting == Clear:
		return Answer{Verdict: bisect.Good, Why: "only other tests fail"}
	case q.spec.Others == state.OthersAndSkipsPass && !shown.whole && !shown.selection:
		return Answer{Verdict: bisect.Good, Why: "does not show the failure"}
	case sighting == Untestable && plain.Verdict == bisect.Skip:
		return plain
	case sighting == Untestable:
		return Answer{Verdict: bisect.Skip, Cause: state.BuildFailed, Why: "does not build"}
	}

	why := q.whyNot(sighting)
	hasShown := shown.whole || shown.selection
	isTakenForGood := q.spec.Others == state.OthersPass || sighting == Absent && q.spec.AbsentPasses
	switch {
	case sighting == Different && (q.spec.Others == state.OthersFail || hasShown && q.isExact):
		return Answer{Verdict: bisect.Bad, Why: why}
	case sighting == Inferred && !q.spec.SeenOnly && (shown.whole || !shown.selection), isTakenForGood && !hasShown:
		return Answer{Verdict: bisect.Good, Why: why}
	case sighting == Different:
		return Answer{Verdict: bisect.Skip, Cause: state.Different, Why: why}
	}
	return Answer{Verdict: bisect.Skip, Cause: state.NotRun, Why: why}
}

func (q *Target) whyNot(sighting Sighting) string {
	switch {
	case sighting == Inferred:
		return "only other tests fail"
	case sighting == Absent:
		return "lacks the test"
	case sighting == NoTurn:
		return "fails before the test"
	case q.spec.ByOutput:
		return "prints something else"
	}
	return "fails in another way"
}

// Failing returns those of some tests that fail in the run, as they do there.
func (r Run) Failing(tests []state.Test) []state.Test {
	var failing []state.Test
	for _, test := range tests {
		at := slices.IndexFunc(r.Facts.Evidence.Failed, func(other state.Test) bool { return other.ID() == test.ID() })
		if at >= 0 {
			failing = append(failing, r.Facts.Evidence.Failed[at])
		} else if failure.StatusOf(r.Facts.Evidence, test) == failure.Failed {
			failing = append(failing, test) // It has moved to another file since.
		}
	}
	return failing
}

// Names reports that a test is among the run's failures, in just that suite.
func (r Run) Names(test state.Test) bool {
	return r.Facts.Evidence != nil && slices.ContainsFunc(r.Facts.Evidence.Failed, func(other state.Test) bool { return other.ID() == test.ID() })
}

// Wording returns the messages with which some tests fail in a run.
func Wording(p *state.Probe, tests []state.Test) string {
	return failure.Wording(Run{Facts: p}.Failing(tests)...)
}

// Renumbered returns the tests of a run that are some of today's under another number. Those
// that fail in the same way today are tests of their own.
func Renumbered(p, today *state.Probe, tests []state.Test) []state.Test {
	return slices.DeleteFunc(slices.Clone(p.Evidence.Failed), func(other state.Test) bool {
		isRenumbered := func(test state.Test) bool { return test.ID() != other.ID() && failure.IsRenumbered(test, other) }
		isOwn := func(test state.Test) bool { return test.ID() == other.ID() && failure.IsRenumbered(test, other) }
		return !slices.ContainsFunc(tests, isRenumbered) || slices.ContainsFunc(today.Evidence.Failed, isOwn)
	})
}

// ListsPass reports that the run names one of some tests as passed.
func (r Run) ListsPass(tests []state.Test) bool {
	return slices.ContainsFunc(tests, func(test state.Test) bool {
		return failure.StatusOf(r.Facts.Evidence, test) == failure.Passed
	})
}
