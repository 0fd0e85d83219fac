package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	// restShare is the part of a metric's change that is worth a second search.
	restShare = 0.25
	// memoryFloor bounds the size of the process that starts a check, which Linux counts
	// toward the check's peak.
	memoryFloor = 10 << 20
)

// A diagnosis says why a session has no culprit, and which options would cure that.
type diagnosis struct {
	*Engine
	s *state.Session
	r *Result
}

func (e *Engine) diagnose(ctx context.Context, s *state.Session, r *Result) {
	d := diagnosis{e, s, r}
	switch st := &s.Standing; {
	case st.Status == state.Open && s.Settings.HasCheck():
		d.hint("go on with: %s", again(s))
	case st.Status == state.Open && st.Next == "":
		d.hint("name a commit from after the change: git culprit new <rev>")
	case st.Status == state.Found:
		d.restOfChange()
		d.explained()
	case st.Status == state.Ambiguous:
		d.ambiguous(ctx)
	case st.Status == state.Failed:
		d.failed(ctx)
	}
}

func (d diagnosis) hint(format string, args ...any) {
	d.r.Hints = append(d.r.Hints, fmt.Sprintf(format, args...))
}

// name says which end a commit is, as the user typed it.
func (d diagnosis) name(commit string) string {
	for _, end := range append([]state.End{d.s.New}, d.s.Old...) {
		if end.Commit == commit && !strings.HasPrefix(commit, end.Name) {
			return fmt.Sprintf("%s (%s)", end.Name, text.Short(commit))
		}
	}
	return text.Short(commit)
}

func (d diagnosis) failed(ctx context.Context) {
	s, st := d.s, &d.s.Standing
	witness := d.name(st.Witness)
	switch st.Reason {
	case string(bisect.GoodIsBad):
		d.r.Message = fmt.Sprintf("The check fails on the good end %s too.", witness)
		d.brokenCheck(ctx)
		d.wrongEnd()
	case string(bisect.BadIsGood):
		d.r.Message = fmt.Sprintf("The check passes on the bad end %s.", witness)
		d.hint("if it fails only sometimes: %s", again(s, "--flaky"))
		d.hint("probes test commits; what is not committed gets in only by --copy or --patch")
		if supplied := s.Carried.Supply; len(supplied) > 0 && s.Settings.FindFix {
			d.hint("%s is supplied where a commit lacks it; to look for the commit that added it, begin the check with: git cat-file -e HEAD:%[1]s &&", supplied[0])
		}
		d.wrongEnd()
	case baseIsBad:
		d.baseIsBad(ctx)
	case string(bisect.NoGoodCommit):
		d.r.Message = fmt.Sprintf("The check never %s, as far back as %s.", either(s, "passed", "failed"), witness)
		if shallow, _ := d.repo.ShallowCommits(); len(shallow) > 0 {
			d.hint("this clone is shallow; get the rest and search again: git fetch --unshallow")
		}
		d.brokenCheck(ctx)
		d.leftovers(bisect.Verdict(either(s, "bad", "good")))
	case string(bisect.NoChange):
		d.noChange(ctx)
	default:
		d.r.Message = "The check does not give one commit the same verdict twice, so no verdict proves anything."
		d.hint("search statistically: %s", again(s, "--flaky"))
		d.skips()
	}
}

// either picks the wording for a search for a bug, or for a fix.
func either(s *state.Session, bug, fix string) string {
	if s.Settings.FindFix {
		return fix
	}
	return bug
}

func (d diagnosis) wrongEnd() {
	s, witness := d.s, d.s.Standing.Witness
	if slices.ContainsFunc(s.Probes, func(p state.Probe) bool { return p.Commit == witness && isManual(p) }) {
		d.hint("that goes against its verdict by hand; take that back with: git culprit undo --session %s %s", s.ID, text.Short(witness))
		return
	}
	if !slices.ContainsFunc(s.Probes, func(p state.Probe) bool { return p.Commit == witness && p.Cause == state.Unrunnable }) {
		d.hint("if the ends are swapped, and the check %s: %s", either(s, "failed first and passes now", "passed first and fails now"),
			again(s, either(s, "--find-fix", "--find-fix=false")))
		if witness != s.New.Commit && !s.Settings.FindFix {
			d.hint("if the bug is older, have a good end found: %s", d.rerunHere(s, "--bad", text.Short(witness)))
		}
	}
}

