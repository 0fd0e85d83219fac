package edits

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// This file answers the questions about commits that tell where an edit or a run is worth trying.

const (
	// maxCompared is how many later commits are compared with a culprit, and maxFiles how
	// many of its files.
	maxCompared = 200
	maxFiles    = 100
	// counterChanges is how many commits just before a culprit must all change a file for that
	// to be a counter or a log.
	counterChanges = 3
)

// startDistances are how far back a check that cannot start is tried once more, if the
// history gives no better place. The first that exists is taken.
var startDistances = []int{16, 4, 1}

// Describe returns what git says of a commit.
func (m *Maker) Describe(ctx context.Context, commit string) (git.Commit, error) {
	return m.commits.get(commit, func() (git.Commit, error) {
		commits, err := m.repo.Commits(ctx, commit)
		if err != nil {
			return git.Commit{}, err
		}
		return commits[0], nil
	})
}

// LikelyToStart returns the commit before the last change to a program that the check runs,
// or else one a little way back from the tip. It returns "" if there is no older commit.
func (m *Maker) LikelyToStart(ctx context.Context, tip string) string {
	var revisions []string
	if _, programs := inputs.Paths(m.repo, m.session); len(programs) > 0 {
		// Without git's answer there is one guess fewer.
		touching, _ := m.repo.Touching(ctx, git.Range{Tips: []string{tip}}, literally(programs))
		if len(touching) > 0 {
			revisions = append(revisions, touching[0]+"^")
		}
	}
	for _, distance := range startDistances {
		revisions = append(revisions, fmt.Sprintf("%s~%d", tip, distance))
	}
	for _, revision := range revisions {
		if commit, err := m.repo.Resolve(ctx, revision); err == nil {
			return commit
		}
	}
	return ""
}

func literally(paths []string) []string {
	var pathspecs []string
	for _, name := range paths {
		pathspecs = append(pathspecs, ":(top,literal)"+name)
	}
	return pathspecs
}

// A line is one of a file, without its indentation.
type line struct{ path, text string }

// Undoing lists the commits up to a tip that change a line again which a commit changed, oldest
// first. The lines of a counter or a log do not count.
func (m *Maker) Undoing(ctx context.Context, commit, tip string) ([]string, error) {
	return m.undoings.get(commit+tip, func() ([]string, error) {
		if commit == tip {
			return nil, nil
		}
		own, paths, err := m.ownLines(ctx, commit, tip)
		if len(paths) == 0 || len(paths) > maxFiles {
			return nil, err
		}
		later, err := m.repo.Descendants(ctx, commit, tip, literally(paths))
		if err != nil {
			return nil, err
		}
		later = later[:min(len(later), maxCompared)]
		changed := m.linesOf(ctx, later)
		return slices.DeleteFunc(later, func(other string) bool {
			return !slices.ContainsFunc(changed[other], func(l line) bool { return own[l] })
		}), nil
	})
}

// ownLines returns the lines that a commit changes, and their files, without those of counters.
func (m *Maker) ownLines(ctx context.Context, commit, tip string) (own map[line]bool, paths []string, err error) {
	recent, err := m.repo.List(ctx, git.Range{Tips: []string{commit}}, 1+counterChanges)
	if err == nil && len(recent) <= counterChanges {
		// So near the root, any file looks like a counter.
		recent, err = m.repo.List(ctx, git.Range{Tips: []string{tip}}, 1+counterChanges)
	}
	if err != nil {
		return nil, nil, err
	}
	changed := m.linesOf(ctx, append(slices.DeleteFunc(slices.Clone(recent), func(other string) bool { return other == commit }), commit))
	isCounter := func(path string) bool {
		leavesAlone := func(other string) bool {
			isMerge := len(changed[other]) == 0
			return !isMerge && !slices.ContainsFunc(changed[other], func(l line) bool { return l.path == path })
		}
		return !slices.ContainsFunc(recent, leavesAlone)
	}
	own = map[line]bool{}
	counters := map[string]bool{}
	for _, l := range changed[commit] {
		if _, isKnown := counters[l.path]; !isKnown {
			counters[l.path] = isCounter(l.path)
			if !counters[l.path] {
				paths = append(paths, l.path)
			}
		}
		own[l] = !counters[l.path]
	}
	return own, paths, nil
}

// linesOf returns the lines that each commit changes, as far as git can show them. A line with
// no letter or digit, such as a closing bracket, is left out.
func (m *Maker) linesOf(ctx context.Context, commits []string) map[string][]line {
	isWordy := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	changed := map[string][]line{}
	_ = m.repo.ChangedLines(ctx, commits, func(c git.ChangedLine) {
		if strings.ContainsFunc(c.Text, isWordy) {
			changed[c.Commit] = append(changed[c.Commit], line{c.Path, strings.TrimSpace(c.Text)})
		}
	})
	return changed
}
