package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/ledger"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

// This file has the commands of a search by hand, which are those of git bisect.

func start(ctx context.Context, c *call) error {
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

func markCommands() []command {
	return []command{
		markCommand("good", "say that commits pass"),
		markCommand("bad", "say that commits fail"),
		markCommand("old", "say that commits are from before the change"),
		markCommand("new", "say that commits are from after the change"),
		markCommand("skip", "say that commits, or ranges, cannot be tested"),
	}
}

func markCommand(term, summary string) command {
	act := func(ctx context.Context, c *call) error { return mark(ctx, c, term) }
	return command{name: term, usage: "[<rev>...]", summary: summary, flags: sessionFlags(), maxArgs: -1, completes: "range", action: act}
}

// mark starts a session if there is none, and only then needs a sound configuration.
func mark(ctx context.Context, c *call, term string) error {
	req, configErr, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	revs := slices.Concat(c.args, c.rest)
	if len(revs) == 0 {
		revs, err = c.engine.Meant(ctx, c.session(), term)
	}
	var r *result.Result
	if err == nil {
		r, err = c.engine.Mark(ctx, c.session(), term, revs)
	}
	switch {
	case !errors.Is(err, engine.ErrNoSession):
		c.warnOf(configErr)
		return c.result(r, err)
	case configErr != nil:
		return configErr
	}
	return c.result(c.engine.StartWith(ctx, req, term, revs))
}

func undo(ctx context.Context, c *call) error {
	return c.result(c.engine.Undo(ctx, c.session(), c.arg()))
}

func next(ctx context.Context, c *call) error { return c.result(c.engine.Next(ctx, c.session())) }

func path(ctx context.Context, c *call) error {
	r, err := c.engine.Path(ctx, c.session())
	if err != nil {
		return err
	}
	return c.report(r, r.Next.Path+"\n")
}

// These have the names of two settings, so their values are kept apart from those.
var (
	onlyOldFlag = flag{name: "term-old", key: "only-old", usage: "print only the word for the state before the change"}
	onlyNewFlag = flag{name: "term-new", key: "only-new", usage: "print only the word for the state after the change"}
)

func terms(ctx context.Context, c *call) error {
	type document struct {
		Version int    `json:"version"`
		Old     string `json:"old"`
		New     string `json:"new"`
	}
	r, err := c.engine.Status(ctx, c.session())
	if err != nil {
		return err
	}
	before, after := ledger.Terms(&r.Settings)
	words := fmt.Sprintf("Your current terms are %s for the old state\nand %s for the new state.\n", before, after)
	switch wantsOld, wantsNew := c.value(onlyOldFlag.key) == "true", c.value(onlyNewFlag.key) == "true"; {
	case wantsOld && wantsNew:
		return errors.New("--term-old and --term-new cannot be used together")
	case wantsOld:
		words = before + "\n"
	case wantsNew:
		words = after + "\n"
	}
	return c.report(document{Version: result.Version, Old: before, New: after}, words)
}
