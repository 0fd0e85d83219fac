//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/man"
)

var (
	// example matches a line that is a command, and span a code span that calls us or an alias.
	example = `(?m)^(?:\$ |    )?(?:claude mcp add .* -- )?((?:if test|git culprit|git config) .*)$`
	span    = "`([^`\\n]*git (?:culprit|since-tag|why|flake|show-culprit) [^`\\n]*)`"
	pasted  = regexp.MustCompile(example + "|" + span)
	// blank matches what makes a command a pattern to fill in.
	blank = regexp.MustCompile(`<[a-z]|\[<|\[-`)
)

// shop is a project that every example fits: its test passes at each tag, and fails from c6 on.
// The programs that are the reader's own choice of check or launcher are stand-ins.
const shop = `
	mkdir -p ../bin .venv/bin
	printf '#!/bin/sh\ntest "$(cat n)" -lt 6\n' >../bin/check
	printf '#!/bin/sh\ncase "$*" in *-c*) cp "$HOME/bin/check" app.test;; *-bench*) echo $(($(cat n) / 6 + 1))00 ns/op;; *) check;; esac\n' >../bin/go
	printf '#!/bin/sh\nshift; exec "$@"\n' >../bin/ssh
	chmod +x ../bin/*
	for name in npm ctest; do cp ../bin/check ../bin/$name; done
	cp ../bin/ssh ../bin/srun
	for name in test.sh build-and-test .venv/bin/pytest; do cp ../bin/check $name; done
	printf 'all:\ntest check:\n\t@check\n' >Makefile
	printf '%s\n' .venv app.test culprit.md culprit.html >.gitignore
	git checkout -q --orphan shop
	for n in 1 2 3 4 5 6; do echo $n >n; git add -A; git commit -qm "c$n"; done
	git commit -q --allow-empty -m later
	git tag v1 @~6; git tag v1.2 @~6; git tag v6.1 @~5; git tag v6.2
	git branch pushed @~4; git branch -q -u pushed`

// TestManualCommandsWorkAsPasted runs the commands of each page in their order. One that is not
// about a search of its own may need a session: a finished one, or one by hand.
func TestManualCommandsWorkAsPasted(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	must(t, err)
	pages := map[string]string{"README": string(readme)}
	for _, topic := range append(man.Topics(), "") {
		pages["page "+topic], _ = man.Source(topic)
	}
	for name, page := range pages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, lineOf(0))
			u.shell(shop)
			home := filepath.Dir(u.repo)
			u.env = append(u.env, "PATH="+home+"/bin:"+os.Getenv("PATH"), "BASE=v1.2", "GITHUB_STEP_SUMMARY="+home+"/summary")
			for _, match := range pasted.FindAllStringSubmatch(page, -1) {
				command := strings.ReplaceAll(match[1]+match[2], `\|`, "|")
				if !blank.MatchString(command) {
					paste(u, command)
				}
			}
		})
	}
}

func paste(u user, command string) {
	u.t.Log(command)
	var out []byte
	var err error
	for _, before := range []string{":", "git culprit run v1.2.. --confirm 0 -- check", "git culprit start HEAD v1.2"} {
		u.shell("git checkout -q .; " + before)
		if out, err = u.command("bash", "-o", "pipefail", "-c", command).CombinedOutput(); err == nil {
			return
		}
	}
	u.t.Errorf("%s: %v\n%s", command, err, out)
}
