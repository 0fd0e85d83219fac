// Package golang holds all that we know of Go.
package golang

import (
	"context"
	"debug/buildinfo"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// Setup has little to do, as Go fetches each commit's modules by itself. What is left is a
// go.work that is not committed. It is turned off, as it names today's code. Where the modules
// need it to find each other, a probe gets a go.work that names its own.
var Setup = toolchain.Setup{
	Programs:  shell.Named("go", "gofmt", "gotestsum", "golangci-lint", "staticcheck"),
	Manifests: []string{"go.mod", "go.sum", "go.work"},
	Survey:    survey,
	Shared:    sharedFolders,
	Fence:     fence,
	Build:     buildFor,
	Packages:  &packages,
}

// generatedMark is the line by which Go's tools know a generated file.
var generatedMark = regexp.MustCompile(`(?m)^// Code generated .* DO NOT EDIT\.$`)

func buildFor(s *toolchain.Survey, dir, output string) string {
	if s.Text(path.Join(dir, "go.mod")) == "" {
		return ""
	}
	file := s.Path(path.Join(dir, output))
	if path.Ext(output) == ".go" && generatedMark.MatchString(text.OfFile(file)) && hasDirective(s, dir) {
		return "go generate ./..."
	}
	// A program knows which package it was built from, and how.
	info, err := buildinfo.ReadFile(file)
	if err != nil || !strings.HasPrefix(info.Path, info.Main.Path) {
		return ""
	}
	words := []string{"go", "build"}
	name, isTest := strings.CutSuffix(strings.TrimPrefix(info.Path, info.Main.Path), ".test")
	if isTest {
		words = []string{"go", "test", "-c"}
	}
	for _, setting := range info.Settings {
		if slices.Contains([]string{"-tags", "-race", "-gcflags", "-ldflags"}, setting.Key) {
			words = append(words, setting.Key+"="+setting.Value)
		}
	}
	return text.Quote(append(words, "-o", output, "."+name)...)
}

// hasDirective reports that go generate has something to do in the module at dir.
func hasDirective(s *toolchain.Survey, dir string) bool {
	names, _ := s.Repo.Tracked(context.Background(), path.Join(dir, "*.go")) // Without them, no build is offered.
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains("\n"+s.Text(name), "\n//go:generate ") })
}

// fence keeps Go from using a go.work outside top.
func fence(top, dir string) []string {
	chosen := os.Getenv("GOWORK")
	work := workFileAbove(dir)
	_, inside := files.NameIn(top, work)
	switch {
	case chosen == "off":
	case work != "" && !inside:
		return []string{"GOWORK=off"}
	case chosen != "":
		return []string{"GOWORK="}
	}
	return nil
}

func workFileAbove(dir string) string {
	for ; !files.Exists(filepath.Join(dir, "go.work")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return filepath.Join(dir, "go.work")
}

// installsOwn matches a `go install` of the project's own packages, which has no version.
var installsOwn = regexp.MustCompile(`^go install( [^@]*)?$`)

// sharedFolders keeps `go install` from replacing the user's program with an old commit's. Other
// checks keep their GOBIN, as they may look there for tools. The caches are keyed by
// content, and safe to share.
func sharedFolders(s *toolchain.Survey) []toolchain.SharedFolder {
	if !s.MayCall(installsOwn) {
		return nil
	}
	return []toolchain.SharedFolder{{What: "folder for go install", Variable: "GOBIN", Name: toolchain.OwnDir + "/bin", Bin: toolchain.OwnDir + "/bin"}}
}
