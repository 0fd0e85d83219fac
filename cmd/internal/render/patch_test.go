package render

import (
	"strings"
	"testing"
)

func TestWhitespaceIsFoldedBesideOtherChanges(t *testing.T) {
	const header, removed = "@@ -1 +1 @@\n", "-a()\n-b(1,2)\n-c()\n"
	const indented = "+  a()\n+  b(1, 2)\n+  c()\n"
	for patch, want := range map[string]string{
		header + removed + "+if x {\n" + indented + "+}\n": header + "+if x {\n~ 3 lines with only other whitespace\n+}\n",
		header + removed + indented:                        header + removed + indented,
		header + "-a()\n-x\n+  a()\n+y\n":                  header + "-a()\n-x\n+  a()\n+y\n",
	} {
		lines, _ := PatchLines(patch, shownPatchLines)
		var got strings.Builder
		for _, line := range foldWhitespace(lines) {
			got.WriteString(line.Text + "\n")
		}
		if got.String() != want {
			t.Errorf("got\n%s\nwant\n%s", &got, want)
		}
	}
}

func TestACommandIsNeverBroken(t *testing.T) {
	const command = "git culprit run --session 3f9c2a71 --timeout 20m"
	if got := (Style{Width: 30}).wrap("Its ends have moved since; to go on with it: "+command, 0); !strings.Contains(got, command) {
		t.Errorf("got\n%s", got)
	}
}
