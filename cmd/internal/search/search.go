// Package search is the task of finding a session's culprit. It reads the history, has the
// tactics solve the case in a lab, and puts their finding into the terms of a session. It
// changes no session itself.
package search

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/edits"
	"github.com/git-culprit/git-culprit/cmd/internal/lab"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/space"
	"github.com/git-culprit/git-culprit/cmd/internal/suspects"
	"github.com/git-culprit/git-culprit/cmd/internal/tactic"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// Config says what to search.
type Config struct {
	Repo    *git.Repo
	Session *state.Session
	// Cache may hold the history already.
	Cache *revgraph.Cache
	// Whole reads all of the history, and not only that between the ends.
	Whole bool
	// Limits bound what is done unasked.
	Limits project.Limits
	// Note tells the user something, once, and keeps it for the result.
	Note func(note string)
	// Fix is nil unless a cure is wanted.
	Fix *Fix
}

// A Search is a [probe.Task].
type Search struct {
	repo    *git.Repo
	session *state.Session
	lab     *lab.Lab
	edits   *edits.Maker
	fix     *Fix
	outside *edits.Outside

	bounds  revgraph.Bounds
	history *revgraph.History
	// bases are the newest commits that the two ends share.
	bases   []string
	hints   suspects.Hints
	options bisect.Options
	start   tactic.Case
	// described holds what git has said of culprits.
	described map[bisect.Commit]state.Culprit

	// These say how the search stood at the latest plan.
	found  tactic.Finding
	isOpen bool
	plan   bisect.Plan
	// isExplaining says that the search has ended, and that what follows it has not.
	isExplaining bool
	explained    []tactic.Finding
}

// New reads the history of a session.
func New(ctx context.Context, c Config) (*Search, error) {
	bounds, err := revgraph.BoundsOf(ctx, c.Repo, c.Session)
	if err != nil {
		return nil, err
	}
	span := bounds.Range()
	if c.Whole {
		span.Hidden = nil
	}
	history, err := c.Cache.Take(ctx, c.Repo, span)
	if err != nil {
		return nil, err
	}
	x := &Search{repo: c.Repo, session: c.Session, bounds: bounds, history: history, fix: c.Fix}
	x.described = map[bisect.Commit]state.Culprit{}
	x.lab = lab.New(c.Session, c.Note)
	x.edits = edits.NewMaker(c.Repo, c.Session)
	x.outside = edits.NewOutside(x.edits, c.Limits, c.Note)
	if err := x.findEnds(ctx); err != nil {
		return nil, err
	}
	if err := x.findHints(ctx); err != nil {
		return nil, err
	}
	x.Configure()
	return x, nil
}

// findEnds numbers the ends, with the merge bases of any that is no ancestor of the new one.
func (x *Search) findEnds(ctx context.Context) error {
	old := x.bounds.Old
	x.bases = old
	if len(old) > 1 || len(x.history.Commits(old)) < len(old) {
		bases, err := x.repo.MergeBases(ctx, x.bounds.New, old...)
		if err != nil {
			return err
		}
		x.bases = bases
	}
	for _, hash := range slices.Concat(x.bases, old) {
		x.options.Old = append(x.options.Old, x.history.Boundary(hash))
	}
	x.options.New = x.history.Boundary(x.bounds.New)
	if len(old) > 0 || !x.session.Settings.HasCheck() {
		return nil
	}
	tagged, err := x.repo.Tagged(ctx)
	x.options.Releases = x.history.Commits(tagged)
	return err
}

// Configure sets up the case that the settings in force ask for. Call it again after an
// adjustment.
func (x *Search) Configure() {
	ledger.Configure(x.session, &x.options)
	x.options.Places = len(places.Further(x.session))
	x.options.IsAtHome = x.session.Place == state.InView
	x.setPrior()
	old := ""
	if len(x.bases) > 0 {
		old = x.bases[0]
	}
	x.start = tactic.Case{Session: x.session, Source: x.edits, Checkout: &edits.Checkout{Maker: x.edits}, Commits: space.NewCommits(x.history, x.options, old)}
	if !x.session.Settings.NoSetup {
		x.start.Outside = x.outside
	}
	if x.found.Case.Session == nil {
		x.found.Case = x.start
	}
}

// baseIsNew reports that the old ends descend from the new one, which leaves nothing to search.
func (x *Search) baseIsNew() bool { return slices.Contains(x.bases, x.bounds.New) }
