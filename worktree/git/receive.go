package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// A Parcel is what goes with a pack from a [Sender] to [Receive].
type Parcel struct {
	// Module holds the names that lead to a submodule, outermost first. It is
	// empty for the repository itself.
	Module []string
	// Format is the hash function, "sha1" or "sha256".
	Format string
	// Shallow lists the commits whose parents the sender lacks.
	Shallow []string
	// Grafts lists commits, each followed by the parents that the sender gives it.
	Grafts [][]string `json:",omitempty"`
	// Refs maps new tags and replacement refs to their objects.
	Refs map[string]string
	// Skip says which submodules the user has turned off or on, by name.
	Skip map[string]bool
	// Active names the submodules that the user has initialised.
	Active []string `json:",omitempty"`
}

var (
	hashPattern = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	refPattern  = regexp.MustCompile(`^refs/(tags|replace)/[^\x00-\x20]+$`)
)

// IsHash reports whether s is the full name of an object.
func IsHash(s string) bool { return hashPattern.MatchString(s) }

// Check returns an error for a parcel that no Sender makes.
func (p Parcel) Check() error {
	if p.Format != "sha1" && p.Format != "sha256" {
		return fmt.Errorf("unknown object format %q", p.Format)
	}
	for _, name := range p.Module {
		if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
			return fmt.Errorf("%q is no name for a submodule", name)
		}
	}
	hashes := append(slices.Concat(p.Grafts...), p.Shallow...)
	for name, hash := range p.Refs {
		if !refPattern.MatchString(name) || strings.Contains(name, "..") {
			return fmt.Errorf("%q is no tag or replacement", name)
		}
		hashes = append(hashes, hash)
	}
	return checkHashes(hashes)
}

func checkHashes(hashes []string) error {
	for _, hash := range hashes {
		if !IsHash(hash) {
			return fmt.Errorf("%q is no hash", hash)
		}
	}
	return nil
}

// Receive stores a pack in the bare repository at dir, or in one of its
// submodules, and makes that repository if it is new. It returns the one at dir,
// whose methods fetch from nowhere: what it lacks has to be sent.
func Receive(ctx context.Context, dir string, p Parcel, pack io.Reader) (*Repo, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	repo, err := newRepo(ctx, runner{env: os.Environ()})
	if err != nil {
		return nil, err
	}
	// A launcher may pass the sender's variables on, and the parcels say what they mean.
	repo.userEnv = without(repo.userEnv, historyVariables...)
	repo.git.env = append(without(repo.git.env, historyVariables...), "GIT_ALLOW_PROTOCOL=none")
	repo.git, err = repo.git.muteHooks(ctx)
	if err != nil {
		return nil, err
	}
	target := *repo
	repo.moveTo(dir)
	parent := dir
	for _, name := range p.Module {
		parent = dir
		dir = filepath.Join(dir, "modules", name)
	}
	if !files.Exists(filepath.Join(dir, "objects")) {
		err := target.git.run(ctx, "init", "-q", "--bare", "--template=", "--object-format="+p.Format, dir)
		if err != nil {
			return nil, err
		}
		for _, name := range p.Module[max(len(p.Module)-1, 0):] {
			if err := activate(parent, name); err != nil {
				return nil, err
			}
		}
	}
	target.moveTo(dir)
	return repo, target.store(ctx, p, pack)
}

// activate marks a submodule as one that the user has initialised.
func activate(gitDir, name string) error {
	setting := formatConfig([]ConfigEntry{{Key: "submodule." + name + ".active", Value: "true"}})
	return appendTo(filepath.Join(gitDir, "config"), string(setting))
}

// writeLines writes a file in the git folder, unless there is nothing to put in it.
func (r *Repo) writeLines(name string, list []string) error {
	if len(list) == 0 {
		return nil
	}
	path := filepath.Join(r.GitDir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(strings.Join(list, "\n")+"\n"), 0o666)
}

func (r *Repo) store(ctx context.Context, p Parcel, pack io.Reader) error {
	var grafts []string
	for _, hashes := range p.Grafts {
		grafts = append(grafts, strings.Join(hashes, " "))
	}
	if err := errors.Join(r.writeLines("shallow", p.Shallow), r.writeLines("info/grafts", grafts)); err != nil {
		return err
	}
	if len(grafts) > 0 {
		// Git would put its advice against grafts into the output of each check.
		if err := r.git.run(ctx, "config", "advice.graftFileDeprecated", "false"); err != nil {
			return err
		}
	}
	if err := r.git.reading(pack).run(ctx, "index-pack", "--stdin", "--fix-thin"); err != nil {
		return err
	}
	for _, name := range p.Active {
		if err := activate(r.GitDir, name); err != nil {
			return err
		}
	}
	for name, skip := range p.Skip {
		update := "checkout"
		if skip {
			update = "none"
		}
		if err := r.git.run(ctx, "config", "submodule."+name+".update", update); err != nil {
			return err
		}
	}
	var updates []string
	for name, hash := range p.Refs {
		updates = append(updates, "update "+name+" "+hash)
	}
	return r.updateRefs(ctx, updates)
}
