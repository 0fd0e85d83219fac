package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A call is one run of a command.
type call struct {
	streams
	// typed holds the words after "git culprit", and searches whether they run probes.
	typed    []string
	searches atomic.Bool
	// values holds what was typed for each flag.
	values     map[string][]string
	args, rest []string
	json       bool

	engine      *engine.Engine // nil until discover
	display     config.Config
	progress    *render.Progress
	writeFailed bool
}

func newCall(typed []string, std streams) *call {
	return &call{streams: std, typed: typed, values: map[string][]string{}}
}

// value returns the last value that was given for a flag, or "".
func (c *call) value(name string) string {
	if values := c.values[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// arg returns the one optional argument, or "".
func (c *call) arg() string { return append(slices.Concat(c.args, c.rest), "")[0] }

func (c *call) session() string { return c.value(sessionFlag.name) }

func (c *call) style(w io.Writer) render.Style { return render.StyleOf(w, c.display.Color) }

func (c *call) discover(ctx context.Context) error {
	if c.engine != nil {
		return nil
	}
	repo, err := git.Discover(ctx)
	if errors.Is(err, git.ErrNoRepository) {
		return advice.With(err, "run it in the repository to search, or use: git -C <path> culprit")
	} else if err != nil {
		return err
	}
	c.engine = engine.New(repo)
	return nil
}

func (c *call) isRevision(ctx context.Context, word string) bool {
	return c.discover(ctx) == nil && c.engine.IsRevision(ctx, word)
}

// isTerm reports whether an unknown command is a verdict in the session's own terms.
func (c *call) isTerm(ctx context.Context, word string, line commandLine) bool {
	session := ""
	for _, f := range line.flags {
		if id, ok := strings.CutPrefix(f, "--session="); ok {
			session = id
		}
	}
	return c.discover(ctx) == nil && c.engine.IsTerm(session, word)
}

// request finds the repository, and reads the flags and the configuration.
func (c *call) request(ctx context.Context) (engine.Request, error) {
	req, configErr, err := c.prepare(ctx)
	return req, errors.Join(err, configErr)
}

func (c *call) warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprint(c.err, c.style(c.err).Warning(warning))
	}
}

func (c *call) warnOf(err error) {
	if err != nil {
		c.warn(err.Error())
	}
}

func (c *call) prepare(ctx context.Context) (req engine.Request, configErr, err error) {
	if err := c.discover(ctx); err != nil {
		return req, nil, err
	}
	if values, given := c.values[sessionFlag.name]; given && values[len(values)-1] == "" {
		return req, nil, errors.New("--session needs an id, and got an empty one")
	}
	req.Session = c.session()
	for _, o := range config.Options {
		if values, given := c.values[o.Name]; given {
			a, err := config.Assign(o, values, c.engine.Place(), "--"+o.Name)
			if err != nil {
				return req, nil, err
			}
			req.Flags = append(req.Flags, a)
		}
	}
	req.Sources, configErr = c.engine.Sources(ctx)
	if configErr == nil {
		if r, err := req.Sources.Resolve(config.Given{}, false); err == nil {
			c.display = r.Config
		}
	}
	req.Flags.Apply(&c.display)
	c.warn(req.Sources.Warnings...)
	c.progress = render.NewProgress(c.err, c.style(c.err), c.display.Quiet, c.display.Verbose)
	if c.searches.Load() {
		c.progress.AwaitHeading()
	}
	c.engine.Observer = c.progress
	c.engine.Announce = func(line string) { fmt.Fprintln(c.err, line) }
	return req, configErr, nil
}

func (c *call) endProgress() {
	if c.progress != nil {
		c.progress.Close()
	}
}

// print writes to standard output.
func (c *call) print(s string) error {
	c.endProgress()
	if _, err := io.WriteString(c.out, s); err != nil {
		c.writeFailed = true
		return fmt.Errorf("write the result: %w", err)
	}
	return nil
}

func (c *call) printJSON(document any) error {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	c.json = false // There is never a second document.
	return c.print(out.String())
}

// report prints a document as JSON if that was asked for, and else the words.
func (c *call) report(document any, words string) error {
	if c.json {
		return c.printJSON(document)
	}
	return c.print(words)
}

// result prints what an engine's method returned.
func (c *call) result(r *result.Result, err error) error {
	if err != nil {
		return err
	}
	words := c.style(c.out).Result(r)
	if c.style(c.out).Width > 0 && !c.display.Quiet && len(r.Probes) > 0 && r.Status != state.Open {
		words = "\n" + words
	}
	return c.conclude(r, words)
}

func (c *call) conclude(r *result.Result, words string) error {
	err := c.report(r, words)
	if err == nil && (r.Status == state.Ambiguous || r.Status == state.Failed) {
		return errNoCulprit
	}
	return err
}

// inRepository opens the repository for an action that needs no request, and so still works with
// a broken configuration.
func inRepository(act action) action {
	return func(ctx context.Context, c *call) error {
		_, configErr, err := c.prepare(ctx)
		if c.warnOf(configErr); err != nil {
			return err
		}
		return act(ctx, c)
	}
}

// withRequest reads the flags and the configuration before an action.
func withRequest(act func(context.Context, *call, engine.Request) error) action {
	return func(ctx context.Context, c *call) error {
		req, err := c.request(ctx)
		if err != nil {
			return err
		}
		return act(ctx, c, req)
	}
}
