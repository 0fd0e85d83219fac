package search

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// maxReplays bounds how many moments of a search are worked out again.
const maxReplays = 60

// Replay plays a session's search again to see the range narrow, and gives the timeline
// a step for each probe that counts.
func Replay(ctx context.Context, repo *git.Repo, s *state.Session, timeline *result.Timeline) error {
	runs := ledger.Read(s).As(ledger.Searching, ledger.ByHand)
	if len(runs) == 0 {
		return nil
	}
	// Verdicts by hand would move the ends, so here they pass for the check's.
	unmoved := *s
	unmoved.Probes = nil
	x, err := New(ctx, Config{Repo: repo, Session: &unmoved, Cache: &revgraph.Cache{}, Note: func(string) {}})
	if err != nil {
		return err
	}
	runs = runs.Where(func(r ledger.Run) bool {
		_, inRange := x.history.Target(r.Commit, r.Facts.Onto)
		lacks := func(e state.Edit) bool { return !r.Facts.Has(e) }
		return inRange && !slices.ContainsFunc(s.Standing.Carried, lacks)
	})
	seen := make([]bisect.Observation, len(runs))
	for i, r := range runs {
		target, _ := x.history.Target(r.Commit, r.Facts.Onto)
		seen[i] = r.Observation(target)
		if r.Purpose == bisect.Manual {
			seen[i].Purpose = bisect.Search
		}
	}
	x.replay(timeline, runs, seen)
	return nil
}

// An axis lays the commits from first to last out between 0 and 1.
type axis struct{ first, last bisect.Commit }

// clamp moves a commit into the axis. An end that is no ancestor is numbered after the
// range, but stands before it.
func (a axis) clamp(c bisect.Commit) bisect.Commit {
	if c > a.last {
		return a.first
	}
	return max(c, a.first)
}

func (a axis) place(c bisect.Commit) float64 {
	return float64(a.clamp(c)-a.first) / float64(max(1, a.last-a.first))
}

func (x *Search) replay(timeline *result.Timeline, runs ledger.Runs, seen []bisect.Observation) {
	// At its limit of runs, a statistical search names its suspects.
	options := x.options
	options.MaxRuns = 1
	options.Confidence = result.WindowBelief
	options.Places = 0
	strategy := bisect.New(&x.history.Graph, options)

	line := axis{first: options.New, last: options.New}
	if base := strategy.Plan(seen, nil).Base; base != bisect.None {
		line.first = min(line.first, base)
	}
	for _, o := range seen {
		line.first = min(line.first, o.Commit)
	}
	timeline.Oldest = text.Short(x.history.Hash(line.first))
	timeline.Newest = text.Short(x.history.Hash(line.last))

	answer := x.history.Commits(x.session.Standing.Suspects)
	if c := x.session.Standing.Culprit; c != nil {
		answer = x.history.Commits([]string{c.Commit})
		timeline.CulpritAt = line.place(x.history.Commit(c.Commit))
	}
	left := line
	stride := 1 + len(seen)/maxReplays
	for i, o := range seen {
		step := result.Step{Probe: result.ProbeOf(x.repo, x.session, runs[i]), At: line.place(o.Commit)}
		x.moveEdge(&left, line.clamp(o.Commit), o.Verdict, answer)
		if (len(seen)-1-i)%stride == 0 {
			suspects := narrowTo(&left, strategy.Plan(seen[:i+1], nil))
			if suspects > 0 {
				step.After = &result.Window{From: line.place(left.first), To: line.place(left.last), Suspects: suspects}
			}
		}
		timeline.Steps = append(timeline.Steps, step)
	}
}

// moveEdge narrows what is left by one verdict. One that goes against the answer, as on
// an old branch, moves no edge.
func (x *Search) moveEdge(left *axis, at bisect.Commit, verdict bisect.Verdict, answer []bisect.Commit) {
	if at <= left.first || at >= left.last || ledger.IsStatistical(x.session) {
		return
	}
	direction := ledger.DirectionOf(x.session)
	answerAbove := slices.ContainsFunc(answer, func(c bisect.Commit) bool { return c > at })
	answerBelow := slices.ContainsFunc(answer, func(c bisect.Commit) bool { return c <= at })
	switch {
	case verdict == direction.New && !answerAbove:
		left.last = at
	case verdict == direction.Old && !answerBelow:
		left.first = at
	}
}

// narrowTo fits what is left to a plan's conclusion, and returns the number of suspects.
func narrowTo(left *axis, plan bisect.Plan) int {
	switch c := plan.Conclusion; {
	case c == nil:
	case c.Ending == bisect.Found:
		*left = axis{first: c.Culprit.Commit - 1, last: c.Culprit.Commit}
	case c.Ending != bisect.Ambiguous:
		return 0
	case len(c.Suspects) > 0:
		*left = axis{first: slices.Min(c.Suspects) - 1, last: slices.Max(c.Suspects)}
	}
	return plan.Remaining
}
