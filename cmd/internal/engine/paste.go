package engine

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/cmd/internal/config"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/state"
)

// again is the command that goes on with a session.
func again(s *state.Session, options ...string) string {
	return text.Quote(append([]string{"git", "culprit", "run", "--session", s.ID}, options...)...)
}

// repeated gives a flag once for each value that is not empty.
func repeated(flag string, values ...string) (args []string) {
	for _, v := range values {
		if v != "" {
			args = append(args, flag, v)
		}
	}
	return args
}

// seenFrom writes paths of the checkout as they are typed in one of its folders.
func seenFrom(dir string, paths ...string) (typed []string) {
	for _, name := range paths {
		if rel, err := filepath.Rel(cmp.Or(dir, "."), name); err == nil {
			name = filepath.ToSlash(rel)
		}
		typed = append(typed, name)
	}
	return typed
}

// rerunHere is rerun for this user: from their folder, and on the session's machines.
func (e *Engine) rerunHere(s *state.Session, first ...string) string {
	t := &s.Settings
	if t.Jobs > 1 {
		first = append(first, "-j", strconv.Itoa(t.Jobs))
	}
	first = slices.Concat(first, repeated("--launcher", t.Launchers...), repeated("--worker-path", t.WorkerPath), repeated("--worktree-dir", t.WorktreeDir))
	words := rerunWords(s, first)
	if s.Subdir != e.repo.Prefix {
		words = slices.Insert(words, 1, "-C", seenFrom(e.repo.Prefix, cmp.Or(s.Subdir, "."))[0])
	}
	return text.Quote(words...)
}

// rerun is the command for a new search with the session's check, from its folder.
func rerun(s *state.Session, first ...string) string { return text.Quote(rerunWords(s, first)...) }

func rerunWords(s *state.Session, first []string) []string {
	t, args := &s.Settings, append([]string{"git", "culprit", "run"}, first...)
	add := func(flag string, values ...string) { args = append(args, repeated(flag, values...)...) }
	add("--build", t.Build)
	add("--bad-if", t.BadIf)
	add("--metric", t.Metric)
	add("--copy", seenFrom(s.Subdir, t.Copy...)...)
	add("--link", seenFrom(s.Subdir, t.Link...)...)
	for i, name := range t.Patch {
		if i < len(s.Carried.Patches) { // A name such as HEAD may have moved.
			name = cmp.Or(text.Short(s.Carried.Patches[i].Commit), name)
		}
		add("--patch", name)
	}
	if t.OnTimeout == string(bisect.Bad) {
		add("--on-timeout", "bad")
	}
	if usual, _ := time.ParseDuration(config.Find("timeout").Default); t.HasCheck() && t.Timeout != usual {
		add("--timeout", t.Timeout.String())
	}
	if t.BuildTimeout > 0 {
		add("--build-timeout", t.BuildTimeout.String())
	}
	add("--abort-on", codeRanges(t.AbortOn))
	if t.Flaky {
		args = append(args, "--flaky")
	}
	if t.Fresh {
		args = append(args, "--fresh")
	}
	switch {
	case t.Exec != "":
		args = append(args, "-x", t.Exec)
	case len(t.Command) > 0:
		args = append(append(args, "--"), t.Command...)
	default:
		args[2] = "start"
	}
	return args
}

// codeRanges writes exit codes as in 3,128-255.
func codeRanges(codes []int) string {
	var parts []string
	for codes = slices.Sorted(slices.Values(codes)); len(codes) > 0; {
		n := 1
		for n < len(codes) && codes[n] == codes[0]+n {
			n++
		}
		part := strconv.Itoa(codes[0])
		if n > 1 {
			part += "-" + strconv.Itoa(codes[n-1])
		}
		parts, codes = append(parts, part), codes[n:]
	}
	return strings.Join(parts, ",")
}
