package python

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// An install writes a small program for each of a project's entry points, which calls a function
// by today's name. A commit that names another gets a program of its own.

// entryPoint matches "name = module:function".
var entryPoint = regexp.MustCompile(`([\w.-]+) *= *([\w.]+:[\w.]+)`)

// entryPoints returns the functions of some projects' programs, by the names of those.
func entryPoints(t toolchain.Tree, projects []string) map[string]string {
	functions := map[string]string{}
	for _, dir := range projects {
		var p pyproject
		_, _ = toml.Decode(t.Text(path.Join(dir, "pyproject.toml")), &p) // A broken one has no programs.
		lines := []string{t.Text(path.Join(dir, "setup.py")), t.Text(path.Join(dir, "setup.cfg"))}
		for name, function := range p.Project.Scripts {
			lines = append(lines, name+" = "+function)
		}
		for name, function := range p.Tool.Poetry.Scripts {
			lines = append(lines, name+" = "+string(function))
		}
		for _, match := range entryPoint.FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
			functions[match[1]] = match[2]
		}
	}
	return functions
}

// movedPrograms returns those of a probe's entry points that the checkout has with another function.
func (e *pythonEnv) movedPrograms(p toolchain.Probe) map[string]string {
	own, users := entryPoints(toolchain.TreeOf(p), e.projects), entryPoints(toolchain.Tree{Dir: e.root}, e.projects)
	maps.DeleteFunc(own, func(name, function string) bool { return users[name] == "" || users[name] == function })
	return own
}

// writePrograms replaces those that the twin has.
func (e *pythonEnv) writePrograms(site worktree.Site, functions map[string]string) (err error) {
	seen := filepath.Join(site.Seen, e.twin)
	for name, function := range functions {
		file := filepath.Join(site.Dir, e.twin, binName(), name)
		if files.IsFolder(file) || os.Remove(file) != nil {
			continue
		}
		module, call, _ := strings.Cut(function, ":")
		first, _, _ := strings.Cut(call, ".")
		script := fmt.Sprintf("#!%s\nimport sys\nfrom %s import %s\nif __name__ == '__main__':\n    sys.exit(%s())\n",
			filepath.Join(seen, binName(), "python"), module, first, call)
		err = errors.Join(err, os.WriteFile(file, []byte(withSafeShebang(script, seen)), 0o777))
	}
	return err
}
