package probe

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// learnFrom sets the probes up anew, now that the reference has shown what the check reads. That
// has just been recorded, and ran as code under a plan.
func (p *Prober) learnFrom(ctx context.Context, code worktree.Probe, ranUnder *project.Plan) error {
	s := p.session
	reference := &s.Probes[len(s.Probes)-1]
	if first, _ := ledger.Read(s).Reference(); first.Facts != reference {
		return nil // It was only repeated.
	}
	before, err := p.planFor(ctx, s.Place, false)
	if err != nil {
		return err
	}
	p.noteUse(reference.Use, ranUnder)
	if err := p.PlanSetup(ctx); err != nil {
		return err
	}
	plan, err := p.planFor(ctx, s.Place, false)
	if err != nil {
		return err
	}
	if !plan.BuildsAs(before) {
		ledger.Discard(s, func(r ledger.Run) bool { return !r.Facts.IsReference })
		p.setup.outdated = before
	}
	// If the probes are just what the reference was, it is also their first run.
	hadMore := code.Uncommitted || s.Place != state.InView && len(reference.Use.Read) > 0
	if !hadMore && plan.AddsNothingTo(ranUnder) {
		reference.Edits = nil
	}
	return nil
}

func (p *Prober) noteUse(use state.Use, ranUnder *project.Plan) {
	if check := ranUnder.Check; check.SamePath && check.ShowIgnored && !p.session.Settings.SamePath {
		p.note("Probes are shown at your checkout's path, with your ignored files; what they write stays theirs (--no-same-path).")
	}
	if len(use.LeftOut) > 0 {
		p.note(fmt.Sprintf("Too large to copy, and so left out of probes: %s. The limit is %d MiB and %d files; --link has none.",
			text.List(use.LeftOut), worktree.MaxCopied.Bytes>>20, worktree.MaxCopied.Files))
	}
}

// ignoredReads returns the ignored files that the reference read. A probe outside the view needs a
// copy of them, if it is to differ from those in the view by nothing but its place.
func ignoredReads(s *state.Session, plan *project.Plan) []string {
	reference, _ := ledger.Read(s).Reference()
	if reference.Facts == nil {
		return nil
	}
	use := reference.Facts.Use
	return slices.DeleteFunc(slices.Clone(use.Read), func(name string) bool {
		return plan.Owns(name) || slices.Contains(use.Untracked, name)
	})
}
