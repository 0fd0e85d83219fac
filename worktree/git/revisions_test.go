package git_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestResolveAll(t *testing.T) {
	dir := sandbox(t)
	head := shell(t, dir, "git init -q; git commit -q --allow-empty -m one; git tag -m note v1; git rev-parse HEAD")
	tree := shell(t, dir, "git rev-parse HEAD^{tree}")
	revs := []string{"v1", "gone", head[:9], "", "two\nlines", "two words", "@{upstream}", tree, "^HEAD", "HEAD"}
	got, err := open(t, dir).ResolveAll(t.Context(), revs)
	want := map[string]string{"v1": head, head[:9]: head, "HEAD": head}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
