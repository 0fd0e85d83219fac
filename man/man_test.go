package man

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTopics(t *testing.T) {
	if topics := Topics(); !slices.Contains(topics, "benchmarks") || slices.Contains(topics, "") {
		t.Errorf("topics are %q", topics)
	}
	for _, topic := range append(Topics(), "Benchmarks") {
		if text, ok := Text(topic, 80); !ok || !strings.HasPrefix(text, "NAME\n    git-culprit-"+strings.ToLower(topic)+" - ") {
			t.Errorf("topic %s starts with %.60q", topic, text)
		}
	}
	for _, topic := range []string{"nothing", ".", "../man.go", "*"} {
		if _, ok := Text(topic, 80); ok {
			t.Errorf("%q is a topic", topic)
		}
	}
}

func TestPlainText(t *testing.T) {
	const source = `# GIT-CULPRIT 1

## OPTIONS

**--good** *rev*
: A commit on which the
  check passes, like \<v1>.

**-q**
: Say less.

### Steps

1. Run it on a range of commits:

        git culprit run v1.2..HEAD -- make test

2. Wait.

| code | meaning |
| --- | --- |
| 125 | this commit cannot be tested at all |
| 0 | |
`
	const want = `OPTIONS
    --good rev
        A commit on which the
        check passes, like
        <v1>.

    -q
        Say less.

  Steps
    1. Run it on a range of
       commits:

           git culprit run v1.2..HEAD -- make test
    2. Wait.

    code
        meaning
    125
        this commit cannot be
        tested at all
    0
`
	if diff := cmp.Diff(want, plainText(source, 30)); diff != "" {
		t.Error(diff)
	}
}

func TestATableHasColumnsIfTheyFit(t *testing.T) {
	const source = "# T\n\n| option | default | since |\n|---|---|---|\n| --worktree-dir | wt | 1 |\n| --fresh | | 2 |\n"
	for width, want := range map[int]string{
		40: "    option          default  since\n    --worktree-dir  wt       1\n    --fresh                  2\n",
		30: "    option: --worktree-dir\n        default: wt\n        since: 1\n    option: --fresh\n        since: 2\n",
	} {
		if diff := cmp.Diff(want, plainText(source, width)); diff != "" {
			t.Error(diff)
		}
	}
}
