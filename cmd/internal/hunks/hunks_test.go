package hunks

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-culprit/git-culprit/worktree/git"
)

// A tree maps paths to a mode, a space and the content.
type tree map[string]string

const plain, executable, link, submodule = "100644 ", "100755 ", "120000 ", "160000 "

// A bench is a repository with the commits old and new. It never checks them out,
// so names need not suit the file system.
type bench struct {
	*testing.T
	dir  string
	raw  []byte
	diff *Diff
}

func newBench(t *testing.T, old, changed tree) *bench {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	b := &bench{T: t, dir: t.TempDir()}
	b.git(nil, "init", "-q", "--object-format=sha1") // as are the submodules' made-up commits
	b.git(nil, "config", "core.protectNTFS", "false")
	var stream []byte
	for name, files := range map[string]tree{"old": old, "new": changed} {
		stream = fmt.Appendf(stream, "commit refs/tags/%s\ncommitter Dev <dev@example.com> 0 +0000\ndata 0\n", name)
		for path, entry := range files {
			var quoted []byte
			for i := range len(path) {
				quoted = fmt.Appendf(quoted, `\%03o`, path[i])
			}
			if strings.HasPrefix(entry, submodule) {
				stream = fmt.Appendf(stream, "M %s \"%s\"\n", entry, quoted)
			} else {
				stream = fmt.Appendf(stream, "M %sinline \"%s\"\ndata %d\n%s\n", entry[:7], quoted, len(entry)-7, entry[7:])
			}
		}
	}
	b.git(stream, "fast-import", "--quiet")
	repo, err := git.Open(t.Context(), b.dir)
	if err != nil {
		t.Fatal(err)
	}
	if b.raw, err = repo.Diff(t.Context(), "old", "new"); err != nil {
		t.Fatal(err)
	}
	if b.diff, err = Parse(b.raw); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *bench) git(stdin []byte, args ...string) string {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), "git", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = b.dir, bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil || strings.Contains(stderr.String(), "offset") {
		b.Fatalf("git %s: %v\n%s\n%s", args[0], err, &stderr, stdin)
	}
	return string(out)
}

// apply applies the hunks whose bits are set, and returns the tree's hash.
func (b *bench) apply(bits uint, options ...string) string {
	b.Helper()
	var chosen []int
	for i := range b.diff.Len() {
		if bits>>i&1 == 1 {
			chosen = append(chosen, i)
		}
	}
	b.git(nil, "read-tree", "old")
	if len(chosen) > 0 {
		b.git(b.diff.Patch(chosen), append([]string{"apply", "-v", "--cached", "--whitespace=nowarn"}, options...)...)
	}
	return b.git(nil, "write-tree")
}

func (b *bench) wantWhole() {
	b.Helper()
	if b.apply(^uint(0)) != b.git(nil, "rev-parse", "new^{tree}") {
		b.Fatalf("all hunks do not make the commit:\n%s", b.raw)
	}
}

// story returns 30 lines, of which some are replaced.
func story(edits map[int]string) string {
	var s strings.Builder
	for i := range 30 {
		line, edited := edits[i]
		if !edited {
			line = fmt.Sprintf("this is line %d\n", i)
		}
		s.WriteString(line)
	}
	return s.String()
}

func TestGuiltyHunksComeFirstAndStillApply(t *testing.T) {
	changed := plain + story(map[int]string{2: "a\nb\nc\n", 12: "", 25: "x\ny\n"})
	b := newBench(t, tree{"a": plain + story(nil), "z": plain + story(nil)}, tree{"a": changed, "z": changed})
	all := []int{0, 1, 2, 3, 4, 5}
	for guilty := range all {
		patch := b.diff.GuiltyFirst(all, slices.Delete(slices.Clone(all), guilty, guilty+1))
		if first, _, _ := strings.Cut(string(patch), SupportMark); first != string(b.diff.Patch([]int{guilty})) {
			t.Errorf("hunk %d is not alone at the start of:\n%s", guilty, patch)
		}
		b.git(nil, "read-tree", "old")
		b.git(patch, "apply", "-v", "--cached")
		if b.git(nil, "write-tree") != b.git(nil, "rev-parse", "new^{tree}") {
			t.Errorf("this does not make the commit:\n%s", patch)
		}
	}
}

