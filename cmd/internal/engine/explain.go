package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/cmd/internal/revgraph"
	"github.com/git-culprit/git-culprit/cmd/internal/search"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// Explain narrows a culprit to hunks and tries reverting it, going on from the probes that
// earlier calls ran. With no revision, that is the session's first culprit. The request's flags
// change the session's settings, and may give a check to a session that has none.
func (e *Engine) Explain(ctx context.Context, req Request, rev string) (*result.Result, error) {
	return e.goFurther(ctx, req, "explain", rev, func(d *driver, culprit string) error {
		s := d.session
		switch {
		case s.Standing.Culprit == nil && s.Standing.Uncommitted == nil && !slices.ContainsFunc(s.Standing.Causes, state.RootCause.IsOrder):
			why := advice.Try("see why with", advice.On(s.ID, "status"))
			return advice.Attach(fmt.Errorf("session %s has no culprit to explain", s.ID), why)
		case culprit == "":
			s.Settings.Explain = true
		}
		return nil
	})
}

// Fix looks for a patch that cures the checkout of one culprit, or with no revision of all. It
// explains them first. The result has a Fix, which may say that there is none.
func (e *Engine) Fix(ctx context.Context, req Request, rev string) (*result.Result, error) {
	var fix search.Fix
	r, err := e.goFurther(ctx, req, "fix", rev, func(d *driver, culprit string) error {
		d.fix = &fix
		fix.Of = culprit
		if culprit == "" && !d.session.Settings.FindFix && d.session.Settings.Metric == "" {
			d.pick(d.culprits()...)
		}
		return nil
	})
	if err == nil {
		r.AddFix(fix.Cure, rev == "")
	}
	return r, err
}

// goFurther drives a session that has ended. A revision picks one of its culprits to be explained,
// which aim is then given.
func (e *Engine) goFurther(ctx context.Context, req Request, verb, rev string, aim func(*driver, string) error) (*result.Result, error) {
	in, err := e.intent(ctx, req, true)
	if err != nil {
		return nil, err
	}
	d, err := e.drive(req.Session)
	if err != nil {
		return nil, err
	}
	defer d.close()
	if err := in.checkEnded(d.session); err != nil {
		return nil, err
	}
	culprit, err := d.pickNamed(ctx, rev)
	if err != nil {
		return nil, err
	}
	if err := aim(d, culprit); err != nil {
		return nil, err
	}
	if err := d.resume(ctx, in); err != nil {
		return nil, err
	}
	d.showCommands(in.resolved)
	return d.run(ctx, 0, advice.At(d.session.ID, verb, text.Short(culprit)))
}

func (d *driver) culprits() (commits []string) {
	for _, c := range d.session.Standing.Culprits() {
		commits = append(commits, c.Commit)
	}
	return commits
}

// pick has culprits explained from now on.
func (d *driver) pick(culprits ...string) {
	d.session.Explain = slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.session.Explain, culprits))))
}

// pickNamed picks the culprit that a revision names, and returns it. For no revision it returns "".
func (d *driver) pickNamed(ctx context.Context, rev string) (string, error) {
	if rev == "" {
		return "", nil
	}
	commit, err := revgraph.Resolve(ctx, d.repo, rev)
	if err != nil {
		return "", err
	}
	if !slices.Contains(d.culprits(), commit) {
		err := fmt.Errorf("%s is no culprit of session %s", text.Short(commit), d.session.ID)
		return "", advice.Attach(err, advice.Try("see those with", advice.On(d.session.ID, "status")))
	}
	d.pick(commit)
	return commit, nil
}

func (in intent) checkEnded(s *state.Session) error {
	switch {
	case s.Standing.Status == state.Open && s.Settings.HasCheck():
		both := advice.Try("find it and explain it with", advice.Resume(s.ID, advice.Switch("explain")))
		return advice.Attach(fmt.Errorf("session %s has no culprit yet", s.ID), both)
	case s.Standing.Status == state.Open:
		return advice.Attach(fmt.Errorf("session %s has no culprit yet", s.ID), advice.Try("go on with", advice.On(s.ID, "next")))
	case !s.Settings.HasCheck() && !in.resolved.HasCheck():
		give := advice.On(s.ID, "explain", advice.Fill("exec", "<command>"))
		return advice.Attach(errors.New("explaining takes a check, and this search was by hand"), advice.Try("give one", give))
	case in.NamesCheck() && !in.fitsCheck(s):
		return advice.Attach(errOtherCheck(s), advice.Try("search anew with", advice.Resume("", advice.Switch("explain"))))
	}
	return nil
}
