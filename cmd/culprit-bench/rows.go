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
	ours := culprit("--confirm", "0")
	l.race(r, l.anywhere(r), git, ours, culprit())
	l.hold(ours, "time against git", ours.seconds/git.seconds, 0.2)
	l.hold(ours, "runs more than git", ours.runs-git.runs, 2)
}

func parallel(l *lab) {
	r := l.generate("repo", history{last: line})
	git := gitBisect()
	three := culprit("-j3")
	seven := culprit("-j7")
	plant := l.anywhereInLine(r, line, "sleep 1")
	l.race(r, plant, git, three, seven)
	l.hold(three, "time to the name against git with -j3", three.toName/git.seconds, 0.6)
	l.hold(seven, "time to the name against git with -j7", seven.toName/git.seconds, 0.45)
}

func instant(l *lab) {
	r := l.generate("repo", history{last: line})
	git := gitBisect()
	ours := culprit("--confirm", "0")
	l.race(r, l.anywhereInLine(r, line, ""), git, ours, culprit())
	l.hold(ours, "time against git", ours.seconds/git.seconds, 1.5)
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
	l.race(r, plant, gitBisect(), culprit())
}

func built(l *lab) {
	const last, sources = 64, 200
	l.need("make")
	r := l.generate("repo", slowProject(last, sources, l.rng))
	r.build = []string{"make", "-s", "-j20"}
	cleanBuild := l.succeed(l.command(r.dir, "make", "-s")).seconds
	git := gitBisect()
	ours := culprit()
	l.race(r, l.anywhereInLine(r, last, "make -s || exit 125\nread -r n <program"), git, ours)
	l.hold(ours, "time to the name against git", ours.toName/git.seconds, 1.2)
	l.hold(ours, "time in all against git, less one clean build", (ours.seconds-cleanBuild)/git.seconds, 1.2)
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
	ours := culprit("--confirm", "1").unranged()
	l.race(r, plant, git, ours, culprit().unranged())
	l.hold(ours, "runs more than git", ours.runs-git.runs, 5)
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
	ours := culprit("--confirm", "0")
	l.race(r, plant, gitBisect(), ours, culprit())
	l.hold(ours, "runs", ours.runs, 13)
	l.hold(ours, "runs at worst", float64(ours.worstRuns), 26)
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
		ours := culprit("--path", "lib", "--confirm", "0")
		l.race(r, plant, gitBisect("lib"), ours, culprit("--path", "lib"))
		l.hold(ours, "runs with "+hint.name, ours.runs, hint.runs)
	}
}

func scale(l *lab) {
	small := l.searchLine(100_000)
	large := l.searchLine(1_000_000)
	l.hold(large, "seconds", large.seconds, 10)
	l.hold(large, "growth of time", large.seconds/small.seconds, 10)
	if small.megabytes == 0 {
		l.printf("  This system does not tell the memory of one process.\n")
		return
	}
	l.hold(large, "megabytes of our own", large.megabytes, 400)
	l.hold(large, "growth of memory", large.megabytes/small.megabytes, 10)
}

// searchLine gives the failure some words, so that there is something to rank by.
func (l *lab) searchLine(last int) *search {
	r := l.generate(fmt.Sprint(last), history{last: last})
	l.printf("  %d commits:\n", last)
	ours := culprit()
	l.race(r, l.anywhereInLine(r, last, "echo 'error: the number is too high'"), ours)
	return ours
}
