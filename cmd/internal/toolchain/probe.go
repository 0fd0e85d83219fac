package toolchain

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
)

// A Part is what one toolchain does for each probe. Slots share it.
type Part interface {
	// Provide puts into the worktree what the probe needs.
	Provide(ctx context.Context, p Probe) error
	// Adapt changes a command so that it uses that.
	Adapt(site worktree.Site, c *worktree.Command)
}

// A Probe is a worktree with a commit's code in it, as a [Part] sees it.
type Probe interface {
	Site() worktree.Site
	// Layer brings in what create has made for this id before, or else calls it. It returns the
	// names of what it made, which are then kept for later probes. Of the ids that differ only
	// after their last hyphen, a few are kept. An [InstallError] is kept too, and returned again.
	Layer(ctx context.Context, id string, create func() (names []string, err error)) error
	// Pins returns the versions that this probe must have for a toolchain's project in dir. If they
	// cannot be installed, Provide must return an [InstallError].
	Pins(toolchain, dir string) []worktree.Version
	// Vacate deletes what earlier probes left at name. It reports false, and deletes nothing,
	// if the place is the commit's own.
	Vacate(ctx context.Context, name string) (bool, error)
	// Added runs f, and returns the untracked files and folders that it added.
	Added(ctx context.Context, f func() error) ([]string, error)
	// Write gives this probe a file, unless it has something of that name.
	Write(name, content string) error
	// Install runs an install that the user did not ask for. Its output stays out of the
	// probe's, where it could pass for the check's. If it fails, the error is an [InstallError].
	Install(ctx context.Context, c worktree.Command) error
	// Configure runs a step that the build cannot do without. If that fails, so has the build.
	Configure(ctx context.Context, c worktree.Command) (succeeded bool, err error)
	// Borrow records that the probe runs with dependencies that are not its commit's, and which
	// of its files ask for others.
	Borrow(why string, differing ...string)
	// KeepLeftovers records that something of earlier probes is used, outside the worktree.
	KeepLeftovers()
}

// An InstallError says why a commit's dependencies could not be installed. That is a fact
// about the commit or the index, where any other error is trouble.
type InstallError struct {
	// Command is the one that failed, if any was run.
	Command string
	Reason  string
	// Output is the end of what it printed.
	Output string
}

func (e *InstallError) Error() string {
	if e.Command == "" {
		return e.Reason
	}
	return e.Command + " failed: " + e.Reason
}

// A Tree is the user's checkout or a probe's worktree.
type Tree struct {
	Dir     string
	Tracked func(ctx context.Context, pathspecs ...string) ([]string, error)
}

// TreeOf returns a probe's.
func TreeOf(p Probe) Tree { return Tree{Dir: p.Site().Dir, Tracked: p.Site().Tracked} }

// Text returns that of the file with this name, or "".
func (t Tree) Text(name string) string { return text.OfFile(filepath.Join(t.Dir, name)) }

// Differing returns those of the names whose text is not as in the other tree.
func (t Tree) Differing(other Tree, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return t.Text(name) == other.Text(name) })
}

// Digest returns a short key for some texts.
func Digest(texts ...string) string {
	sum := sha256.New()
	for _, t := range texts {
		fmt.Fprintf(sum, "%d:%s", len(t), t)
	}
	return fmt.Sprintf("%.10x", sum.Sum(nil))
}

// DigestFiles returns a key for the names and contents of some files in top.
func DigestFiles(top string, names []string) string {
	sum := sha256.New()
	for _, name := range names {
		fmt.Fprintf(sum, "\x00%s\x00", name)
		abs := filepath.Join(top, name)
		if info, err := os.Stat(abs); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(abs); err == nil {
			_, _ = io.Copy(sum, file) // A file that cannot be read counts as changed.
			file.Close()
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
