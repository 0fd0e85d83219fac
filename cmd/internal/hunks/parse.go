package hunks

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

const sectionStart = "diff --git "

// Parse reads the output of [git.Database.Diff].
func Parse(diff []byte) (*Diff, error) {
	d := &Diff{}
	for _, text := range sections(string(diff)) {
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
		case f.IsNew || f.IsDelete || len(f.bound) > 0:
			d.hunks = append(d.hunks, hunk{file: f, kind: wholeFile, fragments: f.TextFragments})
		default:
			d.hunks = append(d.hunks, f.body...)
		}
	}
	return d, nil
}

// sections cuts a diff before each file. No line of a file can pass for the start of one, as it
// starts with a sign, or has no space if it is binary.
func sections(text string) (pieces []string) {
	for text != "" {
		end := cmp.Or(strings.Index(text, "\n"+sectionStart)+1, len(text))
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return pieces
}

func parseFile(text string) (*file, error) {
	// A binary patch is passed on as it is, which saves unpacking it.
	end := cmp.Or(strings.Index(text, "\nGIT binary patch\n")+1, len(text))
	parsed, _, err := gitdiff.Parse(strings.NewReader(text[:end]))
	if err != nil || len(parsed) != 1 || !strings.HasPrefix(text, sectionStart) {
		return nil, cmp.Or(err, errors.New("it is no section of a diff"))
	}
	f := &file{File: parsed[0], text: text, binary: text[end:]}
	if f.IsRename {
		f.body = append(f.body, hunk{file: f, kind: renaming})
	}
	if f.changesMode() {
		f.body = append(f.body, hunk{file: f, kind: modeChange})
	}
	if f.binary != "" {
		f.body = append(f.body, hunk{file: f, kind: binary})
	}
	for fragment := range slices.Chunk(f.TextFragments, 1) {
		f.body = append(f.body, hunk{file: f, kind: lines, fragments: fragment})
	}
	if len(f.body) == 0 && !f.IsNew && !f.IsDelete {
		return nil, errors.New("it changes nothing")
	}
	return f, nil
}

// bind joins the sections that cannot be applied apart, and returns all but the
// first of each group. They are those where one takes the place of another: a file
// that becomes a link, or a folder that becomes a file.
func bind(files []*file) (followers map[*file]bool) {
	names := func(f *file) []string { return []string{f.path(), cmp.Or(f.OldName, f.NewName)} }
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
