package git

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// maxCopiedState is the size up to which a stand-in gets a copy of a folder, such as the
// hooks or a filter's keys. A larger one is borrowed.
const maxCopiedState = 1 << 20

// An original is what a stand-in stands in for.
type original struct {
	git runner
	// commonDir and ownDir are its git folders. They are empty for a submodule that the
	// user has no repository of, which has only a format and a url.
	commonDir, ownDir string
	format, url       string
	// lenders are the git folders whose objects are borrowed.
	lenders []string
}

// A likeness is all that a stand-in copies of its original.
type likeness struct {
	// files and large are by their name in the git folder. The latter holds where they are.
	files map[string]File
	large map[string]string
	// refs is the content of packed-refs.
	refs []byte
}

// read takes the likeness for a git folder whose files are at the relative path toFiles.
func (o *original) read(ctx context.Context, toFiles string) (*likeness, error) {
	l := &likeness{files: map[string]File{}, large: map[string]string{}}
	if o.commonDir == "" {
		settings := []ConfigEntry{{Key: "extensions.objectformat", Value: o.format}, {Key: "remote.origin.url", Value: o.url}}
		l.files["config"] = standInConfig(settings, "", toFiles)
		return l, nil
	}
	var settings []ConfigEntry
	var filters []string
	var beside errgroup.Group
	beside.Go(func() (err error) {
		settings, filters, err = ownSettings(ctx, o.git)
		return err
	})
	beside.Go(func() error { return l.readRefs(ctx, o.git) })
	if err := beside.Wait(); err != nil {
		return nil, err
	}
	l.files["config"] = standInConfig(settings, o.commonDir, toFiles)
	for _, name := range []string{"shallow", "hooks", "info/exclude", "info/attributes", "info/grafts"} {
		l.copy(o.commonDir, name)
	}
	for _, dir := range []string{o.commonDir, o.ownDir} {
		for _, name := range filterState(filters, dir) {
			l.copy(dir, name)
		}
	}
	return l, nil
}

// privateRef matches the refs that are no probe's business. A check that pops the stash
// would test the user's work in place of its commit.
var privateRef = regexp.MustCompile(`^refs/(stash$|(bisect|worktree|rewritten|culprit)/)`)

func (l *likeness) readRefs(ctx context.Context, git runner) error {
	records, err := git.split(ctx, "\n", "for-each-ref", "--format=%(objectname) %(refname) %(symref)")
	l.refs = []byte("# pack-refs with: sorted \n")
	for _, record := range records {
		switch fields := strings.Split(record, " "); {
		case len(fields) != 3 || privateRef.MatchString(fields[1]):
		case fields[2] != "":
			l.files[fields[1]] = File{Content: []byte("ref: " + fields[2] + "\n")}
		default:
			l.refs = fmt.Appendln(l.refs, fields[0], fields[1])
		}
	}
	return err
}

// copy takes a file or folder of a git folder, as far as it can be read.
func (l *likeness) copy(gitDir, name string) {
	files := map[string]File{}
	var size int64
	folder := os.DirFS(gitDir)
	_ = fs.WalkDir(folder, name, func(path string, _ fs.DirEntry, _ error) error {
		info, err := fs.Stat(folder, path)
		if err != nil || !info.Mode().IsRegular() || strings.HasSuffix(path, ".sample") {
			return nil //nolint:nilerr // Most of these names do not exist.
		}
		if size += info.Size(); size > maxCopiedState && path != name {
			return fs.SkipAll
		}
		if content, err := fs.ReadFile(folder, path); err == nil {
			files[path] = File{Content: content, Executable: info.Mode()&0o100 != 0}
		}
		return nil
	})
	if _, isFile := files[name]; size > maxCopiedState && !isFile {
		l.large[name] = filepath.Join(gitDir, name)
		return
	}
	maps.Copy(l.files, files)
}

// ownSettings returns the settings that hold in a repository and not outside it, and the
// keys of all its filters.
func ownSettings(ctx context.Context, git runner) (own []ConfigEntry, filters []string, err error) {
	all, err := listSettings(ctx, git)
	if err != nil {
		return nil, nil, err
	}
	var shared []ConfigEntry
	for _, e := range all {
		if strings.HasPrefix(e.Key, "filter.") && e.Origin != "command" {
			filters = append(filters, e.Key)
		}
		if e.Origin == "local" || e.Origin == "worktree" {
			own = append(own, e)
		} else if e.Origin != "command" {
			shared = append(shared, e)
		}
	}
	if !slices.ContainsFunc(shared, func(e ConfigEntry) bool { return strings.HasPrefix(e.Key, "includeif.") }) {
		return own, filters, nil
	}
	// What is included for the repository's path or branch would not be for a probe's.
	git.options = []string{"--git-dir=" + os.DevNull}
	outside, err := listSettings(ctx, git)
	conditional := slices.DeleteFunc(slices.Clone(shared), func(e ConfigEntry) bool {
		return lookup(shared, e.Key) == lookup(outside, e.Key)
	})
	return append(conditional, own...), filters, err
}

// listSettings gives each entry its scope for an origin.
func listSettings(ctx context.Context, git runner) ([]ConfigEntry, error) {
	fields, err := git.split(ctx, "\x00", "config", "-z", "--show-scope", "--list")
	return parseConfig(fields), err
}

// notInherited matches the settings that say how the user's repository is laid out, which
// files it has, or what watches it.
var notInherited = regexp.MustCompile(`^(core\.(bare|worktree|repositoryformatversion|sparsecheckout.*|fsmonitor)|` +
	`index\.sparse|include(if\..*)?\.path|extensions\..*)$`)

// usersGitDir is a stand-in's name for the setting that says where the user has a submodule. Under
// its own, git would work there.
const usersGitDir = "usersgitdir"

func standInConfig(settings []ConfigEntry, commonDir, toFiles string) File {
	entries := []ConfigEntry{{Key: "core.repositoryformatversion", Value: "0"}, {Key: "core.bare", Value: "false"}}
	// Git-annex would follow this path from the link that .git then is, and so gets none.
	isAnnexed := commonDir != "" && files.Exists(filepath.Join(commonDir, annexFolder, "objects"))
	if toFiles != ".." && !isAnnexed {
		entries = append(entries, ConfigEntry{Key: "core.worktree", Value: filepath.ToSlash(toFiles)})
	}
	for _, e := range settings {
		switch {
		case e.Key == "extensions.objectformat" && e.Value != "sha1":
			entries[0].Value = "1"
		case e.Key == "extensions.partialclone":
		case e.Key == "lfs.storage" && !filepath.IsAbs(e.Value):
			e.Value = filepath.Join(commonDir, e.Value)
		case strings.HasPrefix(e.Key, "submodule.") && strings.HasSuffix(e.Key, ".gitdir"):
			e.Key = strings.TrimSuffix(e.Key, "gitdir") + usersGitDir
		case notInherited.MatchString(e.Key):
			continue
		}
		entries = append(entries, e)
	}
	return File{Content: formatConfig(entries)}
}
