package git_test

import (
	"path/filepath"
	"testing"

	"github.com/git-culprit/git-culprit/worktree/git"
)

// A link stands in for the two spellings that macOS and Windows have for one folder.
func TestRecordIsFoundUnderAnotherSpelling(t *testing.T) {
	top := sandbox(t)
	shell(t, top, "mkdir -p place/0/nest place/1; ln -s place alias")
	record := git.Linked{Dir: filepath.Join(top, "alias", "0", "nest")}
	if !record.IsAt(filepath.Join(top, "place", "0", "nest")) || record.IsAt(filepath.Join(top, "place", "1")) {
		t.Error("IsAt goes by the spelling")
	}
	shell(t, top, "rm -r place/0")
	if !record.IsIn(filepath.Join(top, "place", "0")) || record.IsIn(filepath.Join(top, "place", "1")) {
		t.Error("IsIn goes by the spelling, or needs the folder")
	}
}
