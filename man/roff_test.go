package man

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	md "github.com/russross/blackfriday/v2"
)

var update = flag.Bool("update", false, "write the roff pages from their Markdown")

// roff is the output of go-md2man, with some repairs: hyphens that stay hyphens
// when an option is searched for or pasted, examples set off from the text, a ragged
// right margin, as long options leave holes in a straight one, and wider tables.
func roff(source string) string {
	var b strings.Builder
	hyphens := strings.NewReplacer(`\\`, `\\`, `\-`, `\-`, `-`, `\-`)
	for line := range strings.Lines(string(md2man.Render([]byte(source)))) {
		switch {
		case line == "\n" && strings.HasSuffix(b.String(), "\n.EE\n.in\n"):
		case strings.HasPrefix(line, ".TH "):
			b.WriteString(line + ".nh\n.ad l\n")
		case line == ".EX\n":
			b.WriteString(".in +4n\n" + line)
		case line == ".EE\n":
			b.WriteString(line + ".in\n")
		default:
			b.WriteString(hyphens.Replace(line))
		}
	}
	return regexp.MustCompile(`(?s)\.TS\n.*?\n\.TE\n`).ReplaceAllStringFunc(b.String(), widen)
}

// widen gives the columns of running text all the room that the others leave.
func widen(table string) string {
	lines := strings.SplitN(table, "\n", 5) // .TS, options, two formats, rows
	formats := strings.Fields(lines[2])
	for row := range strings.Lines(regexp.MustCompile(`(?s)T\{\n.*?\nT\}`).ReplaceAllString(lines[4], "T{")) {
		for i, cell := range strings.Split(strings.TrimSuffix(row, "\n"), "\t") {
			if cell == "T{" {
				formats[i] = "lx"
			}
		}
	}
	return ".PP\n.TS\nallbox;\n" + strings.Join(formats, " ") + ".\n" + lines[4]
}

func TestRoffIsFresh(t *testing.T) {
	for topic, file := range pages() {
		source, _ := Source(topic)
		page, want := strings.TrimSuffix(file, ".md"), roff(source)
		if *update {
			if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(page); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("man/%s is stale: run make man", page)
		}
	}
	made, _ := filepath.Glob("*.[1-8]")
	for _, page := range made {
		if _, err := os.Stat(page + ".md"); err != nil {
			t.Errorf("man/%s has no source: %v", page, err)
		}
	}
}

// Markdown takes a bare <rev> for an HTML tag, and go-md2man drops it in silence.
func TestNothingReadsAsHTML(t *testing.T) {
	for topic, file := range pages() {
		source, _ := Source(topic)
		parse(source).Walk(func(n *md.Node, _ bool) md.WalkStatus {
			if n.Type == md.HTMLSpan && !strings.HasPrefix(string(n.Literal), "<!--") {
				t.Errorf("man/%s: %s would vanish: put it in backquotes or write \\<", file, n.Literal)
			}
			return md.GoToNext
		})
	}
}

func TestManShowsEveryPage(t *testing.T) {
	if _, err := exec.LookPath("mandb"); err != nil {
		if os.Getenv("CULPRIT_TEST_NO_SKIP") == "1" {
			t.Fatal(err)
		}
		t.Skip("man-db is not installed")
	}
	for topic, file := range pages() {
		cmd := exec.Command("man", "--warnings", "--local-file", strings.TrimSuffix(file, ".md"))
		cmd.Env = append(os.Environ(), "MANWIDTH=80", "LC_ALL=C.UTF-8", "MANOPT=", "MAN_KEEP_FORMATTING=")
		var warnings strings.Builder
		cmd.Stderr = &warnings
		shown, err := cmd.Output()
		if err != nil || warnings.Len() > 0 {
			t.Errorf("man shows %s badly: %v\n%s", file, err, &warnings)
		}
		source, _ := Source(topic)
		for _, option := range regexp.MustCompile(`--[a-z][a-z-]+`).FindAllString(source, -1) {
			if !strings.Contains(string(shown), option) {
				t.Errorf("man does not show %s of %s", option, file)
			}
		}
	}
}
