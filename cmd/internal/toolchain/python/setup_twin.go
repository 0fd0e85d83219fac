package python

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// An editable install is a file at the top of site-packages that names the sources: a
// .pth or .egg-link with the path on a line, or an import hook with it in a string.

var (
	quotedPath = regexp.MustCompile(`'(?:/|[A-Za-z]:\\)[^'\n]*'|"(?:/|[A-Za-z]:\\)[^"\n]*"`)
	// hookName matches the import hooks of setuptools, hatch, pdm and their like.
	hookName = regexp.MustCompile(`^_.*\.py$|(?i)editable.*\.py$`)
)

// A siteFile is one that Python, or pip, reads from the top of site-packages.
type siteFile struct {
	dir, name, content string
}

func (e *pythonEnv) siteFiles() (listed []siteFile) {
	for _, dir := range e.siteDirs {
		entries, _ := os.ReadDir(dir) // Python lists folders that do not exist.
		for _, entry := range entries {
			name := entry.Name()
			if path.Ext(name) == ".pth" || path.Ext(name) == ".egg-link" || hookName.MatchString(name) {
				listed = append(listed, siteFile{dir, name, text.OfFile(filepath.Join(dir, name))})
			}
		}
	}
	return listed
}

// mapPaths returns the file with each path in it changed, and made absolute. It tells
// change whether the path is a folder to import from, or else that of a package or module.
func (f siteFile) mapPaths(change func(abs string, isImportFolder bool) string) string {
	lines := strings.Split(text.Unix(f.content), "\n")
	for i, line := range lines {
		isCode := path.Ext(f.name) == ".py" || strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "import\t")
		// An egg-link's second line is relative to its first.
		isComment := strings.HasPrefix(line, "#") || path.Ext(f.name) == ".egg-link" && i > 0
		switch {
		case isCode:
			lines[i] = quotedPath.ReplaceAllStringFunc(line, func(quoted string) string {
				abs := strings.ReplaceAll(quoted[1:len(quoted)-1], `\\`, `\`)
				if changed := change(abs, false); changed != abs {
					return strconv.Quote(changed)
				}
				return quoted
			})
		case !isComment && strings.TrimSpace(line) != "":
			lines[i] = change(shell.Call{Dir: f.dir}.Resolve("", strings.TrimSpace(line)), true)
		}
	}
	return strings.Join(lines, "\n")
}

// source returns the name in the checkout of what an editable install points at.
func (e *pythonEnv) source(abs string) (string, bool) {
	name, inside := files.NameIn(e.root, abs)
	if venv, venvInside := files.NameIn(e.root, e.prefix); !inside || venvInside && venv != "." && files.Within(name, venv) {
		return "", false
	}
	// In its strict mode, setuptools makes a folder of links to the source files.
	if strings.HasPrefix(path.Base(name), "__editable__.") {
		for _, link := range slices.Concat(files.Glob(abs, ".", "*.py"), files.Glob(abs, ".", "*/*.py")) {
			if target, inside := files.NameIn(e.root, files.RealPath(filepath.Join(abs, link))); inside {
				return path.Clean(strings.TrimSuffix(target, link)), true
			}
		}
	}
	return name, true
}

// editables returns the folders of the checkout that the environment imports from.
func (e *pythonEnv) editables() (dirs []string) {
	for _, f := range e.siteFiles() {
		f.mapPaths(func(abs string, isImportFolder bool) string {
			name, ours := e.source(abs)
			if path.Base(name) == "__init__.py" {
				name = path.Dir(name)
			}
			if !isImportFolder {
				name = path.Dir(name)
			}
			if ours && !slices.Contains(dirs, name) {
				dirs = append(dirs, name)
			}
			return abs
		})
	}
	// A hook may also list the packages within a package.
	return slices.DeleteFunc(dirs, func(dir string) bool { return files.Exists(filepath.Join(e.root, dir, "__init__.py")) })
}

// writeTwin makes the twin in the worktree.
func (e *pythonEnv) writeTwin(ctx context.Context, site worktree.Site) error {
	dir := filepath.Join(site.Dir, e.twin)
	seen := filepath.Join(site.Seen, e.twin)
	var err error
	if e.prefix != "" {
		err = e.copyVenv(ctx, site, dir, seen)
	} else {
		err = e.wrapInstallation(dir, seen)
	}
	if err != nil {
		return err
	}

	// Bytecode would be written into the user's packages, and would go stale for the probe's.
	lent := "import sys; sys.dont_write_bytecode = True\n"
	for _, source := range e.shadowed {
		lent += filepath.Join(site.Seen, source) + "\n"
	}
	lent += strings.Join(e.siteDirs, "\n") + "\n"
	// The first name sorts before any other, so that the others can import from those folders.
	listed := map[string]string{"!lent.pth": lent, "~moved.pth": e.movedSources(site)}
	for _, f := range slices.Backward(e.siteFiles()) {
		content := f.mapPaths(func(abs string, _ bool) string {
			if name, ours := e.source(abs); ours {
				return filepath.Join(site.Seen, name)
			}
			return abs
		})
		if path.Ext(f.name) != ".py" || content != text.Unix(f.content) {
			listed[f.name] = content
		}
	}
	packages := filepath.Join(dir, e.site)
	err = errors.Join(os.MkdirAll(packages, 0o777), os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o666))
	for name, content := range listed {
		err = errors.Join(err, os.WriteFile(filepath.Join(packages, name), []byte(content), 0o666))
	}
	return err
}

// movedSources returns a .pth file for commits from before the project moved its
// packages into a src folder, or out of one.
func (e *pythonEnv) movedSources(site worktree.Site) string {
	var lines strings.Builder
	for _, source := range slices.Concat(e.editables(), e.shadowed) {
		dir := filepath.Join(site.Seen, source)
		if path.Base(source) == "src" {
			fmt.Fprintf(&lines, "import os, sys; os.path.isdir(%q) or sys.path.append(%q)\n", dir, filepath.Dir(dir))
		} else if !files.Exists(filepath.Join(e.root, source, "src")) {
			fmt.Fprintln(&lines, filepath.Join(dir, "src"))
		}
	}
	return lines.String()
}

// copyVenv copies all of a virtual environment but its packages.
func (e *pythonEnv) copyVenv(ctx context.Context, site worktree.Site, dir, seen string) error {
	pairs := []string{e.prefix, seen, files.RealPath(e.prefix), seen}
	// Its programs have the path that it was made at, which may lead through other links.
	if recorded := venvRecord.FindStringSubmatch(text.OfFile(filepath.Join(e.binDirs[0], "activate"))); recorded != nil {
		pairs = append(pairs, recorded[1], seen)
	}
	repoint := strings.NewReplacer(append(pairs, e.root+"/", site.Seen+"/")...)
	return files.Copy{
		From: e.prefix, To: dir,
		Skip: func(name string, _ fs.DirEntry) bool {
			top, _, _ := strings.Cut(name, "/")
			return !slices.Contains([]string{binName(), "pyvenv.cfg", "lib64", "etc", "share"}, top) ||
				strings.HasPrefix(name, "lib64/")
		},
		Relink: func(name, target string) string {
			abs := shell.Call{Dir: path.Dir(name)}.Resolve(files.RealPath(e.prefix), target)
			if rel, err := filepath.Rel(files.RealPath(e.prefix), abs); err == nil && filepath.IsLocal(rel) {
				return filepath.Join(seen, rel)
			}
			return abs
		},
		Edit: func(name string) func(string) string {
			if path.Dir(name) != binName() {
				return nil
			}
			return func(script string) string { return withSafeShebang(repoint.Replace(script), seen) }
		},
	}.Run(ctx)
}

var venvRecord = regexp.MustCompile(`(?m)^\s*(?:export )?VIRTUAL_ENV=["']?(/[^"'\n]+)`)

// wrapInstallation makes a virtual environment for a whole installation, with the
// programs that run its Python.
func (e *pythonEnv) wrapInstallation(dir, seen string) error {
	bin := filepath.Join(dir, binName())
	config := "home = " + filepath.Dir(e.interpreter) + "\ninclude-system-site-packages = false\n"
	err := errors.Join(os.MkdirAll(bin, 0o777), os.WriteFile(filepath.Join(dir, "pyvenv.cfg"), []byte(config), 0o666))
	names := []string{"python", "python3", filepath.Base(e.interpreter), filepath.Base(files.RealPath(e.interpreter))}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if runtime.GOOS == "windows" {
			break // Links take a privilege there, and PYTHONPATH does the pointing.
		}
		err = errors.Join(err, os.Symlink(e.interpreter, filepath.Join(bin, name)))
	}
	for _, from := range e.binDirs {
		entries, _ := os.ReadDir(from) // The user may have no such folder.
		for _, entry := range entries {
			program := filepath.Join(from, entry.Name())
			to := filepath.Join(bin, entry.Name())
			if named := shebangPython(program); named == "" || files.RealPath(named) != files.RealPath(e.interpreter) || files.Occupied(to) {
				continue
			}
			_, body, _ := strings.Cut(text.OfFile(program), "\n")
			script := withSafeShebang("#!"+filepath.Join(seen, binName(), "python")+"\n"+body, seen)
			err = errors.Join(err, os.WriteFile(to, []byte(script), 0o777))
		}
	}
	return err
}

var shebang = regexp.MustCompile(`^#! ?(/\S*/(?:python|pypy)[\d.]*)\s`)

// shebangPython returns the Python that a script names in its first line, or "".
func shebangPython(file string) string {
	if match := shebang.FindSubmatch(files.Head(file)); match != nil {
		return string(match[1])
	}
	return ""
}

// maxShebang is what all systems allow.
const maxShebang = 127

// withSafeShebang has the shell start a script whose Python, in the folder env, has a
// path that a #! line cannot hold. To Python, that line of shell is a string.
func withSafeShebang(script, env string) string {
	first, body, _ := strings.Cut(script, "\n")
	rest, ours := strings.CutPrefix(first, "#!"+env)
	if !ours || len(first) <= maxShebang && !strings.ContainsAny(env, " \t") {
		return script
	}
	program, options, _ := strings.Cut(rest, " ")
	return fmt.Sprintf("#!/bin/sh\n'''exec' %s %s \"$0\" \"$@\"\n' '''\n%s", text.Quote(env+program), options, body)
}
