package result

import (
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// skips gives the cure for each kind of skip and timeout that there was.
func (d description) skips() {
	seen := map[state.Cause]bool{}
	for _, r := range d.runs.Counting().Unaltered() {
		if !seen[r.Cause] {
			seen[r.Cause] = true
			d.cureFor(r)
		}
	}
}

func (d description) cureFor(r ledger.Run) {
	t := d.settings
	switch r.Cause {
	case state.Timeout:
		longer := d.resume(advice.Set("timeout", (4 * t.Timeout).String()))
		d.try("the check timed out after "+t.Timeout.String()+"; if that is too short", longer)
		if bisect.Verdict(t.OnTimeout) != bisect.Bad && t.Metric == "" {
			d.try("if the hang is the bug", d.resume(advice.Set("on-timeout", "bad")))
		}
	case state.BuildTimeout:
		longer := d.resume(advice.Set("build-timeout", (4 * t.BuildTimeout).String()))
		d.try("the build timed out; if the limit is too short", longer)
	case state.BuildFailed, state.Asked:
		// A flag replaces the session's whole list.
		patches := append(advice.Each("patch", t.Patch...), advice.Fill("patch", "<commit>"))
		d.try("if a later commit makes them testable", d.resume(patches...))
	case state.Unrunnable:
		d.say("exit code %d means that a command is missing or cannot run; "+
			"look for a typo, a missing tool or folder, or a file that is not executable", *r.Facts.ExitCode)
	case state.OtherFailure:
		d.try("some failures do not match --bad-if; see one with", advice.At("", "output", text.Short(r.Commit)))
	case state.Different, state.NotRun:
		d.try("some commits fail in another way, or do not reach the test; see one with", advice.At("", "output", text.Short(r.Commit)))
		d.try("to count those as bad too", d.resume(advice.Switch("any-failure")))
	case state.Conflict, state.NoValue:
		d.say("%s was skipped: %s", text.Short(r.Commit), r.Why)
	}
}

// skipsByHand says how to take back the first skip of a suspect that the user gave.
func (d description) skipsByHand() {
	for _, r := range d.runs.As(ledger.ByHand).With(bisect.Skip) {
		if slices.Contains(d.result.Suspects, r.Commit) {
			undo := advice.At(d.session.ID, "undo", text.Short(r.Commit))
			d.try("suspects were skipped by hand; to have one tested after all", undo)
			return
		}
	}
}

// leftovers offers --fresh if a commit only got those verdicts among another's files.
func (d description) leftovers(verdicts ...bisect.Verdict) {
	t, runs := d.settings, d.runs.Counting().With(verdicts...)
	ranClean := map[string]bool{}
	for _, r := range runs {
		ranClean[r.Commit] = ranClean[r.Commit] || r.Facts.Clean
	}
	if t.Fresh || !runs.Any(func(r ledger.Run) bool { return !ranClean[r.Commit] }) {
		return
	}
	if config.MeasuresMachine(t) && t.Build == "" {
		d.say("if the check also builds, that blurs its %s; move that part to --build, which is not measured", t.Metric)
	}
	d.try("if the build output of one commit gets in the way of the next", d.resume(advice.Switch("fresh")))
}
