package inputs

import (
	"context"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// ProjectRequest gathers what package project needs to know of a session.
func ProjectRequest(ctx context.Context, repo *git.Repo, s *state.Session) (_ project.Request, err error) {
	check := Commands(repo, s)
	t := &s.Settings
	check.SamePath = places.Current(s) == state.InView
	check.ShowIgnored = len(t.Launchers) == 0 && check.Root != "" && (t.SamePath || !t.NoSetup)
	if reference, hasRun := ledger.Read(s).Reference(); hasRun && len(t.Launchers) == 0 {
		check.Watched = reference.Facts.Use.Read
	}
	outer := outerPaths{root: check.Root, subdir: s.Subdir}
	request := project.Request{Repo: repo, Check: check, Options: project.Options{
		Setup:   outer.inScript(t.Setup),
		SetupIf: t.SetupIf,
		Auto:    !t.NoSetup,
		Reads:   check.Watched,
	}}
	switch {
	case len(t.Launchers) > 0 || check.Root == "":
		// Workers do not see the checkout.
		bare := *repo
		bare.Root = ""
		request.Repo = &bare
	case check.Root != repo.Root:
		request.Repo, err = git.Open(ctx, check.Root)
	}
	return request, err
}

// Ignored lists the ignored paths of the checkout that are no caches, and that the user has not asked to bring in.
func Ignored(ctx context.Context, repo *git.Repo, s *state.Session) ([]string, error) {
	status, err := repo.Status(ctx)
	return slices.DeleteFunc(status.Ignored, func(name string) bool { return project.IsCache(name) || Covers(&s.Settings, name) }), err
}
