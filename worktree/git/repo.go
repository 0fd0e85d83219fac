package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The oldest git that works. It added `worktree add --reason`, by which probe
// worktrees are told from the user's.
const oldestMajor, oldestMinor = 2, 33

// ErrNoRepository is returned for a folder that is in no repository.
var ErrNoRepository = errors.New("not a git repository")

// A Repo is a repository as seen from one folder. All its paths are absolute.
type Repo struct {
	// CommonDir is shared by all worktrees, and GitDir belongs to this one.
	CommonDir, GitDir string
	// Root is the top of the checkout. It is empty in a bare repository.
	Root string
	// Prefix leads from Root to the user's folder, with slashes. It is empty at
	// the top.
	Prefix string

	git     runner
	userEnv []string
}

// Discover finds the repository of the current folder as git would, minding
// what aliases and hooks pass on in the environment.
func Discover(ctx context.Context) (*Repo, error) {
	repo, err := find(ctx, "", true)
	// An alias that starts with ! runs at the top, and names the user's folder.
	if prefix := os.Getenv("GIT_PREFIX"); err == nil && repo.Root != "" && repo.Prefix == "" && filepath.IsLocal(prefix) {
		if info, err := os.Stat(filepath.Join(repo.Root, prefix)); err == nil && info.IsDir() {
			repo.Prefix = strings.TrimSuffix(prefix, "/")
		}
	}
	return repo, err
}

// Open finds the repository of dir, whatever repository the environment names.
func Open(ctx context.Context, dir string) (*Repo, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoRepository, err)
	}
	return find(ctx, dir, false)
}

// newRepo returns a Repo that has its environments and no paths yet.
func newRepo(ctx context.Context, probe runner) (*Repo, error) {
	if err := checkVersion(ctx, probe); err != nil {
		return nil, err
	}
	local, err := probe.split(ctx, "\n", "rev-parse", "--local-env-vars")
	if err != nil {
		return nil, err
	}
	local = append(local, "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
	repo := &Repo{userEnv: without(os.Environ(), local)}
	// Settings from `git -c` are meant for us.
	local = slices.DeleteFunc(local, func(name string) bool { return strings.HasPrefix(name, "GIT_CONFIG_") })
	repo.git.env = without(os.Environ(), append(local, "GIT_DIFF_OPTS"))
	return repo, nil
}

func find(ctx context.Context, dir string, inherit bool) (*Repo, error) {
	probe := runner{dir: dir, env: os.Environ()}
	repo, err := newRepo(ctx, probe)
	if err != nil {
		return nil, err
	}
	if !inherit {
		probe.env = repo.git.env
	}

	// --show-toplevel comes last because it is fatal without a checkout.
	out, err := probe.text(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir", "--show-prefix", "--show-toplevel")
	paths := strings.Split(out, "\n")
	var failed *Error
	switch {
	case err == nil && len(paths) == 4:
		repo.Prefix, repo.Root = strings.TrimSuffix(paths[2], "/"), filepath.Clean(paths[3])
	case err == nil:
		return nil, fmt.Errorf("find repository: its path has a line break in it: %q", out)
	case errors.As(err, &failed) && strings.Contains(failed.Stderr, "not a git repository"):
		where, _ := filepath.Abs(dir)
		return nil, fmt.Errorf("%w: %s", ErrNoRepository, where)
	case len(paths) < 2:
		return nil, err
	}
	repo.CommonDir, repo.GitDir = filepath.Clean(paths[0]), filepath.Clean(paths[1])
	repo.git.dir, repo.git.options = repo.GitDir, []string{"--git-dir=" + repo.GitDir}
	if repo.Root != "" {
		repo.git.dir = repo.Root
		repo.git = repo.git.with("--work-tree=" + repo.Root)
	}
	return repo, nil
}

func checkVersion(ctx context.Context, git runner) error {
	version, err := git.text(ctx, "version")
	if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil {
		return fmt.Errorf("read git's version from %q: %w", version, err)
	}
	if major < oldestMajor || major == oldestMajor && minor < oldestMinor {
		return fmt.Errorf("%s is too old: %d.%d or newer is needed", version, oldestMajor, oldestMinor)
	}
	return nil
}

func without(env, names []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// Environ returns the environment without anything that ties git to the user's
// checkout. It is safe for a command that runs in a probe worktree.
func (r *Repo) Environ() []string { return slices.Clone(r.userEnv) }
