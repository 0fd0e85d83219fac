package bisectlog

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// gitLog returns a log as git writes it, with hashes of a length, and what it says.
func gitLog(length int) (string, *Log) {
	h := func(seed string) string { return strings.Repeat(seed, length)[:length] }
	content := fmt.Sprintf(`# bad: [%[1]s] Merge the branch that teaches git bisect start to say what it's doing
# good: [%[2]s] Release 1.0
git bisect start '--first-parent' 'HEAD' '%[2]s' '--' 'src'
# good: [%[3]s] Explain in the manual why git bisect skip works
git bisect good %[3]s
# skip: [%[4]s] Fix "issue #12", and don't call $(it) twice when the cache is cold
git bisect skip %[4]s
# bad: [%[5]s] Speed up the parser
git bisect bad %[5]s
# first bad commit: [%[5]s] Speed up the parser
`, h("1a"), h("2b"), h("3c"), h("4d"), h("5e"))
	return content, &Log{
		New: h("1a"), Old: []string{h("2b")}, FirstParent: true, Paths: []string{"src"},
		Entries: []Entry{{Term: "good", Rev: h("3c")}, {Term: "skip", Rev: h("4d")}, {Term: "bad", Rev: h("5e")}},
	}
}

type paste = func(string) string

// eachLine puts a text around each line. A %d in it counts the lines.
func eachLine(before, after string) paste {
	return func(content string) string {
		var out strings.Builder
		for i, line := range strings.Split(strings.TrimSuffix(content, "\n"), "\n") {
			out.WriteString(strings.ReplaceAll(before, "%d", fmt.Sprint(i+1)) + line + after + "\n")
		}
		return out.String()
	}
}

// wrap breaks long lines at spaces, as mail does.
func wrap(width int) paste {
	piece := regexp.MustCompile(fmt.Sprintf(`(\S.{0,%d}|\S+)(?: |\n|$)`, width-1))
	return func(content string) string { return piece.ReplaceAllString(content, "$1\n") }
}

// fold breaks long lines anywhere, as a terminal does.
func fold(width int) paste {
	piece := regexp.MustCompile(fmt.Sprintf(`(.{1,%d})\n?`, width))
	return func(content string) string { return piece.ReplaceAllString(content, "$1\n") }
}

func inProse(content string) string {
	return "Hello,\n\nI ran git bisect start and went on from there. Here's what\ngit bisect log prints; " +
		"git bisect points to the parser:\n\n$ git bisect log\n```sh\n" + content +
		"```\n\ngit bisect found it\nDon't forget `git bisect reset`.\n-- \nDev\n"
}

func TestPastedLogsReadAlike(t *testing.T) {
	asItIs := func(content string) string { return content }
	margins := map[string]paste{
		"none": asItIs, "quoted": eachLine("> ", ""), "quoted twice": eachLine(">> > ", ""),
		"indented": eachLine("\t", "  "), "numbered": eachLine("  %d\t", ""), "grep": eachLine("log.txt:%d:", ""),
		"times": eachLine("2026-01-02T03:04:0%d.5Z ", ""), "chat": eachLine("[12:0%d] <dev> ", ""),
		"diff": eachLine("+", ""), "list": eachLine("- `", "`"), "table": eachLine("| ", " |"),
		"commented": eachLine("# ", ""), "code comment": eachLine(" * ", ""), "HTML": eachLine("", "<br>"),
		"colours": eachLine("\x1b[32mjob %d\x1b[0m: ", ""),
	}
	layouts := map[string]paste{
		"plain": asItIs, "spaced": eachLine("", "\n"),
		"typeset":  strings.NewReplacer(" '", "\u00a0‘", "'", "’").Replace,
		"headings": strings.NewReplacer("# ", "").Replace,
		"one line": strings.NewReplacer("\n", " ").Replace,
		"refilled": func(content string) string { return wrap(72)(strings.ReplaceAll(content, "\n", " ")) },
	}
	for _, width := range []int{40, 50, 60, 72, 76, 80} {
		layouts[fmt.Sprint("wrapped at ", width)] = wrap(width)
		layouts[fmt.Sprint("folded at ", width)] = fold(width)
	}
	for _, length := range []int{40, 64} {
		content, want := gitLog(length)
		for margin, addMargin := range margins {
			for layout, layOut := range layouts {
				if margin == "commented" && layout == "refilled" {
					continue // No line shows whether its "#" is a margin.
				}
				for _, around := range []paste{asItIs, inProse} {
					pasted := around(addMargin(layOut(content)))
					got, err := Parse([]byte(pasted))
					diff := cmp.Diff(
						want,
						got,
						cmpopts.IgnoreFields(Entry{}, "Line"),
						cmpopts.IgnoreFields(Log{}, "Unread"),
					)
					if err != nil || diff != "" {
						t.Errorf("%s, %s: %v\n%s\n%s", margin, layout, err, pasted, diff)
					}
				}
			}
		}
	}
}

func TestOnlyVerdictsAreVerdicts(t *testing.T) {
	const start = "git bisect start 'v2' 'v1'\n"
	for _, c := range []struct {
		content, want string
		unread        []int
	}{
		{content: start + "# bad: [1234567] Oops\n# git bisect bad 1234567\n#git bisect bad 7654321\n"},
		{content: start + "# bad: [1234567] Its command was deleted\n"},
		{content: start + "git bisect run make test\ngit bisect reset\n"},
		{content: start + "Then, by hand:\ngit bisect good v1.5\n", want: "good v1.5"},
		{content: start + "git bisect skip \\\n  a b\n", want: "skip a skip b"},
		{content: start + "Maybe git bisect bad 1234567 next?\n", unread: []int{2}},
		{content: start + "It went on:\n# good: [1234567] and here the mail was cut\n", unread: []int{3}},
		{content: "Hi,\ngit bisect blames 1234567 for it:\n" + start},
		{content: start + "# bad: [1234567] One\ngit bisect bad 1234567 <-- (hangs)\n", want: "bad 1234567"},
		{content: start + "Sadly,\ngit bisect skip did not help\n", unread: []int{3}},
	} {
		log, err := Parse([]byte(c.content))
		if err != nil {
			t.Errorf("%q: %v", c.content, err)
			continue
		}
		var got []string
		for _, e := range log.Entries {
			got = append(got, e.Term, e.Rev)
		}
		if strings.Join(got, " ") != c.want || !cmp.Equal(log.Unread, c.unread) {
			t.Errorf("%q: got %v, and left out the lines %v", c.content, got, log.Unread)
		}
	}
}
