package inputs

import (
	"context"

	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// ProjectRequest gathers what package project needs to know of a session.
func ProjectRequest(ctx context.Context, repo *git.Repo, s *state.Session) (project.Request, error) {
	check, err := Check(repo, s)
	if err != nil {
		return project.Request{}, err
	}
	t := &s.Settings
	outer := outerPaths{root: check.Root, subdir: s.Subdir}
	request := project.Request{Repo: repo, Check: check, Options: project.Options{
		Setup:      outer.inScript(t.Setup),
		SetupIf:    t.SetupIf,
		Auto:       !t.NoSetup,
		NoSamePath: t.NeverSamePath,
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
