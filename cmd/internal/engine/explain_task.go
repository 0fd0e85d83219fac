package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hunks"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// emptyTrees holds the hash of the empty tree, by the length of a repository's hashes.
var emptyTrees = map[int]string{
	40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
	64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}

// narrowing is the task of explaining the culprit.
type narrowing struct {
	*driver
	strategy bisect.Strategy
	diff     *hunks.Diff
	// from is what the diff starts at.
	from    string
	failure *hunks.Failure
	// hashes holds the few commits that probes name, each at its number.
	hashes []string
	// stored is the explanation before any probe.
	stored state.Explanation
	// told counts the probes that the observer knows of.
	told int
}

func (d *driver) newNarrowing(ctx context.Context) (*narrowing, error) {
	s, culprit := d.s, d.s.Standing.Culprit
	info, err := d.repo.Commits(ctx, culprit.Commit)
	if err != nil {
		return nil, err
	}
	// A root commit was proven merged onto another, and adds all of its files there.
	base, from := culprit.Parent, emptyTrees[len(culprit.Commit)]
	if parents := info[0].Parents; len(parents) > 0 {
		base, from = parents[0], parents[0]
	}
	raw, err := d.repo.Diff(ctx, from, culprit.Commit)
	if err != nil {
		return nil, err
	}
	x := &narrowing{driver: d, from: from, failure: d.learnFailure(), hashes: []string{""}, told: len(s.Probes)}
	if x.diff, err = hunks.Parse(raw); err != nil {
		return nil, err
	}
	x.stored = state.Explanation{
		Culprit: culprit.Commit, Parent: base, Tip: cmp.Or(d.search.bounds.top, d.search.bounds.new),
		Digest: fmt.Sprintf("%x", sha256.Sum256(raw)), Status: state.Unfinished, Of: x.diff.Len(),
	}
	if old := s.Explanation; old == nil || old.Culprit != culprit.Commit || old.Digest != x.stored.Digest {
		d.discard(explains)
	}

	opt := bisect.ExplainOptions{
		Options: d.search.options, Found: bisect.Conclusion{Culprit: bisect.Target{Commit: x.number(culprit.Commit)}},
		Base: bisect.Target{Commit: x.number(base)}, Files: x.diff.Files(), Ties: x.diff.Ties(),
	}
	if opt.New = x.number(x.stored.Tip); culprit.Onto != base {
		opt.Base.Onto = x.number(culprit.Onto)
	}
	if r := s.Standing.Rates; r != nil {
		opt.Found.Rates = &bisect.Rates{Before: bisect.Rate(r.Before), After: bisect.Rate(r.After)}
	}
	opt.Found.Shift = (*bisect.Shift)(s.Standing.Shift)
	x.strategy = bisect.NewExplanation(opt)
	return x, nil
}

func (x *narrowing) number(hash string) bisect.Commit {
	if !slices.Contains(x.hashes, hash) {
		x.hashes = append(x.hashes, hash)
	}
	return bisect.Commit(slices.Index(x.hashes, hash))
}

func (x *narrowing) observations() []bisect.Observation {
	var seen []bisect.Observation
	for i, p := range x.s.Probes {
		if explains(p) {
			o := observation(x.s, i, bisect.Target{
				Commit: x.number(p.Commit), Onto: x.number(p.Onto), Revert: x.number(p.Revert), Hunks: bisect.Subset(p.Hunks),
			})
			o.Verdict, o.Named = bisect.Verdict(verdictOf(x.s, p)), bisect.Subset(p.Named)
			seen = append(seen, o)
		}
	}
	return seen
}

func (x *narrowing) plan(ctx context.Context, slots []bisect.Slot) (bisect.Plan, error) {
	seen := x.observations()
	plan, now := x.strategy.Plan(seen, slots), x.stored
	now.Runs, now.Hunks = len(seen), plan.Remaining
	if plan.Conclusion != nil {
		if err := x.conclude(context.WithoutCancel(ctx), &now, plan.Conclusion); err != nil {
			return plan, err
		}
	}
	x.s.Explanation = &now
	if err := x.store.Save(x.s); err != nil {
		return plan, err
	}
	for ; x.told < len(x.s.Probes); x.told++ {
		x.Observer.Probed(x.probeOf(x.s, x.s.Probes[x.told]), plan.Remaining)
	}
	return plan, nil
}

func (x *narrowing) conclude(ctx context.Context, e *state.Explanation, c *bisect.Conclusion) (err error) {
	if c.Ending == bisect.Unstable {
		e.Status, e.Hunks = state.Unproven, e.Of
		return nil
	}
	if e.Status = state.Minimal; c.Ending != bisect.Found {
		e.Status = state.Partial
	}
	found := c.Explanation
	e.Props, e.Paths = len(found.Props), x.diff.Paths(found.Hunks)
	if e.Patch, err = x.keep(x.diff.Patch(found.Hunks)); err != nil {
		return err
	}
	if e.Revert, e.RevertWhy = revertOutcome(x.s, found.Revert); e.Revert != state.StillBad || e.Of == 0 {
		return nil
	}
	e.UndoCommit, err = x.repo.Undo(ctx, e.Culprit, x.from)
	return err
}

// keep writes a patch beside the probes' output, and returns the file's name.
func (x *narrowing) keep(patch []byte) (string, error) {
	name, dir := fmt.Sprintf("%.12s-hunks.patch", x.stored.Culprit), x.store.OutputDir(x.s.ID)
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name), patch, 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("keep the patch: %w", err)
	}
	return name, nil
}

func (x *narrowing) code(t bisect.Target) (worktree.Probe, error) {
	chosen, err := t.Hunks.Indexes(x.diff.Len())
	return worktree.Probe{Commit: x.hashes[t.Commit], Onto: x.hashes[t.Onto], Revert: x.hashes[t.Revert], Diff: x.diff.Patch(chosen)}, err
}

func (x *narrowing) record(t bisect.Target, p state.Probe) error {
	p.Hunks, p.Revert = string(t.Hunks), x.hashes[t.Revert]
	chosen, err := t.Hunks.Indexes(x.diff.Len())
	switch culprit := text.Short(x.stored.Culprit); {
	case p.Revert != "":
		p.Subject = "with " + culprit + " reverted"
	case p.Commit == x.stored.Parent:
		p.Subject = fmt.Sprintf("with %s of %s", text.Number(len(chosen)), text.Count(x.diff.Len(), "hunk"))
	}
	if p = x.compare(p); p.Hunks != "" && p.Verdict == string(bisect.Skip) {
		p.Named = string(bisect.SubsetOf(x.diff.Named(x.runOf(p).Output)))
	}
	x.s.Probes = append(x.s.Probes, p)
	return err
}
