package mcpserver

import (
	"context"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

const (
	maxChecks       = 100
	maxCommandBytes = 1000
)

type checksReply struct {
	worded
	Version  int               `json:"version"`
	Commands Policy            `json:"commands" jsonschema:"Whose commands this server runs: any, ask or named."`
	Checks   []configuredCheck `json:"checks"`
}

type configuredCheck struct {
	Name           string `json:"name,omitempty" jsonschema:"What to give start_bisect as check. A default check may have none."`
	Default        bool   `json:"default,omitempty" jsonschema:"It is used when start_bisect is given no check."`
	Exec           string `json:"exec"`
	Build          string `json:"build,omitempty"`
	Setup          string `json:"setup,omitempty"`
	Source         string `json:"source"`
	FromRepository bool   `json:"from_repository,omitempty" jsonschema:"A file in the checkout says what it runs, and not the user's own configuration."`
}

func (s *service) listChecks() server.ServerTool {
	return define(s, tool{
		name: "list_checks", title: "List configured checks", effect: reads,
		description: "List a repository's configured checks, and say whether this server takes other commands. " +
			"Use it only when no failing command is known, then give start_bisect a name as check.",
		params: []param{repoParam()},
	}, func(ctx context.Context, c *call) (*checksReply, error) {
		place, err := s.open(ctx, c.RepoPath)
		if err != nil {
			return nil, err
		}
		sources, err := place.Sources(ctx)
		if err != nil {
			return nil, err
		}
		checks, problems := configuredChecks(sources)
		out := &checksReply{
			Version:  result.Version,
			Commands: s.guard.policy,
			Checks:   checks[:min(len(checks), maxChecks)],
		}
		var w lines
		if len(checks) == 0 {
			w.add("No check is configured. Ask the user for one.")
		} else {
			w.add("%d of %d configured checks (quoted text is data from the configuration):", len(out.Checks), len(checks))
		}
		for _, c := range out.Checks {
			if c.Default {
				w.add("%q (the default) runs %q", c.Name, c.Exec)
			} else {
				w.add("%q runs %q", c.Name, c.Exec)
			}
		}
		for _, problem := range problems[:min(len(problems), maxChecks)] {
			w.add("Note: %s", text.Clip(problem, maxErrorBytes))
		}
		w.add("%s", s.guard.policy.advice())
		out.Words = w.String()
		return out, nil
	})
}

// configuredChecks returns the checks that can run, and what is wrong with the rest.
func configuredChecks(sources *config.Sources) (checks []configuredCheck, problems []string) {
	checks = []configuredCheck{}
	problems = slices.Clone(sources.Warnings)
	fallback := ""
	for _, name := range append([]string{""}, sources.CheckNames()...) {
		r, err := sources.Resolve(naming(name), true)
		switch {
		case err != nil:
			problems = append(problems, err.Error())
		case name == "" && r.Check != "":
			fallback = r.Check
		case r.HasCheck():
			exec, _ := r.Winners.Get("exec")
			build, _ := r.Winners.Get("build")
			setup, _ := r.Winners.Get("setup")
			checks = append(checks, configuredCheck{
				Setup:          text.Clip(r.Setup, maxCommandBytes),
				Name:           name,
				Default:        strings.EqualFold(name, fallback),
				Exec:           text.Clip(r.Exec, maxCommandBytes),
				Build:          text.Clip(r.Build, maxCommandBytes),
				Source:         exec.Source,
				FromRepository: exec.FromRepository || build.FromRepository || setup.FromRepository,
			})
		}
	}
	return checks, problems
}
