package git_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/worktree/git"
)

func TestMergeTextResolvesOnlyAdditions(t *testing.T) {
	dir := sandbox(t)
	shell(t, dir, "git init -q")
	repo := open(t, dir)
	// A comma ends a line.
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"both append", "a,", "a,b,", "a,new,", "a,b,new,"},
		{"the neighbour is missing", "a,b,", "a,", "a,b,new,", "a,new,"},
		{"the neighbour differs", "a,b,z,", "a,B,z,", "a,new,b,z,", "a,new,B,z,"},
		{"both neighbours are missing", "a,b,c,z,", "a,z,", "a,b,new,c,z,", "a,new,z,"},
		{"it is there already", "a,b,", "a,B,new,", "a,b,new,", "a,B,new,"},
		{"blocks end alike", "a {, 1,},b {, 2,},", "a {, 1,},", "a {, 1,},b {, 2,},c {, 3,},", "a {, 1,},c {, 3,},"},
		{"markers in the file", "=======,b,", "=======,", "=======,b,new,", "=======,new,"},
		{"inside a missing block", "a,def b:, 1,z,", "a,z,", "a,def b:, 1, new,z,", ""},
		{"a changed line", "a,b,", "a,B,", "a,new,", ""},
	} {
		text := func(s string) []byte { return []byte(strings.ReplaceAll(s, ",", "\n")) }
		got, err := repo.MergeText(t.Context(), text(c.base), text(c.ours), text(c.theirs))
		if string(got) != string(text(c.want)) || errors.Is(err, git.ErrConflict) != (c.want == "") {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, text(c.want))
		}
	}
}
