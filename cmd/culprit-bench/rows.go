package main

import (
	"fmt"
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
	git, ours := gitBisect(), culprit()
	if err := l.race(r, l.anywhere(r), git, ours.quick, ours.usual); err != nil {
		return err
	}
	l.hold(ours, timeAgainst(git), 0.2)
	l.hold(ours, figure{"runs more than git", "%.1f", func(s *search) float64 { return s.meanRuns() - git.meanRuns() }}, 1)
	return nil
}

func parallel(l *lab) error {
	r, err := l.generate("repo", history{last: line})
	if err != nil {
		return err
	}
	git, three, seven := gitBisect(), culprit("-j3"), culprit("-j7")
	if err := l.race(r, l.anywhereInLine(r, line, "sleep 1"), git, three.quick, three.usual, seven.quick, seven.usual); err != nil {
		return err
	}
	l.hold(three, timeAgainst(git).with("-j3"), 0.6)
	l.hold(seven, timeAgainst(git).with("-j7"), 0.45)
	return nil
}

func instant(l *lab) error {
	r, err := l.generate("repo", history{last: line})
	if err != nil {
		return err
	}
	git, ours := gitBisect(), culprit()
	if err := l.race(r, l.anywhereInLine(r, line, ""), git, ours.quick, ours.usual); err != nil {
		return err
	}
	l.hold(ours, timeAgainst(git), 1.5)
	return nil
}

func build(l *lab) error {
	const last = 256
	for _, program := range []string{"make", "cc"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w: install it, or leave this row out of -rows", err)
		}
	}
	r, err := l.generate("repo", cProject(last, 50_000, l.rng))
	if err != nil {
		return err
	}
	checkout, err := l.firstCheckout(r)
	if err != nil {
		return err
	}
	git, warm, fresh := gitBisect(), culprit(), culprit("--fresh")
	plant := l.anywhereInLine(r, last, "make -s || exit 125\nn=$(./program)")
	if err := l.race(r, plant, git, warm.quick, warm.usual, fresh.quick, fresh.usual); err != nil {
		return err
	}
	name := fmt.Sprintf("time against git, less a first checkout of %.2f s", checkout)
	l.hold(warm, figure{name, "%.2fx", func(s *search) float64 { return (s.meanSeconds() - checkout) / git.meanSeconds() }}, 1.1)
	return nil
}

// firstCheckout is the seconds that git takes to fill a new worktree.
func (l *lab) firstCheckout(r repo) (float64, error) {
	p, err := measure(l.command(r.dir, "git", "worktree", "add", "-q", "--detach", l.path("first"), r.bad))
	if err == nil {
		err = p.failure()
	}
	if err == nil {
		_, err = l.git(r.dir, "worktree", "remove", l.path("first"))
	}
	return p.seconds, err
}

func skips(l *lab) error {
	const last, stretch = 1000, 300
	r, err := l.generate("repo", history{last: last})
	if err != nil {
		return err
	}
	// A bug can only be proved outside the stretch, and not right after it.
	plant := func() (bug, error) {
		first, n := 1+l.rng.IntN(last-stretch), 1+l.rng.IntN(last-stretch-1)
		if n >= first {
			n += stretch + 1
		}
		return l.plantInLine(r, last, n, fmt.Sprintf("test $n -ge %d && test $n -lt %d && exit 125", first, first+stretch))
	}
	git, ours := gitBisect(), culprit()
	if err := l.race(r, plant, git, ours.quick, ours.usual); err != nil {
		return err
	}
	l.hold(ours, meanRuns, 12)
	l.hold(ours, figure{"runs at worst", "%.0f", func(s *search) float64 { return float64(s.worstRuns) }}, 25)
	return nil
}

func pathHint(l *lab) error {
	order := l.rng.Perm(line)
	touching, others := order[:16], order[16:]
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
	}{{"a right hint", touching, 7}, {"a wrong hint", others, 15}} {
		plant := func() (bug, error) { return l.plantInLine(r, line, 1+hint.places[l.rng.IntN(len(hint.places))], "") }
		git, ours := gitBisect("lib"), culprit("--path", "lib")
		if err := l.race(r, plant, git, ours.quick, ours.usual); err != nil {
			return err
		}
		l.hold(ours, meanRuns.with(hint.name), hint.runs)
	}
	return nil
}

func scale(l *lab) error {
	small, large := culprit(), culprit()
	for _, size := range []struct {
		last int
		pair
	}{{100_000, small}, {1_000_000, large}} {
		r, err := l.generate(fmt.Sprint(size.last), history{last: size.last})
		if err != nil {
			return err
		}
		fmt.Fprintf(l.out, "  %d commits:\n", size.last)
		if err := l.race(r, l.anywhereInLine(r, size.last, ""), size.quick, size.usual); err != nil {
			return err
		}
	}
	smaller := map[*search]*search{large.quick: small.quick, large.usual: small.usual}
	l.hold(large, figure{"growth of time", "%.1fx", func(s *search) float64 { return s.meanSeconds() / smaller[s].meanSeconds() }}, 10)
	if small.quick.total.ownMemory == 0 {
		fmt.Fprintln(l.out, "  This system does not tell the memory of one process.")
		return nil
	}
	own := func(s *search) float64 { return float64(s.total.ownMemory) / megabyte }
	l.hold(large, figure{"growth of our own memory", "%.1fx", func(s *search) float64 { return own(s) / own(smaller[s]) }}, 10)
	l.hold(large, figure{"our own memory", "%.0f MB", own}, 400)
	return nil
}
