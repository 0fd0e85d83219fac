package newtest

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A target is an old commit on its way to having the tests.
type target struct {
	tests  *Tests
	commit string
	// original holds the commit's files, and files has them as they are by now.
	original, files *tree
	// grafted lists the files that were dealt with in pieces.
	grafted []string
	// quoted holds the strings in the carried code, some of which name fixtures.
	quoted []string
	// formerly maps paths to those that the files had in the commit. It is read on first use.
	formerly map[string]string
}

func (t *Tests) newTarget(ctx context.Context, commit, onto string) (*target, error) {
	original, err := t.library.tree(ctx, commit)
	if err == nil && onto != "" {
		original, err = t.mergeTrees(ctx, original, commit, onto)
	}
	if err != nil {
		return nil, err
	}
	return &target{tests: t, commit: commit, original: original, files: &tree{entries: maps.Clone(original.entries)}}, nil
}

// mergeTrees foresees a merge, file by file. Of a file that both sides change it has the
// side's version, and git merges the patch into what the file really becomes.
func (t *Tests) mergeTrees(ctx context.Context, side *tree, commit, onto string) (*tree, error) {
	merged, err := t.library.tree(ctx, onto)
	if err != nil {
		return nil, err
	}
	bases, err := t.library.repo.MergeBases(ctx, commit, onto)
	base := &tree{}
	if err == nil && len(bases) > 0 {
		base, err = t.library.tree(ctx, bases[0])
	}
	if err != nil {
		return nil, err
	}
	for name, entry := range side.entries {
		if entry != base.entries[name] {
			merged.entries[name] = entry
		}
	}
	for name := range base.entries {
		if !side.has(name) {
			delete(merged.entries, name)
		}
	}
	return merged, nil
}

// place returns the path at which the commit should have one of today's files. That is
// today's, which the check may name, unless the file has to be with code that has moved.
func (t *target) place(ctx context.Context, name string) (string, error) {
	isGo := strings.HasSuffix(name, "_test.go")
	settled := t.files.has(name) || !t.tests.isMixed(name) && !isGo || isGo && t.original.has(path.Dir(name)+"/")
	if settled {
		return name, nil
	}
	if t.formerly == nil {
		changes, err := t.tests.library.repo.Changes(ctx, t.commit, t.tests.base)
		if err != nil {
			return "", err
		}
		t.formerly = map[string]string{}
		for _, change := range changes {
			t.formerly[change.Path] = change.From
		}
	}
	if from := t.formerly[name]; from != "" {
		return from, nil
	}
	for _, neighbour := range t.tests.today.folder(path.Dir(name)) {
		if from := t.formerly[neighbour]; from != "" && isGo && path.Ext(from) == ".go" {
			return path.Join(path.Dir(from), path.Base(name)), nil
		}
	}
	return name, nil
}

func (t *target) put(name string, entry git.Entry) {
	if !t.files.has(name) {
		if !t.files.hasRoomFor(name) {
			return
		}
		t.files.sorted = nil
	}
	t.files.entries[name] = entry
}

func (t *target) write(ctx context.Context, name, mode string, content []byte) error {
	hash, err := t.tests.library.repo.WriteBlob(ctx, content)
	if err == nil {
		t.put(name, git.Entry{Mode: mode, Hash: hash})
	}
	return err
}

// supply brings one of today's files, if the commit lacks it.
func (t *target) supply(name string) {
	if entry := t.tests.today.entries[name]; !t.files.has(name) && !entry.IsSubmodule() {
		t.put(name, entry)
	}
}

// mergePlain makes today's change in a file that is not taken apart. If the change does
// not fit, the file is replaced.
func (t *target) mergePlain(ctx context.Context, name string) error {
	if slices.Contains(t.grafted, name) {
		return nil
	}
	repo := t.tests.library.repo
	today := t.tests.today.entries[name]
	var contents [][]byte
	for _, entry := range []git.Entry{today, t.tests.before.entries[name], t.files.entries[name]} {
		if !entry.IsFile() {
			break
		}
		content, err := repo.ReadBlob(ctx, entry.Hash)
		if err != nil {
			return err
		}
		contents = append(contents, content)
	}
	if len(contents) > 0 && len(contents[0]) <= maxOutlined {
		t.quoted = append(t.quoted, string(contents[0]))
	}
	if len(contents) == 3 {
		merged, err := repo.MergeText(ctx, contents[1], contents[2], contents[0])
		if err == nil {
			return t.write(ctx, name, today.Mode, merged)
		} else if !errors.Is(err, git.ErrConflict) {
			return err
		}
	}
	t.put(name, today)
	return nil
}

// dataExtensions are those of files that a program does not run.
var dataExtensions = strings.Fields(".json .jsonl .txt .csv .tsv .xml .yaml .yml " +
	".golden .dat .bin .in .out .expected .png .zip .gz")

// supplyFixtures brings the files that the carried code names and the commit lacks.
func (t *target) supplyFixtures() {
	today := t.tests.today
	quoted := strings.Join(t.quoted, "\n")
	for _, name := range today.paths() {
		if t.files.has(name) || testName.MatchString(path.Base(name)) {
			continue
		}
		// Outside the folders for tests, only data that came with the test is a fixture.
		cameAlong := slices.Contains(t.tests.added, name) && slices.Contains(dataExtensions, path.Ext(name))
		if cameAlong && mentions(quoted, path.Base(name)) || today.isTest(name) && t.isNamedFixture(name, quoted) {
			t.supply(name)
		}
	}
}

// isNamedFixture reports that a file is named, with or without its extension, or else
// a folder of it that the commit lacks.
func (t *target) isNamedFixture(name, quoted string) bool {
	base := path.Base(name)
	if mentions(quoted, base) {
		return true
	}
	stem, _, _ := strings.Cut(base, ".")
	if stem != "" && outline.LanguageOf(name) == outline.None && mentions(quoted, stem) {
		return true
	}
	for dir := path.Dir(name); dir != "." && !t.original.has(dir+"/"); dir = path.Dir(dir) {
		if mentions(quoted, path.Base(dir)) && t.tests.today.isTest(dir+"/"+base) {
			return true
		}
	}
	return false
}

func (t *target) patch(ctx context.Context) ([]byte, error) {
	from := map[string]git.Entry{}
	to := map[string]git.Entry{}
	for name, entry := range t.files.entries {
		if entry == t.original.entries[name] {
			continue
		}
		to[name] = entry
		if t.original.has(name) {
			from[name] = t.original.entries[name]
		}
	}
	if len(to) == 0 {
		return nil, nil
	}
	return t.tests.library.repo.DiffEntries(ctx, from, to)
}
