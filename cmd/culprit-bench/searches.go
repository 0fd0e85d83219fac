package main

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
)

// A search is one way to find a bug, with what its trials came to.
type search struct {
	name string
	// find returns the commit that it names, if any.
	find func(l *lab, r repo, b bug) (string, cost)
	// ours says that anything but the right answer is a failure.
	ours bool

	trials, right   int
	runs, worstRuns int
	total           cost
}

func (s *search) meanRuns() float64    { return float64(s.runs) / float64(s.trials) }
func (s *search) meanSeconds() float64 { return s.total.seconds / float64(s.trials) }

func (s *search) meanToName() float64 { return s.total.toName / float64(s.trials) }

// A pair is git-culprit with some options: held is the search that a target is for, and
// usual the one with the default proof.
type pair struct {
	held, usual *search
}

// A way is how git-culprit is run.
type way struct {
	options []string
	// again makes the search twice, and measures the second.
	again bool
	// tipped passes the culprit as --suspect.
	tipped bool
	// unranged gives it no good end.
	unranged bool
}

func culprit(options ...string) way { return way{options: options} }

// confirming pairs a search that repeats its proof so often with the usual one.
func (w way) confirming(times string) pair {
	held := w
	held.options = slices.Concat(w.options, []string{"--confirm", times})
	return pair{held: held.search(), usual: w.search()}
}

func (w way) search() *search {
	words := slices.Concat([]string{"git culprit run"}, w.options)
	if w.tipped {
		words = append(words, "--suspect <culprit>")
	}
	if w.again {
		words = append(words, "(again)")
	}
	if w.unranged {
		words = append(words, "(no range)")
	}
	return &search{name: strings.Join(words, " "), ours: true, find: w.find}
}

func (w way) find(l *lab, r repo, b bug) (string, cost) {
	if w.again {
		w.run(l, r, b)
		l.forgetRuns()
	}
	answer, c := w.run(l, r, b)
	// No search may profit from the one before.
	l.succeed(l.command(r.dir, l.program, "reset", "--all"))
	return answer, c
}

func (w way) run(l *lab, r repo, b bug) (string, cost) {
	args := slices.Concat([]string{"run", "--json"}, w.options)
	if w.tipped {
		args = append(args, "--suspect", b.commit)
	}
	if !w.unranged {
		args = append(args, r.good+".."+r.bad)
	}
	args = slices.Concat(args, []string{"--"}, l.checkCommand(b))
	p := l.measure(l.command(r.dir, l.program, args...))
	const noCulprit = 1
	if p.code != noCulprit {
		l.check(p.failure())
	}
	var result struct{ Culprit struct{ Commit string } }
	l.check(json.Unmarshal([]byte(p.stdout), &result))
	return result.Culprit.Commit, p.cost
}

// gitBisect is git's search, from start to reset, as git-culprit tidies up too.
func gitBisect(paths ...string) *search {
	name := "git bisect run"
	if len(paths) > 0 {
		name += " (-- " + strings.Join(paths, " ") + ")"
	}
	return &search{name: name, find: func(l *lab, r repo, b bug) (answer string, total cost) {
		bisect := func(args ...string) *exec.Cmd { return l.command(r.dir, "git", append([]string{"bisect"}, args...)...) }
		start := l.succeed(bisect(append([]string{"start", r.bad, r.good, "--"}, paths...)...))
		run := l.measure(bisect(append([]string{"run"}, l.checkCommand(b)...)...))
		if run.code == 0 {
			answer = l.git(r.dir, "rev-parse", "refs/bisect/bad")
		}
		reset := l.succeed(bisect("reset"))
		return answer, start.then(run.cost).then(reset.cost)
	}}
}

func (l *lab) checkCommand(b bug) []string {
	if b.command != nil {
		return b.command
	}
	return []string{"sh", l.path("check")}
}

// forgetRuns empties the file "runs", to which each run of a check adds one byte.
func (l *lab) forgetRuns() { l.write("runs", "") }
