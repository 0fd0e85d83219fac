package project

import (
	"context"
	"path"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A watch looks at the files that say what to install, and that no toolchain installs from.
// What we do not follow counts as unknown, so a probe whose own differ is borrowed.
type watch struct {
	user      toolchain.Tree
	pathspecs []string
}

func (plan *Plan) surveyUnfollowed() {
	if plan.Root == "" || !plan.FollowsLockfiles || !slices.ContainsFunc(plan.AllCalls(), plan.runsProgram) {
		return
	}
	var globs []string
	for _, t := range all.Toolchains {
		if plan.mayUse(t.Setup) {
			globs = append(globs, t.Setup.Unfollowed...)
		}
	}
	// The reference is the control here: a tool that keeps its packages outside the checkout picks them
	// by the probe's own lockfile.
	if len(plan.Reads) > 0 && slices.ContainsFunc(plan.Calls, mayRunAnything) {
		globs = unfollowed
	}
	w := watch{user: plan.Tree()}
	for _, dir := range plan.Folders() {
		for _, glob := range globs {
			if plan.mayHaveInstalled(dir, glob) {
				w.pathspecs = append(w.pathspecs, path.Join(dir, glob))
			}
		}
	}
	// A project that has none today has installed nothing from one, and its probes save the look.
	if len(w.among(plan.Tracked)) > 0 {
		plan.Parts = append(plan.Parts, w)
	}
}

// mayHaveInstalled is false only if an install from such a file in dir would have left a record, and there is none.
func (plan *Plan) mayHaveInstalled(dir, glob string) bool {
	for _, t := range all.Toolchains {
		if t.Setup.InstallRecord != "" && slices.Contains(t.Setup.Unfollowed, glob) {
			return files.Exists(plan.Path(path.Join(dir, t.Setup.InstallRecord)))
		}
	}
	return true
}

func (w watch) among(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return endsLikeAny(name, manifests) || !slices.ContainsFunc(w.pathspecs, func(glob string) bool {
			matches, _ := path.Match(glob, name) // One that is not valid matches nothing.
			return matches
		})
	})
}

func (w watch) Provide(ctx context.Context, p toolchain.Probe) error {
	names, err := p.Site().Tracked(ctx, w.pathspecs...)
	if differing := toolchain.TreeOf(p).Differing(w.user, w.among(names)); len(differing) > 0 {
		p.Borrow("no way is known to install from "+differing[0], differing...)
	}
	return err
}

func (watch) Adapt(worktree.Site, *worktree.Command) {}
