package result

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// restShare is the part of a metric's change that is worth a second search.
const restShare = 0.25

// diagnose says why a session has no culprit, and what to try next.
func (d description) diagnose(ctx context.Context) {
	switch st := &d.session.Standing; {
	case st.Status == state.Open && d.settings.HasCheck():
		d.try("go on with", d.resume())
	case st.Status == state.Open && st.Next == "":
		d.try("name a commit from after the change", advice.On("", cmp.Or(d.settings.TermNew, "new")).WithBlank("<rev>"))
	case st.Status == state.Found:
		d.restOfChange()
		for _, c := range d.result.Culprits {
			d.explained(c)
		}
		d.lookFurtherBack(st.Culprit.TestFailsSince)
		d.otherFailures()
		d.crashOnParent()
	case len(st.Causes) > 0:
		d.blameCauses()
	case len(st.Borrowed) > 0:
		d.restsOnBorrowed()
	case st.Status == state.Ambiguous:
		d.ambiguous(ctx)
	case st.OutputChange != nil:
		d.outputChanged()
	case st.Reason == state.TooSlow:
		d.tooSlow()
	case st.Uncommitted != nil:
		d.blameUncommitted()
	case st.Reason == state.NotReproduced:
		d.notReproduced(ctx)
	case st.Reason == state.NotTested:
		d.untested()
	case st.Status == state.Failed && !d.wrongFailure(ctx):
		d.failed(ctx)
	}
	if d.session.Standing.Status != state.Open {
		d.borrowed()
		d.leads()
		d.unreadReports()
	}
}

// unreadReports says why the failure is known without the test results that the check was to write.
func (d description) unreadReports() {
	if f := d.session.Standing.Failure; f != nil {
		if run, ok := d.runs.Named(f.Run); ok && run.Facts.Evidence != nil && run.Facts.Evidence.Problem != "" {
			d.say("test results were not read: %s", run.Facts.Evidence.Problem)
		}
	}
}

func (d description) advise(a advice.Advice) {
	isSame := func(other advice.Advice) bool { return other.String() == a.String() }
	if !slices.ContainsFunc(d.result.Hints, isSame) {
		d.result.Hints = append(d.result.Hints, a)
	}
}

// try offers a command, unless it would only lead back to this result.
func (d description) try(when string, command advice.Command) {
	isSame := command.Session == d.session.ID && len(command.Options) > 0
	if !isSame || config.Changes(d.settings, command.Options) {
		d.advise(advice.Try(when, command))
	}
}

func (d description) say(format string, args ...any) { d.advise(advice.Say(format, args...)) }

func (d description) message(format string, args ...any) {
	d.result.Message = fmt.Sprintf(format, args...)
}

func (d description) ambiguous(ctx context.Context) {
	st, runs := &d.session.Standing, d.runs.Counting()
	suspects := text.Count(len(st.Suspects), "suspect")
	doubtful := []bisect.Verdict{bisect.Skip}
	switch {
	case runs.OnlySkips():
		d.message("Every probe was skipped, so the check itself may be at fault.")
		d.wantsTerminal()
	case ledger.IsStatistical(d.session) && len(runs) >= d.settings.MaxRuns:
		d.message("After %s, the limit, it is down to %s.", text.Count(len(runs), "run"), suspects)
		d.try("allow more runs", d.resume(advice.Set("max-runs", strconv.Itoa(2*len(runs)))))
		doubtful = append(doubtful, bisect.Good, bisect.Bad)
	case d.stretch(ctx):
	default:
		d.message("Commits that could not be tested leave %s, and no proof.", suspects)
	}
	d.skips()
	d.skipsByHand()
	d.leftovers(doubtful...)
	if st.Untried {
		d.try("try the suspects that were not probed yet", d.resume())
	} else if len(ledger.HidingSkips(d.session)) > 0 {
		d.try("if the cause has gone, try the skipped suspects again", d.resume())
	}
}

// stretch covers suspects that fail in a way that may hide the failure, and reports whether
// they do.
func (d description) stretch(ctx context.Context) bool {
	st := &d.session.Standing
	if st.Failure == nil || st.Failure.BeginsAt == "" || len(st.Suspects) == 0 || d.settings.FindFix {
		return false
	}
	ends, err := d.repo.Commits(ctx, st.Suspects[0]+"^", st.Failure.BeginsAt)
	if err != nil || len(ends) < 2 || len(d.runs.Counting().On(ends[0].Hash).With(bisect.Good)) == 0 {
		return false
	}
	d.message("The check last passes on %s (%s), and first shows this failure on %s (%s). "+
		"The commits in between fail in a way that may hide it.",
		text.Short(ends[0].Hash), ends[0].Subject, text.Short(ends[1].Hash), ends[1].Subject)
	return true
}

// restOfChange offers a search for what a metric's culprit does not account for.
func (d description) restOfChange() {
	m, c, s := d.result.Metric, d.result.Culprit, d.session
	if m == nil {
		return
	}
	// Less than the interval's width could be noise.
	least := max(restShare*math.Abs(m.End-m.Start), m.High-m.Low)
	if math.Abs(m.Before-m.Start) > least && s.Standing.Base != "" {
		d.try("the metric also changes before it", d.rerunHere(text.Short(c.Parent), text.Short(s.Standing.Base)))
	}
	if math.Abs(m.End-m.After) > least && c.Commit != s.New.Commit {
		d.try("the metric also changes after it", d.rerunHere(text.Short(s.New.Commit), text.Short(c.Commit)))
	}
}
