//go:build unix

package completions_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Names that a careless script would split, expand or run.
const (
	oddBranch = "odd$(>ran)`>ran`'\"!{a,b};&@x=y"
	oddFile   = "my notes.txt"
)

const (
	bashPrompt = "PS1='ready> '\n"
	zshPrompt  = "PS1='ready> '\nbindkey -e\n"
	zshInit    = "autoload -U compinit\ncompinit -u -D\n"
	zshPath    = "fpath=($PREFIX/share/zsh/site-functions $fpath)\n"
	fishPrompt = "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo 'ready> '; end\n"

	// Debian has no git-completion.zsh, so this calls us in the way that it does.
	zshGit = `
call() { emulate -L ksh; _git_culprit; }
wrapper() {
	local _ret=1 state line curcontext=$curcontext
	_arguments -C --no-pager '(-): :->command' '(-)*:: :->arg'
	words=(git $words)
	call
	(( _ret )) && _default
}
compdef wrapper git
`
)

func TestTab(t *testing.T) {
	w := newWorld(t)
	const bashCompletion = "/usr/share/bash-completion/bash_completion"
	const bash = bashPrompt + ". " + bashCompletion + "\n"
	installed := "XDG_DATA_DIRS=" + w.prefix + "/share:/usr/share"
	for _, s := range []shell{
		{name: "bash", program: "bash", needs: bashCompletion, env: installed, rc: bash},
		{name: "bash sourced", program: "bash", needs: bashCompletion, rc: bash + `eval "$(git culprit completion bash)"`},
		{name: "zsh", program: "zsh", rc: zshPrompt + zshPath + zshInit},
		{name: "zsh sourced", program: "zsh", rc: zshPrompt + zshInit + "source <(git culprit completion zsh)"},
		{name: "zsh with git's completion", program: "zsh", rc: zshPrompt + zshPath + zshInit + zshGit},
		{name: "fish", program: "fish", env: installed, rc: fishPrompt},
		{name: "fish sourced", program: "fish", rc: fishPrompt + "git culprit completion fish | source"},
	} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			term := w.open(t, s)
			for _, c := range []struct {
				keys string
				want []string // the last words of the line
			}{
				{"git culprit stat\tnext", []string{"status", "next"}},
				{"git-culprit stat\tnext", []string{"status", "next"}},
				{"git --no-pager culprit stat\t", []string{"status"}},
				{"git culprit run --first-p\t", []string{"--first-parent"}},
				{"git culprit run --color=ne\t", []string{"--color=never"}},
				{"git culprit run --good rel\t", []string{"--good", "release/one"}},
				{"git culprit run v1..ma\t", []string{"v1..main"}},
				{"git culprit run --check u\t", []string{"--check", "unit"}},
				{"git culprit run -x 'make test' --check \t", []string{"make test", "--check", "unit"}},
				{"git culprit status --session \t", []string{"--session", w.session}},
				{"git culprit run --good od\t", []string{"--good", oddBranch}},
				{"git culprit run --good=od\t", []string{"--good=" + oddBranch}},
				{"git culprit run --good odd\\$\\(\t", []string{"--good", oddBranch}},
				{"git culprit run --good 'od\t", []string{"--good", oddBranch}},
				{"git culprit run --good \"od\t", []string{"--good", oddBranch}},
				{"git culprit run --copy my\t", []string{"--copy", oddFile}},
				{"git culprit run --copy=my\t", []string{"--copy=" + oddFile}},
				{"git culprit run --color my\t", []string{"--color", "my"}},
			} {
				if got := term.words(c.keys); !slices.Equal(got[max(0, len(got)-len(c.want)):], c.want) {
					t.Errorf("%q gave %q, want it to end in %q", c.keys, got, c.want)
				}
			}
			if _, err := os.Stat(filepath.Join(w.repo, "ran")); err == nil {
				t.Error("the name of a branch was run")
			}
		})
	}
}

// A world is an installed git-culprit, and a repository with things to complete.
type world struct {
	prefix, repo, session string
	env                   []string
}

func newWorld(t *testing.T) world {
	t.Helper()
	need(t, "make")
	w := world{prefix: t.TempDir(), repo: t.TempDir()}
	run := func(dir string, env []string, name string, args ...string) []byte {
		t.Helper()
		cmd := exec.Command(name, args...)
		var stderr strings.Builder
		cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
		}
		return output
	}
	// Variables given to an outer make must not send files elsewhere.
	run("..", append(os.Environ(), "MAKEFLAGS="), "make", "install", "DESTDIR=", "PREFIX="+w.prefix,
		"ZSHDIR="+w.prefix+"/share/zsh/site-functions", "BINARY="+filepath.Join(t.TempDir(), "git-culprit"))
	write(t, filepath.Join(w.prefix, "bin", "words"), "#!/bin/sh\nprintf '<%s>' \"$@\" >\"$HOME/words\"\necho 'words saved'\n")

	w.env = []string{
		"PATH=" + w.prefix + "/bin:" + os.Getenv("PATH"), "PREFIX=" + w.prefix, "TERM=xterm", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com",
	}
	env := append(slices.Clone(w.env), "HOME="+t.TempDir())
	git := func(args ...string) []byte { return run(w.repo, env, "git", args...) }
	git("init", "-q", "-b", "main")
	for range 4 {
		git("commit", "-q", "--allow-empty", "-m", "Work")
	}
	git("tag", "v1", "main~3")
	git("branch", "release/one")
	git("branch", oddBranch)
	write(t, filepath.Join(w.repo, oddFile), "")
	write(t, filepath.Join(w.repo, ".culprit.toml"), "[checks.unit]\nexec = 'make test'\n")
	var session struct{ ID string }
	if err := json.Unmarshal(git("culprit", "start", "--json", "v1..main"), &session); err != nil {
		t.Fatal(err)
	}
	w.session = session.ID
	return w
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

// need skips the test unless a program, or a file given by its path, is there.
func need(t *testing.T, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	if filepath.IsAbs(name) {
		_, err = os.Stat(name)
	}
	if err != nil && os.Getenv("CULPRIT_TEST_NO_SKIP") == "1" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
}
