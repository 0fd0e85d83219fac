package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/report"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
)

var (
	formatFlag = flag{
		name: "format", arg: "format", choices: []string{"md", "html"},
		usage: "md, or html; the default is md, unless the file's name ends in .html",
	}
	fileFlag = flag{name: "output", short: "o", arg: "file", usage: "write to a file instead of standard output"}
)

func writeReport(ctx context.Context, c *call) error {
	type document struct {
		Version int    `json:"version"`
		Format  string `json:"format"`
		File    string `json:"file,omitempty"`
		Report  string `json:"report,omitempty"`
	}
	file := c.value(fileFlag.name)
	implied := "md"
	if slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(file))) {
		implied = "html"
	}
	format := strings.ToLower(cmp.Or(c.value(formatFlag.name), implied))
	write := map[string]func(*result.Timeline) (string, error){"md": report.Markdown, "html": report.HTML}[format]
	if write == nil {
		return fmt.Errorf("--format: %q is neither md nor html", format)
	}
	timeline, err := c.engine.Timeline(ctx, c.session())
	if err != nil {
		return err
	}
	page, err := write(timeline)
	if err != nil {
		return err
	}
	if file == "" || file == "-" {
		return c.report(document{Version: result.Version, Format: format, Report: page}, page)
	}
	file, err = c.engine.UserPath(file)
	if err == nil {
		err = os.WriteFile(file, []byte(page), 0o666)
	}
	if err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return c.report(document{Version: result.Version, Format: format, File: file}, "")
}
