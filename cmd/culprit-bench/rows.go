package main

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
)

// line is the length of the history that most rows search.
const line = 1024

func mergeHeavy(l *lab) {
	r := l.generate("repo", topicBranches(40_873, l.rng))
	git := gitBisect()
	ours := culprit().confirming("0")
	l.race(r, l.anywhere(r), git, ours.held, ours.usual)
	l.hold(ours, timeAgainst(git), 0.2)
	l.hold(ours, runsMoreThan(git, "git"), 2)
}

func parallel(l *lab) {
	r := l.generate("repo", history{last: line})
	git := gitBisect()
	three := culprit("-j3").search()
	seven := culprit("-j7").search()
	plant := l.anywhereInLine(r, line, "sleep 1")
	l.race(r, plant, git, three, seven)
	l.holdOne(three, nameAgainst(git).with("-j3"), 0.6)
	l.holdOne(seven, nameAgainst(git).with("-j7"), 0.45)
}

func instant(l *lab) {
	r := l.generate("repo", history{last: line})
	git := gitBisect()
	ours := culprit().confirming("0")
	l.race(r, l.anywhereInLine(r, line, ""), git, ours.held, ours.usual)
	l.hold(ours, timeAgainst(git), 1.5)
}

// need fails if a program is missing.
func (l *lab) need(programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			l.check(fmt.Errorf("%w: install it, or leave this row out of -rows", err))
		}
	}
}

func build(l *lab) {
	const last = 256
	l.need("make", "cc")
	r := l.generate("repo", cProject(last, 50_000, l.rng))
	r.build = []string{"make", "-s"}
	plant := l.anywhereInLine(r, last, "make -s || exit 125\nn=$(./program)")
	l.race(r, plant, gitBisect(), culprit().search())
}

func built(l *lab) {
	const last, sources = 64, 200
	l.need("make")
	r := l.generate("repo", slowProject(last, sources, l.rng))
	r.build = []string{"make", "-s", "-j20"}
	cleanBuild := l.succeed(l.command(r.dir, "make", "-s")).seconds
	git := gitBisect()
	ours := culprit().search()
	l.race(r, l.anywhereInLine(r, last, "make -s || exit 125\nread -r n <program"), git, ours)
	l.holdOne(ours, nameAgainst(git), 1.2)
	rest := figure{"time in all against git, less one clean build", "%.2fx", func(s *search) float64 {
		return (s.meanSeconds() - cleanBuild) / git.meanSeconds()
	}}
	l.holdOne(ours, rest, 1.2)
}

// noRange gives git the last release before the bug, and git-culprit nothing. The depths are
// even on a log scale, as those of real culprits are.
func noRange(l *lab) {
	const every, nearest, deepest = 128, 9.0, 320.0
	r := l.generate("repo", history{last: line})
	release := func(n int) string { return fmt.Sprint("v", n/every) }
	for n := 0; n < line; n += every {
		l.git(r.dir, "tag", release(n), fmt.Sprintf("%s~%d", r.bad, line-n))
	}
	plant := func() bug {
		n := line - int(nearest*math.Pow(deepest/nearest, l.rng.Float64()))
		b := l.plantInLine(r, line, n, "")
		b.good = release(n - 1)
		return b
	}
	git := gitBisect()
	ours := way{unranged: true}.confirming("1")
	l.race(r, plant, git, ours.held, ours.usual)
	l.hold(ours, runsMoreThan(git, "git"), 5)
}

func skips(l *lab) {
	const last, stretch = 1000, 300
	r := l.generate("repo", history{last: last})
	// A bug can only be proved outside the stretch, and not right after it.
	plant := func() bug {
		first := 1 + l.rng.IntN(last-stretch)
		n := 1 + l.rng.IntN(last-stretch-1)
		if n >= first {
			n += stretch + 1
		}
		skip := fmt.Sprintf("test $n -ge %d && test $n -lt %d && exit 125", first, first+stretch)
		return l.plantInLine(r, last, n, skip)
	}
	git := gitBisect()
	ours := culprit().confirming("0")
	l.race(r, plant, git, ours.held, ours.usual)
	l.hold(ours, meanRuns, 13)
	l.hold(ours, figure{"runs at worst", "%.0f", func(s *search) float64 { return float64(s.worstRuns) }}, 26)
}

func pathHint(l *lab) {
	order := l.rng.Perm(line)
	touching := order[:16]
	others := order[16:]
	r := l.generate("repo", history{last: line, change: func(n int, write func(path, content string)) {
		if n == 0 || slices.Contains(touching, n-1) {
			write("lib/file", fmt.Sprintln(n))
		}
	}})
	for _, hint := range []struct {
		name   string
		places []int
		runs   float64
	}{{"a right hint", touching, 8}, {"a wrong hint", others, 16}} {
		plant := func() bug { return l.plantInLine(r, line, 1+hint.places[l.rng.IntN(len(hint.places))], "") }
		git := gitBisect("lib")
		ours := culprit("--path", "lib").confirming("0")
		l.race(r, plant, git, ours.held, ours.usual)
		l.hold(ours, meanRuns.with(hint.name), hint.runs)
	}
}

func scale(l *lab) {
	small := l.searchLine(100_000)
	large := l.searchLine(1_000_000)
	l.holdOne(large, meanSeconds, 10)
	l.holdOne(large, meanSeconds.growthFrom(small), 10)
	if small.total.ownMemory == 0 {
		l.printf("  This system does not tell the memory of one process.\n")
		return
	}
	l.holdOne(large, ownMemory, 400)
	l.holdOne(large, ownMemory.growthFrom(small), 10)
}

// searchLine gives the failure some words, so that there is something to rank by.
func (l *lab) searchLine(last int) *search {
	r := l.generate(fmt.Sprint(last), history{last: last})
	l.printf("  %d commits:\n", last)
	ours := culprit().search()
	l.race(r, l.anywhereInLine(r, last, "echo 'error: the number is too high'"), ours)
	return ours
}
