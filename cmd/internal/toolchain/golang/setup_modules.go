package golang

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A goWorkspace is the user's go.work.
type goWorkspace struct {
	file, content string
	root          string
}

func survey(ctx context.Context, s *toolchain.Survey) error {
	for _, dir := range s.Folders() {
		if slices.Contains(s.Tracked, path.Join(dir, "go.mod")) {
			s.Parts = append(s.Parts, goModule{root: s.Root, dir: dir})
			break
		}
	}
	return surveyGoWork(ctx, s)
}

// A goModule is the user's module, in the folder dir of the checkout. On a commit from
// before there was one, Go would find the checkout's go.mod above the worktree, and tests
// would import today's code. Such a commit gets a copy instead.
type goModule struct{ root, dir string }

func (m goModule) Provide(ctx context.Context, p toolchain.Probe) error {
	hasOwn := slices.ContainsFunc(files.FoldersAbove(path.Join(m.dir, "go.mod")), func(dir string) bool {
		return files.Occupied(filepath.Join(p.Site().Dir, dir, "go.mod"))
	})
	if hasOwn {
		return installPinned(ctx, p, m.dir)
	}
	if !files.IsFolder(filepath.Join(p.Site().Dir, m.dir)) || !files.Reachable(p.Site().Dir, path.Join(m.dir, "go.mod")) {
		return nil
	}
	p.Borrow("it has no go.mod")
	for _, name := range []string{path.Join(m.dir, "go.mod"), path.Join(m.dir, "go.sum")} {
		if content := text.OfFile(filepath.Join(m.root, name)); content != "" {
			if err := p.Write(name, content); err != nil {
				return err
			}
		}
	}
	return nil
}

func (goModule) Adapt(worktree.Site, *worktree.Command) {}

func surveyGoWork(ctx context.Context, s *toolchain.Survey) error {
	file := os.Getenv("GOWORK")
	if s.Root == "" || file == "off" || s.Check.SamePath {
		return nil
	}
	file = cmp.Or(file, workFileAbove(s.Path(s.Subdir)))
	if name, inside := files.NameIn(s.Root, file); inside {
		if tracked, err := s.Tracks(ctx, name); tracked || err != nil {
			return err
		}
	}
	w := goWorkspace{file: file, content: text.OfFile(file), root: s.Root}
	parsed, unreadable := modfile.ParseWork(file, []byte(w.content), nil)
	if unreadable == nil && len(parsed.Use)+len(parsed.Replace) > 1 && s.MayLend(file) {
		s.Parts = append(s.Parts, w)
		s.Note("Probes get a go.work like your %s, with their own modules in it (--no-setup).", file)
	}
	return nil
}

func probeGoWork(site worktree.Site) string { return filepath.Join(site.Store, "go.work") }

func (w goWorkspace) Provide(_ context.Context, p toolchain.Probe) error {
	file := probeGoWork(p.Site())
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
		return toolchain.InProbe(w.root, p.Site(), shell.Call{Dir: filepath.Dir(w.file)}.Resolve("", dir))
	}
	usesProbe := false
	for _, use := range theirs.Use {
		if dir := locate(use.Path); files.Exists(filepath.Join(dir, "go.mod")) {
			_, inside := files.NameIn(p.Site().Dir, dir)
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
		os.MkdirAll(p.Site().Store, 0o777),
		os.WriteFile(file, modfile.Format(ours.Syntax), 0o666),
		os.WriteFile(file+".sum", []byte(text.OfFile(w.file+".sum")), 0o666),
	)
}

func (w goWorkspace) Adapt(site worktree.Site, c *worktree.Command) {
	committed := false
	for _, dir := range files.FoldersAbove(filepath.ToSlash(filepath.Join(c.Subdir, "go.work"))) {
		committed = committed || files.Exists(filepath.Join(site.Dir, dir, "go.work"))
	}
	if !committed && files.Exists(probeGoWork(site)) {
		c.Env = append(c.Env, "GOWORK="+probeGoWork(site))
	}
}
