package newtest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree/files"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const (
	byteOrderMark = "\ufeff"
	// maxSource is the size past which a file is taken for generated data.
	maxSource = 4 << 20
	// maxNeighbours is how many files are searched for the helpers that a test lacks.
	maxNeighbours = 100
)

// A tree is the files of a commit.
type tree = map[string]git.Entry

// A file has a source with bare newlines and no byte order mark, or none if it is no text.
type file struct {
	content, source string
	parsed          *block
}

// read returns an empty file for an entry that is none.
func (t *Tests) read(ctx context.Context, entry git.Entry) (*file, error) {
	if !entry.IsFile() || t.files[entry.Hash] != nil {
		return cmp.Or(t.files[entry.Hash], &file{}), nil
	}
	content, err := t.repo.ReadBlob(ctx, entry.Hash)
	if err != nil {
		return nil, err
	}
	f := &file{content: string(content)}
	if len(content) <= maxSource && bytes.IndexByte(content, 0) < 0 {
		f.source = strings.ReplaceAll(strings.TrimPrefix(f.content, byteOrderMark), "\r\n", "\n")
		f.source = strings.TrimSuffix(f.source, "\n") + "\n"
	}
	t.files[entry.Hash] = f
	return f, nil
}

// blocks returns nil for a file with no source.
func (f *file) blocks() *block {
	if f.parsed == nil && f.source != "" {
		f.parsed = parseFile(f.source)
	}
	return f.parsed
}

// encode gives an edited source the form that the file is stored in.
func (f *file) encode(source string) string {
	if strings.Contains(f.content, "\r\n") {
		source = strings.ReplaceAll(source, "\n", "\r\n")
	}
	if strings.HasPrefix(f.content, byteOrderMark) {
		source = byteOrderMark + source
	}
	return source
}

// A target is an old commit on its way to having the tests. It keeps its first error.
type target struct {
	*Tests
	ctx context.Context
	err error
	// old holds the commit's files, and edited those that it gets.
	old, edited tree
	// carried is the text that has been taken, and lacked the words in it that its files do not declare.
	carried string
	lacked  words
	// functions holds the keys of those that have been taken.
	functions words
	// formerly holds the commit's own names for folders or files of today, and cut the parts in each edited file.
	formerly map[string]string
	cut      map[string]*cutter
}

// Patch returns what gives a commit the tests, without some of their parts. If onto is set, it is for the
// merge of the commit onto that one. It is empty if the commit has the tests, or no place for them.
func (t *Tests) Patch(ctx context.Context, commit, onto string, without []string) ([]byte, error) {
	if len(t.seeds)+len(t.whole) == 0 {
		return nil, nil
	}
	x, err := t.fit(ctx, commit, onto, without)
	if err != nil {
		return nil, err
	}
	for today, former := range x.formerly {
		move(x.edited, today, former)
		move(x.old, today, former)
	}
	maps.DeleteFunc(x.edited, func(name string, entry git.Entry) bool { return entry == x.old[name] })
	maps.DeleteFunc(x.old, func(name string, _ git.Entry) bool { return x.edited[name].Hash == "" })
	if len(x.edited) == 0 {
		return nil, nil
	}
	return t.repo.DiffEntries(ctx, x.old, x.edited)
}

// fit works out the files that a commit gets.
func (t *Tests) fit(ctx context.Context, commit, onto string, without []string) (*target, error) {
	old, err := t.filesOf(ctx, commit, onto)
	if err != nil {
		return nil, err
	}
	x := &target{Tests: t, ctx: ctx, old: maps.Clone(old), edited: tree{}, lacked: words{}, functions: words{}, cut: map[string]*cutter{}}
	x.formerly = x.followMoves(commit)
	for _, name := range slices.Sorted(maps.Keys(t.seeds)) {
		x.graft(name)
	}
	for _, name := range t.whole {
		x.mergeWhole(name)
	}
	for known := 0; known < len(x.lacked)+len(x.functions); {
		known = len(x.lacked) + len(x.functions)
		for _, name := range x.neighbours() {
			x.graft(name)
		}
	}
	x.supplyNamed()
	x.leaveOut(without)
	return x, x.err
}

