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
		if text, ok := Text(topic, 0); !ok || !strings.HasPrefix(text, "NAME\n    git-culprit-"+strings.ToLower(topic)+" - ") {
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

    code  meaning
    ----  --------------------
    125   this commit cannot
          be tested at all
    0
`
	if diff := cmp.Diff(want, plainText(source, 30)); diff != "" {
		t.Error(diff)
	}
}

func TestWideTableBecomesRecords(t *testing.T) {
	const source = "| option | default |\n|---|---|\n| --worktree-dir | .git/culprit/wt |\n| --fresh | |\n"
	const want = "    option: --worktree-dir\n    default: .git/culprit/wt\n\n    option: --fresh\n"
	if diff := cmp.Diff(want, plainText(source, 30)); diff != "" {
		t.Error(diff)
	}
}
