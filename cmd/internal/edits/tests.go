package edits

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/hunks"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/cmd/internal/inputs/newtest"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A TestChange is what a change did to some failing tests.
type TestChange struct {
	// Edit carries that to any commit.
	Edit  state.Edit
	Paths []string
	// Titles are what a runner may call the tests: their titles, or else their files.
	Titles []string
	// Added and Removed hold the lines, without their indentation.
	Added, Removed []string
	// These are for a change that is the user's. IsAllOfWork says that they have made no
	// other, and IsInAllFiles that they have made none in other files.
	IsAllOfWork, IsInAllFiles bool
	// IsInput says that all its files are in new folders which the check is pointed at.
	IsInput bool
	// IsUnnamed is that of [newtest.Tests].
	IsUnnamed bool
}

// message matches a string of several words, up to its first placeholder.
var message = regexp.MustCompile(`["']([^"'%\\${]+ [^"'%\\${]+ [^"'%\\${]+)`)

// Prints reports that a change only adds lines, and among them the words of one that was printed.
// So it is a check, whatever its file is called.
func (c *TestChange) Prints(printed []string) bool {
	all := strings.Join(printed, "\n")
	return len(c.Removed) == 0 && slices.ContainsFunc(message.FindAllStringSubmatch(strings.Join(c.Added, "\x00"), -1), func(match []string) bool {
		return strings.Contains(all, strings.TrimSpace(match[1]))
	})
}

// Rewrites reports that a change takes back some of an older one: it removes a line which
// that added, or brings back one which that removed.
func (c *TestChange) Rewrites(older *TestChange) bool {
	share := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(line string) bool { return strings.Trim(line, "()[]{},; ") != "" && slices.Contains(b, line) })
	}
	return len(c.Removed) > 0 && len(older.Removed) > 0 && (share(c.Removed, older.Added) || share(c.Added, older.Removed))
}

// Tests returns nil if the change from one commit to another has no hunks within reach for the
// failing tests. See [newtest.Between] for those.
func (m *Maker) Tests(ctx context.Context, from, to string, failing []state.Test, reach state.Reach) (*TestChange, error) {
	edit := state.Edit{Kind: state.TestsEdit, From: from, To: to, Tests: state.Bare(failing), Reach: reach}
	return m.changes.get(keyOfTests(edit), func() (*TestChange, error) {
		tests, err := m.newTests(ctx, edit)
		if err != nil {
			return nil, err
		}
		patch, err := tests.Patch(ctx, from, "", nil)
		if len(patch) == 0 {
			return nil, err
		}
		diff, err := hunks.Parse(patch)
		if err != nil {
			return nil, err
		}
		edit.ID = fmt.Sprintf("%.6x", sha256.Sum256(append([]byte(from), patch...)))
		if reach == state.WholeFiles || reach == state.FileHunks || reach == state.FormerFiles {
			edit.ID += string(reach) // It may change the newest commit as the test's hunks do, but not the others.
		}
		edit.Paths = diff.Names()
		change := &TestChange{Edit: edit, Paths: edit.Paths, Titles: tests.Titles(), IsUnnamed: tests.IsUnnamed}
		if len(change.Titles) == 0 {
			for _, name := range change.Paths {
				change.Titles = append(change.Titles, strings.TrimSuffix(path.Base(name), path.Ext(name)))
			}
		}
		change.IsInput = !slices.ContainsFunc(change.Paths, func(name string) bool { return !tests.IsInput(name) })
		change.Added, change.Removed = changedLines(patch)
		switch {
		case to == state.NotCommitted && from == m.session.New.Commit:
			err = m.compareWithWork(ctx, change, patch)
		case to != state.NotCommitted && m.areUnread(ctx, change.Paths):
			return nil, nil
		}
		return change, err
	})
}

// NotePlaces keeps the lines that a failing run of carried tests names, as its output may be cut later.
func (m *Maker) NotePlaces(run *state.Probe) {
	if run.Evidence != nil && run.Evidence.Stopped && (run.HasKind(state.TestsEdit) || run.HasKind(state.WorkEdit)) {
		run.Evidence.Places = newtest.PlacesIn(m.printed(run.Output))
	}
}

