package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the test binary on PATH as git-culprit.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"git-culprit": main})
}

// isolatedEnv keeps the developer's own configuration and folders out of a test.
func isolatedEnv(home string) []string {
	env := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
		"XDG_CONFIG_HOME=" + home + "/.config", "XDG_CACHE_HOME=" + home + "/.cache", "XDG_STATE_HOME=" + home + "/.state",
		"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com",
	}
	// Rustup's cargo finds the compiler from the real home.
	if realHome, err := os.UserHomeDir(); err == nil {
		env = append(env, "RUSTUP_HOME="+filepath.Join(realHome, ".rustup"))
	}
	for _, name := range []string{"RUSTUP_HOME", "GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT", "GOCOVERDIR"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// TestScripts runs testdata/script, one behaviour a file. The commands that scripts
// have beside testscript's own are documented on their functions.
func TestScripts(t *testing.T) {
	goCache, _ := exec.Command("go", "env", "GOCACHE").Output()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(append(env.Vars, isolatedEnv(home)...), "GOCACHE="+strings.TrimSpace(string(goCache)), "GOFLAGS=-buildvcs=false")
			env.Values[registryKey{}] = &registry{}
			return os.MkdirAll(home, 0o777)
		},
		Condition: func(cond string) (bool, error) {
			// [lacks:x] is [!exec:x], but an error where no test may be skipped.
			program, ok := strings.CutPrefix(cond, "lacks:")
			if !ok {
				return false, fmt.Errorf("unknown condition %q", cond)
			}
			err := lookFor(program)
			if os.Getenv("CULPRIT_TEST_NO_SKIP") != "" {
				return false, err
			}
			return err != nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"line": scriptLine, "graph": scriptGraph, "culprit": scriptCulprit, "json": scriptJSON,
			"snapshot": scriptSnapshot, "untouched": scriptUntouched, "publish": scriptPublish,
		},
	})
}

// A commitSpec is a commit to make. It is tagged with its name.
type commitSpec struct {
	name    string
	parents []string
	files   map[string]string
}

// importHistory makes a repository whose branch main is the last commit. Files that
// start with #! are executable.
func importHistory(dir string, env []string, commits []commitSpec) error {
	var stream bytes.Buffer
	marks := map[string]int{}
	for i, c := range commits {
		marks[c.name] = i + 1
		fmt.Fprintf(&stream, "reset refs/heads/main\ncommit refs/heads/main\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata %d\n%s\n", i+1, 1_700_000_000+60*i, len(c.name), c.name)
		for j, parent := range c.parents {
			fmt.Fprintf(&stream, "%s :%d\n", []string{"from", "merge"}[min(j, 1)], marks[parent])
		}
		stream.WriteString("deleteall\n")
		for path, content := range c.files {
			mode := map[bool]string{false: "644", true: "755"}[strings.HasPrefix(content, "#!")]
			fmt.Fprintf(&stream, "M %s inline %s\ndata %d\n%s\n", mode, path, len(content), content)
		}
		fmt.Fprintf(&stream, "reset refs/tags/%s\nfrom :%d\n", c.name, i+1)
	}
	for _, args := range [][]string{{"init", "-q", "-b", "main", dir}, {"-C", dir, "fast-import", "--quiet"}, {"-C", dir, "reset", "-q", "--hard"}} {
		cmd := exec.Command("git", args...)
		cmd.Env, cmd.Stdin = env, bytes.NewReader(stream.Bytes())
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("git %v: %w: %s", args, err, out)
		}
	}
	return nil
}

// lineOf returns the commits c0 to c<last>. Each has its number in the file n.
func lineOf(last int) []commitSpec {
	commits := make([]commitSpec, last+1)
	for i := range commits {
		commits[i] = commitSpec{name: "c" + strconv.Itoa(i), files: map[string]string{"n": strconv.Itoa(i) + "\n"}}
		if i > 0 {
			commits[i].parents = []string{commits[i-1].name}
		}
	}
	return commits
}

