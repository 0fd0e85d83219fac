package private

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSweepTakesOnlyTheFoldersOfTheDead(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("TMPDIR", parent)
	t.Setenv("TMP", parent)
	made := func() *Temp {
		temp, err := NewTemp("test")
		if err != nil {
			t.Fatal(err)
		}
		return temp
	}
	alive, dead, remote := made(), made(), made()
	defer alive.Remove() //nolint:errcheck // The test's folder goes anyway.
	ofAnotherHost := filepath.Join(parent, tempPrefix+"test-far"+hostPart()+"1")
	if dead.lock.Close() != nil || remote.lock.Close() != nil || os.Rename(remote.Dir, ofAnotherHost) != nil {
		t.Fatal("cannot let go of the folders")
	}
	if got := Sweep(); !slices.Equal(got, []string{dead.Dir}) {
		t.Errorf("swept %q, want %q", got, dead.Dir)
	}
	if left, _ := os.ReadDir(parent); len(left) != 2 {
		t.Errorf("%d folders are left, want 2", len(left))
	}
}
