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
	"strconv"
	"strings"
)

// ErrUnknownRevision is returned for a name that is not that of a commit.
var ErrUnknownRevision = errors.New("unknown revision")

// Resolve returns the full hash of the commit that rev names. It is the only
// method that takes revisions from users; the others take its hashes.
func (db Database) Resolve(ctx context.Context, rev string) (string, error) {
	// The object is peeled in a second step if a suffix would become part of a
	// name such as ":/fix typo".
	name := rev
	var err error
	if strings.Contains(rev, ":") {
		name, err = db.git.text(ctx, "rev-parse", "-q", "--verify", "--end-of-options", rev)
	}
	if err == nil {
		name, err = db.git.text(ctx, "rev-parse", "-q", "--verify", "--end-of-options", name+"^{commit}")
	}
	var failed *Error
	if errors.As(err, &failed) || strings.ContainsRune(rev, 0) || strings.HasPrefix(name, "^") {
		return "", fmt.Errorf("%w %q", ErrUnknownRevision, rev)
	}
	return name, err
}

// IsAncestor reports whether older is newer or one of its ancestors.
func (db Database) IsAncestor(ctx context.Context, older, newer string) (bool, error) {
	return db.git.ask(ctx, "merge-base", "--is-ancestor", older, newer)
}

// MergeBases returns the newest commits that a shares with any of the others.
func (db Database) MergeBases(ctx context.Context, a string, others ...string) ([]string, error) {
	return db.git.matches(ctx, "\n", append([]string{"merge-base", "--all", a}, others...)...)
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
func (db Database) Walk(ctx context.Context, span Range, visit func(hashes [][]byte)) error {
	w := &recordWriter{sep: '\n', emit: func(line []byte) { visit(bytes.Fields(line)) }}
	git := db.git.reading(lines(span.args()))
	return git.stream(ctx, w, "rev-list", "--topo-order", "--reverse", "--parents", "--stdin")
}

// Touching returns the commits of a range, merges aside, that change what the
// pathspecs match. Pathspecs start at the top of the repository.
func (db Database) Touching(ctx context.Context, span Range, pathspecs []string) ([]string, error) {
	args := append([]string{"rev-list", "--full-history", "--no-merges", "--stdin", "--"}, pathspecs...)
	return db.git.reading(lines(span.args())).split(ctx, "\n", args...)
}

// ShallowCommits returns the commits whose parents a shallow clone lacks.
func (r *Repo) ShallowCommits() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.Fields(string(data)), err
}

// Independent drops the commits that others among them lead to, as gc sees the history.
func (db Database) Independent(ctx context.Context, hashes []string) ([]string, error) {
	return db.git.with("--no-replace-objects").split(ctx, "\n", append([]string{"merge-base", "--independent"}, hashes...)...)
}

// Descendants lists the commits after one, up to a tip, that change any of some paths, oldest
// first and without merges.
func (db Database) Descendants(ctx context.Context, commit, tip string, pathspecs []string) ([]string, error) {
	args := []string{"rev-list", "--reverse", "--topo-order", "--full-history", "--no-merges", "--ancestry-path", tip, "^" + commit, "--"}
	return db.git.split(ctx, "\n", append(args, pathspecs...)...)
}

// ResolveAll is [Database.Resolve] for many revisions in one call of git. A revision that is
// missing from the result may still be one that Resolve knows.
func (db Database) ResolveAll(ctx context.Context, revs []string) (map[string]string, error) {
	var plain, queries []string
	for _, rev := range revs {
		// A suffix would become part of ":/fix typo", and git gives up over a bad "@{...}".
		if !strings.ContainsAny(rev, ":{\x00\r\n") {
			plain = append(plain, rev)
			queries = append(queries, rev+"^{commit}")
		}
	}
	hashes := map[string]string{}
	if len(plain) == 0 {
		return hashes, nil
	}
	answers, err := db.git.reading(lines(queries)).split(ctx, "\n", "cat-file", "--buffer", "--batch-check=%(objectname)")
	if err != nil {
		return nil, err
	}
	if len(answers) != len(plain) {
		return nil, fmt.Errorf("resolve revisions: %d answers from git to %d questions", len(answers), len(plain))
	}
	for i, answer := range answers {
		// Any other answer is the question, and "missing" or "ambiguous".
		if !strings.Contains(answer, " ") {
			hashes[plain[i]] = answer
		}
	}
	return hashes, nil
}

// List returns the newest commits of a range, at most limit of them.
func (db Database) List(ctx context.Context, span Range, limit int) ([]string, error) {
	git := db.git.offline().reading(lines(span.args()))
	return git.split(ctx, "\n", "rev-list", "--max-count="+strconv.Itoa(limit), "--stdin")
}
