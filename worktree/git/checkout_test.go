package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Git's stat data cannot show an edit of the same size in the second of the checkout.
func TestCheckoutUndoesAQuickEditInALargeTree(t *testing.T) {
	dir := sandbox(t)
	shell(t, dir, `git init -q; blob=$(echo right | git hash-object -w --stdin); i=1000
		while test $i -lt 2000; do printf '100644 %s\t%0240d\n' $blob $i; i=$((i + 1)); done | git update-index --index-info
		git commit -qm files; git commit -qm same --allow-empty`)
	probe := filepath.Join(t.TempDir(), "probe")
	shell(t, dir, "git worktree add -q --no-checkout --detach '"+probe+"'")
	tree := open(t, dir).Tree(shell(t, probe, "git rev-parse --absolute-git-dir"), probe, nil)
	first := shell(t, dir, "git rev-parse HEAD^")
	second := shell(t, dir, "git rev-parse HEAD")

	if err := tree.Checkout(t.Context(), first); err != nil {
		t.Fatal(err)
	}
	newest := filepath.Join(probe, fmt.Sprintf("%0240d", 1999))
	if err := os.WriteFile(newest, []byte("wrong\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	time.Sleep(1100 * time.Millisecond)
	if err := tree.Checkout(t.Context(), second); err != nil {
		t.Fatal(err)
	}

	if content, err := os.ReadFile(newest); string(content) != "right\n" {
		t.Errorf("the file holds %q, %v", content, err)
	}
	if head := shell(t, probe, "git status --porcelain; git rev-parse HEAD"); head != second {
		t.Errorf("got the status and HEAD %q, want only %s", head, second)
	}
}
