package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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
	// Refs maps new tags and replacement refs to their objects.
	Refs map[string]string
	// Skip says which submodules the user has turned off or on, by name.
	Skip map[string]bool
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
	hashes := slices.Clone(p.Shallow)
	for name, hash := range p.Refs {
		if !refPattern.MatchString(name) || strings.Contains(name, "..") {
			return fmt.Errorf("%q is no tag or replacement", name)
		}
		hashes = append(hashes, hash)
	}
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
	repo.git = repo.git.withEnv("GIT_ALLOW_PROTOCOL=none")
	target := *repo
	repo.moveTo(dir)
	for _, name := range p.Module {
		dir = filepath.Join(dir, "modules", name)
	}
	if _, err := os.Stat(filepath.Join(dir, "objects")); err != nil {
		if err := target.git.run(ctx, "init", "-q", "--bare", "--template=", "--object-format="+p.Format, dir); err != nil {
			return nil, err
		}
		// No branch holds what is sent, and a check may start a gc.
		if err := target.git.run(ctx, "config", "--file", filepath.Join(dir, "config"), "gc.pruneExpire", "never"); err != nil {
			return nil, err
		}
	}
	target.moveTo(dir)
	return repo, target.store(ctx, p, pack)
}

func (r *Repo) moveTo(bareDir string) {
	r.CommonDir, r.GitDir = bareDir, bareDir
	r.git.dir, r.git.options = bareDir, []string{"--git-dir=" + bareDir}
}

func (r *Repo) store(ctx context.Context, p Parcel, pack io.Reader) error {
	if len(p.Shallow) > 0 {
		if err := os.WriteFile(filepath.Join(r.GitDir, "shallow"), []byte(strings.Join(p.Shallow, "\n")+"\n"), 0o666); err != nil {
			return err
		}
	}
	if err := r.git.reading(pack).run(ctx, "index-pack", "--stdin", "--fix-thin"); err != nil {
		return err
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
