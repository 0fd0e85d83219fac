package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/man"
)

// section returns what stands under a heading of git-culprit(1).
func section(t *testing.T, heading string) string {
	t.Helper()
	page, _ := man.Source("")
	_, rest, ok := strings.Cut(page, "\n## "+heading+"\n")
	if !ok {
		t.Fatalf("the manual has no section %s", heading)
	}
	body, _, _ := strings.Cut(rest, "\n## ")
	return body
}

// definedIn returns the code spans of the lines that a definition follows.
func definedIn(body string) []string {
	var all []string
	for _, line := range regexp.MustCompile(`(?m)^.*\n: `).FindAllString(body, -1) {
		for _, span := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(line, -1) {
			all = append(all, span[1])
		}
	}
	slices.Sort(all)
	return all
}

func TestManualHasExactlyTheOptions(t *testing.T) {
	var want []string
	for _, f := range runCommand().flags {
		want = append(want, f.spelling())
	}
	slices.Sort(want)
	body := section(t, "OPTIONS")
	if diff := changedLines(strings.Join(definedIn(body), "\n"), strings.Join(want, "\n")); diff != "" {
		t.Errorf("-manual +program:\n%s", diff)
	}
	for _, o := range config.Options {
		_, entry, _ := strings.Cut(body, "--"+o.Name+" <"+o.Arg+">`\n")
		entry, _, _ = strings.Cut(entry, "\n\n")
		if o.Arg != "" && o.Default != "" && o.Default != "0" && !strings.Contains(entry, o.Default) {
			t.Errorf("the manual does not give %s as the default of --%s", o.Default, o.Name)
		}
	}
}

func TestManualHasExactlyTheCommands(t *testing.T) {
	var documented []string
	for _, term := range definedIn(section(t, "COMMANDS")) {
		documented = append(documented, strings.Fields(term)[0])
	}
	if diff := changedLines(strings.Join(documented, "\n"), strings.Join(slices.Sorted(slices.Values(commandNames())), "\n")); diff != "" {
		t.Errorf("-manual +program:\n%s", diff)
	}

	var everything strings.Builder
	for _, topic := range append(man.Topics(), "") {
		page, _ := man.Source(topic)
		everything.WriteString(page)
	}
	for _, cmd := range commands() {
		for _, f := range cmd.flags {
			if !strings.Contains(everything.String(), "--"+f.name) {
				t.Errorf("no page has --%s of %s", f.name, cmd.name)
			}
		}
	}
}

func TestNoCommandCanBeATerm(t *testing.T) {
	for _, cmd := range commands() {
		_, err := config.Assign(config.Find("term-old"), []string{cmd.name}, config.Place{}, "")
		if isVerdict := slices.Contains([]string{"good", "bad", "old", "new"}, cmd.name); (err == nil) != isVerdict {
			t.Errorf("--term-old=%s: got %v", cmd.name, err)
		}
	}
}