// Parts returns those of some carried tests that a run had, with what its output says of them.
func (m *Maker) Parts(ctx context.Context, e state.Edit, run *state.Probe) ([]newtest.Part, error) {
	return m.parts.get(e.ID+run.Output, func() ([]newtest.Part, error) {
		tests, err := m.newTests(ctx, e)
		if err != nil || run.Onto != "" || run.Evidence == nil {
			return nil, err
		}
		return tests.Parts(ctx, run.Commit, e.Without, run.Evidence)
	})
}

// areUnread reports that the bad end has some files, and that the check did not read them there.
// Only a clean build shows that, as any other may have their output already.
func (m *Maker) areUnread(ctx context.Context, names []string) bool {
	return slices.ContainsFunc(m.session.Probes, func(p state.Probe) bool {
		return p.Read != nil && p.Clean && p.Only == nil && !p.IsReference && len(p.Edits) == 0 && !slices.ContainsFunc(names, func(name string) bool {
			entry, _ := m.repo.Entry(ctx, p.Commit, name) // A file that git cannot show may have been read.
			return !entry.IsFile() || slices.Contains(p.Read.Paths, name)
		})
	})
}

func keyOfTests(e state.Edit) string {
	key := []string{e.From, e.To, string(e.Reach)}
	for _, test := range e.Tests {
		key = append(key, test.ID())
	}
	return strings.Join(key, "\x00")
}

func (m *Maker) newTests(ctx context.Context, e state.Edit) (*newtest.Tests, error) {
	return m.tests.get(keyOfTests(e), func() (*newtest.Tests, error) {
		to, err := m.Resolve(ctx, e.To)
		if err != nil {
			return nil, err
		}
		request := newtest.Request{From: e.From, To: to, Failing: e.Tests, Reach: e.Reach}
		if e.To == state.NotCommitted {
			request.Named, _ = inputs.Paths(m.repo, m.session)
		}
		return newtest.Between(ctx, m.repo, request)
	})
}

func (m *Maker) compareWithWork(ctx context.Context, change *TestChange, patch []byte) error {
	work, err := m.Resolve(ctx, state.NotCommitted)
	if err != nil {
		return err
	}
	patched, err := m.repo.Patched(ctx, m.session.New.Commit, patch)
	if err != nil {
		return err
	}
	rest, err := m.repo.Changes(ctx, patched, work)
	change.IsAllOfWork = len(rest) == 0
	change.IsInAllFiles = !slices.ContainsFunc(rest, func(c git.Change) bool { return !slices.Contains(change.Paths, c.Path) })
	return err
}

// changedLines returns those of a patch that are not blank.
func changedLines(patch []byte) (added, removed []string) {
	inHunk := false
	for line := range strings.Lines(string(patch)) {
		content := strings.TrimSpace(line[1:])
		switch {
		case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "@@ "):
			inHunk = line[0] == '@'
		case !inHunk || content == "":
		case line[0] == '+':
			added = append(added, content)
		case line[0] == '-':
			removed = append(removed, content)
		}
	}
	return added, removed
}

func (m *Maker) applyTests(ctx context.Context, e state.Edit, code *worktree.Probe) error {
	tests, err := m.newTests(ctx, e)
	if err != nil {
		return err
	}
	// A repair may change the same files, so the tests are fitted to what it leaves.
	on := code.Commit
	if code.Onto == "" {
		on = m.withPatches(ctx, on, code.Patches)
	}
	patch, err := tests.Patch(ctx, on, code.Onto, e.Without)
	switch {
	case len(patch) == 0:
	case on == code.Commit && (e.To == state.NotCommitted && on == e.From || len(code.Diff) == 0):
		// Hunks of the user's other changes are cut against the bad end with its tests.
		code.Diff = slices.Concat(patch, code.Diff)
	default:
		code.Patches = append(code.Patches, worktree.Patch{Name: "with the new test", Diff: patch})
	}
	return err
}

// withPatches returns a commit with those of some patches that apply to it.
func (m *Maker) withPatches(ctx context.Context, commit string, patches []worktree.Patch) string {
	for _, patch := range patches {
		if patched, err := m.repo.Patched(ctx, commit, patch.Diff); err == nil {
			commit = patched
		}
	}
	return commit
}