// filesOf foresees a merge, file by file. Of a file that both sides change it has the commit's
// version, and git merges the patch into what the file really becomes.
func (t *Tests) filesOf(ctx context.Context, commit, onto string) (tree, error) {
	side, err := t.repo.Entries(ctx, commit)
	if err != nil || onto == "" {
		return side, err
	}
	bases, err := t.repo.MergeBases(ctx, commit, onto)
	if len(bases) == 0 {
		return side, err
	}
	base, errBase := t.repo.Entries(ctx, bases[0])
	other, errOther := t.repo.Entries(ctx, onto)
	for name, entry := range other {
		if side[name] == base[name] {
			side[name] = entry
		}
	}
	return side, cmp.Or(errBase, errOther)
}

// versions returns a file as the commit has it, and as it was before and after the change.
func (x *target) versions(name string) (old, before, today *file) {
	return view{x, x.old}.file(name), view{x, x.before}.file(name), view{x, x.today}.file(name)
}

// A view reads one of a target's trees. It is a [toolchain.Files].
type view struct {
	x     *target
	files tree
}

func (v view) Has(name string) bool { return v.files[name].IsFile() }

func (v view) Read(name string) string { return v.file(name).source }

func (v view) file(name string) *file {
	f, err := v.x.read(v.x.ctx, v.files[name])
	v.x.err = cmp.Or(v.x.err, err)
	return cmp.Or(f, &file{})
}

// put leaves out a file that would take the place of a folder, or lie inside a file.
func (x *target) put(name string, entry git.Entry) {
	isFile := func(folder string) bool { return x.old[folder].Hash != "" }
	if isFile(name) || !hasFolder(x.old, name) && !slices.ContainsFunc(files.FoldersAbove(name), isFile) {
		x.edited[name] = entry
	}
}

func hasFolder(entries tree, folder string) bool {
	for name := range entries {
		if files.Within(name, folder) {
			return true
		}
	}
	return false
}

func (x *target) write(name, content string) {
	hash, err := x.repo.WriteBlob(x.ctx, []byte(content))
	x.err = cmp.Or(x.err, err)
	x.put(name, git.Entry{Mode: cmp.Or(x.today[name].Mode, x.old[name].Mode), Hash: hash})
}

// merge makes a change in an older text, which keeps a new row of a table apart from those that
// old code would fail. If the change does not fit, it returns today's text.
func (x *target) merge(old, before, today string) string {
	if before == "" || old == "" || old == before {
		return today
	}
	merged, err := x.repo.MergeText(x.ctx, []byte(before), []byte(old), []byte(today))
	if errors.Is(err, git.ErrConflict) {
		return today
	}
	x.err = cmp.Or(x.err, err)
	return string(merged)
}

func (x *target) mergeWhole(name string) {
	old, before, today := x.versions(name)
	source := today.source
	if x.replaces || old.source == "" || today.source == "" || old.content == before.content {
		x.put(name, x.today[name])
	} else {
		source = x.merge(old.source, before.source, today.source)
		x.write(name, old.encode(source))
	}
	// A list of all fixtures would bring those of later tests.
	isOwn := words{}
	for line := range strings.Lines(old.source) {
		isOwn[line] = !x.replaces
	}
	x.carried += strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(source)), func(line string) bool { return isOwn[line] }), "")
}

