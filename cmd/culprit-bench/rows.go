package main

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
)

// line is the length of the history that most rows search.
const line = 1024

func mergeHeavy(l *lab) error {
	r, err := l.generate("repo", topicBranches(40_873, l.rng))
	if err != nil {
		return err
	}
	git := gitBisect()
	ours := culprit().confirming("0")
	if err := l.race(r, l.anywhere(r), git, ours.held, ours.usual); err != nil {
		return err
	}
	l.hold(ours, timeAgainst(git), 0.2)
	l.hold(ours, runsMoreThan(git, "git"), 2)
	return nil
}

func parallel(l *lab) error {
	r, err := l.generate("repo", history{last: line})
	if err != nil {
		return err
	}
	git := gitBisect()
	three := culprit("-j3").search()
	seven := culprit("-j7").search()
	plant := l.anywhereInLine(r, line, "sleep 1")
	if err := l.race(r, plant, git, three, seven); err != nil {
		return err
	}
	l.holdOne(three, nameAgainst(git).with("-j3"), 0.6)
	l.holdOne(seven, nameAgainst(git).with("-j7"), 0.45)
	return nil
}

func instant(l *lab) error {
	r, err := l.generate("repo", history{last: line})
	if err != nil {
		return err
	}
	git := gitBisect()
	ours := culprit().confirming("0")
	if err := l.race(r, l.anywhereInLine(r, line, ""), git, ours.held, ours.usual); err != nil {
		return err
	}
	l.hold(ours, timeAgainst(git), 1.5)
	return nil
}

// need returns an error if a program is missing.
func need(programs ...string) error {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w: install it, or leave this row out of -rows", err)
		}
	}
	return nil
}

func build(l *lab) error {
	const last = 256
	if err := need("make", "cc"); err != nil {
		return err
	}
	r, err := l.generate("repo", cProject(last, 50_000, l.rng))
	if err != nil {
		return err
	}
	r.build = []string{"make", "-s"}
	plant := l.anywhereInLine(r, last, "make -s || exit 125\nn=$(./program)")
	return l.race(r, plant, gitBisect(), culprit().search())
}

func built(l *lab) error {
	const last, sources, compileSeconds = 64, 200, 0.1
	if err := need("make"); err != nil {
		return err
	}
	r, err := l.generate("repo", slowProject(last, sources, l.rng))
	if err != nil {
		return err
	}
	r.build = []string{"make", "-s", "-j20"}
	git := gitBisect()
	ours := culprit().search()
	if err := l.race(r, l.anywhereInLine(r, last, "make -s || exit 125\nread -r n <program"), git, ours); err != nil {
		return err
	}
	l.holdOne(ours, nameAgainst(git), 1.2)
	rest := figure{"time in all against git, less one clean build", "%.2fx", func(s *search) float64 {
		return (s.meanSeconds() - sources*compileSeconds) / git.meanSeconds()
	}}
	l.holdOne(ours, rest, 1.2)
	return nil
}

// noRange gives git the last release before the bug, and git-culprit nothing. The depths are
// even on a log scale, as those of real culprits are.
func noRange(l *lab) error {
	const every, nearest, deepest = 128, 9.0, 320.0
	r, err := l.generate("repo", history{last: line})
	if err != nil {
		return err
	}
	release := func(n int) string { return fmt.Sprint("v", n/every) }
	for n := 0; n < line; n += every {
		if _, err := l.git(r.dir, "tag", release(n), fmt.Sprintf("%s~%d", r.bad, line-n)); err != nil {
			return err
		}
	}
	plant := func() (bug, error) {
		n := line - int(nearest*math.Pow(deepest/nearest, l.rng.Float64()))
		b, err := l.plantInLine(r, line, n, "")
		b.good = release(n - 1)
		return b, err
	}
	git := gitBisect()
	ours := way{unranged: true}.confirming("1")
	if err := l.race(r, plant, git, ours.held, ours.usual); err != nil {
		return err
	}
	l.hold(ours, runsMoreThan(git, "git"), 5)
	return nil
}

func skips(l *lab) error {
	const last, stretch = 1000, 300
	r, err := l.generate("repo", history{last: last})
	if err != nil {
		return err
	}
	// A bug can only be proved outside the stretch, and not right after it.
	plant := func() (bug, error) {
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
	if err := l.race(r, plant, git, ours.held, ours.usual); err != nil {
		return err
	}
	l.hold(ours, meanRuns, 13)
	l.hold(ours, figure{"runs at worst", "%.0f", func(s *search) float64 { return float64(s.worstRuns) }}, 26)
	return nil
}

func pathHint(l *lab) error {
	order := l.rng.Perm(line)
	touching := order[:16]
	others := order[16:]
	r, err := l.generate("repo", history{last: line, change: func(n int, write func(path, content string)) {
		if n == 0 || slices.Contains(touching, n-1) {
			write("lib/file", fmt.Sprintln(n))
		}
	}})
	if err != nil {
		return err
	}
	for _, hint := range []struct {
		name   string
		places []int
		runs   float64
	}{{"a right hint", touching, 8}, {"a wrong hint", others, 16}} {
		plant := func() (bug, error) { return l.plantInLine(r, line, 1+hint.places[l.rng.IntN(len(hint.places))], "") }
		git := gitBisect("lib")
		ours := culprit("--path", "lib").confirming("0")
		if err := l.race(r, plant, git, ours.held, ours.usual); err != nil {
			return err
		}
		l.hold(ours, meanRuns.with(hint.name), hint.runs)
	}
	return nil
}

func scale(l *lab) error {
	small, err := l.searchLine(100_000)
	if err != nil {
		return err
	}
	large, err := l.searchLine(1_000_000)
	if err != nil {
		return err
	}
	l.holdOne(large, meanSeconds, 10)
	l.holdOne(large, meanSeconds.growthFrom(small), 10)
	if small.total.ownMemory == 0 {
		fmt.Fprintln(l.out, "  This system does not tell the memory of one process.")
		return nil
	}
	l.holdOne(large, ownMemory, 400)
	l.holdOne(large, ownMemory.growthFrom(small), 10)
	return nil
}

// searchLine gives the failure some words, so that there is something to rank by.
func (l *lab) searchLine(last int) (*search, error) {
	r, err := l.generate(fmt.Sprint(last), history{last: last})
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(l.out, "  %d commits:\n", last)
	ours := culprit().search()
	return ours, l.race(r, l.anywhereInLine(r, last, "echo 'error: the number is too high'"), ours)
}
