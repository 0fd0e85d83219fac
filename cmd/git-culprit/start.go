package main

import (
	"context"
	"os"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
)

func startCommand() command {
	return command{
		name:      "start",
		usage:     "[<bad> [<good>...]] [-- <pathspec>...]",
		summary:   "open a session, to search by hand or to run later",
		flags:     reportFlags(optionFlags(config.Ends, config.Search)...),
		maxArgs:   -1,
		completes: "range",
		action: func(ctx context.Context, c *call) error {
			for i, arg := range c.args {
				// As in git bisect, the pathspecs may do without "--".
				if c.rest == nil && c.isPathspec(ctx, arg) {
					c.rest = c.args[i:]
					break
				}
				end := "good"
				if c.value("bad") == "" {
					end = "bad"
				}
				if err := c.addEnds(end, arg); err != nil {
					return err
				}
			}
			if len(c.rest) > 0 {
				c.values["path"] = append(c.values["path"], c.rest...)
			}
			req, err := c.request(ctx)
			if err != nil {
				return err
			}
			return c.result(c.engine.Start(ctx, req))
		},
	}
}

// isPathspec reports whether a word is no revision, and names files. Git takes every
// other word for a path too, and so a misspelled revision goes unnoticed.
func (c *call) isPathspec(ctx context.Context, word string) bool {
	if c.discover(ctx) != nil || word == "" {
		return false
	}
	path, err := c.engine.Place().Abs(word)
	if err == nil {
		_, err = os.Lstat(path)
	}
	isPattern := strings.ContainsAny(word, "*?[") || strings.HasPrefix(word, ":")
	// These belong to revisions, such as main^{/fix.*} and :/fix.
	isPattern = isPattern && !strings.Contains(word, "{") && !strings.HasPrefix(word, ":/")
	return (err == nil || isPattern) && !c.isRevision(ctx, word)
}
