// Culprit-bench runs git-culprit and the real "git bisect run" side by side, checks
// their answers and compares what they cost. git-culprit-benchmarks(7) gives the
// method.
//
// It exits 1 if git-culprit gave a wrong answer and 2 on an error. A missed target
// is only printed, as times depend on the machine.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A row is one piece of work, with its targets.
type row struct {
	name, title string
	trials      int
	run         func(*lab)
}

var rows = []row{
	{name: "suite", title: "1,024 commits, 30 tests of 0.1 s, one failing", trials: 1, run: suite},
	{name: "regressions", title: "real regressions, in 1,000 commits each", trials: 30, run: realRegressions},
	{name: "folders", title: "1,024 commits in 32 folders, a silent check that reads one", trials: 30, run: folders},
	{name: "known", title: "1,024 commits, searched again or with a right --suspect", trials: 10, run: known},
	{name: "ranking", title: "1,000 commits with long messages", trials: 5, run: ranking},
	{name: "merges", title: "40,873 commits, merge-heavy, instant check", trials: 10, run: mergeHeavy},
	{name: "parallel", title: "1,024 commits, a check that waits 1 s", trials: 8, run: parallel},
	{name: "instant", title: "1,024 commits, instant check", trials: 20, run: instant},
	{name: "built", title: "200 built sources of 0.1 s, 64 commits that each change one", trials: 2, run: built},
	{name: "unranged", title: "no range, a release every 128 commits, the bug 9 to 320 deep", trials: 30, run: noRange},
	{name: "build", title: "50,000 files, 256 commits, an incremental C build", trials: 2, run: build},
	{name: "skips", title: "1,000 commits, 300 in a row untestable", trials: 30, run: skips},
	{name: "path", title: "1,024 commits, 16 of which touch the --path", trials: 10, run: pathHint},
	{name: "scale", title: "1,000,000 commits, against 100,000", trials: 1, run: scale},
	{name: "flaky", title: "simulated --flaky, 256 commits, confidence 0.99", trials: 500, run: flaky},
	{name: "trouble", title: "simulated trouble, 256 commits", trials: 500, run: trouble},
	{name: "metric", title: "simulated --metric, 256 commits, confidence 0.99", trials: 500, run: metric},
	{name: "rounds", title: "simulated -j, 1,024 commits", trials: 200, run: rounds},
}

type options struct {
	rows    []row
	trials  int
	seed    uint64
	program string
	// project is the clone to take real regressions from, if there is one.
	project string
}

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	o, err := parse(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	r := &report{out: stdout}
	if err == nil {
		err = o.measure(r)
	}
	switch {
	case err != nil:
		fmt.Fprintln(stderr, "error:", err)
		return 2
	case r.wrong > 0:
		return 1
	}
	return 0
}

func parse(args []string, stderr io.Writer) (o options, err error) {
	var g given
	flags := flag.NewFlagSet("culprit-bench", flag.ContinueOnError)
	names := flags.String("rows", "", "comma-separated `names` of the rows to run (default all)")
	flags.IntVar(&o.trials, "trials", 0, "trials for each row (default: the row's own)")
	flags.Uint64Var(&o.seed, "seed", 1, "seed for the generated histories and the planted bugs")
	flags.StringVar(&o.program, "culprit", "", "`path` of git-culprit (default: beside this program, else on PATH)")
	flags.StringVar(&o.project, "regressions", "", "take real regressions from the repository in this `folder`")
	flags.StringVar(&g.repo, "repo", "", "instead of the rows, search a clone of the repository in this `folder`")
	flags.StringVar(&g.ends, "range", "", "with -repo: the `good..bad` to search")
	flags.StringVar(&g.check, "exec", "", "with -repo: a real check, as a shell `command` (default: plant a bug)")
	flags.SetOutput(io.Discard)
	if err := flags.Parse(args); err != nil {
		flags.SetOutput(stderr)
		usage(flags)
		return o, err
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q: see -h", flags.Arg(0))
	case o.trials < 0:
		return o, errors.New("-trials cannot be negative")
	case g == given{}:
		o.rows, err = selectRows(*names)
		if err == nil && o.project == "" && strings.Contains(strings.ToLower(*names), "regressions") {
			return o, errors.New("the row regressions needs a repository: name its folder with -regressions")
		}
	case g.repo == "" || g.ends == "" || *names != "":
		return o, errors.New("-repo and -range go together, and not with -rows")
	default:
		o.rows = []row{g.row()}
	}
	return o, err
}

func usage(flags *flag.FlagSet) {
	fmt.Fprintln(flags.Output(), "usage: culprit-bench [options]")
	flags.PrintDefaults()
	fmt.Fprintln(flags.Output(), "\nrows, with their trials:")
	for _, r := range rows {
		fmt.Fprintf(flags.Output(), "  %-12s%4d  %s\n", r.name, r.trials, r.title)
	}
}

func selectRows(list string) ([]row, error) {
	if list == "" {
		return rows, nil
	}
	names := strings.Split(strings.ToLower(list), ",")
	for _, name := range names {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.name == name }) {
			return nil, fmt.Errorf("no row is named %q: -h lists them", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !slices.Contains(names, r.name) }), nil
}

func (o options) measure(r *report) error {
	version, err := exec.Command("git", "version").Output()
	if err != nil {
		return fmt.Errorf("run git: %w", err)
	}
	r.printf("%s/%s, %d cores, %s, seed %d\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), strings.TrimSpace(string(version)), o.seed)
	for _, row := range o.rows {
		start := time.Now()
		inLab(o, row, r)
		if r.err != nil {
			return fmt.Errorf("%s: %w", row.name, r.err)
		}
		r.printf("  (measured in %s)\n", time.Since(start).Round(time.Second))
	}
	r.printf("\n%d targets met, %d missed, %d wrong answers\n", r.met, r.missed, r.wrong)
	return nil
}
