package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

const megabyte = 1e6

// A report prints figures as they come, and keeps the score. Like a [bufio.Writer] it also keeps
// the first error, after which nothing is run or printed. So a row is just its steps.
type report struct {
	out                io.Writer
	met, missed, wrong int
	err                error
}

// check keeps an error if it is the first, and reports whether all has gone well so far.
func (r *report) check(err error) bool {
	r.err = cmp.Or(r.err, err)
	return r.err == nil
}

func (r *report) printf(format string, args ...any) {
	if r.err == nil {
		fmt.Fprintf(r.out, format, args...)
	}
}

// table aligns lines whose cells are separated by tabs.
func (r *report) table(lines []string) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, line := range lines {
		fmt.Fprintln(w, "  "+line)
	}
	_ = w.Flush()
	r.printf("%s", &aligned)
}

// standings prints a line for each search. Ratios are to the first.
func (r *report) standings(searches []*search) {
	lines := []string{"search\tright\truns\tworst\tto the name\tratio\tin all\tratio\tmemory"}
	for _, s := range searches {
		memory := "unknown"
		if s.total.memory > 0 {
			memory = fmt.Sprintf("%.0f MB", float64(s.total.memory)/megabyte)
		}
		lines = append(lines, fmt.Sprintf("%s\t%d/%d\t%.1f\t%d\t%.2f s\t%.2fx\t%.2f s\t%.2fx\t%s",
			s.name, s.right, s.trials, s.meanRuns(), s.worstRuns,
			s.meanToName(), s.meanToName()/searches[0].meanSeconds(),
			s.meanSeconds(), s.meanSeconds()/searches[0].meanSeconds(), memory))
	}
	r.table(lines)
}

func (r *report) wrongAnswer(s *search, trial int, got, want string) {
	r.wrong++
	r.printf("  WRONG   trial %d: %s named %s, not %s\n", trial+1, s.name, cmp.Or(got, "nothing"), want)
}

// A figure is something that a target limits.
type figure struct {
	name, format string
	of           func(*search) float64
}

var (
	meanRuns    = figure{"runs", "%.2f", (*search).meanRuns}
	meanSeconds = figure{"time", "%.2f s", (*search).meanSeconds}
	ownMemory   = figure{"our own memory", "%.0f MB", func(s *search) float64 {
		return float64(s.total.ownMemory) / megabyte
	}}
)

func timeAgainst(git *search) figure { return meanSeconds.dividedBy(git, "time against git") }
func runsAgainst(git *search) figure { return meanRuns.dividedBy(git, "runs against git") }

func nameAgainst(git *search) figure {
	return figure{"time to the name against git", "%.2fx", func(s *search) float64 { return s.meanToName() / git.meanSeconds() }}
}

func runsMoreThan(other *search, name string) figure {
	return figure{"runs more than " + name, "%.1f", func(s *search) float64 { return s.meanRuns() - other.meanRuns() }}
}

func (f figure) growthFrom(smaller *search) figure { return f.dividedBy(smaller, "growth of "+f.name) }

func (f figure) dividedBy(other *search, name string) figure {
	return figure{name, "%.2fx", func(s *search) float64 { return f.of(s) / f.of(other) }}
}

func (f figure) with(condition string) figure {
	f.name += " with " + condition
	return f
}

// hold holds one search of a pair to a limit, and prints the usual one beside it.
func (r *report) hold(p pair, f figure, limit float64) {
	r.holdBeside(p.held, f, limit, fmt.Sprintf(" (default proof: "+f.format+")", f.of(p.usual)))
}

func (r *report) holdOne(s *search, f figure, limit float64) { r.holdBeside(s, f, limit, "") }

// holdBeside lets no search that gave a wrong answer meet a target.
func (r *report) holdBeside(s *search, f figure, limit float64, beside string) {
	value := f.of(s)
	text := fmt.Sprintf("%s: "+f.format+", target at most "+f.format, f.name, value, limit)
	r.target(value <= limit && s.right == s.trials, text+beside)
}

func (r *report) target(met bool, text string) {
	r.printf("  %-7s %s\n", r.score(met), text)
}

// score counts a target, and returns the word for how it went.
func (r *report) score(met bool) string {
	if met {
		r.met++
		return "met"
	}
	r.missed++
	return "MISSED"
}
