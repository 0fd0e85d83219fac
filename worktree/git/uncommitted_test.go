package git_test

import (
	"slices"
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
			const state = `find .git -type f ! -path '.git/objects/*' | sort | xargs cksum`
			before := shell(t, dir, state)

			repo := open(t, dir)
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
			if got := shell(t, dir, "git diff --no-renames --name-status HEAD "+commit); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			if !slices.Equal(work.LeftOut, []string{"big/"}) {
				t.Errorf("left out %q, want big/", work.LeftOut)
			}

			shell(t, dir, "git prune --expire=now")
			if again, err := repo.Patched(t.Context(), head, work.Patch); again != commit {
				t.Errorf("after pruning, the patch gives %s, %v; want %s", again, err, commit)
			}
		})
	}
}

func TestTouchedFilesAreNoChange(t *testing.T) {
	dir := sandbox(t)
	shell(t, dir, "git init -q; echo a >a; git add a; git commit -qm first; touch -t 200101010000 a")
	work, err := open(t, dir).Uncommitted(t.Context(), shell(t, dir, "git rev-parse HEAD"), nil, noOutput)
	if err != nil || len(work.Patch) > 0 {
		t.Errorf("got %q, %v; want no patch", work.Patch, err)
	}
}

func noOutput(string) bool { return false }
