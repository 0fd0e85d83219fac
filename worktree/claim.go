package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-culprit/git-culprit/worktree/git"
	"github.com/git-culprit/git-culprit/worktree/internal/proc"
)

// A place is a folder of worktrees named 0, 1, 2 and so on, so that build caches
// keyed by path serve later sessions too. Beside worktree N lies its claim, a
// file named N.<session>.<slot>.claim that holds the path of the repository's common
// git folder. Every process that works in N holds a lock on it, so a free lock proves
// that none is left. A folder without a claim is not ours, and is never touched.
type claim struct {
	number, session, slot string
}

func (c claim) path(place string) string {
	return filepath.Join(place, c.number+"."+c.session+"."+c.slot+".claim")
}

func (c claim) write(repo *git.Repo, place string) error {
	return os.WriteFile(c.path(place), []byte(repo.CommonDir+"\n"+place+"\n"), 0o600)
}

// store is the folder for [Site].Store.
func (c claim) store(place string) string { return filepath.Join(place, c.number+".store") }

// owner returns the git folder of the repository that made a claim, or "" if it does not say.
// A claim that was copied or moved along with a repository is not the original's any more.
func (c claim) owner(place string) string {
	content, _ := os.ReadFile(c.path(place))
	if lines := strings.Split(string(content), "\n"); len(lines) == 3 && git.SameFile(lines[1], place) {
		return lines[0]
	}
	return ""
}

// ofTwin reports that the worktree belongs to another copy of the repository, whose
// sessions have the same ids.
func (c claim) ofTwin(repo *git.Repo, place string) bool {
	if owner := c.owner(place); owner != "" {
		return isDir(owner) && !git.SameFile(owner, repo.CommonDir)
	}
	return repo.IsForeign(filepath.Join(place, c.number))
}

// A Slot runs one probe at a time. Its Index counts from 0. Place tells the slots of control
// probes from the usual ones, which have 0.
type Slot struct{ Index, Place int }

// ByHand is the slot in which a person tests.
var ByHand = Slot{Place: -1}

// name is a slot's part of a claim's name. Earlier releases gave plain numbers to linked
// worktrees, of which a person may be using the first.
func (s Slot) name() string {
	if s == ByHand {
		return "0"
	}
	return fmt.Sprintf("p%d-%d", s.Place, s.Index)
}

func readPlace(place string) (claims []claim, names []string, err error) {
	entries, err := os.ReadDir(place)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, entry := range entries {
		f := strings.Split(entry.Name(), ".")
		if _, notNumber := strconv.Atoi(f[0]); notNumber == nil && len(f) == 4 && f[3] == "claim" {
			claims = append(claims, claim{f[0], f[1], f[2]})
		}
		names = append(names, f[0])
	}
	return claims, names, err
}

// Claim returns the worktree in place that belongs to a slot of the check's
// session, or else takes a free one. The caller must be the only one that drives
// the session.
func Claim(ctx context.Context, repo *git.Repo, place string, check Check, slot Slot) (*Worktree, error) {
	if check.Nest != "" && (check.Nest == "." || !fs.ValidPath(check.Nest)) {
		return nil, fmt.Errorf("%q is no path in the slot's folder", check.Nest)
	}
	// If the repository has moved, making folders would put a ghost in its place.
	if _, err := os.Stat(repo.CommonDir); err != nil {
		return nil, fmt.Errorf("find repository: %w", err)
	}
	if err := os.MkdirAll(place, 0o700); err != nil {
		return nil, fmt.Errorf("make folder for worktrees: %w", err)
	}
	place, err := filepath.EvalSymlinks(place)
	if err != nil {
		return nil, err
	}
	for {
		var c claim
		err := exclusively(ctx, repo, func() (err error) {
			c, err = takeClaim(repo, place, claim{session: check.Session, slot: slot.name()})
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("claim a worktree: %w", err)
		}
		file, err := seize(ctx, c.path(place))
		if err != nil {
			return nil, err
		}
		if file != nil {
			dir := filepath.Join(place, c.number, check.Nest)
			return &Worktree{
				repo: repo, check: check, slot: slot.Index, dir: dir, store: store(c.store(place)),
				claim: file, runner: proc.Runner{Hold: file, InView: check.SamePath}, offering: slot == ByHand,
			}, nil
		}
		// A process from a killed run will not end. It keeps that worktree.
		lost := c
		lost.slot = "lost"
		if err := os.Rename(c.path(place), lost.path(place)); err != nil {
			return nil, err
		}
	}
}

func takeClaim(repo *git.Repo, place string, want claim) (claim, error) {
	claims, names, err := readPlace(place)
	for _, c := range claims {
		if c.session == want.session && c.slot == want.slot && !c.ofTwin(repo, place) {
			return c, c.write(repo, place) // The repository may have moved.
		}
	}
	for n := 0; err == nil; n++ {
		want.number = strconv.Itoa(n)
		if slices.Contains(names, want.number) {
			continue
		}
		if err := want.write(repo, place); err != nil {
			return want, err
		}
		// Another repository may share the place, and it does not share our lock.
		claims, names, err = readPlace(place)
		if !slices.ContainsFunc(claims, func(c claim) bool { return c.number == want.number && c != want }) {
			break
		}
		err = os.Remove(want.path(place))
	}
	return want, err
}

// seize opens and locks a claim. It returns nil if a process will not let go.
func seize(ctx context.Context, path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	if ok, err := proc.Seize(ctx, file); !ok {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// exclusively runs f while no other process adds or removes a probe worktree of
// the repository. Git does not guard those against each other.
func exclusively(ctx context.Context, repo *git.Repo, f func() error) error {
	dir := filepath.Join(repo.CommonDir, "culprit")
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// NFS gives an exclusive lock only on a file that is open for writing.
	writable := flock.SetFlag(os.O_CREATE | os.O_RDWR)
	lock := flock.New(filepath.Join(dir, "worktrees.lock"), writable, flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(f(), lock.Unlock())
}
