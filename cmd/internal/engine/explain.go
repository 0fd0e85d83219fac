package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// An Explanation is the part of the culprit that matters, and what reverting does.
type Explanation struct {
	Status state.Narrowing `json:"status"`
	Hunks  int             `json:"hunks"`
	Of     int             `json:"of"`
	// Supporting counts those of Hunks without which the check gives no verdict.
	Supporting int      `json:"supporting,omitempty"`
	Paths      []string `json:"paths"`
	// Patch applies to Parent. JSON cannot hold bytes that are not UTF-8, so
	// PatchFile has it too.
	Parent    string `json:"parent"`
	Patch     string `json:"patch,omitempty"`
	PatchFile string `json:"patch_file,omitempty"`
	// Revert is what undoing the culprit on RevertOn does.
	Revert    state.Revert `json:"revert,omitempty"`
	RevertOn  string       `json:"revert_on"`
	RevertWhy string       `json:"revert_why,omitempty"`
	Runs      int          `json:"runs"`
}

// Explain narrows a session's culprit to hunks and tries reverting it, going on
// from the probes that earlier calls ran. The request's flags change the session's
// settings, and may give a check to a session that has none.
func (e *Engine) Explain(ctx context.Context, req Request) (*Result, error) {
	resolved, err := e.settings(ctx, req, true)
	if err != nil {
		return nil, err
	}
	d, err := e.drive(req.Session)
	if err != nil {
		return nil, err
	}
	defer d.close()
	switch s := d.s; {
	case s.Standing.Status == state.Open && s.Settings.HasCheck():
		return nil, hint.With(fmt.Errorf("session %s has no culprit yet", s.ID), "find it and explain it with: "+again(s, "--explain"))
	case s.Standing.Culprit == nil:
		return nil, hint.With(fmt.Errorf("session %s has no culprit to explain", s.ID), "see why with: git culprit status --session "+s.ID)
	case !s.Settings.HasCheck() && !resolved.HasCheck():
		return nil, hint.With(errors.New("explaining takes a check, and this search was by hand"), "give one: git culprit explain --session "+s.ID+" --exec <command>")
	case req.NamesCheck() && !e.fitsCheck(s, resolved):
		return nil, hint.With(errOtherCheck(s), "search anew with: git culprit run --explain")
	}
	if err := d.resume(ctx, req, resolved); err != nil {
		return nil, err
	}
	d.s.Settings.Explain = true
	return d.run(ctx, 0)
}

// explain runs the probes that the culprit's explanation lacks.
func (d *driver) explain(ctx context.Context) error {
	x, err := d.newNarrowing(ctx)
	if err != nil {
		return err
	}
	if plan, err := x.plan(ctx, nil); err != nil || plan.Conclusion != nil {
		return err
	}
	d.Observer.Noted(fmt.Sprintf("Narrowing %s: %s.", text.Short(x.stored.Culprit), text.Count(x.diff.Len(), "hunk")))
	return d.loop(ctx, x, 0)
}

func explains(p state.Probe) bool { return p.Purpose == string(bisect.Explain) && !p.Discarded }

// explanationOf returns nil unless the stored explanation still holds.
func (e *Engine) explanationOf(s *state.Session) *Explanation {
	x, c := s.Explanation, s.Standing.Culprit
	others := slices.DeleteFunc(slices.Clone(s.Probes), explains)
	if x == nil || c == nil || x.Culprit != c.Commit || x.Runs != len(s.Probes)-len(others) {
		return nil
	}
	out := &Explanation{
		Status: x.Status, Hunks: x.Hunks, Of: x.Of, Supporting: x.Props, Paths: append([]string{}, x.Paths...), Parent: x.Parent,
		Revert: x.Revert, RevertOn: x.Tip, RevertWhy: x.RevertWhy, Runs: x.Runs,
	}
	if x.Patch != "" {
		out.PatchFile = filepath.Join(e.store.OutputDir(s.ID), x.Patch)
	}
	return out
}

// explained adds the patch to a result's explanation, and says what to do next.
func (d diagnosis) explained() {
	s, x := d.s, d.r.Explanation
	if x == nil {
		return
	}
	patch, _ := os.ReadFile(x.PatchFile) // If it was deleted, explaining again writes it anew.
	x.Patch = string(patch)
	explain := func(options ...string) string {
		return text.Quote(append([]string{"git", "culprit", "explain", "--session", s.ID}, options...)...)
	}
	switch x.Status {
	case state.Unfinished:
		if !d.store.Busy(s.ID) {
			d.hint("go on with: %s", explain())
		}
	case state.Partial:
		d.hint("allow more runs: %s", explain("--max-runs", fmt.Sprint(max(2*x.Runs, x.Runs+20))))
	case state.Unproven:
		d.hint("hunks are tested as changes that are not committed; a check that reads HEAD does not see them")
		if !isStatistical(s) {
			d.hint("if the check fails only sometimes: %s", explain("--flaky"))
			d.hint("if its output differs from run to run, say what the failure is: %s <regex>", explain("--bad-if"))
		}
	default:
	}
	undo := s.Explanation.UndoCommit
	if undo == "" && s.Explanation.Undo != "" {
		undo = filepath.Join(d.store.OutputDir(s.ID), s.Explanation.Undo)
	}
	if x.Revert == state.StillBad && undo != "" {
		args := []string{text.Short(s.Explanation.Culprit) + ".." + text.Short(x.RevertOn), "--patch", undo}
		if s.Settings.FindFix {
			args = append(args, "--find-fix")
		}
		d.hint("find the second %s: %s", either(s, "cause", "fix"), d.rerunHere(s, args...))
	}
}

// revertOutcome puts the verdict on the revert into the terms of a session.
func revertOutcome(s *state.Session, v bisect.Verdict) (outcome state.Revert, why string) {
	var last state.Probe
	for _, p := range s.Probes {
		if explains(p) && p.Revert != "" {
			last = p
		}
	}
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
