package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/git-culprit/git-culprit/cmd/internal/failure"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Slot runs probes on a worker, one at a time.
type Slot struct {
	repo   *git.Repo
	check  worktree.Check
	link   *link
	sender *git.Sender
	// turn is held for a probe, also while a cancelled one winds down.
	turn chan struct{}
}

// Open starts a worker for the slot with that number. It waits for as long as the
// launcher's queue takes, and leaves the queue if ctx ends.
func (l Launcher) Open(ctx context.Context, repo *git.Repo, check worktree.Check, slot int) (*Slot, error) {
	return l.open(ctx, repo, setup{With: check, Slot: slot, Project: l.Project}, maxSilence)
}

func (l Launcher) open(ctx context.Context, repo *git.Repo, first setup, patience int64) (*Slot, error) {
	if err := first.Check(); err != nil {
		return nil, err
	}
	// The launcher starts at the top, so that it means the same when a session goes on.
	process, err := l.start(first.Slot, repo.Root, repo.Environ())
	if err != nil {
		return nil, err
	}
	link, err := connect(ctx, l.Command, process, patience)
	if err != nil {
		return nil, err
	}
	s := &Slot{repo: repo, check: first.With, link: link, turn: make(chan struct{}, 1)}
	stop := context.AfterFunc(ctx, func() { link.cut(context.Cause(ctx)) })
	err = link.upload(kindSetup, first, func(w io.Writer) error {
		if len(s.check.Copy)+len(s.check.Supply) == 0 {
			return nil
		}
		return archive(w, s.check.Files)
	})
	if err == nil {
		s.sender, err = repo.NewSender(link.life, func(_ context.Context, p git.Parcel, pack func(io.Writer) error) error {
			return link.upload(kindParcel, p, pack)
		})
	}
	if !stop() {
		err = context.Cause(ctx)
	}
	if err != nil {
		link.close()
		return nil, err
	}
	return s, nil
}

// Probe is [failure.Probe] on the worker. If the worker is lost, the error
// wraps [worktree.ErrDisturbed].
//
// When ctx ends, Probe returns at once and the probe is ended. A transfer goes on,
// as the next probe needs most of it.
func (s *Slot) Probe(ctx context.Context, p worktree.Probe, out io.Writer) (failure.Result, error) {
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return failure.Result{}, context.Cause(ctx)
	}
	output := &gate{w: out}
	defer output.shut()
	var result failure.Result
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = s.run(ctx, p, output)
		<-s.turn
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return failure.Result{}, context.Cause(ctx)
	}
}

func (s *Slot) run(ctx context.Context, p worktree.Probe, out io.Writer) (failure.Result, error) {
	lacking := git.Lacking{}
	err := s.supply(s.link.life, p, lacking)
	// Which submodules a merge or a patch needs shows only once it is made.
	for asked := map[git.Submodule]bool{}; err == nil && ctx.Err() == nil; {
		var r reply
		r, err = s.link.request(ctx, kindProbe, p, out)
		switch m := r.Lacks; {
		case err == nil:
			return failure.Result{Run: *r.Result, Evidence: r.Evidence}, nil
		case m == nil:
		case lacking[m.Commit] != nil || asked[*m]:
			err = &worktree.SubmoduleError{Submodule: *m, Err: cmp.Or(lacking[m.Commit], errors.New("it did not reach the worker"))}
		default:
			asked[*m] = true
			err = s.sender.SendSubmodule(s.link.life, *m, lacking)
		}
	}
	return failure.Result{}, cmp.Or(context.Cause(ctx), err)
}

// supply sends the objects that a probe takes.
func (s *Slot) supply(ctx context.Context, p worktree.Probe, lacking git.Lacking) error {
	commits := []string{p.Commit}
	if p.Onto != "" {
		commits = append(commits, p.Onto)
	}
	if err := s.sender.Send(ctx, commits...); err != nil {
		return err
	}
	for _, commit := range commits {
		if err := s.sender.SendSubmodules(ctx, commit, lacking); err != nil {
			return err
		}
	}
	for _, patch := range slices.Concat(s.check.Patches, p.Patches) {
		if err := s.sender.SendPreimages(ctx, patch.Diff); err != nil {
			return err
		}
		if patch.Commit == "" {
			continue
		}
		// A session keeps the diff of a patch, and may outlast its commit.
		if _, err := s.repo.Resolve(ctx, patch.Commit); err == nil {
			if err := s.sendChange(ctx, patch.Commit); err != nil {
				return err
			}
		}
	}
	return s.sender.SendPreimages(ctx, p.Diff)
}

// sendChange sends a commit with its first parent.
func (s *Slot) sendChange(ctx context.Context, commit string) error {
	info, err := s.repo.Commits(ctx, commit)
	if err != nil {
		return err
	}
	return s.sender.Send(ctx, append(info[0].Parents[:min(1, len(info[0].Parents))], commit)...)
}

// Close ends the worker, which deletes its files, and with it the allocation.
func (s *Slot) Close() error {
	s.link.close()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	return s.sender.Close()
}

// A gate passes writes on until it is shut.
type gate struct {
	mu sync.Mutex
	w  io.Writer
}

func (g *gate) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.w.Write(p)
}

func (g *gate) shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.w = io.Discard
}
