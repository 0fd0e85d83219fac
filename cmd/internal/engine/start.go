package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/hint"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A Request says which search the user wants.
type Request struct {
	// Session, if set, picks a session that exists.
	Session string
	// Given has the ends too, as the options good and bad.
	config.Given
	// Sources is the configuration. If it is nil, it is read.
	Sources *config.Sources
}

func (r Request) namesEnds() bool {
	_, good := r.Flags.Get("good")
	_, bad := r.Flags.Get("bad")
	return good || bad
}

func (e *Engine) settings(ctx context.Context, req Request, useDefaultCheck bool) (*config.Resolved, error) {
	if req.Sources == nil {
		var err error
		if req.Sources, err = e.Sources(ctx); err != nil {
			return nil, err
		}
	}
	return req.Sources.Resolve(req.Given, useDefaultCheck)
}

// Start opens a session and runs no probe. If it has no check, the first commit to
// test by hand is put into a worktree.
func (e *Engine) Start(ctx context.Context, req Request) (*Result, error) {
	return e.start(ctx, req, nil)
}

// start lets begin add to the session before anything of it is stored.
func (e *Engine) start(ctx context.Context, req Request, begin func(*state.Session) error) (*Result, error) {
	resolved, err := e.settings(ctx, req, false)
	if err != nil {
		return nil, err
	}
	s, err := e.draft(ctx, resolved)
	if err == nil && begin != nil {
		err = begin(s)
	}
	if err != nil {
		return nil, err
	}
	d, err := e.create(ctx, s)
	if err != nil {
		return nil, err
	}
	defer d.close()
	return d.rest(ctx)
}

// draft makes a session in memory, with ends that make sense.
func (e *Engine) draft(ctx context.Context, r *config.Resolved) (*state.Session, error) {
	s := state.NewSession()
	s.Root, s.Subdir, s.Settings, s.NewAssumed = e.root, e.repo.Prefix, r.Settings, r.Bad == ""
	s.Outside = s.Settings.WorktreeDir == "" && e.store.Recall(outsideKey) != ""
	for _, a := range r.OfCheck {
		if !r.HasCheck() && a.Option.Group == config.Search && a.Option.Name != "check" {
			s.Flags = append(s.Flags, a.Option.Name)
		}
	}
	var err error
	s.New.Name = cmp.Or(r.Bad, "HEAD")
	if s.New.Commit, err = e.resolve(ctx, s.New.Name); err != nil {
		return nil, err
	}
	for _, name := range r.Good {
		commit, err := e.resolve(ctx, name)
		if err != nil {
			return nil, err
		}
		if commit == s.New.Commit {
			return nil, hint.With(fmt.Errorf("the good end %s and the bad end %s are the same commit, %s", name, s.New.Name, text.Short(commit)),
				"give an older good end, or none to have one found")
		}
		if !slices.ContainsFunc(s.Old, func(end state.End) bool { return end.Commit == commit }) {
			s.Old, s.NewAssumed = append(s.Old, state.End{Name: name, Commit: commit}), false
		}
	}
	if err := e.orient(ctx, s); err != nil {
		return nil, err
	}
	if t := &s.Settings; t.TermOld != "" && t.TermOld == t.TermNew {
		return nil, fmt.Errorf("--term-old and --term-new are both %q", t.TermOld)
	} else if t.TermOld == "new" || t.TermNew == "old" || !t.FindFix && (t.TermOld == "bad" || t.TermNew == "good") {
		return nil, hint.With(errors.New("a term cannot turn good, bad, old or new into its opposite"), "if the old end fails and the new one passes, use --find-fix")
	}
	return s, nil
}

// orient turns ends round where good descends from bad, which asks for a fix.
func (e *Engine) orient(ctx context.Context, s *state.Session) error {
	if len(s.Old) == 0 {
		return nil
	}
	// The range is needed anyway, and saves git a second walk if it leads to an old end.
	h, err := readHistory(ctx, e.repo, git.Range{Tips: []string{s.New.Commit}, Hidden: commitsOf(s.Old)})
	if e.walked.Store(h); err != nil || len(h.commits(commitsOf(s.Old))) > 0 {
		return err
	}
	bases, err := e.repo.MergeBases(ctx, s.New.Commit, commitsOf(s.Old)...)
	switch {
	case err != nil:
		return err
	case len(bases) == 0:
		err := fmt.Errorf("%s and %s share no history", s.Old[0].Name, s.New.Name)
		if shallow, _ := e.repo.ShallowCommits(); len(shallow) > 0 {
			return hint.With(err, "this clone is shallow; get the rest with: git fetch --unshallow")
		}
		return err
	case !slices.Contains(bases, s.New.Commit):
		return nil
	case len(s.Old) > 1:
		return hint.With(fmt.Errorf("one of the good ends descends from the bad end %s", s.New.Name), "to look for a fix, give only one good end")
	}
	s.Old[0], s.New, s.Settings.FindFix = s.New, s.Old[0], true
	s.Notes = append(s.Notes, fmt.Sprintf("%s descends from %s, so this is a search for a fix.", s.New.Name, s.Old[0].Name))
	return nil
}

func commitsOf(ends []state.End) []string {
	commits := []string{}
	for _, end := range ends {
		commits = append(commits, end.Commit)
	}
	return commits
}

// create stores a drafted session. If that fails, nothing of it is left.
func (e *Engine) create(ctx context.Context, s *state.Session) (*driver, error) {
	if err := e.admit(s); err != nil {
		return nil, err
	}
	if err := e.checkRemote(ctx, s); err != nil {
		return nil, err
	}
	load, err := e.cargo(ctx, s)
	if err != nil {
		return nil, err
	}
	d := &driver{Engine: e, s: s}
	if d.search, err = d.newSearch(ctx, false); err != nil {
		return nil, err
	}
	if d.lock, err = e.store.Lock(s.ID); err != nil {
		return nil, err
	}
	for _, note := range s.Notes {
		e.Observer.Noted(note)
	}
	if err = d.stow(load); err == nil {
		err = d.update(ctx)
	}
	if err == nil {
		err = d.pin(ctx)
	}
	if err != nil {
		defer d.close()
		return nil, errors.Join(err, e.store.Delete(s.ID))
	}
	e.makeCurrent(s.ID)
	return d, nil
}
