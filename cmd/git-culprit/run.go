package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
)

func runCommand() command {
	return command{
		name: "run", usage: "[<good>..[<bad>]] [--] [<command>...]", summary: "search to the end, or go on with a search",
		flags: sessionFlags(optionFlags(config.Ends, config.Search)...), maxArgs: -1, completes: "range",
		action: func(ctx context.Context, c *call) error {
			for _, arg := range c.args {
				if err := c.addEnds("good", arg); err != nil {
					return err
				}
			}
			req, err := c.request(ctx)
			if err != nil {
				return err
			}
			req.Command = c.rest
			return c.result(c.engine.Run(ctx, req, 0))
		},
	}
}

// addEnds reads a range, or else a revision for the given end, into the flags.
func (c *call) addEnds(end, arg string) error {
	ends := map[string]string{end: arg}
	if good, bad, isRange := strings.Cut(arg, ".."); isRange {
		if strings.HasPrefix(bad, ".") || strings.Contains(bad, "..") {
			return advice.With(fmt.Errorf("%q is no range of the form <good>..<bad>", arg), "write it with two dots")
		}
		if ends = map[string]string{"good": good, "bad": bad}; bad == "" && c.value("bad") == "" {
			ends["bad"] = "HEAD"
		}
	} else if arg == "" {
		return fmt.Errorf("the %s end is empty", end)
	}
	if ends["bad"] != "" && c.value("bad") != "" {
		return fmt.Errorf("the bad end is given twice: %s and %s", c.value("bad"), ends["bad"])
	}
	for name, rev := range ends {
		if rev != "" {
			c.values[name] = append(c.values[name], rev)
		}
	}
	return nil
}
