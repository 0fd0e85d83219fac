package repoindex

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/git-culprit/git-culprit/state"
)

func repository(t *testing.T) string {
	dir := t.TempDir()
	if err := state.NewStore(dir).Save(state.NewSession()); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	var want []string
	var writers sync.WaitGroup
	for range 10 {
		want = append(want, repository(t))
	}
	for _, dir := range slices.Repeat(want, 3) {
		writers.Go(func() { Add(dir) })
	}
	writers.Wait()
	files, _ := os.ReadDir(folder())
	if got := slices.Sorted(slices.Values(List())); !slices.Equal(got, want) || len(files) != len(want) {
		t.Errorf("%d files list %q, want %q", len(files), got, want)
	}
}

func TestListedRepositoryIsNotRewritten(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir := repository(t)
	Add(dir)
	// The link keeps a new file from getting the old one's number.
	kept := filepath.Join(t.TempDir(), "kept")
	if err := os.Link(repositories.entry(folder(), dir), kept); err != nil {
		t.Fatal(err)
	}
	Add(dir)
	before, _ := os.Stat(kept)
	if after, _ := os.Stat(repositories.entry(folder(), dir)); !os.SameFile(before, after) {
		t.Error("the entry was replaced")
	}
}

func TestAddingPrunes(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	gone, damaged, kept := repository(t), repository(t), repository(t)
	Add(gone)
	Add(damaged)
	if os.RemoveAll(gone) != nil || os.WriteFile(repositories.entry(folder(), damaged), nil, 0o600) != nil {
		t.Fatal("cannot spoil the index")
	}
	Add(kept)
	if files, _ := os.ReadDir(folder()); len(files) != 1 || !slices.Equal(List(), []string{kept}) {
		t.Errorf("%d files list %q", len(files), List())
	}
}

func TestRelativeStateFolderIsIgnored(t *testing.T) {
	home := t.TempDir()
	t.Setenv("XDG_STATE_HOME", "relative")
	t.Setenv("HOME", home)
	t.Setenv("LocalAppData", filepath.Join(home, ".local", "state"))
	Add(repository(t))
	if files, _ := os.ReadDir(filepath.Join(home, ".local", "state", "git-culprit", "repositories")); len(files) != 1 {
		t.Errorf("the home folder has %d entries", len(files))
	}
}
