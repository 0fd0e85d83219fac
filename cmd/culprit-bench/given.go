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

func (g given) run(l *lab) {
	r := g.clone(l)
	plant := l.anywhere(r)
	if g.check != "" {
		plant = func() bug { return bug{check: g.check} }
	}
	l.race(r, plant, gitBisect(), culprit("--confirm", "0"), culprit())
}

// clone only reads the user's repository. The clone borrows its objects, so the ends
// need not be on a branch.
func (g given) clone(l *lab) repo {
	good, bad, ok := strings.Cut(g.ends, "..")
	if !ok || good == "" || strings.HasPrefix(bad, ".") {
		l.check(fmt.Errorf("-range %q is not of the form good..bad", g.ends))
	}
	source := l.git("", "-C", g.repo, "rev-parse", "--path-format=absolute", "--git-common-dir")
	resolve := func(end string) string {
		return l.git(g.repo, "rev-parse", "--verify", "--end-of-options", end+"^{commit}")
	}
	r := repo{dir: l.path("repo"), good: resolve(good), bad: resolve(cmp.Or(bad, "HEAD"))}
	l.git(l.dir, "clone", "-q", "--shared", "--no-checkout", source, r.dir)
	l.git(r.dir, "checkout", "-qf", "--detach", r.bad)
	return r
}
