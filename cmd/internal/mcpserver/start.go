package mcpserver

import (
	"context"
	"errors"
	"slices"

	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const startTool = "start_bisect"

// searchParams say where to search, and with which check.
func searchParams() []param {
	return append([]param{
		repoParam(),
		textParam("good_ref", "A commit or version where the check passes. Leave it out to have one found.").sets("good"),
		textParam("bad_ref", "A commit or version where it fails. Default: HEAD.").sets("bad"),
	}, checkParams()...)
}

func (s *service) findCulprit() server.ServerTool {
	t := tool{
		name: "find_culprit", title: "Find what broke a command", effect: runsCheck,
		description: "Begin here when a command fails that used to pass. It finds the commit or other cause, proves it, and " +
			`gives the guilty lines. It never touches the user's checkout. While the status is "running", call run_bisect with the id.`,
		params: append(searchParams(), waitParam()),
	}
	return define(s, t, func(ctx context.Context, c *call) (*sessionReply, error) {
		w, req, err := s.newSearch(ctx, c)
		if err != nil {
			return nil, err
		}
		req.Flags = append(req.Flags, config.Assignment{Option: config.Find("explain"), Values: []string{"true"}})
		id, err := w.Open(ctx, req)
		if errors.Is(err, engine.ErrNoCheck) {
			return nil, advice.With(engine.ErrNoCheck, "give the command that the user saw fail as check_command")
		} else if err != nil {
			return nil, inRepository(err)
		}
		c.session, err = s.find(ctx, id)
		if err != nil {
			return nil, err
		}
		// It is run_bisect's work, so that a call of that joins it.
		explained := engine.Request{Session: id, Given: config.Given{Flags: req.Flags[len(req.Flags)-1:]}}
		search := func(ctx context.Context) (*result.Result, error) { return c.session.Run(ctx, explained, 0) }
		return s.drive(ctx, c, errand{tool: runTool, work: search})
	})
}

func (s *service) startBisect() server.ServerTool {
	t := tool{
		name: startTool, title: "Start a search",
		description: "Open a search that needs more options than find_culprit has, and run nothing yet. " +
			"With no check given or configured, it is by hand, with mark_commit. Next, call run_bisect with the id.",
		params: slices.Concat(searchParams(), []param{
			textParam("since", "In place of good_ref, a date when it passed: 2024-01-31, 2 weeks ago.").sets("since"),
			newParam("more_good_refs", "array", "Further commits where the check is known to pass.").sets("good"),
		}, optionParams()),
	}
	return define(s, t, func(ctx context.Context, c *call) (*sessionReply, error) {
		w, req, err := s.newSearch(ctx, c)
		if err != nil {
			return nil, err
		}
		r, err := w.Start(ctx, req)
		if err != nil {
			return nil, inRepository(err)
		}
		return describe(r, req.Sources.Warnings...), nil
	})
}

// newSearch reads the search that a call asks for, and has the guard judge what is started.
func (s *service) newSearch(ctx context.Context, c *call) (w workplace, req engine.Request, err error) {
	w, err = s.open(ctx, c.RepoPath)
	if err != nil {
		return w, req, err
	}
	req.Flags, err = c.flags(w.Place())
	if err != nil {
		return w, req, err
	}
	req.Sources, err = w.Sources(ctx)
	if err != nil {
		return w, req, err
	}
	if err := s.guard.roots.confineRefused(req.Sources, w.Place().Root); err != nil {
		return w, req, err
	}
	// Start takes no check but one that it is given, so the default is given to it.
	resolved, err := req.Sources.Resolve(req.Given, true)
	if err != nil {
		// The usual hint, to define the check, is not for a model to follow.
		return w, req, advice.With(errors.New(err.Error()), "call list_checks for the names, or ask the user which check to run")
	}
	req.Flags = resolved.OfCheck
	w.Admit = s.guard.admission(ctx, c, w.Engine)
	return w, req, nil
}

// inRepository says what to do about an end that the repository lacks.
func inRepository(err error) error {
	if errors.Is(err, git.ErrUnknownRevision) {
		return advice.With(err, "give a commit, tag or branch that this repository has")
	}
	return err
}
