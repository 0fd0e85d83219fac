package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// A Move is a submodule that points at another commit than before.
type Move struct {
	Path, From, To string
	// Commits lists what the move brings in, oldest first. It is empty if the
	// submodule's history is not at hand.
	Commits []Commit
}

// Moves lists the submodules that move between two commits.
func (r *Repo) Moves(ctx context.Context, from, to string) ([]Move, error) {
	args := []string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none", from, to}
	fields, err := r.git.split(ctx, "\x00", args...)
	var moves []Move
	for ; len(fields) >= 2; fields = fields[2:] {
		if f := strings.Fields(fields[0]); len(f) == 5 && f[0] == ":"+gitlinkMode && f[1] == gitlinkMode {
			moves = append(moves, Move{Path: fields[1], From: f[2], To: f[3]})
		}
	}
	if err != nil {
		return nil, err
	}
	for i, m := range moves {
		module, err := r.OpenMoved(ctx, to, m)
		if err != nil {
			return nil, err
		}
		if module != nil {
			// A shallow clone may have both commits, and not what is between them.
			moves[i].Commits, _ = module.Log(ctx, Range{Tips: []string{m.To}, Hidden: []string{m.From}})
		}
	}
	return moves, nil
}

// OpenMoved returns the user's repository of a submodule that a commit declares. It
// returns nil if none has both ends of the move.
func (r *Repo) OpenMoved(ctx context.Context, commit string, m Move) (*Repo, error) {
	declared, err := readConfig(ctx, r.git, "submodule", "--blob="+commit+":.gitmodules")
	if err != nil {
		return nil, fmt.Errorf("read .gitmodules: %w", err)
	}
	own, err := readConfig(ctx, r.git, "submodule")
	if err != nil {
		return nil, err
	}
	name := submoduleNames(declared)[m.Path]
	module := Submodule{Name: name, gitDir: lookup(own, "submodule."+name+".gitdir")}
	dir := ""
	if r.Root != "" {
		dir = filepath.Join(r.Root, m.Path)
	}
	for _, source := range module.Sources(dir, []string{r.GitDir, r.CommonDir}) {
		// Its files may not be checked out, so its git folder stands in for them.
		git := newTree(r.git, source, source).git
		repo := &Repo{CommonDir: source, GitDir: source, Root: dir, Database: Database{git: git}, userEnv: r.userEnv}
		if repo.git.run(ctx, "rev-list", "--no-walk", m.From, m.To, "--") == nil {
			return repo, nil
		}
	}
	return nil, ctx.Err()
}

// MoveDiff returns the patch that points a submodule at another commit.
func (db Database) MoveDiff(ctx context.Context, path, from, to string) ([]byte, error) {
	at := func(commit string) map[string]Entry { return map[string]Entry{path: {Mode: gitlinkMode, Hash: commit}} }
	return db.DiffEntries(ctx, at(from), at(to))
}
