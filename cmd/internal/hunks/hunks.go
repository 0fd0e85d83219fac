// Package hunks takes a commit's diff apart, builds patches from some of the
// pieces, and tells whether such a patch fails the way that the commit does.
package hunks

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A Diff is a patch in pieces, of which any choice applies. Each hunk of text is
// one, and so is a rename, a change of mode, and a whole new, deleted or binary
// file. All of them are called hunks here, and count on from file to file.
type Diff struct {
	// ties are found once, as every plan of an explanation asks for them.
	ties [][]int
	tied sync.Once

	files []*file
	hunks []hunk
}

// A file is a section of git's diff. Names are as git quotes them.
type file struct {
	// text is the whole section, and first its "diff --git" line.
	text, first string
	// path is the new name, or the old one of a deleted file, without quotes.
	path string
	// from and to are the names of a renamed file.
	from, to string
	// The lines of the header, by what they are about.
	mode, rename, index, minus, plus string
	// whole says that the section cannot be taken apart, and bound holds those that
	// must be applied with it.
	whole bool
	bound []*file
	body  []hunk
}

type kind int

const (
	lines kind = iota
	binary
	renaming
	modeChange
	wholeFile
)

type hunk struct {
	file *file
	kind kind
	// text is all that follows the second range of the "@@" line, or a binary patch.
	text                         string
	oldStart, oldCount, newCount int
}

// Len returns the number of hunks.
func (d *Diff) Len() int { return len(d.hunks) }

// ByFile returns the hunks of each file.
func (d *Diff) ByFile() (files [][]int) {
	for i, h := range d.hunks {
		if i == 0 || h.file != d.hunks[i-1].file {
			files = append(files, nil)
		}
		files[len(files)-1] = append(files[len(files)-1], i)
	}
	return files
}

// Files returns how many hunks each file has.
func (d *Diff) Files() (counts []int) {
	for _, hunks := range d.ByFile() {
		counts = append(counts, len(hunks))
	}
	return counts
}

// Paths returns the files that some hunks change, by their names in the commit.
func (d *Diff) Paths(chosen []int) []string {
	paths := []string{}
	for _, i := range chosen {
		f := d.hunks[i].file
		paths = append(paths, f.path)
		for _, other := range f.bound {
			paths = append(paths, other.path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Names returns all files that the diff changes.
func (d *Diff) Names() (names []string) {
	for _, f := range d.files {
		names = append(names, f.path)
	}
	return names
}

// In returns the hunks that change any of some files.
func (d *Diff) In(paths []string) []int {
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[path] = true
	}
	var found []int
	for i := range d.hunks {
		if slices.ContainsFunc(d.Paths([]int{i}), func(path string) bool { return wanted[path] }) {
			found = append(found, i)
		}
	}
	return found
}

// Patch returns what `git apply` takes to make the chosen hunks, which ascend.
func (d *Diff) Patch(chosen []int) []byte { return d.patchAfter(nil, chosen) }

// SupportMark is the line in a patch after which the hunks only support those before it.
// `git apply` passes over it.
const SupportMark = "# The hunks below are only needed for those above to build or run.\n"

// GuiltyFirst is [Diff.Patch] with the supporting hunks at the end, after [SupportMark]. A file
// that is renamed or changes its mode stays in one piece.
func (d *Diff) GuiltyFirst(chosen, supporting []int) []byte {
	isGuilty := map[*file]bool{}
	for _, i := range chosen {
		isGuilty[d.hunks[i].file] = isGuilty[d.hunks[i].file] || !slices.Contains(supporting, i)
	}
	var first, last []int
	for _, i := range chosen {
		f := d.hunks[i].file
		if slices.Contains(supporting, i) && (!isGuilty[f] || f.rename+f.mode == "") {
			last = append(last, i)
		} else {
			first = append(first, i)
		}
	}
	if len(first) == 0 || len(last) == 0 {
		return d.Patch(chosen)
	}
	return slices.Concat(d.Patch(first), []byte(SupportMark), d.patchAfter(first, last))
}

// patchAfter makes the chosen hunks in files that have some others already.
func (d *Diff) patchAfter(applied, chosen []int) []byte {
	picked := map[*file][]hunk{}
	for _, i := range chosen {
		h := d.hunks[i]
		for _, earlier := range applied {
			if other := d.hunks[earlier]; other.file == h.file && earlier < i {
				h.oldStart += other.newCount - other.oldCount
			}
		}
		for _, f := range append([]*file{h.file}, h.file.bound...) {
			picked[f] = append(picked[f], h)
		}
	}
	var patch []byte
	for _, f := range d.files {
		switch hunks := picked[f]; {
		case len(hunks) == 0:
		case hunks[0].kind == wholeFile || len(hunks) == len(f.body):
			patch = append(patch, f.text...)
		default:
			patch = f.appendPart(patch, hunks)
		}
	}
	return patch
}

// appendPart writes a section with only some of the file's hunks. Its index line
// stays, as a three-way merge needs the old blob and ignores the new one.
func (f *file) appendPart(patch []byte, hunks []hunk) []byte {
	has := func(k kind) bool { return slices.ContainsFunc(hunks, func(h hunk) bool { return h.kind == k }) }
	first, rename, plus := f.first, f.rename, f.plus
	if rename != "" && !has(renaming) {
		first, rename = fmt.Sprintf("diff --git %s %s\n", prefixed("a/", f.from), prefixed("b/", f.from)), ""
		plus = strings.Replace(strings.Replace(f.minus, "---", "+++", 1), "a/", "b/", 1)
	}
	patch = append(patch, first...)
	if has(modeChange) {
		patch = append(patch, f.mode...)
	}
	patch = append(patch, rename...)
	if has(lines) {
		patch = append(patch, f.index+f.minus+plus...)
	}
	var moved int
	for _, h := range hunks {
		switch h.kind {
		case binary:
			patch = append(patch, f.index+h.text...)
		case lines:
			// An empty range is named by the line before it.
			start := h.oldStart + moved + min(h.newCount, 1) - min(h.oldCount, 1)
			patch = fmt.Appendf(patch, "@@ -%s +%s%s", span(h.oldStart, h.oldCount), span(start, h.newCount), h.text)
			moved += h.newCount - h.oldCount
		default:
		}
	}
	return patch
}

func span(start, count int) string {
	if count == 1 {
		return fmt.Sprint(start)
	}
	return fmt.Sprintf("%d,%d", start, count)
}

// prefixed puts a folder before a name that may be in quotes.
func prefixed(folder, name string) string {
	if rest, quoted := strings.CutPrefix(name, `"`); quoted {
		return `"` + folder + rest
	}
	return folder + name
}
