package engine

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const maxPatchSize = 256 << 20

// A cargo is what a session is to carry into its probes, checked but not yet taken.
type cargo struct {
	root string
	// copied were asked for, and named are the untracked files in the command.
	copied, named []string
	// from holds the checkout of each named file. A user who stands in a probe
	// worktree may have written one there.
	from map[string]string
	// scripts holds the command's own, as a commit has them, or nil for those to
	// take from the checkout.
	scripts map[string]*git.File
	patches []worktree.Patch
}

func (e *Engine) cargo(ctx context.Context, s *state.Session) (*cargo, error) {
	t := &s.Settings
	c := &cargo{root: e.checkout(s), copied: t.Copy, from: map[string]string{}, scripts: map[string]*git.File{}}
	for _, name := range slices.Concat(t.Copy, t.Link) {
		if _, err := os.Stat(filepath.Join(c.root, name)); err != nil {
			return nil, fmt.Errorf("cannot bring %s into probes: %w", name, errors.Unwrap(err))
		}
		for _, link := range t.Link {
			if within(s.Subdir, link) {
				return nil, hint.With(fmt.Errorf("--link %s would have the check run in your own checkout", link), "use --copy, or link only what the check needs")
			}
			if within(name, link) && (name != link || slices.Contains(t.Copy, name)) {
				return nil, fmt.Errorf("cannot bring %s into probes: --link %s covers it already", name, link)
			}
		}
	}
	// A revision means what it meant at first, for as long as the same ones are given.
	taken := s.Carried.Patches
	same := slices.EqualFunc(t.Patch, taken, func(name string, p state.Patch) bool { return name == p.Name || p.Commit == "" })
	for i, name := range t.Patch {
		var patch worktree.Patch
		var err error
		if same && taken[i].Commit != "" {
			patch, err = e.storedPatch(s, taken[i])
		} else {
			patch, err = e.readPatch(ctx, name)
		}
		if err != nil {
			return nil, fmt.Errorf("--patch %s: %w", name, err)
		}
		c.patches = append(c.patches, patch)
	}
	return c, e.findNamedFiles(ctx, s, c)
}

