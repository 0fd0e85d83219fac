package hunks

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
)

const sectionStart = "diff --git "

var ranges = regexp.MustCompile(`^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))?`)

// Parse reads the output of [git.Database.Diff].
func Parse(diff []byte) (*Diff, error) {
	d := &Diff{}
	for _, text := range cutBefore(string(diff), sectionStart) {
		f, err := parseFile(text)
		if err != nil {
			first, _, _ := strings.Cut(text, "\n")
			return nil, fmt.Errorf("read the diff at %.100q: %w", first, err)
		}
		d.files = append(d.files, f)
	}
	followers := bind(d.files)
	for _, f := range d.files {
		switch {
		case followers[f]:
		case f.whole || len(f.bound) > 0:
			d.hunks = append(d.hunks, hunk{file: f, kind: wholeFile})
		default:
			d.hunks = append(d.hunks, f.body...)
		}
	}
	return d, nil
}

// cutBefore cuts text before each line that starts with prefix. No line of a file
// can pass for one, as it starts with a sign, or has no space if it is binary.
func cutBefore(text, prefix string) []string {
	var pieces []string
	for text != "" {
		end := cmp.Or(strings.Index(text, "\n"+prefix)+1, len(text))
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return pieces
}

func parseFile(text string) (*file, error) {
	if !strings.HasPrefix(text, sectionStart) || !strings.HasSuffix(text, "\n") {
		return nil, errors.New("it is no section of a diff")
	}
	f := &file{text: text}
	pieces := cutBefore(text, "@@ ")
	header, data, isBinary := strings.Cut(pieces[0], "\nGIT binary patch\n")
	if isBinary {
		header += "\n"
	}
	for line := range strings.Lines(header) {
		if err := f.readHeader(line); err != nil {
			return nil, err
		}
	}

	// Without a rename, the first line holds the same name twice.
	name := f.to
	if names := strings.TrimSuffix(f.first[len(sectionStart):], "\n"); name == "" {
		name = strings.Replace(names[:len(names)/2], "a/", "", 1)
	}
	f.path = unquote(name)

	if f.rename != "" {
		f.body = append(f.body, hunk{file: f, kind: renaming})
	}
	if f.mode != "" {
		f.body = append(f.body, hunk{file: f, kind: modeChange})
	}
	if isBinary {
		f.body = append(f.body, hunk{file: f, kind: binary, text: "GIT binary patch\n" + data})
	}
	for _, piece := range pieces[1:] {
		m := ranges.FindStringSubmatch(piece)
		if m == nil {
			return nil, errors.New("a hunk has no line numbers")
		}
		number := func(digits string) int { n, _ := strconv.Atoi(cmp.Or(digits, "1")); return n }
		f.body = append(f.body, hunk{
			file: f, text: piece[len(m[0]):], oldStart: number(m[1]), oldCount: number(m[2]), newCount: number(m[3]),
		})
	}
	if len(f.body) == 0 && !f.whole {
		return nil, errors.New("it changes nothing")
	}
	return f, nil
}

func (f *file) readHeader(line string) error {
	var value string
	is := func(prefix string) (ok bool) {
		value, ok = strings.CutPrefix(strings.TrimSuffix(line, "\n"), prefix)
		return ok
	}
	switch {
	case is(sectionStart):
		f.first = line
	case is("old mode "), is("new mode "):
		f.mode += line
	case is("new file mode "), is("deleted file mode "):
		f.whole = true
	case is("similarity index "):
		// It would be untrue of a part, and git does not need it.
	case is("rename from "):
		f.rename, f.from = f.rename+line, value
	case is("rename to "):
		f.rename, f.to = f.rename+line, value
	case is("index "):
		f.index = line
	case is("--- "):
		f.minus = line
	case is("+++ "):
		f.plus = line
	default:
		return fmt.Errorf("unexpected line %.100q", line)
	}
	return nil
}

// unquote reads a name from git, whose escapes are among Go's.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// bind joins the sections that cannot be applied apart, and returns all but the
// first of each group. They are those where one takes the place of another: a file
// that becomes a link, or a folder that becomes a file.
func bind(files []*file) (followers map[*file]bool) {
	names := func(f *file) []string {
		if f.from != "" {
			return []string{f.path, unquote(f.from)}
		}
		return []string{f.path}
	}
	owners := map[string]int{}
	leaders := make([]int, len(files))
	for i, f := range files {
		leaders[i] = i
		for _, name := range names(f) {
			owners[name] = i
		}
	}
	leader := func(i int) int {
		for leaders[i] != i {
			i = leaders[i]
		}
		return i
	}
	for i, f := range files {
		for _, name := range names(f) {
			for ; name != path.Dir(name); name = path.Dir(name) {
				if other, taken := owners[name]; taken {
					a, b := leader(i), leader(other)
					leaders[max(a, b)] = min(a, b)
				}
			}
		}
	}
	followers = map[*file]bool{}
	for i, f := range files {
		if first := files[leader(i)]; first != f {
			first.bound, followers[f] = append(first.bound, f), true
		}
	}
	return followers
}
