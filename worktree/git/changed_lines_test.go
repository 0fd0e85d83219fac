package git_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-culprit/git-culprit/worktree/git"
)

func TestChangedLinesAreToldFromAPatchsOwn(t *testing.T) {
	dir := sandbox(t)
	commits := strings.Fields(shell(t, dir, `git init -q; git config diff.noprefix true
		printf -- '-- a/other\n++ b/other\n@@ x\n' >'größe a'; printf 'x\0' >binary; git add .; git commit -qm add
		git commit -qm nothing --allow-empty
		git rm -q 'größe a'; printf last >b; git add .; git commit -qm delete
		git rev-list --reverse HEAD`))

	var got []git.ChangedLine
	err := open(t, dir).ChangedLines(t.Context(), commits, func(l git.ChangedLine) { got = append(got, l) })
	if err != nil {
		t.Fatal(err)
	}
	var want []git.ChangedLine
	inFile := func(commit, path string, texts ...string) {
		for _, text := range texts {
			want = append(want, git.ChangedLine{Commit: commit, Path: path, Text: text})
		}
	}
	inFile(commits[0], "größe a", "-- a/other", "++ b/other", "@@ x")
	inFile(commits[2], "b", "last")
	inFile(commits[2], "größe a", "-- a/other", "++ b/other", "@@ x")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