func (d diagnosis) baseIsBad(ctx context.Context) {
	s, base := d.s, text.Short(d.s.Standing.Witness)
	b, _ := d.boundsOf(ctx, s) // At worst these are the ends as they were given.
	name := func(commit string) string {
		for _, end := range append([]state.End{s.New}, s.Old...) {
			if end.Commit == commit {
				return endName(end)
			}
		}
		return text.Short(commit)
	}
	other := "the other end"
	i := slices.IndexFunc(b.old, func(old string) bool {
		yes, _ := d.repo.IsAncestor(ctx, s.Standing.Witness, old)
		return yes
	})
	if i >= 0 {
		other = name(b.old[i])
		if merged, _ := d.repo.IsAncestor(ctx, b.old[i], b.tip()); merged && s.Settings.FirstParent {
			d.r.Message = fmt.Sprintf("The check already %s on %s, where the branch of %s leaves the mainline.", either(s, "fails", "passes"), base, other)
			d.hint("follow that branch: %s", again(s, "--no-first-parent"))
			return
		}
	}
	d.r.Message = fmt.Sprintf("The check already %s on %s, where %s and %s part. It was %s before that, and %s on the way to %[3]s.",
		either(s, "fails", "passes"), base, other, name(b.tip()), either(s, "broken", "fixed"), either(s, "fixed", "broken"))
	before, after := []string{"--bad", base}, []string{"--find-fix", base + ".." + other}
	if s.Settings.FindFix {
		before, after = append(after[:1:1], before...), after[1:]
	}
	d.hint("find what %s it: %s", either(s, "broke", "fixed"), d.rerunHere(s, before...))
	if i >= 0 {
		d.hint("find what %s it: %s", either(s, "fixed", "broke"), d.rerunHere(s, after...))
	}
}

func (d diagnosis) noChange(ctx context.Context) {
	s, st := d.s, &d.s.Standing
	if s.Settings.Metric != "" {
		d.r.Message = fmt.Sprintf("The metric does not change in this range by as much as its noise (%g standard deviation).", bisect.MinShift)
	} else {
		d.r.Message = fmt.Sprintf("The check fails no more often at the bad end than at the good one. The search looked for a difference from never to %.0f%% of runs, or of %.0f points from any rate.",
			100*bisect.MinRate, 100*bisect.MinRateChange)
	}
	skipped := 0
	for _, p := range s.Probes {
		if counts(s, p) && verdictOf(s, p) == string(bisect.Skip) {
			skipped++
		}
	}
	if skipped > 0 {
		d.r.Message += fmt.Sprintf(" That leaves out %s.", text.Count(skipped, "skipped run"))
	}
	share := func(commit string) float64 {
		rate := rateOn(s, commit, "")
		return float64(rate.Failures) / float64(max(1, rate.Runs))
	}
	good, bad := share(either(s, st.Base, s.New.Commit)), share(either(s, s.New.Commit, st.Base))
	if good > 2*bad+bisect.MinRate || good > bad+bisect.MinRateChange {
		d.hint("it fails more often at the good end; if the ends are swapped: %s", again(s, either(s, "--find-fix", "--find-fix=false")))
	}
	if s.Settings.Metric == config.MetricMemory && st.Shift != nil && st.Shift.After < memoryFloor {
		d.hint("peaks below about %d MiB all look alike; for those, have the check print its own and use --metric <regex>", memoryFloor>>20)
	}
	if r := st.Rates; r != nil && r.Before.Failures == r.Before.Runs {
		d.brokenCheck(ctx)
	} else {
		d.skips()
	}
	d.leftovers(bisect.Good, bisect.Bad)
}

func (d diagnosis) ambiguous(ctx context.Context) {
	s, st := d.s, &d.s.Standing
	runs := 0
	for _, p := range s.Probes {
		if counts(s, p) {
			runs++
		}
	}
	suspects, doubtful := text.Count(len(st.Suspects), "suspect"), []bisect.Verdict{bisect.Skip}
	switch {
	case onlySkips(s):
		d.r.Message = "Every probe was skipped, so the check itself may be at fault."
		defer d.missingFiles(ctx)
	case isStatistical(s) && runs >= s.Settings.MaxRuns:
		d.r.Message = fmt.Sprintf("After %s, the limit, it is down to %s.", text.Count(runs, "run"), suspects)
		d.hint("allow more runs: %s", again(s, "--max-runs", fmt.Sprint(2*runs)))
		doubtful = append(doubtful, bisect.Good, bisect.Bad)
	default:
		d.r.Message = fmt.Sprintf("Commits that could not be tested leave %s, and no proof.", suspects)
	}
	d.skips()
	d.skipsByHand()
	d.leftovers(doubtful...)
	if st.Untried {
		d.hint("try the suspects that were not probed yet: %s", again(s))
	}
}

// restOfChange offers a search for what a metric's culprit does not account for.
func (d diagnosis) restOfChange() {
	m, c := d.r.Metric, d.r.Culprit
	if m == nil {
		return
	}
	// Less than the interval's width could be noise.
	least := max(restShare*math.Abs(m.End-m.Start), m.High-m.Low)
	if math.Abs(m.Before-m.Start) > least && d.s.Standing.Base != "" {
		d.hint("the metric also changes before it: %s", d.rerunHere(d.s, text.Short(d.s.Standing.Base)+".."+text.Short(c.Parent)))
	}
	if math.Abs(m.End-m.After) > least && c.Commit != d.s.New.Commit {
		d.hint("the metric also changes after it: %s", d.rerunHere(d.s, text.Short(c.Commit)+".."+text.Short(d.s.New.Commit)))
	}
}