func within(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

func (e *Engine) storedPatch(s *state.Session, p state.Patch) (worktree.Patch, error) {
	diff, err := os.ReadFile(filepath.Join(e.store.FilesDir(s.ID), p.File))
	return worktree.Patch{Name: p.Name, Commit: p.Commit, Diff: diff}, err
}

func (e *Engine) readPatch(ctx context.Context, name string) (worktree.Patch, error) {
	if filepath.IsAbs(name) {
		data, err := text.ReadFile(name, maxPatchSize)
		if err != nil {
			return worktree.Patch{}, err
		}
		// Git ends hunk headers with a bare newline, so a CR there is an editor's.
		diff := text.Decode(data)
		if _, rest, _ := strings.Cut(diff, "\n@@ "); strings.Index(rest, "\r\n") == strings.Index(rest, "\n")-1 {
			diff = strings.ReplaceAll(diff, "\r\n", "\n")
		}
		if !strings.HasSuffix(diff, "\n") {
			diff += "\n"
		}
		return worktree.Patch{Name: filepath.Base(name), Diff: []byte(diff)}, e.repo.CheckPatch(ctx, diff)
	}
	commit, err := e.resolve(ctx, name)
	if err != nil {
		return worktree.Patch{}, hint.With(err, "--patch takes a commit, or a file with a diff")
	}
	parent, err := e.repo.Resolve(ctx, commit+"^")
	if err != nil {
		return worktree.Patch{}, errors.New("that commit has no parent to compare it with")
	}
	diff, err := e.repo.Diff(ctx, parent, commit)
	if err == nil && len(diff) == 0 {
		err = errors.New("that commit changes nothing")
	}
	return worktree.Patch{Name: name, Commit: commit, Diff: diff}, err
}

// findNamedFiles looks through the check and the build for files that probes would
// lack: untracked ones, and scripts that old commits do not have yet.
func (e *Engine) findNamedFiles(ctx context.Context, s *state.Session, c *cargo) error {
	t := &s.Settings
	var names, scripts []string
	for _, w := range slices.Concat(commandWords(t.Command), scriptWords(t.Exec), scriptWords(t.Build)) {
		arg, _, _ := strings.Cut(w.text, "::") // as pytest names a test
		if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			arg = value
		}
		// A cd may have been in a subshell, or on a branch that is not taken.
		name := path.Join(s.Subdir, w.dir, arg)
		if plain := path.Join(s.Subdir, arg); !hasSource(c.root, name) && hasSource(c.root, plain) {
			name = plain
		}
		if arg == "" || filepath.IsAbs(arg) || worktree.CheckPath(name) != nil ||
			slices.ContainsFunc(slices.Concat(t.Copy, t.Link), func(dir string) bool { return within(name, dir) }) {
			continue
		}
		names = append(names, name)
		if w.runs && (strings.ContainsAny(arg, "./") || hasSource(c.root, name)) {
			scripts = append(scripts, name)
		}
	}
	roots := []string{c.root}
	if e.owner != "" {
		roots = append(roots, e.repo.Root)
	}
	for _, root := range roots {
		untracked, err := e.untrackedSources(ctx, root, names)
		if err != nil {
			return err
		}
		for _, name := range untracked {
			// What is in a probe worktree may also be a copy from earlier.
			if c.from[name] == "" {
				c.named, c.from[name] = append(c.named, name), root
			}
		}
	}
	for _, name := range scripts {
		if !slices.Contains(c.named, name) {
			if err := e.findScript(ctx, s, c, name, hasSource(c.root, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func hasSource(root, name string) bool { return root != "" && isSource(filepath.Join(root, name)) }

// untrackedSources picks the names that are such files in the checkout at root.
func (e *Engine) untrackedSources(ctx context.Context, root string, names []string) (_ []string, err error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !hasSource(root, name) })
	repo := e.repo
	if len(names) > 0 && root != repo.Root {
		if repo, err = git.Open(ctx, root); err != nil {
			return nil, err
		}
	}
	return repo.Untracked(ctx, names)
}

// findScript supplies a tracked script, unless the range deletes it, as that may be
// the very bug.
func (e *Engine) findScript(ctx context.Context, s *state.Session, c *cargo, name string, present bool) error {
	inNew, err := e.repo.File(ctx, s.New.Commit, name)
	switch {
	case err != nil || inNew != nil && compiled(inNew.Content):
		return err
	case inNew != nil && present:
		c.scripts[name] = nil
	case inNew != nil:
		c.scripts[name] = inNew
	case present && len(s.Old) > 0:
		inOld, err := e.repo.File(ctx, s.Old[0].Commit, name)
		if err != nil || inOld != nil {
			return err
		}
		inHead, err := e.repo.File(ctx, "HEAD", name)
		if err == nil && inHead != nil {
			c.scripts[name] = nil
		}
	}
	return nil
}

// isSource reports that a path is a regular file, and not a compiled program. One
// of those would bring today's code into every probe.
func isSource(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	return !compiled(head) && !slices.Contains([]string{".jar", ".pyc"}, path.Ext(name))
}

func compiled(head []byte) bool {
	return slices.ContainsFunc([]string{
		"\x7fELF", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\x00asm", "!<arch>", "MZ\x90", "MZx",
	}, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

// editedSince returns a file that the session has a copy of, and that is different
// in the checkout by now, or "".
func (e *Engine) editedSince(s *state.Session) (edited string) {
	root, copies := e.checkout(s), os.DirFS(filepath.Join(e.store.FilesDir(s.ID), s.Carried.Dir))
	for _, name := range s.Carried.Copy {
		_ = fs.WalkDir(copies, name, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && differs(copies, os.DirFS(root), name) {
				edited = name
				return fs.SkipAll
			}
			return nil
		})
	}
	return edited
}

// differs reports that a file is in both folders, and not the same there.
func differs(a, b fs.FS, name string) bool {
	one, errOne := fs.Stat(a, name)
	two, errTwo := fs.Stat(b, name)
	switch {
	case errOne != nil || errTwo != nil || !two.Mode().IsRegular():
		return false
	case one.Size() != two.Size() || one.Mode().Perm() != two.Mode().Perm():
		return true
	case one.ModTime().Equal(two.ModTime()):
		return false
	}
	first, _ := fs.ReadFile(a, name)
	second, _ := fs.ReadFile(b, name)
	return !bytes.Equal(first, second)
}

// stow takes a cargo into the session's own folder, so that later edits in the
// checkout do not change the search. What the stored session uses stays whole.
func (d *driver) stow(c *cargo) error {
	carried := state.Carried{Copy: slices.Concat(c.copied, c.named)}
	if len(carried.Copy)+len(c.scripts)+len(c.patches) == 0 {
		d.s.Carried = carried
		return nil
	}
	carried.Dir = rand.Text()[:8]
	files := d.store.FilesDir(d.s.ID)
	dir := filepath.Join(files, carried.Dir)
	err := os.MkdirAll(dir, 0o777)
	for _, name := range carried.Copy {
		err = errors.Join(err, worktree.Snapshot(filepath.Join(cmp.Or(c.from[name], c.root), name), dir, name))
	}
	for name, file := range c.scripts {
		carried.Supply = append(carried.Supply, name)
		if to := filepath.Join(dir, name); file == nil {
			err = errors.Join(err, worktree.Snapshot(filepath.Join(c.root, name), dir, name))
		} else {
			mode := map[bool]os.FileMode{false: 0o666, true: 0o777}[file.Executable]
			err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777), os.WriteFile(to, file.Content, mode))
		}
	}
	slices.Sort(carried.Supply)
	for i, p := range c.patches {
		file := carried.Dir + "-" + strconv.Itoa(i) + ".patch"
		carried.Patches = append(carried.Patches, state.Patch{Name: p.Name, Commit: p.Commit, File: file})
		err = errors.Join(err, os.WriteFile(filepath.Join(files, file), p.Diff, 0o666))
	}
	if err != nil {
		return fmt.Errorf("take files for the probes: %w", err)
	}
	if d.s.Carried = carried; len(c.named) > 0 {
		d.note("Carrying the untracked %s into each probe.", strings.Join(c.named, ", "))
	}
	return nil
}
