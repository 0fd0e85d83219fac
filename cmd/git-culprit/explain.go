package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
)

// afterSearch returns a command that goes on from a culprit.
func afterSearch(name, summary string, act func(context.Context, *call, engine.Request) error) command {
	// These decide which commit is found, and that is over.
	searchOnly := []string{"explain", "find-fix", "first-parent", "path", "term-old", "term-new"}
	flags := slices.DeleteFunc(optionFlags(config.Search), func(f flag) bool { return slices.Contains(searchOnly, f.name) })
	return command{
		name: name, usage: "[<rev>]", summary: summary, flags: sessionFlags(flags...),
		maxArgs: 1, completes: "rev", searches: true, action: withRequest(act),
	}
}

func explain(ctx context.Context, c *call, req engine.Request) error {
	return c.result(c.engine.Explain(ctx, req, c.arg()))
}

// fix prints nothing but the patch on standard output.
func fix(ctx context.Context, c *call, req engine.Request) error {
	r, err := c.engine.Fix(ctx, req, c.arg())
	if err != nil {
		return err
	}
	c.endProgress()
	if c.engine.Place().Prefix != "" && r.Fix.Patch != "" {
		r.Hints = append(r.Hints, advice.TryShell("git apply leaves out what is not below the folder that it runs in, so use",
			`git culprit fix | git -C "$(git rev-parse --show-toplevel)" apply`))
	}
	if !c.json {
		fmt.Fprint(c.err, c.style(c.err).Cure(r))
	}
	if err := c.report(r, c.style(c.out).Patch(r.Fix.Patch)); err != nil || r.Fix.Patch != "" {
		return err
	}
	return errNoCulprit
}
