package remote

import (
	"archive/tar"
	"bufio"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

var hash = strings.Repeat("a", 40)

func wire(k kind, body string) string { return string(frame{k, []byte(body)}.bytes()) }

var sound = []string{
	wire(kindSetup, `{"With":{"Session":"s","Script":"x","Subdir":"a/b","Copy":["c"]}}`),
	wire(kindParcel, `{"Format":"sha1","Module":["a/b"],"Refs":{"refs/tags/v1":"`+hash+`"}}`),
	wire(kindProbe, `{"Commit":"`+hash+`"}`),
	wire(kindReply, `{"Result":{"Outcome":"exited","ExitCode":1}}`),
	wire(kindData, "\x00\n\xff"),
	wire(kindAlive, ""),
}

// unsound maps input to a part of its error.
var unsound = map[string]string{
	"data 65537\n":     "over the limit",
	"reply 67108865\n": "over the limit",
	"data -1\n":        "unexpected",
	"hello 1\nx\n":     "unexpected",
	"data 1\nxy\n":     "changed on its way",
	"data 5\nx":        "EOF",

	wire(kindSetup, `{"With":{"Session":"../s","Script":"x"}}`):                    "no session",
	wire(kindSetup, `{"With":{"Session":"s","Script":"x","Subdir":"../x"}}`):       "outside",
	wire(kindSetup, `{"With":{"Session":"s","Script":"x","Copy":["/x"]}}`):         "outside",
	wire(kindSetup, `{"With":{"Session":"s","Script":"x","Supply":[".GIT/x"]}}`):   "git's own",
	wire(kindSetup, `{"With":{"Session":"s","Script":"x","Novelty":1}}`):           "unknown field",
	wire(kindParcel, `{"Format":"md5"}`):                                           "format",
	wire(kindParcel, `{"Format":"sha1","Module":["../x"]}`):                        "no name",
	wire(kindParcel, `{"Format":"sha1","Shallow":["x"]}`):                          "no hash",
	wire(kindParcel, `{"Format":"sha1","Refs":{"refs/tags/a\nb":"`+hash+`"}}`):     "no tag",
	wire(kindProbe, `{"Commit":"--help"}`):                                         "no hash",
	wire(kindProbe, `{}`):                                                          "no commit",
	wire(kindReply, `{"Result":{}}`):                                               "unknown outcome",
	wire(kindReply, `{"Result":{"Outcome":"exited"},"Error":"x"}`):                 "both",
	wire(kindReply, `{"Lacks":{"Name":"../x","Path":"x","Commit":"`+hash+`"}}`):    "no submodule",
	wire(kindReply, `{"Lacks":{"Name":"x","Path":"../../x","Commit":"`+hash+`"}}`): "no submodule",
}

// accept reads one message, and returns the paths and hashes that it would be
// trusted for.
func accept(input string) (f frame, paths, hashes []string, err error) {
	if f, err = readFrame(bufio.NewReader(strings.NewReader(input))); err != nil {
		return f, nil, nil, err
	}
	switch f.kind {
	case kindSetup:
		s, err := decode[setup](f)
		return f, slices.Concat(s.With.Copy, s.With.Supply, []string{s.With.Session, s.With.Subdir}), nil, err
	case kindParcel:
		p, err := decode[git.Parcel](f)
		return f, p.Module, p.Shallow, err
	case kindProbe:
		p, err := decode[probe](f)
		return f, nil, []string{p.Commit, p.Onto}, err
	case kindReply:
		r, err := decode[reply](f)
		if r.Lacks != nil {
			paths, hashes = []string{r.Lacks.Name, r.Lacks.Path}, []string{r.Lacks.Commit}
		}
		return f, paths, hashes, err
	default:
		return f, nil, nil, nil
	}
}

func TestMessagesAreChecked(t *testing.T) {
	for _, input := range sound {
		if _, _, _, err := accept(input); err != nil {
			t.Errorf("%q: %v", input, err)
		}
	}
	for input, want := range unsound {
		if _, _, _, err := accept(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
}

func FuzzMessage(f *testing.F) {
	for _, input := range sound {
		f.Add(input)
	}
	for input := range unsound {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		first, paths, hashes, err := accept(input)
		if err != nil {
			return
		}
		if again, _, _, err := accept(string(first.bytes())); err != nil || again.kind != first.kind || !bytes.Equal(again.body, first.body) {
			t.Errorf("written and read again it is %q, %v", again, err)
		}
		for _, path := range paths {
			if path != "" && !filepath.IsLocal(path) {
				t.Errorf("accepted the path %q", path)
			}
		}
		for _, hash := range hashes {
			if strings.Trim(hash, "0123456789abcdef") != "" {
				t.Errorf("accepted the hash %q", hash)
			}
		}
	})
}

// FuzzArchive extracts a link and then a file, which must stay in their folder.
func FuzzArchive(f *testing.F) {
	f.Add("link", "file", "file")
	f.Add("link", "..", "link/file")
	f.Add("link", "../file", "link")
	f.Add("link", "file", "../file")
	f.Add("../link", "file", "file")
	f.Add("link", "file", ".git")
	f.Fuzz(func(t *testing.T, link, target, file string) {
		var input bytes.Buffer
		out := tar.NewWriter(&input)
		if out.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: link, Linkname: target}) != nil ||
			out.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: file, Mode: 0o644}) != nil || out.Close() != nil {
			return
		}
		dir := t.TempDir()
		err := extract(&input, filepath.Join(dir, "files"))
		if err == nil && worktree.CheckPath(file) != nil {
			t.Errorf("accepted %q", file)
		}
		if entries, _ := os.ReadDir(dir); len(entries) != 1 {
			t.Errorf("wrote outside: %v", entries)
		}
	})
}

func TestLauncherWords(t *testing.T) {
	t.Setenv("CORES", "16")
	got, err := Launcher{Command: `srun -c$CORES -J "a b" -w node$CULPRIT_SLOT`, WorkerPath: "/my tools/gc"}.args(2)
	if want := []string{"srun", "-c16", "-J", "a b", "-w", "node2", "/my tools/gc", "worker"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, command := range []string{"", " ", `ssh "big`, "cd x && ssh big", "ssh $(pick)"} {
		if (Launcher{Command: command}).Check() == nil {
			t.Errorf("accepted %q", command)
		}
	}
}
