// Package explain is the task of narrowing a session's culprit to the hunks that matter,
// and of trying to revert it.
package explain

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hunks"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/submodule"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/probe"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// emptyTrees holds the hash of the empty tree, by the length of a repository's hashes.
var emptyTrees = map[int]string{
	40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
	64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}

// Config says what to explain: the culprit of the session, which must have one.
type Config struct {
	Repo    *git.Repo
	Session *state.Session
	// Options are those of the search, and Tip is where to try the revert.
	Options bisect.Options
	Tip     string
	// Alter changes a probe as the search's own were changed, and returns those edits.
	Alter func(context.Context, *worktree.Probe) ([]state.Edit, error)
}

// An Explainer is a [probe.Task].
type Explainer struct {
	repo    *git.Repo
	session *state.Session
	options bisect.Options
	// level has the commits that are explained. Probes of any level start from outermost.
	level     *submodule.Level
	outermost worktree.Probe

	strategy bisect.Strategy
	// untracked holds the hunks of untracked files, and longProof is the strategy for blaming one.
	untracked []int
	longProof bisect.Strategy
	diff      *hunks.Diff
	// from is what the diff starts at.
	from  string
	alter func(context.Context, *worktree.Probe) ([]state.Edit, error)
	// hashes holds the few commits that probes name, each at its number.
	hashes []string
	// start is the explanation before any probe, and last the latest plan.
	start state.Explanation
	last  bisect.Plan
}

func newExplainer(c Config) *Explainer {
	return &Explainer{repo: c.Repo, session: c.Session, options: c.Options, alter: c.Alter, level: submodule.Top(c.Repo)}
}

// New takes the culprit apart.
func New(ctx context.Context, c Config) (*Explainer, error) {
	x := newExplainer(c)
	x.start.Question = x.question()
	culprit := c.Session.Standing.Culprit
	if err := x.takeApart(ctx, culprit, c.Tip); err != nil {
		return nil, err
	}
	x.outermost.Commit = x.start.Parent
	if culprit.Onto != x.start.Parent {
		x.outermost.Onto = culprit.Onto
	}
	return x, nil
}

// takeApart makes a commit of the explainer's level the one that it explains.
func (x *Explainer) takeApart(ctx context.Context, culprit *state.Culprit, tip string) error {
	info, err := x.level.Repo.Commits(ctx, culprit.Commit)
	if err != nil {
		return err
	}
	// A root commit was proven merged onto another, and adds all of its files there.
	x.start = state.Explanation{Culprit: culprit.Commit, Parent: culprit.Parent, Tip: tip, Question: x.start.Question}
	x.from = emptyTrees[len(culprit.Commit)]
	if parents := info[0].Parents; len(parents) > 0 {
		x.start.Parent = parents[0]
		x.from = parents[0]
	}
	if err := x.readDiff(ctx); err != nil {
		return err
	}
	x.strategy = bisect.NewExplanation(x.strategyOptions(culprit))
	return nil
}

func (x *Explainer) readDiff(ctx context.Context) error {
	raw, err := x.level.Repo.Diff(ctx, x.from, x.start.Culprit)
	if err != nil {
		return err
	}
	x.diff, err = hunks.Parse(raw)
	if err != nil {
		return err
	}
	x.hashes = []string{""}
	x.start.Digest = fmt.Sprintf("%x", sha256.Sum256(raw))
	x.start.Status = state.Unfinished
	x.start.Of = x.diff.Len()
	return nil
}

func (x *Explainer) strategyOptions(culprit *state.Culprit) bisect.ExplainOptions {
	st := &x.session.Standing
	opt := bisect.ExplainOptions{
		Options: x.options,
		Found:   bisect.Conclusion{Culprit: bisect.Target{Commit: x.number(x.start.Culprit)}, Shift: (*bisect.Shift)(st.Shift)},
		Base:    bisect.Target{Commit: x.number(x.start.Parent)},
		Files:   x.diff.Files(),
		Ties:    x.diff.Ties(),
	}
	opt.New = x.number(x.start.Tip)
	if culprit.Onto != x.start.Parent {
		opt.Base.Onto = x.number(culprit.Onto)
	}
	if r := st.Rates; r != nil {
		opt.Found.Rates = &bisect.Rates{Before: bisect.Rate(r.Before), After: bisect.Rate(r.After)}
	}
	return opt
}

// Continues reports whether the session's earlier explaining runs are about the same hunks.
func (x *Explainer) Continues() bool {
	old := x.session.Explanation
	return old != nil && old.Culprit == x.start.Culprit && old.Digest == x.start.Digest
}

func (x *Explainer) number(hash string) bisect.Commit {
	if !slices.Contains(x.hashes, hash) {
		x.hashes = append(x.hashes, hash)
	}
	return bisect.Commit(slices.Index(x.hashes, hash))
}

// runs returns the explanation's own.
func (x *Explainer) runs() ledger.Runs {
	return x.allRuns().As(ledger.Explaining).Where(func(r ledger.Run) bool {
		tested, isHere := x.tested(r)
		return isHere && tested.Explains == x.start.Culprit
	})
}

// allRuns returns the session's, with their answers to the explanation's question.
func (x *Explainer) allRuns() ledger.Runs {
	question := ledger.Asking(x.session, x.start.Question)
	if x.session.Standing.UnrunnableIsBad {
		question = ledger.CannotStart{Of: question}
	}
	return ledger.Ask(x.session, ledger.Explains{Of: question})
}

// Plan implements [probe.Task].
func (x *Explainer) Plan(_ context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	var seen []bisect.Observation
	for _, r := range x.runs() {
		tested, _ := x.tested(r)
		seen = append(seen, r.Observation(bisect.Target{
			Commit: x.number(tested.Commit),
			Onto:   x.number(tested.Onto),
			Revert: x.number(tested.Revert),
			Hunks:  bisect.Subset(r.Facts.Hunks),
		}))
	}
	slots = x.allRuns().Slots(slots)
	x.last = x.strategy.Plan(seen, slots)
	if x.longProof != nil && x.blamesUntracked() {
		x.last = x.longProof.Plan(seen, slots)
	}
	return x.last, nil
}

// Order implements [probe.Task].
func (x *Explainer) Order(ctx context.Context, p bisect.Probe, _ int) (probe.Order, error) {
	chosen, err := p.Hunks.Indexes(x.diff.Len())
	if err != nil {
		return probe.Order{}, err
	}
	code := worktree.Probe{
		Commit: x.hashes[p.Commit],
		Onto:   x.hashes[p.Onto],
		Revert: x.hashes[p.Revert],
		Diff:   x.diff.Patch(chosen),
	}
	order, err := x.order(ctx, code, state.Inside{Explains: x.start.Culprit})
	record := order.Complete
	order.Complete = func(facts *state.Probe) {
		record(facts)
		facts.Hunks = string(p.Hunks)
		switch {
		case code.Revert != "":
			facts.Subject = "with " + text.Short(code.Revert) + " reverted"
		case code.Commit == x.start.Parent:
			facts.Subject = fmt.Sprintf("with %s of %s", text.Number(len(chosen)), text.Count(x.diff.Len(), "hunk"))
		}
		if p.Hunks != "" && ledger.Asking(x.session, x.start.Question).Answer(facts).Verdict == bisect.Skip {
			facts.Named = string(x.namedBy(facts))
		}
	}
	return order, err
}
