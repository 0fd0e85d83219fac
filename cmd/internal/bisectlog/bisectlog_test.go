package bisectlog

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const sample = `# slow: [bbbb] Newer
# fast: [aaaa] Older
git bisect start '--term-old' 'fast' '--term-new=slow' 'HEAD' 'v1' 'src' '--' 'it'\''s here'
# fast: [cccc] Middle
git bisect fast cccc
git bisect skip dddd
`

func TestParse(t *testing.T) {
	want := &Log{
		New: "bbbb", Old: []string{"aaaa"}, TermOld: "fast", TermNew: "slow", Paths: []string{"src", "it's here"},
		Entries: []Entry{{Term: "fast", Rev: "cccc", Line: 5}, {Term: "skip", Rev: "dddd", Line: 6}},
	}
	for _, saved := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", " \r\n"), strings.ReplaceAll(sample, "git bisect", "\tGit  Bisect")} {
		got, err := Parse([]byte(saved))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", saved, err, diff)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for log, want := range map[string]string{
		"":                                     `no "git bisect start"`,
		"git bisect good a":                    "line 1: a verdict comes before",
		sample + "git bisect good $(touch x)":  "line 7: want a git bisect command",
		sample + "git bisect good a; echo bad": "line 7: want a git bisect command",
		sample + "git bisect good":             "names no commit",
		sample + strings.Repeat("git bisect fast a\n", 1000): "line 1006: there are more than 1,000 verdicts",
		sample + sample: "a second search",
	} {
		if _, err := Parse([]byte(log)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", log, err, want)
		}
	}
}

// FuzzParse checks that verdicts in plain words survive being written and read.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("git-bisect start\ngit bisect bad {a,b} ~ *")
	f.Fuzz(func(t *testing.T, content string) {
		log, err := Parse([]byte(content))
		if err != nil {
			return
		}
		plain := &Log{}
		for _, e := range log.Entries {
			if e.Rev != "" && e.Term != "" && strings.Trim(e.Term+e.Rev, "abcdfgikopt0123456789") == "" {
				plain.Entries = append(plain.Entries, e)
			}
		}
		again, err := Parse([]byte(plain.String()))
		if diff := cmp.Diff(plain, again, cmpopts.IgnoreFields(Entry{}, "Line")); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	})
}
