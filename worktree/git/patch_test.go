package git_test

import (
	"path/filepath"
	"testing"
)

// The file crlf.txt looks changed as soon as it is checked out, so git will not patch the files itself.
func TestAPatchWhoseAdditionConflictsReachesAllItsFiles(t *testing.T) {
	dir := sandbox(t)
	diff := shell(t, dir, `git init -q; printf 'a\r\n' >crlf.txt; echo one >tests; echo old >data; echo x >gone
		git add .; git commit -qm old; echo two >>tests; git commit -qam later
		echo three >>tests; echo new >data; git rm -q gone; git diff HEAD
		mkdir -p .git/info; echo '*.txt text' >.git/info/attributes`)
	probe := filepath.Join(t.TempDir(), "probe")
	shell(t, dir, "git worktree add -q --no-checkout --detach '"+probe+"'")
	tree := open(t, dir).Tree(shell(t, probe, "git rev-parse --absolute-git-dir"), probe, nil)
	if err := tree.Checkout(t.Context(), shell(t, dir, "git rev-parse HEAD^")); err != nil {
		t.Fatal(err)
	}
	shell(t, probe, "touch -t 200001010000 crlf.txt")

	if err := tree.Patch(t.Context(), "", []byte(diff+"\n")); err != nil {
		t.Fatal(err)
	}
	if got, want := shell(t, probe, "echo * $(cat tests data)"), "crlf.txt data tests one three new"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