// graft gives a file its seeds, or else the helpers that those in other files lack.
func (x *target) graft(name string) {
	old, before, today := x.versions(name)
	g := &graft{seeds: x.seeds[name], used: words{}, isMixed: !testPath.MatchString(name), hasRows: x.hasRows, merge: x.merge}
	source := old.source
	if len(g.seeds) == 0 {
		g.wanted = x.lacked
		source = x.withoutMoved(old.blocks(), today.blocks())
	}
	isLacked := func(b *block) bool {
		return slices.ContainsFunc(b.names, func(name string) bool { return x.lacked[name] })
	}
	helps := today.blocks() != nil && slices.ContainsFunc(today.blocks().children, func(b *block) bool {
		return b.kind != importing && isLacked(b) || source != "" && slices.ContainsFunc(b.methods(), isLacked)
	})
	switch {
	case g.isMixed && source == "": // Making the file would take product code.
	case source == "" && (helps || len(g.seeds) > 0):
		source = g.apply(nil, before.blocks(), today.blocks())
	case helps || len(g.seeds) > 0:
		source = g.apply(parseFile(source), before.blocks(), today.blocks())
	}
	if source == old.source {
		return
	}
	x.write(name, old.encode(source))
	result := parseFile(source)
	for _, b := range result.children {
		if !b.isLike(old.blocks().find(b)) {
			x.carried += b.text()
			x.functions[b.key] = b.signature() != ""
		}
	}
	for used := range g.used {
		if !result.declares(used) && !result.holds(func(b *block) bool { return b.key == used+"=" }) {
			x.lacked[used] = true
		}
	}
}

// withoutMoved returns an old file without the functions that have been put into another. Some
// languages allow only one of a name.
func (x *target) withoutMoved(old, today *block) string {
	if old == nil {
		return ""
	}
	rest := *old
	rest.children = slices.DeleteFunc(slices.Clone(old.children), func(b *block) bool { return x.functions[b.key] && today.find(b) == nil })
	return rest.text()
}

// neighbours lists the files for tests that have changed since the commit, and lie beside or above
// one with seeds. A test may use their helpers without importing them.
func (x *target) neighbours() (names []string) {
	either := maps.Clone(x.old)
	maps.Copy(either, x.today)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		isNear := slices.ContainsFunc(slices.Collect(maps.Keys(x.seeds)), func(own string) bool {
			return path.Ext(own) == path.Ext(name) && (path.Dir(name) == "." || files.Within(own, path.Dir(name)))
		})
		if isNear && x.old[name] != x.today[name] && x.seeds[name] == nil && !slices.Contains(x.whole, name) && testPath.MatchString(name) {
			names = append(names, name)
		}
	}
	return names[:min(len(names), maxNeighbours)]
}

// supplyNamed brings the fixtures and modules that the carried text names. Outside the folders for
// tests, only data that came with the change is a fixture.
func (x *target) supplyNamed() {
	x.lacked.add(x.carried)
	for _, name := range slices.Sorted(maps.Keys(x.today)) {
		base, folder := path.Base(name), path.Dir(name)
		stem, _, _ := strings.Cut(base, ".")
		switch {
		case x.old[name] == x.today[name] || x.edited[name].Hash != "" || x.seeds[name] != nil || !x.today[name].IsFile():
		case !testPath.MatchString(name):
			if x.old[name].Hash+x.before[name].Hash == "" && IsData(name) && text.Mentions(x.carried, base) {
				x.put(name, x.today[name])
			}
		case text.Mentions(x.carried, base),
			!testPath.MatchString(base) && text.Mentions(x.carried, stem),
			!testPath.MatchString(base) && x.lacked[path.Base(folder)] && (stem == "index" || !hasFolder(x.old, folder)):
			x.supply(name)
		}
	}
}

// supply takes of a module only the helpers that are named, unless it lists what it exports.
func (x *target) supply(name string) {
	if _, _, today := x.versions(name); !IsData(name) && today.blocks() != nil {
		x.graft(name)
		if x.edited[name].Hash != "" && text.Mentions(today.source, "exports") {
			x.put(name, x.today[name])
		}
	}
	if x.edited[name].Hash == "" && (x.old[name].Hash == "" || x.before[name] != x.today[name]) {
		x.mergeWhole(name)
	}
}
