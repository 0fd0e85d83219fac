package search

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hunks"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const (
	// maxRepairs is how many broken builds, one within another, are repaired.
	maxRepairs = 3
	// repairTries is how many probes a repair gets to make one commit testable.
	repairTries = 2
)

// A repair is a patch from the commit that ended a stretch of broken builds.
type repair struct {
	commit string
	diff   []byte
	// commits holds those that get it.
	commits map[string]bool
}

// repair searches on when commits that do not build hide the culprit. The first commit
// after them repaired the build, so some or all of it is applied to them.
//
// That commit may also be the one that brought the bug, and would then bring it to every
// commit that is patched. So a patched commit is only blamed if its parent passes with the
// same patch. If no repair gives an answer, the outcome stays as it was.
func (x *Search) repair(ctx context.Context, hidden outcome) (outcome, error) {
	if x.session.Settings.NoRepair || hidden.inquiry.variant != nil || hidden.inquiry.narrow != nil {
		return hidden, nil
	}
	return x.repairWith(ctx, hidden, nil)
}

// repairWith tries each patch for the stretch that still hides the culprit after some repairs.
func (x *Search) repairWith(ctx context.Context, hidden outcome, earlier []repair) (outcome, error) {
	candidates, err := x.repairsFor(ctx, hidden)
	if err != nil || len(earlier) == maxRepairs {
		return hidden, err
	}
	for _, candidate := range candidates {
		// The older break is repaired first, as it was in the history.
		repairs := append([]repair{candidate}, earlier...)
		o, works := x.tryRepairs(hidden, repairs)
		switch {
		case !works:
		case o.is(bisect.Ambiguous) && len(o.plan.Conclusion.Suspects) < len(hidden.plan.Conclusion.Suspects):
			o, err = x.repairWith(ctx, o, repairs)
			if err != nil || !o.is(bisect.Ambiguous) {
				return o, err
			}
		case o.isOpen() || o.is(bisect.Found):
			return o, nil
		}
	}
	return hidden, nil
}

// tryRepairs searches with patches. It reports false if they help nowhere, or bring the bug.
func (x *Search) tryRepairs(hidden outcome, repairs []repair) (o outcome, works bool) {
	q := hidden.inquiry
	q.variant = repaired(repairs)
	patched := x.runsOf(q).Where(func(r ledger.Run) bool { return repairs[0].commits[r.Commit] })
	if len(patched) >= repairTries && patched.OnlySkips() {
		return o, false
	}
	x.note(fmt.Sprintf("Commits that do not build hide the culprit. Trying them with the repair from %s; --no-repair turns that off.",
		text.Short(repairs[0].commit)))

	locating := q
	locating.locating = true
	o = x.ask(locating)
	if !o.is(bisect.Found) {
		return o, true
	}
	changedAt := hidden.changedAt
	if q.question != nil {
		waiting, later := x.doubtKind(q)
		if waiting != nil {
			return *waiting, true
		}
		changedAt = cmp.Or(changedAt, later)
	}
	culprit, parent := x.history.Hash(o.plan.Conclusion.Culprit.Commit), x.history.Hash(o.plan.Conclusion.Parent.Commit)
	repairs = slices.Clone(repairs)
	for i, r := range repairs {
		if r.commits[culprit] {
			repairs[i].commits = maps.Clone(r.commits)
			repairs[i].commits[parent] = true
		}
	}
	q.variant = repaired(repairs)
	located := o.plan.Conclusion.Culprit
	if len(x.runsAt(q, o.plan.Conclusion.Parent)) == 0 {
		return x.wanting(bisect.Probe{Target: o.plan.Conclusion.Parent, Purpose: bisect.Search}, q), true
	}
	if len(x.runsAt(q, o.plan.Conclusion.Parent).With(ledger.DirectionOf(x.session).Old)) == 0 {
		return o, false
	}

	o = x.ask(q)
	for _, r := range repairs {
		o.repairedBy = append(o.repairedBy, r.commit)
	}
	o.changedAt = changedAt
	return o, o.isOpen() || o.plan.Conclusion.Culprit == located
}

