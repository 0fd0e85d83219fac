package result

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// memoryFloor bounds the size of the process that starts a check, which Linux counts
// toward the check's peak.
const memoryFloor = 10 << 20

// failed covers the searches that end because their ends do not differ as they should.
func (d description) failed(ctx context.Context) {
	s, st := d.session, &d.session.Standing
	witness := d.nameWithHash(st.Witness)
	switch bisect.Ending(st.Reason) {
	case bisect.GoodIsBad:
		d.message("The check fails on the good end %s too.", witness)
		d.brokenCheck(ctx)
		d.wrongEnd()
	case bisect.BadIsGood:
		d.message("The check passes on the bad end %s.", witness)
		d.passesHere()
		if supplied := s.Carried.Supply; len(supplied) > 0 && s.Settings.FindFix {
			d.say("%s is supplied where a commit lacks it; to look for the commit that added it, "+
				"begin the check with: git cat-file -e HEAD:%[1]s &&", supplied[0])
		}
		d.wrongEnd()
	case BaseIsBad:
		d.baseIsBad(ctx)
	case bisect.NoGoodCommit:
		d.message("The check never %s, as far back as %s.", either(s, "passed", "failed"), witness)
		if revgraph.IsShallow(d.repo) {
			d.advise(advice.TryShell("this clone is shallow; get the rest and search again", "git fetch --unshallow"))
		} else if len(s.Old) > 0 {
			compare := "git diff " + text.Short(s.Old[0].Commit) + " " + text.Short(st.Witness)
			d.advise(advice.TryShell("a new history starts there; see how it differs from the old end", compare))
		}
		d.brokenCheck(ctx)
		d.leftovers(ledger.DirectionOf(s).New)
	case bisect.NoChange:
		d.noChange(ctx)
	default:
		d.message("The check does not give one commit the same verdict twice, so no verdict proves anything.")
		d.try("search statistically", d.resume(advice.Switch("flaky")))
		d.skips()
	}
}

// endAt returns the end that a commit is, or one that is named by its hash.
func (d description) endAt(commit string) state.End {
	for _, end := range append([]state.End{d.session.New}, d.session.Old...) {
		if end.Commit == commit {
			return end
		}
	}
	return state.End{Name: commit, Commit: commit}
}

// nameWithHash says which end a commit is, as the user typed it.
func (d description) nameWithHash(commit string) string {
	const shortestHash = 4 // A shorter name only begins like the hash by chance.
	if end := d.endAt(commit); !strings.HasPrefix(commit, end.Name) || len(end.Name) < shortestHash {
		return fmt.Sprintf("%s (%s)", end.Name, text.Short(commit))
	}
	return text.Short(commit)
}

// turned is the command that goes on in the other direction.
func (d description) turned() advice.Command {
	return d.resume(advice.Switch(either(d.session, "find-fix", "no-find-fix")))
}

// passesHere says how far a bad end that passes was tried, and what that leaves.
func (d description) passesHere() {
	s := d.session
	if s.Settings.FindFix {
		return
	}
	passes := d.runs.As(ledger.Searching, ledger.Control, ledger.Comparing).On(s.Standing.Witness).With(bisect.Good)
	if len(passes) > 1 {
		d.result.Message += fmt.Sprintf(" It did so in %d runs", len(passes))
		if passes.Any(func(r ledger.Run) bool { return r.Facts.HasWork() }) {
			d.result.Message += ", with your uncommitted changes too"
		}
		d.result.Message += "."
	}
	d.say("where it failed, something else may differ: the environment, the versions of tools, or the tests that ran before it; " +
		"give the whole command that failed there, with its variables")
	if s.Work != nil && len(s.Work.LeftOut) > 0 {
		d.say("only %s of uncommitted files are tried unasked; these get in by --copy: %s",
			text.Size(git.MaxUncommittedBytes), text.List(s.Work.LeftOut))
	}
}

