package git

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A Carrier takes a pack, which pack writes, and its parcel to [Receive]. It
// returns once they are stored.
type Carrier func(ctx context.Context, p Parcel, pack func(io.Writer) error) error

// A Sender fills a repository that starts empty, and remembers what that has.
//
// A commit travels with its whole history and the tags in it, so that merges, and
// checks that ask git, work as they do here. A partial clone lacks the files of
// that history, so there only the commits asked for travel with theirs.
type Sender struct {
	git     runner
	carry   Carrier
	parcel  Parcel
	partial bool

	sent map[string]bool // objects that were asked for, and refs
	// tips are commits whose history was sent, and trees those sent with all
	// that is in them from a partial clone.
	tips, trees []string

	submodules
}

// NewSender makes the other repository, by sending it a first parcel. Close the
// sender after use.
func (r *Repo) NewSender(ctx context.Context, carry Carrier) (*Sender, error) {
	s, err := newSender(ctx, r.git, carry, r.CommonDir, nil)
	if err != nil {
		return nil, err
	}
	s.sources = []string{r.GitDir, r.CommonDir}
	s.userDir = r.Root
	own, err := r.Config(ctx, "(submodule|remote|extensions)")
	if err != nil {
		return nil, err
	}
	first := s.parcel
	first.Skip = map[string]bool{}
	for _, e := range own {
		section, rest, _ := strings.Cut(e.Key, ".")
		if name, ok := strings.CutSuffix(rest, ".update"); ok && section == "submodule" {
			first.Skip[name] = e.Value == "none"
		}
		if name, ok := strings.CutSuffix(rest, ".url"); ok && section == "submodule" {
			first.Active = append(first.Active, name)
		}
		isPromisor := strings.HasSuffix(rest, ".promisor") && e.Value != "false"
		if isPromisor || e.Key == "extensions.partialclone" {
			s.partial = true
		}
	}
	return s, s.deliver(ctx, first, nil)
}

func newSender(ctx context.Context, git runner, carry Carrier, commonDir string, module []string) (*Sender, error) {
	format, err := git.text(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return nil, err
	}
	grafts, err := readGrafts(ctx, git)
	if err != nil {
		return nil, err
	}
	shallow, err := (&Repo{CommonDir: commonDir}).ShallowCommits()
	return &Sender{
		git: git, carry: carry, sent: map[string]bool{},
		parcel:     Parcel{Module: module, Format: format, Shallow: shallow, Grafts: grafts},
		submodules: submodules{known: map[string]Submodule{}, senders: map[string]*Sender{}},
	}, err
}

// Close deletes the sender's temporary files.
func (s *Sender) Close() error {
	if s.temp == nil {
		return nil
	}
	return s.temp.Remove()
}

// Send sends commits. If there are two, it also sends what merging them takes. It
// returns an [*LFSError] for a commit with files that no pack holds.
func (s *Sender) Send(ctx context.Context, commits ...string) error {
	if s.partial && len(commits) == 2 {
		bases, err := Database{git: s.git}.MergeBases(ctx, commits[0], commits[1])
		if err != nil {
			return err
		}
		commits = slices.Concat(commits, bases)
	}
	for _, commit := range commits {
		if s.sent[commit] {
			continue
		}
		if err := s.sendCommit(ctx, commit); err != nil {
			return err
		}
		if _, err := refuseLFS(ctx, s.git, commit); err != nil {
			return err
		}
		s.sent[commit] = true
	}
	return nil
}

func (s *Sender) sendCommit(ctx context.Context, commit string) error {
	p := s.parcel
	refs, err := s.newRefs(ctx, commit)
	if err != nil {
		return err
	}
	p.Refs = refs
	wanted := append(slices.Collect(maps.Values(p.Refs)), commit)
	history := Range{Tips: wanted, Hidden: s.tips}.args()
	if s.partial {
		err = s.sendPartly(ctx, p, history, commit)
	} else {
		err = s.deliver(ctx, p, history, "--revs", "--thin")
	}
	if err != nil {
		return err
	}
	s.tips = append(s.tips, commit)
	for name := range p.Refs {
		s.sent[name] = true
	}
	return nil
}

// sendPartly sends the commits of a history, and the files of one. Git fetches
// those that the clone lacks, as it would for a checkout.
func (s *Sender) sendPartly(ctx context.Context, p Parcel, history []string, commit string) error {
	objects, err := s.git.with("--no-replace-objects").reading(lines(history)).split(ctx, "\n", "rev-list", "--stdin")
	if err != nil {
		return err
	}
	if err := s.deliver(ctx, p, slices.AppendSeq(objects, maps.Values(p.Refs))); err != nil {
		return err
	}
	tree, err := s.git.text(ctx, "rev-parse", "--verify", commit+"^{tree}")
	if err != nil {
		return err
	}
	if err := s.deliver(ctx, s.parcel, Range{Tips: []string{tree}, Hidden: s.trees}.args(), "--revs"); err != nil {
		return err
	}
	s.trees = append(s.trees, tree)
	return nil
}

// newRefs returns the replacements, and the tags in a commit's history, that were
// not sent yet.
func (s *Sender) newRefs(ctx context.Context, commit string) (map[string]string, error) {
	refs, err := replacements(ctx, s.git)
	if err != nil {
		return nil, err
	}
	tags, err := listRefs(ctx, s.git, "--merged="+commit, "refs/tags")
	maps.Copy(refs, tags)
	maps.DeleteFunc(refs, func(name, _ string) bool { return s.sent[name] })
	return refs, err
}

// preimagePattern finds the file that a part of a patch was made against.
var preimagePattern = regexp.MustCompile(`(?m)^index ([0-9a-f]{4,64})\.\.[0-9a-f]+(?: 1[02]0[0-7]{3})?\r?$`)

// SendPreimages sends the files that a patch was made against, as far as they are
// here. With them git can merge a patch that does not apply as it is.
func (s *Sender) SendPreimages(ctx context.Context, patch []byte) error {
	var names, blobs []string
	for _, match := range preimagePattern.FindAllSubmatch(patch, -1) {
		if name := string(match[1]); strings.Trim(name, "0") != "" && !s.sent[name] {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	git := s.git.reading(lines(names))
	records, err := git.split(ctx, "\n", "cat-file", "--batch-check=%(objecttype) %(objectname)")
	if err != nil {
		return err
	}
	for _, record := range records {
		if hash, ok := strings.CutPrefix(record, "blob "); ok {
			blobs = append(blobs, hash)
		}
	}
	if err := s.deliver(ctx, s.parcel, blobs); err != nil {
		return err
	}
	for _, name := range names {
		s.sent[name] = true
	}
	return nil
}

// deliver sends what `git pack-objects` makes of the input.
func (s *Sender) deliver(ctx context.Context, p Parcel, input []string, options ...string) error {
	git := s.git
	if len(input) > 0 {
		git = git.reading(lines(input))
	}
	return s.carry(ctx, p, func(w io.Writer) error {
		args := []string{"pack-objects", "-q", "--stdout", "--delta-base-offset"}
		return git.stream(ctx, w, append(args, options...)...)
	})
}

// hasPromisedObjects reports whether a git folder is that of a partial clone.
func hasPromisedObjects(gitDir string) bool {
	entries, _ := os.ReadDir(filepath.Join(gitDir, "objects", "pack"))
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return filepath.Ext(e.Name()) == ".promisor" })
}
