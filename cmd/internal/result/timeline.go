package result

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// WindowBelief is lower than what a search asks for, as that takes in the whole range
// until shortly before the end.
const WindowBelief = 0.8

// A Timeline is a result with how it came about.
type Timeline struct {
	Result *Result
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

// A Step is a probe at its place in the range. Places run from 0 to 1, with each merged
// branch just before its merge.
type Step struct {
	Probe Probe
	At    float64
	// After is what was left then. A long search has it only for some steps.
	After *Window
}

// A Window holds all commits that may be the culprit, and perhaps others. In a
// statistical search, those are the likeliest ones, up to [WindowBelief].
type Window struct {
	From, To float64
	Suspects int
}

// NewTimeline returns the timeline of a session's result, still without its steps.
func NewTimeline(ctx context.Context, repo *git.Repo, s *state.Session, r *Result) *Timeline {
	d, ends := description{session: s, settings: &r.Settings}, revgraph.Given(s)
	timeline := &Timeline{Result: r, Subdir: s.Subdir, Rerun: d.rerunThere(ends.New, ends.Old...)}
	c := s.Standing.Culprit
	if c != nil && len(s.Standing.Carried) > 0 {
		timeline.Retry = timeline.Rerun // A test or a branch was carried along, from the ends.
	} else if c != nil && c.Onto == "" && carriesInto(ctx, repo, s, either(s, c.Commit, c.Parent)) {
		timeline.Retry = d.rerunThere(c.Commit, c.Parent)
	}
	return timeline
}

// carriesInto reports that a probe of the commit differs from a checkout of it.
func carriesInto(ctx context.Context, repo *git.Repo, s *state.Session, commit string) bool {
	isMissing := func(name string) bool {
		file, _ := repo.File(ctx, commit, name)
		return file == nil
	}
	return len(s.Carried.Copy)+len(s.Carried.Patches) > 0 || slices.ContainsFunc(s.Carried.Supply, isMissing)
}
