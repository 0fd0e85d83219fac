package main

import (
	"context"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/render"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

func configCommand() command {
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
	return command{
		name: "config", summary: "show each setting in force, and where it came from",
		flags: reportFlags(optionFlags(config.Ends, config.Search)...),
		action: func(ctx context.Context, c *call) error {
			req, err := c.request(ctx)
			if err != nil {
				return err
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
		},
	}
}
