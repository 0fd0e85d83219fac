package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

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
		lines = append(lines, fmt.Sprintf("%s\t%d/%d\t%.1f\t%d\t%.2f s\t%.2fx\t%.2f s\t%.2fx\t%.0f MB",
			s.name, s.right, s.trials, s.runs, s.worstRuns,
			s.toName, s.toName/searches[0].seconds, s.seconds, s.seconds/searches[0].seconds, s.megabytes))
	}
	r.table(lines)
}

func (r *report) wrongAnswer(s *search, trial int, got, want string) {
	r.wrong++
	r.printf("  WRONG   trial %d: %s named %s, not %s\n", trial+1, s.name, cmp.Or(got, "nothing"), want)
}

// hold limits a figure of a search. One that gave a wrong answer meets no target.
func (r *report) hold(s *search, figure string, value, most float64) {
	r.limit(figure, value, most, s.right == s.trials)
}

func (r *report) limit(figure string, value, most float64, isRight bool) {
	r.printf("  %-7s %s: %.2f, target at most %g\n", r.score(isRight && value <= most), figure, value, most)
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