func TestEverySubsetApplies(t *testing.T) {
	before, after := story(nil), story(map[int]string{2: "a\nb\nc\n", 25: ""})
	noise := strings.Repeat("\x00\x01 binary\n", 50)
	const odd = "sp ace/\"q\" \\ \t\n\x1b[31m\xff é a/b"
	for name, c := range map[string]struct {
		old, changed tree
		files        []int
		paths        []string
	}{
		"new, empty and deleted": {
			tree{"gone": plain + before, "void": executable},
			tree{"new": plain + "x\n", "sp ace": link + "new"},
			[]int{1, 1, 1, 1},
			[]string{"gone", "new", "sp ace", "void"},
		},
		"renamed with edits and mode": {tree{"a b": plain + before}, tree{"d/c": executable + after}, []int{4}, []string{"d/c"}},
		"renamed from an odd name":    {tree{odd: plain + before}, tree{"'x'": plain + after}, []int{3}, []string{"'x'"}},
		"odd name":                    {tree{odd: plain + before}, tree{odd: executable + after}, []int{3}, []string{odd}},
		"binary, renamed":             {tree{"a": plain + noise}, tree{"b": executable + noise + "!"}, []int{3}, []string{"b"}},
		"spaces at the ends":          {tree{" a b/c ": plain + before}, tree{" a b/c ": executable + after}, []int{3}, []string{" a b/c "}},
		"only one name is quoted":     {tree{"a b": plain + before}, tree{"é c": plain + after}, []int{3}, []string{"é c"}},
		"only the old name is quoted": {tree{"é c": plain + before}, tree{"a b": plain + after}, []int{3}, []string{"a b"}},
		"a name like two":             {tree{"x b/x": plain + noise}, tree{"x b/x": executable + noise + "!"}, []int{2}, []string{"x b/x"}},
		"mode only":                   {tree{"a b": plain + before}, tree{"a b": executable + before}, []int{1}, []string{"a b"}},
		"type change":                 {tree{"a": plain + before}, tree{"a": link + "b"}, []int{1}, []string{"a"}},
		"emptied and filled":          {tree{"a": plain + "x\n", "b": plain}, tree{"a": executable, "b": executable + "y"}, []int{2, 2}, []string{"a", "b"}},
		"folder becomes file": {
			tree{"a/b": plain + "1\n", "a/c": plain + before, "a.txt": plain + "2\n"},
			tree{"a": plain + "3\n", "z": plain + after, "a.txt": plain + "4\n"},
			[]int{1, 1},
			[]string{"a", "a.txt", "a/b", "z"},
		},
		"file moves into its own folder": {tree{"a": plain + before}, tree{"a/a": plain + after}, []int{3}, []string{"a/a"}},
		"submodules": {
			tree{"m": submodule + strings.Repeat("1", 40)},
			tree{"m": submodule + strings.Repeat("2", 40), "n": submodule + strings.Repeat("3", 40)},
			[]int{1, 1},
			[]string{"m", "n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, c.old, c.changed)
			all := make([]int, b.diff.Len())
			for i := range all {
				all[i] = i
			}
			if diff := cmp.Diff(c.files, b.diff.Files()) + cmp.Diff(c.paths, b.diff.Paths(all)); diff != "" {
				t.Fatalf("%s\n%s", diff, b.raw)
			}
			trees := map[string]bool{}
			for bits := range uint(1) << len(all) {
				hash := b.apply(bits)
				if trees[hash] || b.apply(bits, "--3way") != hash {
					t.Fatalf("subset %b makes the tree of another, or another when merged", bits)
				}
				trees[hash] = true
			}
			b.wantWhole()
		})
	}
}

