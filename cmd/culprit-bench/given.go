package main

import (
	"cmp"
	"fmt"
	"strings"
)

// given is a repository and a range of the user's, perhaps with a real check.
type given struct {
	repo, ends, check string
}

func (g given) row() row {
	title := g.repo + ", " + g.ends + ", " + cmp.Or(g.check, "instant check")
	r := row{name: "repo", title: title, trials: 5, run: g.run}
	if g.check != "" {
		r.trials = 1
	}
	return r
}

func (g given) run(l *lab) error {
	r, err := g.clone(l)
	if err != nil {
		return err
	}
	plant := l.anywhere(r)
	if g.check != "" {
		plant = func() (bug, error) { return bug{check: g.check}, nil }
	}
	ours := culprit().confirming("0")
	return l.race(r, plant, gitBisect(), ours.held, ours.usual)
}

// clone only reads the user's repository. The clone borrows its objects, so the ends
// need not be on a branch.
func (g given) clone(l *lab) (r repo, err error) {
	good, bad, ok := strings.Cut(g.ends, "..")
	if !ok || good == "" || strings.HasPrefix(bad, ".") {
		return r, fmt.Errorf("-range %q is not of the form good..bad", g.ends)
	}
	source, err := l.git("", "-C", g.repo, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return r, err
	}
	r = repo{dir: l.path("repo"), good: good, bad: cmp.Or(bad, "HEAD")}
	for _, end := range []*string{&r.good, &r.bad} {
		*end, err = l.git(g.repo, "rev-parse", "--verify", "--end-of-options", *end+"^{commit}")
		if err != nil {
			return r, err
		}
	}
	if _, err := l.git(l.dir, "clone", "-q", "--shared", "--no-checkout", source, r.dir); err != nil {
		return r, err
	}
	if _, err := l.git(r.dir, "checkout", "-qf", "--detach", r.bad); err != nil {
		return r, err
	}
	return r, leaveOutSubmodules(l, r.dir)
}

// leaveOutSubmodules keeps probes from fetching what git bisect does not check out either.
func leaveOutSubmodules(l *lab, dir string) error {
	// Git fails if there are none.
	keys, _ := l.git(dir, "config", "--file", ".gitmodules", "--name-only", "--get-regexp", `\.path$`)
	for key := range strings.Lines(keys) {
		submodule := strings.TrimSuffix(strings.TrimSpace(key), ".path")
		if _, err := l.git(dir, "config", submodule+".update", "none"); err != nil {
			return err
		}
	}
	return nil
}
