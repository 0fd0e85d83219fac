// Package search is the task of finding a session's culprit. It reads the history, hands
// the ledger's runs to a strategy of package bisect, and puts the answer into the terms of
// a session. It changes no session itself.
//
// The search is written as a script, which play goes through anew for every plan: run the
// end that fails, take what it shows for the target, and follow each failing test. Each
// step is an inquiry, which is a question asked of the runs. The script stops at the first
// inquiry that needs another probe.
package search

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/suspects"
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
	// Note tells the user something, once, and keeps it for the result.
	Note func(note string)
}

// A Search is a [probe.Task].
type Search struct {
	repo    *git.Repo
	session *state.Session
	note    func(string)

	bounds  revgraph.Bounds
	history *revgraph.History
	// bases are the newest commits that the two ends share.
	bases    []string
	hints    suspects.Hints
	options  bisect.Options
	strategy bisect.Strategy
	// locator is the strategy without its proof, made when first needed.
	locator bisect.Strategy
	// described holds what git has said of culprits.
	described map[bisect.Commit]state.Culprit
	// repairDiffs holds the patches that were cut from commits that repaired the build.
	repairDiffs map[string][][]byte
	// narrowed holds the narrow check, or nil, for the run of the failing end that it is from.
	narrowed map[string]*variant

	work *workCache

	// slots are those that are being planned for, and running holds the variant in each, by ID.
	slots   []bisect.Slot
	running map[int]string
	// last is how the search stood at the latest plan.
	last course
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
	x := &Search{repo: c.Repo, session: c.Session, note: c.Note, bounds: bounds, history: history}
	x.repairDiffs = map[string][][]byte{}
	x.described = map[bisect.Commit]state.Culprit{}
	x.work = newWorkCache()
	x.running = map[int]string{}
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
	return nil
}

// Configure makes the strategy that the settings in force ask for. Call it again after an
// adjustment.
func (x *Search) Configure() {
	ledger.Configure(x.session, &x.options)
	x.options.CanMove = places.CanMove(x.session)
	x.setPrior()
	x.locator = nil
	clear(x.work.parts)
	x.strategy = bisect.New(&x.history.Graph, x.options)
}

// Options returns those of the strategy.
func (x *Search) Options() bisect.Options { return x.options }

// Tip returns the new end as it was first named.
func (x *Search) Tip() string { return x.bounds.Tip() }

// baseIsNew reports that the old ends descend from the new one, which leaves nothing to search.
func (x *Search) baseIsNew() bool { return slices.Contains(x.bases, x.bounds.New) }

// observe returns the runs that lie in the history, as a strategy sees them.
func (x *Search) observe(runs ledger.Runs) []bisect.Observation {
	var seen []bisect.Observation
	for _, r := range runs {
		if target, ok := x.history.Target(r.Commit, r.Facts.Onto); ok {
			seen = append(seen, r.Observation(target))
		}
	}
	return seen
}
