package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// maxFollowed bounds how many calls are opened for the calls that they make.
const maxFollowed = 200

// A Reader follows calls to those that they make.
type Reader struct {
	// Root is the checkout, where the folders of calls start. Without it no file is read.
	Root string
	// Wrappers are the toolchains'.
	Wrappers []Wrapper
	// Tasks return the calls behind one that runs a task by its name, such as a package's script.
	Tasks []func(root string, c Call) []Call
}

// Unwrap returns the calls, each followed by those that it makes through wrappers. The script
// of an interpreter counts as a program.
func (r Reader) Unwrap(calls []Call) (all []Call) {
	for _, c := range calls {
		all = append(all, c)
		if inner, ok := c.inner(slices.Concat(general, r.Wrappers)); ok {
			all = append(all, r.Unwrap(inner.open())...)
		}
	}
	return all
}

// Follow returns the calls in the scripts, Makefiles and tasks that the calls run, however
// deep. They are unwrapped, as those that it is given must be.
func (r Reader) Follow(calls []Call) (found []Call) {
	if r.Root == "" {
		return nil
	}
	seen := map[string]bool{}
	for queue := slices.Clone(calls); len(queue) > 0 && len(seen) < maxFollowed; queue = queue[1:] {
		c := queue[0]
		key := c.Resolve(r.Root, ".") + " " + strings.Join(c.Words, " ")
		if seen[key] || c.IsPlain() {
			continue
		}
		// An idle make would give all of its Makefile once more.
		if c.Idle && IsMake(c) && seen[FileOf(r.Root, c)] {
			continue
		}
		inner := r.Unwrap(r.behind(c))
		if len(inner) == 0 {
			continue
		}
		seen[key] = true
		if IsMake(c) {
			seen[FileOf(r.Root, c)] = true
		}
		for i := range inner {
			inner[i].Idle = inner[i].Idle || c.Idle
			inner[i].ByMake = c.ByMake || IsMake(c)
		}
		found = append(found, inner...)
		queue = append(queue, inner...)
	}
	return found
}

func (r Reader) behind(c Call) []Call {
	if IsMake(c) {
		return inMakefile(r.Root, c)
	}
	for _, task := range r.Tasks {
		if calls := task(r.Root, c); calls != nil {
			return calls
		}
	}
	byShell := slices.ContainsFunc(c.Before, func(word string) bool { return shells.Program.MatchString(Name(word)) })
	// Activating an environment calls nothing of the project's.
	if !byShell && !strings.Contains(c.Words[0], "/") || path.Base(c.Words[0]) == "activate" {
		return nil
	}
	content := text.OfFile(FileOf(r.Root, c))
	firstLine, _, _ := strings.Cut(content, "\n")
	interpreter, hasOne := strings.CutPrefix(firstLine, "#!")
	if calls := InWords(strings.Fields(interpreter), c.Dir); hasOne && len(calls) > 0 && !shells.Program.MatchString(calls[0].Name()) {
		return calls
	}
	if !hasOne && !byShell && len(c.Before) > 0 && path.Ext(c.Words[0]) != ".sh" {
		return nil // It is some other interpreter's.
	}
	return InScript(content, c.Dir)
}
