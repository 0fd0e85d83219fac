package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

func runCommand() command {
	return command{
		name: "run", usage: "[<good>..[<bad>]] [--] [<command>...]", summary: "search to the end, or go on with a search",
		flags: sessionFlags(optionFlags(config.Ends, config.Search)...), maxArgs: -1, searches: true, completes: "range",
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
			req.Command = checkWords(c.rest)
			return c.result(c.engine.Run(ctx, req, 0))
		},
	}
}

func step(ctx context.Context, c *call, req engine.Request) error {
	return c.result(c.engine.Step(ctx, req))
}

func stop(ctx context.Context, c *call) error {
	r, err := c.engine.Stop(ctx, c.session())
	if err != nil {
		return err
	}
	return c.report(r, c.style(c.out).Result(r))
}

// assignment matches the start of a word that sets a variable for a command.
var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// checkWords returns the check as it was given, or as one line for the shell if it begins
// with something that only a shell can run, as in "TZ=UTC make test".
func checkWords(words []string) []string {
	builtins := []string{"eval", "exec", "command", "exit", "."}
	if len(words) < 2 || !assignment.MatchString(words[0]) && !slices.Contains(builtins, words[0]) {
		return words
	}
	var line []string
	for len(words) > 0 && assignment.MatchString(words[0]) {
		name, value, _ := strings.Cut(words[0], "=")
		line = append(line, name+"="+text.Quote(value))
		words = words[1:]
	}
	return []string{strings.Join(append(line, text.Quote(words...)), " ")}
}

// addEnds reads a range, or else a revision for the given end, into the flags.
func (c *call) addEnds(end, arg string) error {
	ends := map[string]string{end: arg}
	if good, bad, isRange := strings.Cut(arg, ".."); isRange {
		if strings.HasPrefix(bad, ".") || strings.Contains(bad, "..") {
			return advice.With(fmt.Errorf("%q is no range of the form <good>..<bad>", arg), "write it with two dots")
		}
		ends = map[string]string{"good": good, "bad": bad}
		if bad == "" && c.value("bad") == "" {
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
		fmt.Fprint(c.err, c.style(c.err).Cure(r.Fix), c.style(c.err).Hints(r.Hints))
	}
	if err := c.report(r, c.style(c.out).Patch(r.Fix.Patch)); err != nil || r.Fix.Patch != "" {
		return err
	}
	return errNoCulprit
}
