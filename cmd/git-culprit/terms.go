package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

func termsCommand() command {
	type document struct {
		Version int    `json:"version"`
		Old     string `json:"old"`
		New     string `json:"new"`
	}
	// They have the names of two settings, so they are kept apart from those.
	onlyOld := flag{name: "term-old", key: "only-old", usage: "print only the word for the state before the change"}
	onlyNew := flag{name: "term-new", key: "only-new", usage: "print only the word for the state after the change"}
	return command{
		name: "terms", summary: "print the session's words for the two states", flags: sessionFlags(onlyOld, onlyNew),
		action: inRepository(func(ctx context.Context, c *call) error {
			r, err := c.engine.Status(ctx, c.session())
			if err != nil {
				return err
			}
			before, after := ledger.Terms(&r.Settings)
			wantsOld := c.value(onlyOld.key) == "true"
			wantsNew := c.value(onlyNew.key) == "true"
			words := fmt.Sprintf(
				"Your current terms are %s for the old state\nand %s for the new state.\n",
				before,
				after,
			)
			switch {
			case wantsOld && wantsNew:
				return errors.New("--term-old and --term-new cannot be used together")
			case wantsOld:
				words = before + "\n"
			case wantsNew:
				words = after + "\n"
			}
			return c.report(document{Version: result.Version, Old: before, New: after}, words)
		}),
	}
}