func enterHistory(ts *testscript.TestScript, commits []commitSpec) {
	ts.Check(importHistory(ts.MkAbs("repo"), isolatedEnv(ts.Getenv("HOME")), commits))
	ts.Check(ts.Chdir("repo"))
}

// line <last> [<path>[=<source>]@<from>-[<to>]]... makes the folder repo with a line
// of commits, and enters it. Each path is in that range of commits, with the content
// of the script's file <source>, or else <path>, if there is one.
func scriptLine(ts *testscript.TestScript, _ bool, args []string) {
	last, err := strconv.Atoi(args[0])
	ts.Check(err)
	commits := lineOf(last)
	for _, spec := range args[1:] {
		path, span, _ := strings.Cut(spec, "@")
		path, source, renamed := strings.Cut(path, "=")
		if !renamed {
			source = path
		}
		content, _ := os.ReadFile(ts.MkAbs(source))
		from, to := 0, last
		if n, _ := fmt.Sscanf(span, "%d-%d", &from, &to); n == 0 {
			ts.Fatalf("no range in %q", spec)
		}
		for _, c := range commits[from : to+1] {
			c.files[path] = string(content)
		}
	}
	enterHistory(ts, commits)
}

// graph <name>[:<parent>,...]... makes the folder repo with these commits, and enters
// it. Each has its parents' files, and one more with its own name.
func scriptGraph(ts *testscript.TestScript, _ bool, args []string) {
	var commits []commitSpec
	for _, spec := range args {
		f := strings.FieldsFunc(spec, func(r rune) bool { return r == ':' || r == ',' })
		c := commitSpec{name: f[0], parents: f[1:], files: map[string]string{"has-" + f[0]: f[0] + "\n"}}
		for _, older := range commits {
			if slices.Contains(c.parents, older.name) {
				for path, content := range older.files {
					c.files[path] = content
				}
			}
		}
		commits = append(commits, c)
	}
	enterHistory(ts, commits)
}

// culprit [<exit code>] <args>... runs git culprit, which must exit with 0 or that code.
func scriptCulprit(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	if err == nil {
		args = args[1:]
	}
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec("git", append([]string{"culprit"}, args...)...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// json <path> <want>... checks the document that the last command printed. A path has
// dots between keys or indexes, and may end in "length" for a list. A want of @<rev>
// is that commit, <=<n> a limit, ~<text> a part, and - nothing. A list takes one want
// for each item.
func scriptJSON(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		switch v := value.(type) {
		case map[string]any:
			value = v[key]
		case []any:
			if i, err := strconv.Atoi(key); key == "length" {
				value = float64(len(v))
			} else if value = nil; err == nil && i < len(v) && i >= -len(v) {
				value = v[(i+len(v))%len(v)]
			}
		default:
			value = nil
		}
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	if len(items) != len(args[1:]) {
		ts.Fatalf("%s is %v, want %v", args[0], value, args[1:])
	}
	for i, want := range args[1:] {
		got := fmt.Sprint(items[i])
		ok := got == want || want == "-" && items[i] == nil || want != "" && want[0] == '~' && strings.Contains(got, want[1:])
		if rev, isRev := strings.CutPrefix(want, "@"); isRev {
			cmd := exec.Command("git", "rev-parse", rev)
			cmd.Dir, cmd.Env = ts.MkAbs("."), isolatedEnv(ts.Getenv("HOME"))
			hash, err := cmd.Output()
			ts.Check(err)
			ok = got+"\n" == string(hash)
		} else if limit, err := strconv.ParseFloat(strings.TrimPrefix(want, "<="), 64); err == nil && want[0] == '<' {
			number, isNumber := items[i].(float64)
			ok = isNumber && number <= limit
		}
		if !ok {
			ts.Fatalf("%s is %v, want %v", args[0], value, args[1:])
		}
	}
}
