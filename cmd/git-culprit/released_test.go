package main

import (
	"encoding/json"
	goflag "flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The TestReleased tests keep the promise that a program written against a release goes
// on working. Each uses git-culprit from the outside and notes what it sees, one fact a
// line. The facts of the last release, in testdata/released, must all still be seen.

var pin = goflag.Bool("pin", false, "add today's facts to those in testdata/released")

type facts map[string]bool

func (f facts) add(words ...string) { f[strings.Join(words, " ")] = true }

// addFields notes the path and the type of each field in a JSON value.
func (f facts) addFields(path string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, field := range v {
			f.addFields(path+"."+key, field)
		}
	case []any:
		f.add(path, "list")
		for _, item := range v {
			f.addFields(path+"[]", item)
		}
	case float64:
		f.add(path, "number")
	default:
		f.add(path, fmt.Sprintf("%T", v))
	}
}

func (f facts) mustInclude(t *testing.T, name string) {
	t.Helper()
	file := filepath.Join("testdata", "released", name)
	stored, err := os.ReadFile(file)
	must(t, err)
	for line := range strings.Lines(string(stored)) {
		if fact := strings.TrimSpace(line); !f[fact] {
			t.Errorf("the release had this, and it is gone: %s", fact)
		}
	}
	if *pin && !t.Failed() {
		must(t, os.WriteFile(file, []byte(strings.Join(slices.Sorted(maps.Keys(f)), "\n")+"\n"), 0o666))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A user runs git-culprit in a repository of their own.
type user struct {
	t    *testing.T
	repo string
	env  []string
}

func newUser(t *testing.T, commits []commitSpec) user {
	t.Helper()
	home := t.TempDir()
	u := user{t: t, repo: filepath.Join(home, "repo"), env: append(isolatedEnv(home), "GIT_DEFAULT_HASH=sha1")}
	must(t, importHistory(u.repo, u.env, commits))
	return u
}

func (u user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = u.repo
	cmd.Env = u.env
	return cmd
}

// run returns what git-culprit printed, and its exit code.
func (u user) run(args ...string) (string, int) {
	cmd := u.command("git-culprit", args...)
	out, _ := cmd.Output()
	return string(out), cmd.ProcessState.ExitCode()
}

func (u user) shell(script string) {
	u.t.Helper()
	if out, err := u.command("sh", "-ec", script).CombinedOutput(); err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// restore gives the repository a session from testdata/sessions, and returns its id.
func (u user) restore(kind string) string {
	u.t.Helper()
	folder := filepath.Join("testdata", "sessions", kind)
	must(u.t, os.CopyFS(filepath.Join(u.repo, ".git", "culprit"), os.DirFS(folder)))
	files, err := os.ReadDir(filepath.Join(folder, "sessions"))
	must(u.t, err)
	return strings.TrimSuffix(files[0].Name(), ".json")
}

func TestReleasedCommandsAndFlags(t *testing.T) {
	t.Parallel()
	u := newUser(t, lineOf(1))
	seen := facts{}
	flagInHelp := regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[a-z-]+)( <)?`)
	for _, cmd := range commands() {
		help, _ := u.run(cmd.name, "-h")
		seen.add(cmd.name)
		for _, match := range flagInHelp.FindAllStringSubmatch(help, -1) {
			kind := "switch"
			if match[3] != "" {
				kind = "value"
			}
			seen.add(cmd.name, match[2], kind)
			if match[1] != "" {
				seen.add(cmd.name, match[1], "is", match[2])
			}
		}
	}
	// Help does not list these spellings and values.
	for _, line := range []string{
		"--version", "config --term-good=a --term-bad=b", "config --no-flaky --no-fresh", "config -qj4",
		"config --on-timeout=skip --on-timeout=bad", "config --metric=time --metric=memory",
		"config --no-narrow --no-repair --no-guess --no-uncommitted --no-carry-tests --no-rebase --no-checkout --no-detach",
		"config --no-same-path --no-setup", "config --color=auto --color=always --color=never", "config --timeout=90 --build-timeout=5m",
		"serve-mcp --commands=any --commands=ask --commands=named", "completion bash", "completion zsh", "completion fish",
	} {
		_, code := u.run(strings.Fields(line)...)
		seen.add(line, "exits", strconv.Itoa(code))
	}
	seen.mustInclude(t, "commands.txt")
}

func TestReleasedJSON(t *testing.T) {
	t.Parallel()
	seen := facts{}
	// note runs a command, and notes the fields that it prints as those of a kind of document.
	note := func(u user, kind string, args ...string) {
		t.Helper()
		out, code := u.run(append([]string{"--json"}, args...)...)
		var document map[string]any
		must(t, json.Unmarshal([]byte(out), &document))
		seen.addFields(kind, document)
		seen.add(args[0], "prints", kind, "and exits", strconv.Itoa(code))
	}

	u := newUser(t, lineOf(64))
	for _, kind := range []string{"ambiguous", "by-hand", "explained", "failed", "fix", "flaky", "metric", "open", "stale"} {
		note(u, "result", "status", "--session", u.restore("v1-"+kind))
	}
	for _, kind := range []string{
		"added", "adjusted", "carried", "explained", "narrowed", "options", "output", "rebased", "repaired", "setup",
		"several", "submodule", "suspect", "uncommitted",
	} {
		owner := storedHistory(t, "v2-"+kind)
		id := owner.restore("v2-" + kind)
		note(owner, "result", "status", "--session", id)
		if kind == "suspect" {
			note(owner, "suspects", "suspects", "--session", id)
		}
	}
	// These fields are rare, so they are written into the stored sessions.
	u.shell(`cd .git/culprit/sessions
		sed -i.old 's/"of":/"props": 1, "revert_why": "words", &/' b777dd8d.json
		sed -i.old 's/"status":/"confidence": 0.5, &/' d44c2add.json
		rm *.old`)
	note(u, "result", "status", "--session", "b777dd8d")
	note(u, "result", "status", "--session", "d44c2add")

	u.shell("echo damaged >.git/culprit/sessions/00000000.json")
	note(u, "result", "start", "HEAD", "c0")
	note(u, "list", "list")
	for _, command := range []string{"good", "bad", "old", "new", "skip", "undo", "next", "path", "stop"} {
		note(u, "result", command)
	}
	note(u, "log", "log")
	note(u, "terms", "terms")
	note(u, "error", "statsu")
	note(u, "version", "version")
	u.shell("git-culprit log >../log; git config culprit.unit.exec true; git config culprit.jobs 1")
	note(u, "config", "config")
	note(u, "result", "replay", "../log")
	note(u, "result", "step", "-x", "true")
	note(u, "reset", "reset")

	// The culprit renames a file, adds a binary one and moves a submodule.
	u = newUser(t, lineOf(2))
	u.shell(`git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib
		git -C lib checkout -q c1; git commit -qam old; git tag old
		git -C lib checkout -q c2; git mv n m; printf '\0' >binary; git add -A; git commit -qm new`)
	note(u, "result", "run", "old..", "-x", "echo words; test -e n")
	note(u, "result", "explain")
	note(u, "output", "output")
	note(u, "report", "report")
	note(u, "report", "report", "-o", "../report.md")
	note(u, "gc", "gc")

	// Each side of the merge passes, and the two together fail.
	u = newUser(t, lineOf(0))
	u.shell(`git checkout -qb side; touch a; git add a; git commit -qm a; git commit -q --allow-empty -m more
		git checkout -q main; touch b; git add b; git commit -qm b; git merge -q --no-edit side`)
	note(u, "result", "run", "c0..", "-x", "! test -e a || ! test -e b")
	note(u, "result", "run", "c0..", "-x", "! test -e a")
	// The branch lacks b, so it is probed merged onto the mainline.
	note(u, "result", "run", "HEAD^..", "-x", "test -e b && ! test -e a")
	seen.mustInclude(t, "json.txt")
}
