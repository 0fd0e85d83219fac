//go:build unix

package completions_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A shell is a program with a start-up file that makes its prompt "ready> ".
type shell struct {
	name, program, rc string
	// needs is a file that rc reads, and env a variable to add. Both may be empty.
	needs, env string
}

// A terminal has an interactive shell in it.
type terminal struct {
	t      *testing.T
	home   string
	cmd    *exec.Cmd
	keys   *os.File
	screen *bufio.Reader
}

func (w world) open(t *testing.T, s shell) *terminal {
	t.Helper()
	need(t, s.program)
	if s.needs != "" {
		need(t, s.needs)
	}
	home := t.TempDir()
	for _, rc := range []string{".bashrc", ".zshrc", ".config/fish/config.fish"} {
		write(t, filepath.Join(home, rc), s.rc+"\n")
	}
	write(t, filepath.Join(home, ".zshenv"), "unsetopt global_rcs\n")
	// Without these folders, fish starts to parse all man pages in the background.
	write(t, filepath.Join(home, ".local/share/fish/generated_completions/none"), "")
	write(t, filepath.Join(home, ".cache/fish/generated_completions/none"), "")

	cmd := exec.Command(s.program, "-i")
	cmd.Dir, cmd.Env = w.repo, append(slices.Clone(w.env), "HOME="+home, "fish_features=no-query-term")
	if s.env != "" {
		cmd.Env = append(cmd.Env, s.env)
	}
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		tty.Close()
	})
	term := &terminal{t: t, home: home, cmd: cmd, keys: tty, screen: bufio.NewReader(tty)}
	term.await("ready>")
	return term
}

// words types keys, and returns the words that the shell makes of the resulting line.
func (term *terminal) words(keys string) []string {
	term.t.Helper()
	const startOfLine = "\x01"
	if _, err := term.keys.WriteString(keys + startOfLine + "words \r"); err != nil {
		term.t.Fatal(err)
	}
	term.await("words saved")
	term.await("ready>")
	saved, err := os.ReadFile(filepath.Join(term.home, "words"))
	if err != nil {
		term.t.Fatal(err)
	}
	return strings.Split(string(saved[1:len(saved)-1]), "><")
}

func (term *terminal) await(text string) {
	term.t.Helper()
	defer time.AfterFunc(time.Minute, func() { _ = term.cmd.Process.Kill() }).Stop()
	var shown strings.Builder
	for !strings.HasSuffix(shown.String(), text) {
		b, err := term.screen.ReadByte()
		if err != nil {
			term.t.Fatalf("no %q on the screen: %v\n%q", text, err, &shown)
		}
		shown.WriteByte(b)
	}
}
