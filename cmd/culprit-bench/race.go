package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
)

// A bug is what one trial searches for.
type bug struct {
	// check is a shell script. If command is set, that is run instead, and must count
	// its runs itself.
	check   string
	command []string
	// commit is the right answer. If it is empty, the first search's answer is.
	commit string
	// good and bad, if set, replace the ends of the repository.
	good, bad string
}

// race plants a bug for each trial, lets each search find it, and prints how they
// did. They take turns at going first, so that none always meets cold caches.
func (l *lab) race(r repo, plant func() bug, searches ...*search) {
	for trial := range l.trials {
		b := plant()
		l.write("check", fmt.Sprintf("echo >>%s\n%s\n", l.quoted("runs"), b.check))
		answers := make([]string, len(searches))
		for turn := range searches {
			i := (trial + turn) % len(searches)
			answers[i] = l.try(searches[i], r, b)
		}
		b.commit = cmp.Or(b.commit, answers[0])
		if b.commit == "" {
			l.check(fmt.Errorf("%s names no commit, so there is nothing to compare with", searches[0].name))
		}
		for i, s := range searches {
			if answers[i] == b.commit {
				s.right++
			} else if !s.isGit {
				l.wrongAnswer(s, trial, answers[i], b.commit)
			}
		}
	}
	for _, s := range searches {
		s.runs /= float64(s.trials)
		s.seconds /= float64(s.trials)
		s.toName /= float64(s.trials)
	}
	l.standings(searches)
}

// try runs a search once. Runs are counted by the check itself, in the file "runs".
func (l *lab) try(s *search, r repo, b bug) string {
	l.restore(r)
	r.good = cmp.Or(b.good, r.good)
	r.bad = cmp.Or(b.bad, r.bad)
	answer, c := l.find(s, r, b)
	marks, err := os.ReadFile(l.path("runs"))
	l.check(err)
	s.trials++
	s.runs += float64(len(marks))
	s.worstRuns = max(s.worstRuns, len(marks))
	s.seconds += c.seconds
	s.toName += c.toName
	s.megabytes = max(s.megabytes, c.megabytes)
	return answer
}

// restore gives every search the same checkout to start from: built, if the repository has a
// build, and otherwise with nothing that an earlier search left.
func (l *lab) restore(r repo) {
	if r.build != nil {
		l.succeed(l.command(r.dir, r.build[0], r.build[1:]...))
	} else {
		l.git(r.dir, "clean", "-qffdx")
	}
}

// plantInLine puts the bug in commit n of a line of last commits. The check begins
// with setup, which may use or change $n, the number of the commit under test.
func (l *lab) plantInLine(r repo, last, n int, setup string) bug {
	commit := l.git(r.dir, "rev-parse", fmt.Sprintf("%s~%d", r.bad, last-n))
	return bug{check: fmt.Sprintf("read -r n <n\n%s\ntest $n -lt %d", setup, n), commit: commit}
}

// anywhereInLine plants bugs evenly over a line.
func (l *lab) anywhereInLine(r repo, last int, setup string) func() bug {
	return func() bug { return l.plantInLine(r, last, 1+l.rng.IntN(last), setup) }
}

// anywhere plants bugs evenly over the commits of any range that are no merges.
func (l *lab) anywhere(r repo) func() bug {
	return func() bug {
		ends := r.good + ".." + r.bad
		count, _ := strconv.Atoi(l.git(r.dir, "rev-list", "--no-merges", "--count", ends))
		if count < 2 {
			l.check(errors.New("the range needs at least two commits that are no merges"))
			return bug{}
		}
		return l.plantAt(r, l.git(r.dir, "rev-list", "--no-merges", "-1", fmt.Sprint("--skip=", l.rng.IntN(count)), ends))
	}
}

// plantAt puts the bug in any commit. The check looks its commit up in a list, as asking
// git about ancestors is not instant. It looks for the parents too, in case it is run on
// a merge made for the probe.
func (l *lab) plantAt(r repo, commit string) bug {
	later := l.git(r.dir, "rev-list", "--ancestry-path", commit+".."+r.bad)
	l.write("bad", commit+"\n"+later+"\n")
	return bug{check: "! git rev-parse HEAD HEAD^@ | grep -qFf - " + l.quoted("bad"), commit: commit}
}
