package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A bug is what one trial searches for.
type bug struct {
	// check is a shell script.
	check string
	// commit is the right answer. If it is empty, the first search's answer is.
	commit string
}

// A search is one way to find a bug, with what its trials came to.
type search struct {
	name string
	// find returns the commit that it names, if any.
	find func(l *lab, r repo) (string, cost, error)
	// ours says that anything but the right answer is a failure.
	ours bool

	trials, right   int
	runs, worstRuns int
	total           cost
}

func (s *search) meanRuns() float64    { return float64(s.runs) / float64(s.trials) }
func (s *search) meanSeconds() float64 { return s.total.seconds / float64(s.trials) }

// A pair is git-culprit with some options: quick with --confirm 0, and usual without.
type pair struct {
	quick, usual *search
}

func culprit(options ...string) pair {
	return pair{culpritSearch(append(slices.Clone(options), "--confirm", "0")), culpritSearch(options)}
}

func culpritSearch(options []string) *search {
	name := strings.Join(append([]string{"git culprit run"}, options...), " ")
	return &search{name: name, ours: true, find: func(l *lab, r repo) (string, cost, error) {
		args := slices.Concat([]string{"run", "--json"}, options, []string{r.good + ".." + r.bad, "--", "sh", l.path("check")})
		p, err := measure(l.command(r.dir, l.program, args...))
		if err != nil {
			return "", cost{}, err
		}
		var result struct{ Culprit struct{ Commit string } }
		if p.code != 1 { // 1 is a search that ended without a culprit
			err = p.failure()
		}
		if err == nil {
			err = json.Unmarshal([]byte(p.stdout), &result)
		}
		if err != nil {
			return "", cost{}, err
		}
		// No search may profit from the one before.
		reset, err := measure(l.command(r.dir, l.program, "reset", "--all"))
		return result.Culprit.Commit, p.cost, errors.Join(err, reset.failure())
	}}
}

// gitBisect is git's search, from start to reset, as git-culprit tidies up too.
func gitBisect(paths ...string) *search {
	name := "git bisect run"
	if len(paths) > 0 {
		name += " (-- " + strings.Join(paths, " ") + ")"
	}
	return &search{name: name, find: func(l *lab, r repo) (answer string, total cost, err error) {
		bisect := func(args ...string) (process, error) {
			p, err := measure(l.command(r.dir, "git", append([]string{"bisect"}, args...)...))
			total = total.then(p.cost)
			return p, err
		}
		// An earlier search may have left build output, and git-culprit starts with none.
		if _, err := l.git(r.dir, "clean", "-qffdx"); err != nil {
			return "", total, err
		}
		p, err := bisect(append([]string{"start", r.bad, r.good, "--"}, paths...)...)
		if err = errors.Join(err, p.failure()); err != nil {
			return "", total, err
		}
		if p, err = bisect("run", "sh", l.path("check")); err == nil && p.code == 0 {
			answer, err = l.git(r.dir, "rev-parse", "refs/bisect/bad")
		}
		if err != nil {
			return "", total, err
		}
		p, err = bisect("reset")
		return answer, total, errors.Join(err, p.failure())
	}}
}

// race plants a bug for each trial, lets each search find it, and prints how they
// did. They take turns at going first, so that none always meets cold caches.
func (l *lab) race(r repo, plant func() (bug, error), searches ...*search) error {
	for trial := range l.trials {
		b, err := plant()
		if err != nil {
			return err
		}
		script := fmt.Sprintf("echo >>%s\n%s\n", l.quoted("runs"), b.check)
		if err := os.WriteFile(l.path("check"), []byte(script), 0o644); err != nil {
			return err
		}
		answers := make([]string, len(searches))
		for turn := range searches {
			i := (trial + turn) % len(searches)
			if answers[i], err = l.try(searches[i], r); err != nil {
				return err
			}
		}
		if b.commit == "" {
			if b.commit = answers[0]; b.commit == "" {
				return fmt.Errorf("%s names no commit, so there is nothing to compare with", searches[0].name)
			}
		}
		for i, s := range searches {
			if answers[i] == b.commit {
				s.right++
			} else if s.ours {
				l.wrongAnswer(s, trial, answers[i], b.commit)
			}
		}
	}
	l.standings(searches)
	return nil
}

// try runs a search once. Runs are counted by the check itself, in the file "runs".
func (l *lab) try(s *search, r repo) (string, error) {
	if err := os.WriteFile(l.path("runs"), nil, 0o644); err != nil {
		return "", err
	}
	answer, c, err := s.find(l, r)
	if err != nil {
		return "", err
	}
	marks, err := os.ReadFile(l.path("runs"))
	s.trials++
	s.runs += len(marks)
	s.worstRuns = max(s.worstRuns, len(marks))
	s.total = s.total.then(c)
	return answer, err
}

// plantInLine puts the bug in commit n of a line of last commits. The check begins
// with setup, which may use or change $n, the number of the commit under test.
func (l *lab) plantInLine(r repo, last, n int, setup string) (bug, error) {
	commit, err := l.git(r.dir, "rev-parse", fmt.Sprintf("%s~%d", r.bad, last-n))
	return bug{fmt.Sprintf("read -r n <n\n%s\ntest $n -lt %d", setup, n), commit}, err
}

// anywhereInLine plants bugs evenly over a line.
func (l *lab) anywhereInLine(r repo, last int, setup string) func() (bug, error) {
	return func() (bug, error) { return l.plantInLine(r, last, 1+l.rng.IntN(last), setup) }
}

// anywhere plants bugs evenly over the commits of any range that are no merges. The
// check looks its commit up in a list, as asking git about ancestors is not instant.
// It looks for the parents too, in case it is run on a merge made for the probe.
func (l *lab) anywhere(r repo) func() (bug, error) {
	return func() (bug, error) {
		ends := r.good + ".." + r.bad
		output, err := l.git(r.dir, "rev-list", "--no-merges", "--count", ends)
		if err != nil {
			return bug{}, err
		}
		count, _ := strconv.Atoi(output)
		if count < 2 {
			return bug{}, errors.New("the range needs at least two commits that are no merges")
		}
		commit, err := l.git(r.dir, "rev-list", "--no-merges", "-1", fmt.Sprint("--skip=", l.rng.IntN(count)), ends)
		if err != nil {
			return bug{}, err
		}
		list := fmt.Sprintf("echo %[1]s >%[3]s && git rev-list --ancestry-path %[1]s..%[2]s >>%[3]s", commit, r.bad, l.quoted("bad"))
		p, err := measure(l.command(r.dir, "sh", "-c", list))
		check := "! git rev-parse HEAD HEAD^@ | grep -qFf - " + l.quoted("bad")
		return bug{check, commit}, errors.Join(err, p.failure())
	}
}
