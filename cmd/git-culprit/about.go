package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/engine"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/completions"
	"github.com/git-culprit/git-culprit/man"
)

// This file has the commands that tell about the program and its settings.

func help(_ context.Context, c *call) error {
	topic := c.arg()
	if page, ok := man.Text(topic, min(cmp.Or(c.style(c.out).Width, 80), 100)); ok {
		return c.print(page)
	}
	if cmd, ok := findCommand(topic); ok {
		return c.print(usage(cmd))
	}
	return advice.With(fmt.Errorf("no help on %q", topic), "the topics are: "+strings.Join(man.Topics(), ", "))
}

func completion(_ context.Context, c *call) error {
	script, ok := completions.Script(c.arg())
	if !ok {
		return fmt.Errorf("no completion for the shell %q; there is for %s", c.arg(), strings.Join(completions.Shells(), ", "))
	}
	return c.print(script)
}

// version is set by the linker in a release.
var version string

func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(version, info.Main.Version, "devel")
	}
	return cmp.Or(version, "devel")
}

func printVersion(_ context.Context, c *call) error {
	type document struct {
		Version int    `json:"version"`
		Release string `json:"release"`
	}
	return c.report(document{result.Version, release()}, "git-culprit version "+release()+"\n")
}

func showConfig(_ context.Context, c *call, req engine.Request) error {
	type setting struct {
		Name   string   `json:"name"`
		Values []string `json:"values"`
		Source string   `json:"source"`
	}
	type document struct {
		Version  int       `json:"version"`
		Settings []setting `json:"settings"`
		Checks   []string  `json:"checks"`
	}
	resolved, err := req.Sources.Resolve(req.Given, true)
	if err != nil {
		return err
	}
	doc := document{Version: result.Version, Checks: append([]string{}, req.Sources.CheckNames()...)}
	var rows [][]string
	for _, o := range config.Options {
		a, set := resolved.Winners.Get(o.Name)
		if !set {
			a.Source = "default"
		} else if o.Kind != config.List {
			a.Values = a.Values[len(a.Values)-1:]
		}
		doc.Settings = append(doc.Settings, setting{o.Name, append([]string{}, a.Values...), a.Source})
		rows = append(rows, []string{o.Name, text.Quote(a.Values...), a.Source})
	}
	words := render.Style{}.Table(rows)
	if len(doc.Checks) > 0 {
		words += "\nNamed checks: " + text.Line(strings.Join(doc.Checks, ", ")) + "\n"
	}
	return c.report(doc, words)
}
