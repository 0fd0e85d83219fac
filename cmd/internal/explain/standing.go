package explain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/state"
)

// Explanation puts the last plan into the terms of a session. Once that has a conclusion,
// it writes the hunks to a file.
func (x *Explainer) Explanation(ctx context.Context) (*state.Explanation, error) {
	runs := x.runs()
	e := x.start
	e.Runs = len(runs)
	e.Hunks = x.last.Remaining
	c := x.last.Conclusion
	switch {
	case c == nil:
		return &e, nil
	case c.Ending == bisect.Unstable:
		e.Status = state.Unproven
		e.Hunks = e.Of
		return &e, nil
	case c.Ending == bisect.Found:
		e.Status = state.Minimal
	default:
		e.Status = state.Partial
	}

	found := c.Explanation
	isResult := func(r ledger.Run) bool { return bisect.Subset(r.Facts.Hunks) == bisect.SubsetOf(found.Hunks) }
	if run, ok := runs.With(bisect.Bad).Where(isResult).Last(); ok && e.Question != nil && run.Facts.Revert == "" {
		e.Output = run.Facts.Output
	}
	e.Props = len(found.Props)
	e.Paths = x.diff.Paths(found.Hunks)
	e.Patch = fmt.Sprintf("%.12s-hunks.patch", e.Culprit)
	shown, withheld := x.toShow(c)
	e.Withheld = x.diff.Paths(withheld)
	if err := x.keep(e.Patch, x.diff.GuiltyFirst(shown, found.Props)); err != nil {
		return nil, fmt.Errorf("keep the patch: %w", err)
	}
	e.Revert, e.RevertWhy = revertOutcome(runs, found.Revert)
	var err error
	if e.Revert == state.StillBad && e.Of > 0 && x.level.Path == "" {
		e.UndoCommit, err = x.repo.Undo(ctx, e.Culprit, x.from)
	}
	return &e, err
}

func (x *Explainer) outputDir() string {
	return state.NewStore(x.repo.CommonDir).OutputDir(x.session.ID)
}

// keep writes a patch beside the probes' output.
func (x *Explainer) keep(name string, patch []byte) error {
	if err := os.MkdirAll(x.outputDir(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(x.outputDir(), name), patch, 0o600)
}

// revertOutcome puts the verdict on the revert into the terms of a session.
func revertOutcome(runs ledger.Runs, v bisect.Verdict) (outcome state.Revert, why string) {
	last, _ := runs.Where(func(r ledger.Run) bool {
		return r.Facts.Revert != "" || r.Facts.Inside != nil && r.Facts.Inside.Revert != ""
	}).Last()
	switch {
	case v == "":
		return "", ""
	case v == bisect.Good:
		return state.Cures, ""
	case v == bisect.Bad:
		return state.StillBad, last.Why
	case last.Cause == state.Conflict:
		return state.Conflicts, ""
	case last.Cause == state.BuildFailed:
		return state.Conflicts, "it does not build"
	}
	return state.Untested, cmp.Or(last.Why, "its runs were like neither end's")
}
