package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrUnknownRevision is returned for a name that is not that of a commit.
var ErrUnknownRevision = errors.New("unknown revision")

// Resolve returns the full hash of the commit that rev names. It is the only
// method that takes revisions from users; the others take its hashes.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	// The object is peeled in a second step if a suffix would become part of a
	// name such as ":/fix typo".
	name := rev
	var err error
	if strings.Contains(rev, ":") {
		name, err = r.git.text(ctx, "rev-parse", "-q", "--verify", "--end-of-options", rev)
	}
	if err == nil {
		name, err = r.git.text(ctx, "rev-parse", "-q", "--verify", "--end-of-options", name+"^{commit}")
	}
	var failed *Error
	if errors.As(err, &failed) || strings.ContainsRune(rev, 0) || strings.HasPrefix(name, "^") {
		return "", fmt.Errorf("%w %q", ErrUnknownRevision, rev)
	}
	return name, err
}

// IsAncestor reports whether older is newer or one of its ancestors.
func (r *Repo) IsAncestor(ctx context.Context, older, newer string) (bool, error) {
	return r.git.ask(ctx, "merge-base", "--is-ancestor", older, newer)
}

// MergeBases returns the newest commits that a shares with any of the others.
func (r *Repo) MergeBases(ctx context.Context, a string, others ...string) ([]string, error) {
	bases, err := r.git.split(ctx, "\n", append([]string{"merge-base", "--all", a}, others...)...)
	if exitedWith(err, 1) {
		return nil, nil
	}
	return bases, err
}

// A Range is the commits that are reachable from Tips and not from Hidden.
type Range struct {
	Tips, Hidden []string
}

func (r Range) args() []string {
	args := slices.Clone(r.Tips)
	for _, hash := range r.Hidden {
		args = append(args, "^"+hash)
	}
	return args
}

// Walk calls visit for each commit of a range, parents first, with its hash and
// then those of its parents. The bytes are only valid during the call.
func (r *Repo) Walk(ctx context.Context, span Range, visit func(hashes [][]byte)) error {
	w := &lineWriter{emit: func(line []byte) { visit(bytes.Fields(line)) }}
	git := r.git.reading(lines(span.args()))
	return git.stream(ctx, w, "rev-list", "--topo-order", "--reverse", "--parents", "--stdin")
}

// Touching returns the commits of a range, merges aside, that change what the
// pathspecs match. Pathspecs start at the top of the repository.
func (r *Repo) Touching(ctx context.Context, span Range, pathspecs []string) ([]string, error) {
	args := append([]string{"rev-list", "--full-history", "--no-merges", "--stdin", "--"}, pathspecs...)
	return r.git.reading(lines(span.args())).split(ctx, "\n", args...)
}

// ShallowCommits returns the commits whose parents a shallow clone lacks.
func (r *Repo) ShallowCommits() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(data)), err
}

// RefNames returns the short names of branches, tags and remote branches.
func (r *Repo) RefNames(ctx context.Context) ([]string, error) {
	return r.git.split(ctx, "\n", "for-each-ref", "--format=%(refname:lstrip=2)",
		"refs/heads", "refs/tags", "refs/remotes")
}

// Independent drops the commits that others among them lead to, as gc sees the history.
func (r *Repo) Independent(ctx context.Context, hashes []string) ([]string, error) {
	return r.git.with("--no-replace-objects").split(ctx, "\n", append([]string{"merge-base", "--independent"}, hashes...)...)
}

// Refs returns the full names of the refs under prefix.
func (r *Repo) Refs(ctx context.Context, prefix string) ([]string, error) {
	return r.git.split(ctx, "\n", "for-each-ref", "--format=%(refname)", prefix)
}

// DeleteRefs deletes refs by their full names.
func (r *Repo) DeleteRefs(ctx context.Context, names []string) error {
	var deletes []string
	for _, name := range names {
		deletes = append(deletes, "delete "+name)
	}
	return r.updateRefs(ctx, deletes)
}

func (r *Repo) updateRefs(ctx context.Context, commands []string) error {
	if len(commands) == 0 {
		return nil
	}
	return r.git.shelter().reading(lines(commands)).run(ctx, "update-ref", "--stdin")
}

// lineWriter calls emit for each whole line written to it.
type lineWriter struct {
	emit func(line []byte)
	rest []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	data := append(w.rest, p...)
	for {
		line, rest, ok := bytes.Cut(data, []byte("\n"))
		if !ok {
			w.rest = append(w.rest[:0], data...)
			return len(p), nil
		}
		w.emit(line)
		data = rest
	}
}

// Descendants lists the commits after one, up to a tip, that change any of some paths, oldest
// first and without merges.
func (r *Repo) Descendants(ctx context.Context, commit, tip string, pathspecs []string) ([]string, error) {
	args := []string{"rev-list", "--reverse", "--topo-order", "--full-history", "--no-merges", "--ancestry-path", tip, "^" + commit, "--"}
	return r.git.split(ctx, "\n", append(args, pathspecs...)...)
}

// Tagged lists the commits that have a tag.
func (r *Repo) Tagged(ctx context.Context) ([]string, error) {
	return r.git.split(ctx, "\n", "rev-list", "--no-walk=unsorted", "--tags")
}
