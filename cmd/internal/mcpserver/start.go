package mcpserver

import (
	"context"
	"errors"
	"slices"

	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/worktree/git"
)

type repoArgs struct {
	RepoPath string `json:"repo_path"`
}

func (s *service) startBisect() server.ServerTool {
	t := tool{
		name: "start_bisect", title: "Start a search",
		description: "Begin here when a command fails that used to pass: open a search for the commit that broke it. " +
			"Give the command as check_command, and explain: true to get the guilty lines too. The other options are rarely needed. " +
			"It runs nothing yet, and never touches the user's checkout. " +
			"With no check given or configured, the search is by hand, with mark_commit. Next, call run_bisect with the id.",
		params: slices.Concat([]param{
			repoParam(),
			textParam(
				"good_ref",
				"A commit, tag or branch where the check passes. Leave it out to have one found.",
			).sets("good"),
			textParam("bad_ref", "A commit, tag or branch where the check fails. Default: HEAD.").sets("bad"),
			textParam("since", "In place of good_ref, a date when it passed: 2024-01-31, 2 weeks ago.").sets("since"),
		}, checkParams(), []param{
			listParam("more_good_refs", "Further commits where the check is known to pass.").sets("good"),
		}, optionParams()),
	}
	return define(t, func(ctx context.Context, c *call, in repoArgs) (*sessionReply, error) {
		w, err := s.open(ctx, in.RepoPath)
		if err != nil {
			return nil, err
		}
		var req engine.Request
		req.Flags, err = c.args.flags(t.params, w.Place())
		if err != nil {
			return nil, err
		}
		req.Sources, err = w.Sources(ctx)
		if err != nil {
			return nil, err
		}
		if err := s.guard.roots.confineRefused(req.Sources, w.Place().Root); err != nil {
			return nil, err
		}
		// Start takes no check but one that it is given, so the default is given to it.
		resolved, err := req.Sources.Resolve(req.Given, true)
		if err != nil {
			// The usual hint, to define the check, is not for a model to follow.
			return nil, advice.With(
				errors.New(err.Error()),
				"call list_checks for the names, or ask the user which check to run",
			)
		}
		req.Flags = resolved.OfCheck
		w.Admit = s.guard.admission(ctx, c, w.Engine)
		r, err := w.Start(ctx, req)
		if errors.Is(err, git.ErrUnknownRevision) {
			return nil, advice.With(err, "give a commit, tag or branch that this repository has")
		} else if err != nil {
			return nil, err
		}
		return describe(r, req.Sources.Warnings...), nil
	})
}