func TestSubsetsMakeExactlyTheirEdits(t *testing.T) {
	edits := []map[int]string{
		{0: "diff --git a/x b/x\n@@ -1 +1 @@\nGIT binary patch\n-- a\n"}, {12: "", 13: "caf\xe9\r\n\n"}, {29: "no newline"},
	}
	for _, end := range []string{"\n", "\r\n"} {
		content := func(bits int) string {
			chosen := map[int]string{}
			for i, edit := range edits {
				if bits>>i&1 == 1 {
					maps.Copy(chosen, edit)
				}
			}
			return strings.ReplaceAll(story(chosen), "\n", end)
		}
		b := newBench(t, tree{"f": plain + content(0)}, tree{"f": plain + content(7)})
		for bits := range 8 {
			b.apply(uint(bits))
			if diff := cmp.Diff(content(bits), b.git(nil, "cat-file", "blob", ":f")); diff != "" {
				t.Errorf("subset %b:\n%s", bits, diff)
			}
		}
	}
}

func TestWordsLinkHunks(t *testing.T) {
	b := newBench(t, tree{"f": plain + story(nil)}, tree{"f": plain + story(map[int]string{
		0: "import \"sort\"\nthis is line 0\n", 12: "max++\nthis is line 12\n", 25: "sort.Ints(list)\nthis is line 25\n",
	})})
	if diff := cmp.Diff([][]int{{0, 2}}, b.diff.Ties()); diff != "" {
		t.Error(diff)
	}
	for output, want := range map[string][]int{
		"./f.go:3:2: \"sort\" imported and not used\n":                       {0, 2},
		"./f.go:9:2: undefined: max\nsort failed\n":                          {1},
		"f.c:9:2: error: ‘sort’ has no member ‘max’; did you mean ‘list’?\n": {1},
		"f.c:(.text+0x5): undefined reference to `Ints'\n":                   {2},
		"got max, want sort\n":                                               nil,
	} {
		if got := b.diff.Named(output); !slices.Equal(got, want) {
			t.Errorf("%q names %v, want %v", output, got, want)
		}
	}
}

// FuzzSubsets has git apply any subset of a diff between any two contents.
func FuzzSubsets(f *testing.F) {
	f.Add(story(nil), story(map[int]string{1: "x\ny\n", 14: "", 29: "z"}), true, uint(0b1010))
	f.Add(strings.Repeat("same\n", 40), strings.Repeat(strings.Repeat("same\n", 10)+"new\n", 4), false, uint(0b110))
	f.Add("\x00a", "text\r\n", false, uint(1))
	f.Fuzz(func(t *testing.T, old, changed string, renamed bool, bits uint) {
		b := newBench(t, tree{"a": plain + old}, tree{map[bool]string{false: "a", true: "b"}[renamed]: executable + changed})
		b.apply(bits)
		if b.diff.Len() <= strconv.IntSize {
			b.wantWhole()
		}
	})
}

// FuzzParse wants no byte of an accepted diff to be lost.
func FuzzParse(f *testing.F) {
	f.Add("diff --git a/a b/b\nold mode 100644\nnew mode 100755\nrename from a\nrename to b\n--- a/a\n+++ b/b\n@@ -1 +1,2 @@\n-x\n+y\n+z\n")
	f.Add("diff --git \"a/\\t\" \"b/\\t\"\nindex 1..2\nGIT binary patch\nliteral 0\nHcmV?d00001\n\n")
	f.Fuzz(func(t *testing.T, diff string) {
		d, err := Parse([]byte(diff))
		if err != nil {
			return
		}
		var all []int
		for i := range d.Len() {
			all = append(all, i)
			if len(d.Patch(all[i:])) == 0 {
				t.Errorf("hunk %d makes no patch", i)
			}
		}
		if got := string(d.Patch(all)); got != diff || slices.ContainsFunc(d.Ties(), func(tie []int) bool { return len(tie) < 2 }) {
			t.Errorf("got %q, with ties %v", got, d.Ties())
		}
	})
}
