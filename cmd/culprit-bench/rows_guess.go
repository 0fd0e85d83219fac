package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/suspects"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// This file holds the rows about what git-culprit learns from the bad end's run, or
// knows before it.

// suiteSource is a module of unittest's. It has a place for the lab's folder, and then
// one for the tests.
const suiteSource = `import time
import unittest
from pathlib import Path

LAB = Path(%q)


def setUpModule() -> None:
    with open(LAB / "runs", "a") as runs:
        runs.write(".")


class Suite(unittest.TestCase):
    def work(self, test: int) -> None:
        time.sleep(0.1)
        failing, culprit = map(int, (LAB / "bug").read_text().split())
        self.assertFalse(test == failing and int(Path("n").read_text()) >= culprit)
%s`

func suite(l *lab) {
	const tests = 30
	l.need("python3")
	var methods strings.Builder
	for i := range tests {
		fmt.Fprintf(&methods, "\n    def test_%02d(self) -> None:\n        self.work(%d)\n", i, i)
	}
	r := l.generate("repo", history{last: line, change: func(n int, write func(path, content string)) {
		if n == 0 {
			write(".gitignore", "__pycache__\n")
			write("test_suite.py", fmt.Sprintf(suiteSource, filepath.ToSlash(l.dir), &methods))
		}
	}})
	plant := func() bug {
		n := 1 + l.rng.IntN(line)
		b := l.plantInLine(r, line, n, "")
		b.command = []string{"python3", "-m", "unittest"}
		l.write("bug", fmt.Sprintln(l.rng.IntN(tests), n))
		return b
	}
	theirs := gitBisect()
	ours := culprit()
	l.race(r, plant, theirs, ours)
	l.hold(ours, "time to the name against git", ours.toName/theirs.seconds, 0.25)
	l.hold(ours, "time against git", ours.seconds/theirs.seconds, 0.4)
}

func folders(l *lab) {
	const count = 32
	order := l.rng.Perm(line)
	fileOf := func(n int) string { return fmt.Sprintf("f%d/n", order[n-1]%count) }
	r := l.generate("repo", history{last: line, change: func(n int, write func(path, content string)) {
		if n > 0 {
			write(fileOf(n), fmt.Sprintln(n))
			return
		}
		for i := range count {
			write(fmt.Sprintf("f%d/n", i), "0\n")
		}
	}})
	plant := func() bug {
		n := 1 + l.rng.IntN(line)
		b := l.plantInLine(r, line, n, "")
		b.check = fmt.Sprintf("read -r n <%s\ntest $n -lt %d", fileOf(n), n)
		return b
	}
	ours := culprit("--confirm", "1")
	l.race(r, plant, gitBisect(), ours, culprit())
	l.hold(ours, "runs", ours.runs, 9)
}

func known(l *lab) {
	r := l.generate("repo", history{last: line})
	again := culprit("--confirm", "1").again()
	tipped := culprit("--suspect", theCulprit, "--confirm", "1")
	plant := l.anywhereInLine(r, line, "")
	l.race(r, plant, gitBisect(), again, culprit().again(), tipped, culprit("--suspect", theCulprit))
	l.hold(again, "runs with the same search again", again.runs, 5)
	l.hold(tipped, "runs with a right --suspect", tipped.runs, 5)
}

func ranking(l *lab) {
	const last = 1000
	// Common words come more often than rare ones, as in any language.
	word := func() string { return fmt.Sprint("word", l.rng.IntN(1+l.rng.IntN(5000))) }
	subjects := make([]string, last+1)
	r := l.generate("repo", history{
		last: last,
		message: func(n int) string {
			words := make([]string, 120)
			for i := range words {
				words[i] = word()
			}
			subjects[n] = strings.Join(words[:8], " ")
			return subjects[n] + "\n\n" + strings.Join(words[8:], " ")
		},
		change: func(n int, write func(path, content string)) {
			for range 4 {
				write(fmt.Sprintf("src/d%d/f%d.c", l.rng.IntN(20), l.rng.IntN(20)), fmt.Sprintln(n))
			}
		},
	})
	opened, err := git.Open(l.ctx, r.dir)
	if !l.check(err) {
		return
	}
	scope := suspects.Scope{Range: git.Range{Tips: []string{r.bad}, Hidden: []string{r.good}}, Count: last}
	start := time.Now()
	for range l.trials {
		failure := suspects.Failure{Lines: []string{subjects[1+l.rng.IntN(last)]}}
		guess, err := suspects.Guess(l.ctx, opened, scope, suspects.Clues{Failures: []suspects.Failure{failure}})
		if l.check(err) && len(guess.Suspects) == 0 {
			l.check(errors.New("a commit's own subject did not make it a suspect"))
		}
	}
	seconds := time.Since(start).Seconds() / float64(l.trials)
	l.limit("time to read and rank them, in seconds", seconds, 1, true)
}

func realRegressions(l *lab) {
	if l.project == "" {
		l.printf("  Left out: name a clone with -regressions.\n")
		return
	}
	r := given{repo: l.project, ends: "HEAD..HEAD"}.clone(l)
	all := l.regressions(r.dir, r.bad)
	if len(all) < 2 {
		l.check(fmt.Errorf("%s has fewer than two fixes that name their culprit and add a test", l.project))
		return
	}
	l.trials = min(l.trials, len(all))
	l.rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	l.printf("  %d of %d regressions, with their own test as the output:\n", l.trials, len(all))
	theirs := gitBisect()
	ours := culprit("--confirm", "1")
	quick := culprit("--confirm", "0")
	l.race(r, l.replant(r, all, 0), theirs, ours, culprit(), quick)
	l.hold(ours, "runs more than git", ours.runs-theirs.runs, 0)
	l.hold(quick, "runs against git with --confirm 0", quick.runs/theirs.runs, 0.8)

	l.printf("  The same, with another one's test:\n")
	blind := culprit("--no-guess", "--confirm", "1")
	misled := culprit("--confirm", "1")
	l.race(r, l.replant(r, all, 1), blind, misled)
	l.hold(misled, "runs more than --no-guess", misled.runs-blind.runs, 2)
}

// replant makes a bug of each regression in turn. Its check prints the test of the
// regression that comes shift places later.
func (l *lab) replant(r repo, all []regression, shift int) func() bug {
	next := 0
	return func() bug {
		past := all[next]
		output := all[(next+shift)%len(all)].output()
		next++
		r.good = past.good
		r.bad = past.bad
		b := l.plantAt(r, past.culprit)
		b.check += " || { cat " + l.quoted("output") + "; exit 1; }"
		b.good = past.good
		b.bad = past.bad
		l.git(r.dir, "checkout", "-qf", "--detach", past.bad)
		l.write("output", output+"\n")
		return b
	}
}
