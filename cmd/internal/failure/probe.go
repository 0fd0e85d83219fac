package failure

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree"
)

// A Result is what a probe showed.
type Result struct {
	Run worktree.Result
	// Evidence is from the check's output, or from the build's if that failed. It is
	// nil for a probe that was unfit.
	Evidence *state.Evidence
}

// Probe runs a probe as [worktree.Worktree.Run] does, and reads what it prints and
// the JUnit files that it writes. If there are any, they alone name the tests.
func Probe(ctx context.Context, w *worktree.Worktree, p worktree.Probe, out io.Writer) (Result, error) {
	check := w.Check()
	dir := filepath.Join(w.Dir(), check.Subdir)
	reader := NewReaderAt(w.Dir())
	var stale map[string]fs.FileInfo
	var printed counter
	run, err := w.RunAndTell(ctx, p, io.MultiWriter(out, reader, &printed), func() {
		printed = 0
		*reader = *NewReaderAt(w.Dir())
		command := slices.Concat(check.Command, []string{check.Script, os.Getenv("GOFLAGS")})
		reader.results.readCommand(strings.Join(command, " "))
		stale = junitFiles(dir, check.JUnit)
	})
	if err != nil || run.Outcome == worktree.Unfit {
		return Result{Run: run}, err
	}

	e := reader.Evidence()
	checkRan := run.Outcome == worktree.Exited || run.Outcome == worktree.TimedOut
	if checkRan && len(check.JUnit) > 0 {
		all, problem := reader.readJUnit(dir, check.JUnit, stale)
		if problem != nil {
			e.Problem = shown(problem.Error())
		}
		if all != nil {
			all.store(e)
			e.Unbuilt = all.unbuilt || reader.results.unbuilt || e.Unbuilt && len(e.Failed) == 0
		}
	}

	if checkRan {
		e.CheckBytes = new(int64(printed))
	}
	e.Stopped = run.Outcome != worktree.Exited || run.ExitCode != 0
	e.Unbuilt = !checkRan || e.Unbuilt && e.Stopped
	e.Signal = cmp.Or(run.Signal, e.Signal)
	e.ErrorFiles = nil
	if !e.Stopped {
		e.Signal = ""
		e.Signature.Texts = nil // Only a failure's lines are shown.
	}
	places := checkout{root: w.Dir(), subdir: check.Subdir}
	if e.Unbuilt {
		e.ErrorFiles = places.findAll(reader.signature.files.named)
	}
	for i, t := range e.Failed {
		e.Failed[i].At = places.findPlace(t)
	}
	if len(e.Failed) > 0 {
		e.Lines = ExcerptOf(e.Failed)
	}
	return Result{Run: run, Evidence: e}, nil
}

// A counter counts the bytes that are written to it.
type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// A checkout finds the files that output names.
type checkout struct{ root, subdir string }

// find returns a file's path from the top, or its name as it is. A runner names it from
// where the check runs, unless it gave the whole path.
func (c checkout) find(file string, folders ...string) string {
	for _, folder := range append(folders, c.subdir, "") {
		name := path.Join(folder, file)
		if _, err := os.Stat(filepath.Join(c.root, name)); err == nil && filepath.IsLocal(name) {
			return name
		}
	}
	return file
}

func (c checkout) findAll(files []string) []string {
	var found []string
	for _, file := range files {
		// Builds in a folder of their own name sources as "../src/a.c".
		for strings.HasPrefix(file, "../") && c.find(file) == file {
			file = strings.TrimPrefix(file, "../")
		}
		if name := c.find(file); !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}

func (c checkout) findPlace(t state.Test) string {
	file, line, found := strings.Cut(t.At, ":")
	if !found {
		return t.At
	}
	// Go gives only a file's name. Its folder is some tail of the package's path.
	var folders []string
	for tail := t.Suite; t.Runner == goRunner && tail != ""; {
		folders = append(folders, tail, path.Join(c.subdir, tail))
		_, tail, _ = strings.Cut(tail, "/")
	}
	return c.find(file, folders...) + ":" + line
}
