package engine

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// maxReplays bounds how many moments of a search are worked out again.
const maxReplays = 60

// WindowBelief is lower than what a search asks for, as that takes in the whole range
// until shortly before the end.
const WindowBelief = 0.8

// A Story is a result with how it came about.
type Story struct {
	*Result
	// Steps are the search's probes that count, in order.
	Steps []Step
	// Oldest and Newest are the commits at the places 0 and 1, and CulpritAt is the
	// culprit's place.
	Oldest, Newest string
	CulpritAt      float64
	// Rerun is the command that repeats the search, from Subdir in a checkout. Retry
	// repeats the proof, and is only set if that takes more than the commit's own files.
	Rerun, Retry, Subdir string
}

// A Step is a probe at its place in the range. Places run from 0 to 1, with each
// merged branch just before its merge.
type Step struct {
	Probe
	At float64
	// After is what was left then. A long search has it only for some steps.
	After *Window
}

// A Window holds all commits that may be the culprit, and perhaps others. In a
// statistical search, those are the likeliest ones, up to [WindowBelief].
type Window struct {
	From, To float64
	Suspects int
}

// Story describes a session, and plays its search again to see the range narrow.
func (e *Engine) Story(ctx context.Context, id string) (*Story, error) {
	s, err := e.load(id)
	if err != nil {
		return nil, err
	}
	r, err := e.describe(ctx, s)
	if err != nil {
		return nil, err
	}
	e.markRunning(r)
	story := &Story{Result: r, Subdir: s.Subdir, Rerun: rerun(s, endOptions(s)...)}
	if c := s.Standing.Culprit; c != nil && c.Onto == "" && e.carriesInto(ctx, s, either(s, c.Commit, c.Parent)) {
		proof := *s
		proof.Old, proof.New = []state.End{{Commit: c.Parent}}, state.End{Commit: c.Commit}
		story.Retry = rerun(s, endOptions(&proof)...)
	}

	// Verdicts by hand would move the ends, so here they pass for the check's.
	whole := *s
	whole.Probes = slices.DeleteFunc(slices.Clone(s.Probes), func(p state.Probe) bool {
		return !counts(s, p) && !isManual(p)
	})
	probes := slices.Clone(whole.Probes)
	for i := range whole.Probes {
		if p := &whole.Probes[i]; isManual(*p) {
			p.Purpose = string(bisect.Search)
		}
	}
	if len(probes) == 0 {
		return story, nil
	}
	x, err := (&driver{Engine: e, s: &whole}).newSearch(ctx, false)
	if err != nil {
		return nil, err
	}
	x.replay(story, slices.DeleteFunc(probes, func(p state.Probe) bool {
		return x.commit(p.Commit) == bisect.None || p.Onto != "" && x.commit(p.Onto) == bisect.None
	}))
	return story, nil
}

// carriesInto reports that a probe of the commit differs from a checkout of it.
func (e *Engine) carriesInto(ctx context.Context, s *state.Session, commit string) bool {
	return len(s.Carried.Copy)+len(s.Carried.Patches) > 0 || slices.ContainsFunc(s.Carried.Supply, func(name string) bool {
		file, _ := e.repo.File(ctx, commit, name)
		return file == nil
	})
}

// endOptions name a session's ends by hash, so that they mean the same to a reader.
func endOptions(s *state.Session) []string {
	var args []string
	if s.Settings.FindFix {
		args = append(args, "--find-fix")
	}
	if s.Settings.FirstParent {
		args = append(args, "--first-parent")
	}
	const enough = 12
	if len(s.Old) == 1 {
		return append(args, s.Old[0].Commit[:enough]+".."+s.New.Commit[:enough])
	}
	for _, end := range s.Old {
		args = append(args, "--good", end.Commit[:enough])
	}
	return append(args, "--bad", s.New.Commit[:enough])
}

// replay gives the story a step for each probe, which are those of the observations.
func (x *search) replay(story *Story, probes []state.Probe) {
	seen, st := x.observations(), &x.s.Standing
	// At its limit of runs, a statistical search names its suspects.
	options := x.options
	options.MaxRuns, options.Confidence, options.CanMove = 1, WindowBelief, false
	strategy := bisect.New(&x.graph, options)
	first, last := x.options.New, x.options.New
	if base := strategy.Plan(seen, nil).Base; base != bisect.None {
		first = min(first, base)
	}
	for _, o := range seen {
		if o.Commit <= last {
			first = min(first, o.Commit)
		}
	}
	// An end that is no ancestor is numbered after the range, but stands before it.
	clamp := func(c bisect.Commit) bisect.Commit {
		if c > last {
			return first
		}
		return max(c, first)
	}
	place := func(c bisect.Commit) float64 { return float64(clamp(c)-first) / float64(max(1, last-first)) }
	story.Oldest, story.Newest = text.Short(x.hash(first)), text.Short(x.hash(last))

	// A verdict that goes against the answer, as on an old branch, moves no edge.
	answer := x.commits(st.Suspects)
	if c := st.Culprit; c != nil {
		answer, story.CulpritAt = x.commits([]string{c.Commit}), place(x.commit(c.Commit))
	}
	lo, hi, stride := first, last, 1+len(seen)/maxReplays
	for i, o := range seen {
		step, at, v := Step{Probe: x.probeOf(x.s, probes[i]), At: place(o.Commit)}, clamp(o.Commit), verdictOf(x.s, probes[i])
		switch {
		case v == string(bisect.Skip) || at <= lo || at >= hi || isStatistical(x.s):
		case isNew(x.s, v) && !slices.ContainsFunc(answer, func(c bisect.Commit) bool { return c > at }):
			hi = at
		case !isNew(x.s, v) && !slices.ContainsFunc(answer, func(c bisect.Commit) bool { return c <= at }):
			lo = at
		}
		if (len(seen)-1-i)%stride == 0 {
			plan := strategy.Plan(seen[:i+1], nil)
			c := plan.Conclusion
			switch {
			case c != nil && c.Ending == bisect.Found:
				lo, hi = c.Culprit.Commit-1, c.Culprit.Commit
			case c != nil && c.Ending != bisect.Ambiguous:
				plan.Remaining = 0
			case c != nil && len(c.Suspects) > 0:
				lo, hi = slices.Min(c.Suspects)-1, slices.Max(c.Suspects)
			}
			if plan.Remaining > 0 {
				step.After = &Window{From: place(lo), To: place(hi), Suspects: plan.Remaining}
			}
		}
		story.Steps = append(story.Steps, step)
	}
}
