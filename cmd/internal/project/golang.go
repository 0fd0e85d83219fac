package project

import (
	"context"
	"debug/buildinfo"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// Go fetches each commit's modules by itself. What is left is a go.work that is not
// committed: package worktree turns it off, as it names today's code. Where the modules
// need it to find each other, a probe gets a go.work that names its own.
var golang = ecosystem{
	manifests: []string{"go.mod", "go.sum", "go.work"},
	programs:  regexp.MustCompile(`^(go|gofmt|gotestsum|golangci-lint|staticcheck)$`),
	build:     goBuild,
	shared:    goShared,
	survey:    surveyGo,
}

// goBuild asks a program which package it was built from.
func goBuild(dir, output string) string {
	info, err := buildinfo.ReadFile(filepath.Join(dir, output))
	if err != nil || !files.Exists(filepath.Join(dir, "go.mod")) || !strings.HasPrefix(info.Path, info.Main.Path) {
		return ""
	}
	return text.Quote("go", "build", "-o", output, "."+strings.TrimPrefix(info.Path, info.Main.Path))
}

// A goWorkspace is the user's go.work.
type goWorkspace struct {
	file, content string
	root          string
}

func surveyGo(ctx context.Context, s *survey) error {
	for _, dir := range s.upward() {
		if slices.Contains(s.tracked, path.Join(dir, "go.mod")) {
			s.plan.parts = append(s.plan.parts, goModule{root: s.root, dir: dir})
			break
		}
	}
	return surveyGoWork(ctx, s)
}

// A goModule is the user's module, in the folder dir of the checkout. On a commit from
// before there was one, Go would find the checkout's go.mod above the worktree, and tests
// would import today's code. Such a commit gets a copy instead.
type goModule struct{ root, dir string }

func (m goModule) provide(_ context.Context, p *probe) error {
	hasOwn := slices.ContainsFunc(files.FoldersAbove(path.Join(m.dir, "go.mod")), func(dir string) bool {
		return files.Occupied(filepath.Join(p.site.Dir, dir, "go.mod"))
	})
	if hasOwn || !files.IsFolder(filepath.Join(p.site.Dir, m.dir)) || !files.Reachable(p.site.Dir, path.Join(m.dir, "go.mod")) {
		return nil
	}
	p.borrow("it has no go.mod")
	for _, file := range []string{"go.mod", "go.sum"} {
		name := path.Join(m.dir, file)
		content := text.OfFile(filepath.Join(m.root, name))
		if content == "" || files.Occupied(filepath.Join(p.site.Dir, name)) {
			continue
		}
		p.copied = append(p.copied, name)
		if err := os.WriteFile(filepath.Join(p.site.Dir, name), []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (goModule) adapt(worktree.Site, *worktree.Command) {}

// UncachedGoTests returns the entry for the environment that makes go test run its tests
// again. env holds what is added to the environment so far.
func UncachedGoTests(env []string) string {
	flags := "GOFLAGS=" + usersGoFlags()
	for _, entry := range env {
		if strings.HasPrefix(entry, "GOFLAGS=") {
			flags = entry
		}
	}
	return flags + " -count=1"
}

// usersGoFlags asks Go, as the variable would hide what `go env -w` has stored.
var usersGoFlags = sync.OnceValue(func() string {
	ask := exec.Command("go", "env", "GOFLAGS")
	ask.Dir = os.TempDir()
	ask.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	flags, err := ask.Output()
	if err != nil {
		return os.Getenv("GOFLAGS")
	}
	return strings.TrimSpace(string(flags))
})

func surveyGoWork(ctx context.Context, s *survey) error {
	file := os.Getenv("GOWORK")
	if s.root == "" || file == "off" || s.plan.Check.SamePath {
		return nil
	}
	for dir := s.path(s.subdir); file == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if files.Exists(filepath.Join(dir, "go.work")) {
			file = filepath.Join(dir, "go.work")
		}
	}
	if name, inside := files.NameIn(s.root, file); inside {
		if tracked, err := s.tracks(ctx, name); tracked || err != nil {
			return err
		}
	}
	w := goWorkspace{file: file, content: text.OfFile(file), root: s.root}
	parsed, unreadable := modfile.ParseWork(file, []byte(w.content), nil)
	if unreadable == nil && len(parsed.Use)+len(parsed.Replace) > 1 && s.mayLend(file) {
		s.plan.parts = append(s.plan.parts, w)
		s.note("Probes get a go.work like your %s, with their own modules in it (--no-setup).", file)
	}
	return nil
}

func probeGoWork(site worktree.Site) string { return filepath.Join(site.Store, "go.work") }

func (w goWorkspace) provide(_ context.Context, p *probe) error {
	file := probeGoWork(p.site)
	if err := os.RemoveAll(file); err != nil {
		return err
	}
	theirs, err := modfile.ParseWork(w.file, []byte(w.content), nil)
	if err != nil {
		return err
	}
	ours := &modfile.WorkFile{Syntax: &modfile.FileSyntax{}}
	if theirs.Go != nil {
		err = ours.AddGoStmt(theirs.Go.Version)
	}
	if theirs.Toolchain != nil {
		err = errors.Join(err, ours.AddToolchainStmt(theirs.Toolchain.Name))
	}
	for _, setting := range theirs.Godebug {
		err = errors.Join(err, ours.AddGodebug(setting.Key, setting.Value))
	}
	locate := func(dir string) string {
		return inProbe(w.root, p.site, shell.Call{Dir: filepath.Dir(w.file)}.Resolve("", dir))
	}
	usesProbe := false
	for _, use := range theirs.Use {
		if dir := locate(use.Path); files.Exists(filepath.Join(dir, "go.mod")) {
			_, inside := files.NameIn(p.site.Dir, dir)
			usesProbe = usesProbe || inside
			ours.AddNewUse(dir, "")
		}
	}
	for _, r := range theirs.Replace {
		if r.New.Version == "" {
			r.New.Path = locate(r.New.Path)
		}
		err = errors.Join(err, ours.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
	}
	if err != nil || !usesProbe {
		return err
	}
	return errors.Join(
		os.MkdirAll(p.site.Store, 0o777),
		os.WriteFile(file, modfile.Format(ours.Syntax), 0o666),
		os.WriteFile(file+".sum", []byte(text.OfFile(w.file+".sum")), 0o666),
	)
}

func (w goWorkspace) adapt(site worktree.Site, c *worktree.Command) {
	committed := false
	for _, dir := range files.FoldersAbove(filepath.ToSlash(filepath.Join(c.Subdir, "go.work"))) {
		committed = committed || files.Exists(filepath.Join(site.Dir, dir, "go.work"))
	}
	if !committed && files.Exists(probeGoWork(site)) {
		c.Env = append(c.Env, "GOWORK="+probeGoWork(site))
	}
}
