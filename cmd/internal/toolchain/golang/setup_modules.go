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
	// own holds the places in which a commit's own would count.
	own []string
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
	for _, dir := range s.Upward() {
		w.own = append(w.own, path.Join(dir, "go.work"))
	}
	parsed, unreadable := modfile.ParseWork(file, []byte(w.content), nil)
	if unreadable == nil && len(parsed.Use)+len(parsed.Replace) > 1 && s.MayLend(file) {
		s.Parts = append(s.Parts, w)
		s.Note("Probes get a go.work like your %s, with their own modules in it (--no-setup).", file)
	}
	return nil
}

func probeGoWork(site worktree.Site) string { return filepath.Join(site.Store, "go.work") }

func (w goWorkspace) Provide(ctx context.Context, p toolchain.Probe) error {
	file := probeGoWork(p.Site())
	if err := os.RemoveAll(file); err != nil {
		return err
	}
	// One that is not tracked is a copy of the user's, whose paths may lead nowhere from here.
	if committed, err := p.Site().Tracked(ctx, toolchain.Literally(w.own...)...); len(committed) > 0 || err != nil {
		return err
	}
	work, err := modfile.ParseWork(w.file, []byte(w.content), nil)
	if err != nil {
		return err
	}
	locate := func(dir string) string {
		return toolchain.InProbe(w.root, p.Site(), shell.Call{Dir: filepath.Dir(w.file)}.Resolve("", dir))
	}
	usesProbe := false
	var uses []*modfile.Use
	for _, use := range work.Use {
		if dir := locate(use.Path); files.Exists(filepath.Join(dir, "go.mod")) {
			_, inside := files.NameIn(p.Site().Dir, dir)
			usesProbe = usesProbe || inside
			uses = append(uses, &modfile.Use{Path: dir})
		}
	}
	work.SetUse(uses)
	for _, r := range work.Replace {
		if modfile.IsDirectoryPath(r.New.Path) {
			err = errors.Join(err, work.AddReplace(r.Old.Path, r.Old.Version, locate(r.New.Path), ""))
		}
	}
	work.Cleanup()
	if err != nil || !usesProbe {
		return err
	}
	return errors.Join(
		os.MkdirAll(p.Site().Store, 0o777),
		os.WriteFile(file, modfile.Format(work.Syntax), 0o666),
		os.WriteFile(file+".sum", []byte(text.OfFile(w.file+".sum")), 0o666),
	)
}

func (goWorkspace) Adapt(site worktree.Site, c *worktree.Command) {
	if files.Exists(probeGoWork(site)) {
		c.Env = append(c.Env, "GOWORK="+probeGoWork(site))
	}
}
