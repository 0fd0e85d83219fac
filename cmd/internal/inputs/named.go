package inputs

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/places"
	"github.com/git-culprit/git-culprit/cmd/internal/project"
	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// findNamedFiles looks through the check and the build for files that probes would
// lack: untracked ones, and scripts that old commits do not have yet.
func (c *Captured) findNamedFiles(ctx context.Context) error {
	names, scripts := c.pathsInCommands()
	roots := []string{c.root}
	if worktree.Owner(c.repo) != "" {
		roots = append(roots, c.repo.Root)
	}
	for _, root := range roots {
		untracked, err := untrackedSources(ctx, c.repo, root, names)
		if err != nil {
			return err
		}
		for _, name := range untracked {
			// What is in a probe worktree may also be a copy from earlier.
			if c.from[name] == "" {
				c.Named = append(c.Named, name)
				c.from[name] = root
			}
		}
	}
	if err := c.followNamedFiles(ctx); err != nil {
		return err
	}
	for _, name := range scripts {
		if slices.Contains(c.Named, name) {
			continue
		}
		if err := c.findScript(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// maxFollowed is the size past which a file that a reproducer names is left to the reference to find.
const maxFollowed = 16 << 20

// fileWord matches what may be the path of a file with an extension.
var fileWord = regexp.MustCompile(`[\pL\pN_./+-]*[\pL\pN_]\.\pL\w*`)

// followNamedFiles adds the untracked files that the named ones name in turn. A reproducer's
// input is as much a part of the check as the reproducer.
func (c *Captured) followNamedFiles(ctx context.Context) error {
	for i := 0; i < len(c.Named); i++ {
		root := c.from[c.Named[i]]
		var names []string
		for _, word := range fileWord.FindAllString(text.OfFile(filepath.Join(root, c.Named[i])), -1) {
			names = append(names, path.Join(c.session.Subdir, word), path.Join(path.Dir(c.Named[i]), word))
		}
		names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
			info, missing := os.Lstat(filepath.Join(root, name))
			isSmallFile := missing == nil && info.Mode().IsRegular() && info.Size() <= maxFollowed
			return !isSmallFile || worktree.CheckPath(name) != nil || c.from[name] != "" || Covers(&c.session.Settings, name)
		})
		untracked, err := untrackedSources(ctx, c.repo, root, names)
		if err != nil {
			return err
		}
		for _, name := range untracked {
			c.Named = append(c.Named, name)
			c.from[name] = root
		}
	}
	return nil
}

// pathsInCommands returns the words that may be paths in the checkout, and those of
// them that are run.
func (c *Captured) pathsInCommands() (names, scripts []string) {
	t, subdir := &c.session.Settings, c.session.Subdir
	calls := slices.Concat(
		shell.InWords(t.Command, "."), shell.InScript(t.Exec, "."), shell.InScript(t.Build, "."), shell.InScript(t.Setup, "."),
	)
	for _, call := range all.Reader("").Unwrap(calls) {
		for i, word := range slices.Concat(call.Words, call.Reads) {
			arg, _, _ := strings.Cut(word, "::") // A test's name may follow its file.
			if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
				arg = value
			}
			// A cd may have been on a branch that is not taken.
			name := path.Join(subdir, filepath.ToSlash(call.Dir), arg)
			if plain := path.Join(subdir, arg); !hasSource(c.root, name) && hasSource(c.root, plain) {
				name = plain
			}
			inFull, isInside := files.NameIn(c.root, arg)
			if isInside {
				name = inFull
			}
			inCheckout := arg != "" && (isInside || !filepath.IsAbs(arg)) && worktree.CheckPath(name) == nil
			if !inCheckout || Covers(t, name) || slices.Contains(scripts, name) {
				continue
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			if i == 0 && (strings.ContainsAny(arg, "./") || hasSource(c.root, name)) {
				scripts = append(scripts, name)
			}
		}
	}
	return names, scripts
}

// untrackedSources picks the names that are such files in the checkout at root.
func untrackedSources(ctx context.Context, repo *git.Repo, root string, names []string) ([]string, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !hasSource(root, name) })
	if len(names) == 0 || root == repo.Root {
		return repo.Untracked(ctx, names)
	}
	other, err := git.Open(ctx, root)
	if err != nil {
		return nil, err
	}
	return other.Untracked(ctx, names)
}

// findScript supplies a tracked script, unless the range deletes it, as that may be
// the very bug.
func (c *Captured) findScript(ctx context.Context, name string) error {
	s, inCheckout := c.session, hasSource(c.root, name)
	inNew, err := c.repo.File(ctx, s.New.Commit, name)
	switch {
	case err != nil || inNew != nil && files.Compiled(inNew.Content):
		return err
	case inNew != nil && inCheckout:
		c.scripts[name] = nil
	case inNew != nil:
		c.scripts[name] = inNew
	case inCheckout && len(s.Old) > 0:
		inOld, err := c.repo.File(ctx, s.Old[0].Commit, name)
		if err != nil || inOld != nil {
			return err
		}
		inHead, err := c.repo.File(ctx, "HEAD", name)
		if err == nil && inHead != nil {
			c.scripts[name] = nil
		}
	}
	return nil
}

// hasSource reports that a checkout has a regular file of that name, which is no
// compiled program. One of those would bring today's code into every probe.
func hasSource(root, name string) bool {
	if root == "" {
		return false
	}
	name = filepath.Join(root, name)
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular() && !project.IsCompiled(name)
}

// Paths returns those in the checkout that a session's check or build may be given, and those that it may run.
func Paths(repo *git.Repo, s *state.Session) (names, programs []string) {
	c := Captured{session: s, root: places.Checkout(repo, s)}
	return c.pathsInCommands()
}
