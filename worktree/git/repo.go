package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// ErrNoRepository is returned for a folder that is in no repository.
var ErrNoRepository = errors.New("not a git repository")

// A Database is a repository's objects, refs and settings: all that git can tell without its folders.
type Database struct {
	git runner
	// isByLine is set by [Database.ByLine].
	isByLine bool
}

// ByLine returns the database whose Diff and Patched deal in hunks without context. Those part at every
// line that stays, and fit only the commit that they were cut from.
func (db Database) ByLine() Database {
	db.isByLine = true
	return db
}

// A Repo is a repository as seen from one folder. All its paths are absolute.
type Repo struct {
	Database
	// CommonDir is shared by all worktrees, and GitDir belongs to this one.
	CommonDir, GitDir string
	// Root is the top of the checkout. It is empty in a bare repository.
	Root string
	// Prefix leads from Root to the user's folder, with slashes. It is empty at
	// the top.
	Prefix string

	userEnv []string
}

// Discover finds the repository of the current folder as git would, minding
// what aliases and hooks pass on in the environment.
func Discover(ctx context.Context) (*Repo, error) {
	repo, err := find(ctx, "", true)
	// An alias that starts with ! runs at the top, and names the user's folder.
	prefix := os.Getenv("GIT_PREFIX")
	isAtTop := err == nil && repo.Root != "" && repo.Prefix == ""
	if isAtTop && filepath.IsLocal(prefix) && files.IsFolder(filepath.Join(repo.Root, prefix)) {
		repo.Prefix = strings.TrimSuffix(prefix, "/")
	}
	return repo, err
}

// Open finds the repository of dir, whatever repository the environment names.
func Open(ctx context.Context, dir string) (*Repo, error) { return open(ctx, dir) }

// OpenNamed is [Open] for a folder that was named as the repository. Under
// safe.bareRepository=explicit that counts as explicit, unless the folder lies in
// another repository: a clone could have brought it, which the setting guards against.
func OpenNamed(ctx context.Context, dir string) (*Repo, error) {
	repo, err := Open(ctx, dir)
	if !errors.Is(err, ErrImplicitBare) {
		return repo, err
	}
	resolved, linkErr := filepath.EvalSymlinks(dir)
	if linkErr != nil {
		return nil, linkErr
	}
	if _, outerErr := Open(ctx, filepath.Dir(resolved)); !errors.Is(outerErr, ErrNoRepository) {
		return nil, err
	}
	return OpenGitDir(ctx, dir)
}

// OpenGitDir opens the repository that has this git folder, as `git --git-dir` does,
// and sees no checkout. It gets past safe.bareRepository, so the folder must be one that
// the user chose: a bare repository can come inside a clone, with hostile settings.
func OpenGitDir(ctx context.Context, gitDir string) (*Repo, error) {
	return open(ctx, gitDir, "--git-dir=.", "--bare")
}

func open(ctx context.Context, dir string, options ...string) (*Repo, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoRepository, err)
	}
	return find(ctx, dir, false, options...)
}

// newRepo returns a Repo that has its environments and no paths yet.
func newRepo(ctx context.Context, probe runner) (*Repo, error) {
	var env []string
	var beside errgroup.Group
	beside.Go(func() (err error) {
		env, err = detachedEnviron(ctx, probe)
		return err
	})
	version, err := readVersion(ctx, probe)
	if err := cmp.Or(err, beside.Wait()); err != nil {
		return nil, err
	}
	return &Repo{userEnv: env, Database: Database{git: runner{version: version, env: without(env, "GIT_DIFF_OPTS")}}}, nil
}

func find(ctx context.Context, dir string, inherit bool, options ...string) (*Repo, error) {
	probe := runner{dir: dir, env: os.Environ()}
	repo, err := newRepo(ctx, probe)
	if err != nil {
		return nil, err
	}
	if !inherit {
		probe.env = repo.git.env
	}

	// --show-toplevel comes last because it is fatal without a checkout.
	out, err := probe.with(options...).text(ctx, "rev-parse", "--path-format=absolute",
		"--git-common-dir", "--git-dir", "--show-prefix", "--show-toplevel")
	paths := strings.Split(out, "\n")
	var failed *Error
	switch {
	case err == nil && len(paths) == 4:
		repo.Prefix = strings.TrimSuffix(paths[2], "/")
		repo.Root = filepath.Clean(paths[3])
	case err == nil:
		return nil, fmt.Errorf("find repository: its path has a line break in it: %q", out)
	case errors.As(err, &failed) && strings.Contains(failed.Stderr, "not a git repository"):
		where, _ := filepath.Abs(dir)
		return nil, fmt.Errorf("%w: %s", ErrNoRepository, where)
	case len(paths) < 2:
		return nil, err
	}
	repo.moveTo(filepath.Clean(paths[1]))
	repo.CommonDir = filepath.Clean(paths[0])
	if repo.Root != "" {
		repo.git.dir = repo.Root
		repo.git = repo.git.with("--work-tree=" + repo.Root)
	}
	repo.anchorGrafts()
	repo.git, err = repo.git.muteHooks(ctx)
	if err != nil {
		return nil, err
	}
	return repo, nil
}

// moveTo makes r the bare repository in a folder.
func (r *Repo) moveTo(gitDir string) {
	r.CommonDir = gitDir
	r.GitDir = gitDir
	r.git.dir = gitDir
	r.git.options = []string{"--git-dir=" + gitDir}
}

// Environ returns the environment without anything that ties git to the user's
// checkout. It is safe for a command that runs in a probe worktree.
func (r *Repo) Environ() []string { return slices.Clone(r.userEnv) }
