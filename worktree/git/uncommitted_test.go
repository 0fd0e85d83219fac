package git_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestUncommittedIsTheCheckoutAsItStands(t *testing.T) {
	for name, setting := range map[string]string{
		"plain":       "true",
		"split index": "git config core.splitIndex true; git update-index --split-index",
		"sparse":      "git sparse-checkout set --cone --sparse-index near",
	} {
		t.Run(name, func(t *testing.T) {
			dir := sandbox(t)
			shell(t, dir, `git init -q; mkdir near far; echo '*.log' >.gitignore
				for f in staged unstaged undone gone folder linked near/a far/b; do echo old >$f; done
				git add -A; git commit -qm first; `+setting+`
				echo new >staged; echo new >undone; echo new >forced.log; git add -f staged undone forced.log
				echo new >unstaged; echo old >undone; echo new >linked; rm gone folder; mkdir folder big
				echo new >folder/file; printf '\0\1' >'near/odd name'; echo no >ignored.log; echo no >copied
				git init -q nested; dd if=/dev/zero of=big/data bs=1048576 seek=17 count=0 2>/dev/null`)
			const state = `find .git -type f | sort | xargs cksum`
			before := shell(t, dir, state)

			private := filepath.Join(t.TempDir(), `odd:"name`)
			repo := open(t, dir).WithPrivateObjects(private)
			head := shell(t, dir, "git rev-parse HEAD")
			work, err := repo.Uncommitted(t.Context(), head, []string{"copied", "linked"}, noOutput)
			if err != nil {
				t.Fatal(err)
			}
			commit, err := repo.Patched(t.Context(), head, work.Patch)
			if err != nil {
				t.Fatal(err)
			}
			if after := shell(t, dir, state); after != before {
				t.Errorf("the git folder was written:\n%s\nbecame\n%s", before, after)
			}
			const want = "D\tfolder\nA\tfolder/file\nA\tforced.log\nD\tgone\nA\tnear/odd name\nM\tstaged\nM\tunstaged"
			if got := shell(t, dir, "GIT_OBJECT_DIRECTORY='"+private+"' GIT_ALTERNATE_OBJECT_DIRECTORIES=.git/objects git diff --no-renames --name-status HEAD "+commit); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			if !slices.Equal(work.LeftOut, []string{"big/"}) {
				t.Errorf("left out %q, want big/", work.LeftOut)
			}

			shell(t, dir, "rm -rf '"+private+"'")
			if again, err := repo.Patched(t.Context(), head, work.Patch); again != commit {
				t.Errorf("without the objects, the patch gives %s, %v; want %s", again, err, commit)
			}
		})
	}
}

func TestTouchedFilesAreNoChange(t *testing.T) {
	dir := sandbox(t)
	shell(t, dir, "git init -q; echo a >a; git add a; git commit -qm first; touch -t 200101010000 a")
	work, err := open(t, dir).WithPrivateObjects(t.TempDir()).Uncommitted(t.Context(), shell(t, dir, "git rev-parse HEAD"), nil, noOutput)
	if err != nil || len(work.Patch) > 0 {
		t.Errorf("got %q, %v; want no patch", work.Patch, err)
	}
}

func TestTheLimitHoldsForAllFilesTogether(t *testing.T) {
	dir := sandbox(t)
	shell(t, dir, `git init -q; mkdir data; touch data/README huge; git add .; git commit -qm first
		grow() { dd if=/dev/zero of=$1 bs=1048576 seek=$2 count=0 2>/dev/null; }
		grow huge 17; grow data/a 6; grow data/b 7; grow data/c 8; echo small >note`)
	repo := open(t, dir).WithPrivateObjects(t.TempDir())
	work, err := repo.Uncommitted(t.Context(), shell(t, dir, "git rev-parse HEAD"), nil, noOutput)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(work.Untracked, []string{"data/a", "data/b", "note"}) || !slices.Equal(work.LeftOut, []string{"data/c", "huge"}) {
		t.Errorf("took %q and left out %q", work.Untracked, work.LeftOut)
	}
	if strings.Contains(string(work.Patch), "a/huge") {
		t.Error("the patch has the file that was left out")
	}
}

func noOutput(string) bool { return false }