// wrongEnd offers other ends, if the runs speak for them.
func (d description) wrongEnd() {
	s, witness := d.session, d.session.Standing.Witness
	if len(d.runs.On(witness).As(ledger.ByHand)) > 0 {
		d.try("that goes against its verdict by hand; take that back with", advice.At(s.ID, "undo", text.Short(witness)))
		return
	}
	runs, direction := d.runs.Counting(), ledger.DirectionOf(s)
	hasVerdict := func(commit string, v bisect.Verdict) bool { return len(runs.On(commit).With(v)) > 0 }
	oldIsChanged := slices.ContainsFunc(s.Old, func(end state.End) bool { return hasVerdict(end.Commit, direction.New) })
	switch {
	case oldIsChanged && hasVerdict(s.New.Commit, direction.Old):
		d.try("the check "+either(s, "fails on the old end and passes on the new one; to find the fix",
			"passes on the old end and fails on the new one; to find the culprit"), d.turned())
	case witness != s.New.Commit && !s.Settings.FindFix && len(d.followedTests()) > 0:
		d.try("the same test fails there; to look further back", d.rerunHere(text.Short(witness)))
	}
}

func (d description) baseIsBad(ctx context.Context) {
	s, witness := d.session, d.session.Standing.Witness
	base, behaves := text.Short(witness), either(s, "fails", "passes")
	bounds, _ := revgraph.BoundsOf(ctx, d.repo, s) // At worst these are the ends as they were given.
	i := slices.IndexFunc(bounds.Old, func(old string) bool {
		isAbove, _ := d.repo.IsAncestor(ctx, witness, old)
		return isAbove
	})
	other := "the other end"
	if i >= 0 {
		other = endName(d.endAt(bounds.Old[i]))
		if merged, _ := d.repo.IsAncestor(ctx, bounds.Old[i], bounds.Tip()); merged && s.Settings.FirstParent {
			d.message("The check already %s on %s, where the branch of %s leaves the mainline.", behaves, base, other)
			d.try("follow that branch", d.resume(advice.Switch("no-first-parent")))
			return
		}
	}
	d.message("The check already %s on %s, where %s and %s part. It was %s before that, and %s on the way to %[3]s.",
		behaves, base, other, endName(d.endAt(bounds.Tip())), either(s, "broken", "fixed"), either(s, "fixed", "broken"))
	d.try("find what "+either(s, "broke", "fixed")+" it", d.rerunHere(base))
	if i >= 0 {
		d.settings = new(*d.settings)
		d.settings.FindFix = !d.settings.FindFix
		d.try("find what "+either(s, "fixed", "broke")+" it", d.rerunHere(other, base))
	}
}

func (d description) noChange(ctx context.Context) {
	s, st, runs := d.session, &d.session.Standing, d.runs.Counting()
	if s.Settings.Metric != "" {
		d.message("The metric does not change in this range by as much as its noise (%g standard deviation).", bisect.MinShift)
	} else {
		d.message("The check fails no more often at the bad end than at the good one. The search looked for a "+
			"difference from never to %.0f%% of runs, or of %.0f points from any rate.", 100*bisect.MinRate, 100*bisect.MinRateChange)
	}
	if skipped := len(runs.With(bisect.Skip)); skipped > 0 {
		d.result.Message += fmt.Sprintf(" That leaves out %s.", text.Count(skipped, "skipped run"))
	}
	failing := func(commit string) float64 {
		rate := runs.Of(commit, "").Rate()
		return float64(rate.Failures) / float64(max(1, rate.Runs))
	}
	good, bad := failing(either(s, st.Base, s.New.Commit)), failing(either(s, s.New.Commit, st.Base))
	if good > 2*bad+bisect.MinRate || good > bad+bisect.MinRateChange {
		d.try("it fails more often at the good end; to search the other way", d.turned())
	}
	if s.Settings.Metric == config.MetricMemory && st.Shift != nil && st.Shift.After < memoryFloor {
		d.say("peaks below about %d MiB all look alike; for those, have the check print its own and use --metric <regex>",
			memoryFloor>>20)
	}
	if r := st.Rates; r != nil && r.Before.Failures == r.Before.Runs {
		d.brokenCheck(ctx)
	} else {
		d.skips()
	}
	d.leftovers(bisect.Good, bisect.Bad)
}