// repaired returns the variant that applies repairs.
func repaired(repairs []repair) *variant {
	digest := sha256.New()
	for _, r := range repairs {
		digest.Write(r.diff)
	}
	return &variant{
		name: fmt.Sprintf("repair %s %.4x", text.Short(repairs[0].commit), digest.Sum(nil)),
		covers: func(commit string, _ bisect.Purpose) bool {
			return slices.ContainsFunc(repairs, func(r repair) bool { return r.commits[commit] })
		},
		alter: func(_ context.Context, code *worktree.Probe) error {
			for _, r := range repairs {
				if r.commits[code.Commit] {
					code.Patches = append(code.Patches, worktree.Patch{Name: text.Short(r.commit), Diff: r.diff})
				}
			}
			return nil
		},
	}
}

// repairsFor returns the patches that might make the suspects build, the smallest first.
func (x *Search) repairsFor(ctx context.Context, hidden outcome) ([]repair, error) {
	suspects := x.history.Hashes(hidden.plan.Conclusion.Suspects)
	if len(suspects) < 2 {
		return nil, nil
	}
	runs := x.runsOf(hidden.inquiry).Counting()
	fixer := suspects[len(suspects)-1]
	broken := map[string]bool{}
	for _, commit := range suspects[:len(suspects)-1] {
		broken[commit] = true
	}
	var named []string
	unbuilt := runs.Where(func(r ledger.Run) bool {
		return broken[r.Commit] && !r.Decided() && r.Facts.ExitCode != nil && r.Facts.Evidence != nil && r.Facts.Evidence.Unbuilt
	})
	for _, r := range unbuilt {
		named = append(named, r.Facts.Evidence.ErrorFiles...)
	}
	if len(unbuilt) == 0 || !runs.On(fixer).Any(ledger.Run.Decided) {
		return nil, nil
	}

	key := fixer + suspects[0] + strings.Join(slices.Compact(slices.Sorted(slices.Values(named))), "\x00")
	if _, known := x.repairDiffs[key]; !known {
		diffs, err := repairDiffs(ctx, x.repo, suspects[0], fixer, named)
		if err != nil {
			return nil, fmt.Errorf("read the repair of the build: %w", err)
		}
		x.repairDiffs[key] = diffs
	}
	var repairs []repair
	for _, diff := range x.repairDiffs[key] {
		repairs = append(repairs, repair{commit: fixer, diff: diff, commits: broken})
	}
	return repairs, nil
}

// repairDiffs cuts the fixing commit three ways: its hunks in the files that the errors name,
// those in the files that the broken commits left alone, which cannot conflict, and all.
func repairDiffs(ctx context.Context, repo *git.Repo, firstBroken, fixer string, named []string) ([][]byte, error) {
	raw, err := repo.Diff(ctx, fixer+"^", fixer)
	if err != nil {
		return nil, err
	}
	diff, err := hunks.Parse(raw)
	if err != nil {
		return nil, err
	}
	changes, err := repo.Changes(ctx, firstBroken, fixer+"^")
	if err != nil {
		return nil, err
	}
	isQuiet := func(name string) bool {
		return !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == name })
	}
	isNamed := func(name string) bool { return slices.Contains(named, name) }

	var diffs [][]byte
	for _, keeps := range []func(string) bool{isNamed, isQuiet, func(string) bool { return true }} {
		var chosen []int
		for hunk := range diff.Len() {
			if slices.ContainsFunc(diff.Paths([]int{hunk}), keeps) {
				chosen = append(chosen, hunk)
			}
		}
		patch := diff.Patch(chosen)
		if len(chosen) > 0 && !slices.ContainsFunc(diffs, func(other []byte) bool { return bytes.Equal(other, patch) }) {
			diffs = append(diffs, patch)
		}
	}
	return diffs, nil
}
