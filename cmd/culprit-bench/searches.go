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
	// options are those of git-culprit, or with isGit the pathspecs of git bisect.
	options []string
	isGit   bool
	// isRepeated makes the search twice, and measures the second. isUnranged gives it no good end.
	isRepeated, isUnranged bool

	trials, right int
	// runs and the times of cost are means, once the race is over.
	runs      float64
	worstRuns int
	cost
}

// theCulprit stands for the right answer among the options.
const theCulprit = "<culprit>"

func culprit(options ...string) *search {
	return &search{name: strings.TrimSpace("git culprit run " + strings.Join(options, " ")), options: options}
}

func (s *search) again() *search {
	s.name += " (again)"
	s.isRepeated = true
	return s
}

func (s *search) unranged() *search {
	s.name += " (no range)"
	s.isUnranged = true
	return s
}

func gitBisect(paths ...string) *search {
	s := &search{name: "git bisect run", options: paths, isGit: true}
	if len(paths) > 0 {
		s.name += " (-- " + strings.Join(paths, " ") + ")"
	}
	return s
}

// find returns the commit that a search names, if any.
func (l *lab) find(s *search, r repo, b bug) (string, cost) {
	if s.isGit {
		return l.runGit(s, r, b)
	}
	// No search may profit from the one before.
	defer l.succeed(l.command(r.dir, l.findProgram(), "reset", "--all"))
	if s.isRepeated {
		l.runCulprit(s, r, b)
	}
	return l.runCulprit(s, r, b)
}

func (l *lab) runCulprit(s *search, r repo, b bug) (string, cost) {
	args := slices.Concat([]string{"run", "--json"}, s.options)
	if i := slices.Index(args, theCulprit); i >= 0 {
		args[i] = b.commit
	}
	if !s.isUnranged {
		args = append(args, r.good+".."+r.bad)
	}
	args = slices.Concat(args, []string{"--"}, l.startCounting(b))
	p := l.measure(l.command(r.dir, l.findProgram(), args...))
	const noCulprit = 1
	if p.code != noCulprit {
		l.check(p.failure())
	}
	var result struct{ Culprit struct{ Commit string } }
	l.check(json.Unmarshal([]byte(p.stdout), &result))
	return result.Culprit.Commit, p.cost
}

// runGit is git's search, from start to reset, as git-culprit tidies up too.
func (l *lab) runGit(s *search, r repo, b bug) (answer string, total cost) {
	bisect := func(args ...string) *exec.Cmd { return l.command(r.dir, "git", append([]string{"bisect"}, args...)...) }
	start := l.succeed(bisect(append([]string{"start", r.bad, r.good, "--"}, s.options...)...))
	run := l.measure(bisect(append([]string{"run"}, l.startCounting(b)...)...))
	if run.code == 0 {
		answer = l.git(r.dir, "rev-parse", "refs/bisect/bad")
	}
	seconds := start.seconds + run.seconds + l.succeed(bisect("reset")).seconds
	return answer, cost{seconds: seconds, toName: seconds, megabytes: run.megabytes}
}

// startCounting returns the command of a bug's check, and empties the file "runs", to which each
// run adds one byte.
func (l *lab) startCounting(b bug) []string {
	l.write("runs", "")
	if b.command != nil {
		return b.command
	}
	return []string{"sh", l.path("check")}
}
