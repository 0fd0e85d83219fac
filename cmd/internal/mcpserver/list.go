package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/repoindex"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

const (
	defaultPage = 20
	largestPage = 100
)

type listReply struct {
	worded
	Version    int        `json:"version"`
	Sessions   []document `json:"sessions"`
	Total      int        `json:"total" jsonschema:"How many sessions fit the filters."`
	NextOffset int        `json:"next_offset,omitempty" jsonschema:"The offset of the next page, if there is one."`
	Unreadable []string   `json:"unreadable,omitempty"`
}

func (s *service) listBisectSessions() server.ServerTool {
	return define(s, tool{
		name:        "list_bisect_sessions",
		title:       "List sessions",
		effect:      reads,
		description: "List the sessions of all repositories, the last used first, to find an id. Those begun on the command line count too.",
		params: []param{
			textParam("repo_path", "List only the sessions of the repository that has this folder; ~ is expanded."),
			textParam("status", "List only the sessions with this status.").oneOf("open", "running", "found", "ambiguous", "failed"),
			countParam("limit", "The most sessions to return.", 1, largestPage).orElse(defaultPage),
			countParam("offset", "How many sessions to pass over: next_offset of the page before.", 0, math.MaxInt32).orElse(0),
			newParam("full", "boolean", "Give each session's failure, proof and hunks too."),
		},
	}, func(ctx context.Context, c *call) (*listReply, error) {
		all, unreadable, err := s.gather(ctx, c.RepoPath)
		if err != nil {
			return nil, err
		}
		all = slices.DeleteFunc(all, func(r *result.Result) bool { return c.Status != "" && r.Status != c.Status })
		page := all[min(c.Offset, len(all)):]
		page = page[:min(c.Limit, len(page))]

		out := &listReply{
			Version:    result.Version,
			Sessions:   []document{},
			Total:      len(all),
			Unreadable: unreadable[:min(len(unreadable), defaultPage)],
		}
		var w lines
		w.add("%d of %s.", len(page), text.Count(len(all), "session"))
		for _, r := range page {
			entry := abridge(r, 0, 0)
			if !c.Full {
				entry.dropDetails()
			}
			out.Sessions = append(out.Sessions, entry)
			w.add("%s %s, %s: %s, check: %s", r.ID, r.Status, render.Gist(r), r.Range, text.Clip(cmp.Or(r.Check, "by hand"), maxSubjectBytes))
		}
		for _, problem := range out.Unreadable {
			w.add("Unreadable: %s", problem)
		}
		if next := c.Offset + len(page); next < len(all) {
			out.NextOffset = next
			w.add("Next: call again with offset %d for more.", next)
		} else if len(all) == 0 {
			w.add("Next: call find_culprit to begin one.")
		}
		out.Words = w.String()
		return out, nil
	})
}

// dropDetails leaves what it takes to pick a session. bisect_status has the rest.
func (d *document) dropDetails() {
	d.Notes = nil
	d.Failure = nil
	d.Culprits = nil
	d.Explanation = nil
	d.Uncommitted = nil
	d.Cut = nil
	clip(&d.Check)
	if c := d.Culprit; c != nil {
		d.Culprit = &result.Culprit{
			Culprit: state.Culprit{Commit: c.Commit, Subject: c.Subject, Author: c.Author, Date: c.Date},
		}
	}
}

// gather returns the sessions of one repository or of all, the last used first, and
// says which do not open.
func (s *service) gather(ctx context.Context, repoPath string) (all []*result.Result, unreadable []string, err error) {
	var places []workplace
	if repoPath != "" {
		w, err := s.open(ctx, repoPath)
		if err != nil {
			return nil, nil, err
		}
		places = append(places, w)
	} else {
		for _, commonDir := range s.repositories(ctx) {
			if w, err := s.openStore(ctx, commonDir); err == nil {
				places = append(places, w)
			} else {
				unreadable = append(unreadable, fmt.Sprintf("%s: %v", commonDir, err))
			}
		}
	}
	for _, w := range places {
		list, err := w.List()
		if err != nil {
			unreadable = append(unreadable, err.Error())
		}
		if len(list.Sessions) > 0 {
			repoindex.Add(w.commonDir) // Each id in the reply has to work alone.
		}
		unreadable = append(unreadable, list.Unreadable...)
		all = append(
			all,
			slices.DeleteFunc(list.Sessions, func(r *result.Result) bool { return !s.guard.roots.hold(r.Repo) })...)
	}
	slices.SortStableFunc(all, func(a, b *result.Result) int { return b.Updated.Compare(a.Updated) })
	return all, unreadable, context.Cause(ctx)
}
