// Package hunks takes a commit's diff apart, builds patches from some of the
// pieces, and tells whether such a patch fails the way that the commit does.
package hunks

import (
	"cmp"
	"slices"
	"sync"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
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

// A file is a section of git's diff.
type file struct {
	*gitdiff.File
	// text is the whole section, and binary the part of it that patches a binary file.
	text, binary string
	// bound holds the sections that must be applied with it.
	bound []*file
	body  []hunk
}

// path is the new name, or the old one of a deleted file.
func (f *file) path() string { return cmp.Or(f.NewName, f.OldName) }

func (f *file) changesMode() bool { return f.OldMode != 0 && f.NewMode != 0 }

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
	// fragments has the one of some lines, or all of a whole file.
	fragments []*gitdiff.TextFragment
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
		paths = append(paths, f.path())
		for _, other := range f.bound {
			paths = append(paths, other.path())
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Names returns all files that the diff changes.
func (d *Diff) Names() (names []string) {
	for _, f := range d.files {
		names = append(names, f.path())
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
		if slices.Contains(supporting, i) && (!isGuilty[f] || !f.IsRename && !f.changesMode()) {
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
	picked := map[*file][]int{}
	for _, i := range chosen {
		own := d.hunks[i].file
		for _, f := range append([]*file{own}, own.bound...) {
			picked[f] = append(picked[f], i)
		}
	}
	var patch []byte
	for _, f := range d.files {
		switch hunks := picked[f]; {
		case len(hunks) == 0:
		case d.hunks[hunks[0]].kind == wholeFile || len(hunks) == len(f.body):
			patch = append(patch, f.text...)
		default:
			patch = append(patch, d.part(f, applied, hunks)...)
		}
	}
	return patch
}

// part writes a section with only some of a file's hunks. Its index line stays, as a three-way
// merge needs the old blob and ignores the new one.
func (d *Diff) part(f *file, applied, chosen []int) string {
	part := gitdiff.File{OldName: f.OldName, NewName: f.OldName, OldMode: f.OldMode}
	binaryPatch := ""
	for _, i := range chosen {
		switch h := d.hunks[i]; h.kind {
		case renaming:
			part.IsRename, part.NewName = true, f.NewName
		case modeChange:
			part.NewMode = f.NewMode
		case binary:
			binaryPatch = f.binary
		default:
			fragment := *h.fragments[0]
			fragment.OldPosition += d.growthBefore(i, applied)
			// An empty range is named by the line before it.
			fragment.NewPosition = fragment.OldPosition + d.growthBefore(i, chosen) + min(fragment.NewLines, 1) - min(fragment.OldLines, 1)
			part.TextFragments = append(part.TextFragments, &fragment)
		}
	}
	if binaryPatch != "" || part.TextFragments != nil {
		part.OldOIDPrefix, part.NewOIDPrefix = f.OldOIDPrefix, f.NewOIDPrefix
	}
	return part.String() + binaryPatch
}

// growthBefore is how many lines some hunks add to the file of hunk i, above it.
func (d *Diff) growthBefore(i int, hunks []int) (growth int64) {
	for _, earlier := range hunks {
		if h := d.hunks[earlier]; earlier < i && h.file == d.hunks[i].file && h.kind == lines {
			growth += h.fragments[0].NewLines - h.fragments[0].OldLines
		}
	}
	return growth
}
