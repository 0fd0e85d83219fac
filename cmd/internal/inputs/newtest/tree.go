package newtest

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/inputs/outline"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const byteOrderMark = "\ufeff"

// maxOutlined is the size past which a source file is taken for generated data.
const maxOutlined = 4 << 20

// A tree is the files of a commit.
type tree struct {
	entries map[string]git.Entry
	// sorted lists the paths. It is made on first use.
	sorted []string
}

func (t *tree) paths() []string {
	if t.sorted == nil {
		t.sorted = slices.Sorted(maps.Keys(t.entries))
	}
	return t.sorted
}

// under lists all paths that start with a prefix.
func (t *tree) under(prefix string) []string {
	paths := t.paths()
	from, _ := slices.BinarySearch(paths, prefix)
	to := from
	for to < len(paths) && strings.HasPrefix(paths[to], prefix) {
		to++
	}
	return paths[from:to]
}

// has reports whether there is such a file or, if name ends in a slash, such a folder.
func (t *tree) has(name string) bool {
	if strings.HasSuffix(name, "/") {
		return name == "./" || len(t.under(name)) > 0
	}
	_, found := t.entries[name]
	return found
}

// folder lists the files right in a folder.
func (t *tree) folder(dir string) []string {
	prefix := strings.TrimPrefix(dir+"/", "./")
	return slices.DeleteFunc(slices.Clone(t.under(prefix)), func(name string) bool { return path.Dir(name) != dir })
}

// hasRoomFor reports that no file is where a path needs a folder, and no folder at the path.
func (t *tree) hasRoomFor(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t.has(dir) {
			return false
		}
	}
	return !t.has(name + "/")
}

// A text is a source file, with bare newlines and no byte order mark.
type text struct {
	source string
	// marked and crlf say how it was stored.
	marked, crlf bool
	// outline is nil if the file cannot be taken apart.
	outline *outline.File
}

// encode gives an edited source the form that this text was stored in.
func (t *text) encode(source string) []byte {
	if t.crlf {
		source = strings.ReplaceAll(source, "\n", "\r\n")
	}
	if t.marked {
		source = byteOrderMark + source
	}
	return []byte(source)
}

// A library reads files. Most are the same from one commit to the next, so it keeps them.
type library struct {
	repo  *git.Repo
	texts map[textKey]*text
}

type textKey struct {
	hash     string
	language outline.Language
	mixed    bool
}

func (l *library) tree(ctx context.Context, commit string) (*tree, error) {
	entries, err := l.repo.Entries(ctx, commit)
	return &tree{entries: entries}, err
}

// read returns nil unless the tree has a source file at that path.
func (l *library) read(ctx context.Context, t *tree, name string, mixed bool) (*text, error) {
	entry := t.entries[name]
	key := textKey{hash: entry.Hash, language: outline.LanguageOf(name), mixed: mixed}
	if !entry.IsFile() || key.language == outline.None {
		return nil, nil
	}
	if known := l.texts[key]; known != nil {
		return known, nil
	}
	content, err := l.repo.ReadBlob(ctx, entry.Hash)
	if err != nil {
		return nil, err
	}
	file := &text{}
	file.source, file.marked = strings.CutPrefix(string(content), byteOrderMark)
	file.crlf = strings.Contains(file.source, "\r\n")
	file.source = strings.ReplaceAll(file.source, "\r\n", "\n")
	if file.source != "" && !strings.HasSuffix(file.source, "\n") {
		file.source += "\n"
	}
	if len(content) <= maxOutlined {
		file.outline, err = outline.Parse(name, file.source, mixed)
		if err != nil && !errors.Is(err, outline.ErrUnreadable) {
			return nil, err
		}
	}
	l.texts[key] = file
	return file, nil
}

// outlined is like read, and returns nil too for a file that cannot be taken apart.
func (l *library) outlined(ctx context.Context, t *tree, name string, mixed bool) (*outline.File, error) {
	file, err := l.read(ctx, t, name, mixed)
	if file == nil {
		return nil, err
	}
	return file.outline, nil
}
