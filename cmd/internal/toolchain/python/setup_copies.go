package python

import (
	"context"
	"encoding/json"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// An environment may hold a copy of the project: one made by `pip install .`, or a release from
// the index. Every probe would import that. So the twin imports the probe's sources first, as
// if the install had been editable.

// shadowCopies finds the projects of which the environment holds a copy.
func (e *pythonEnv) shadowCopies(s *toolchain.Survey) {
	have := e.packages()
	editables := e.editables()
	for _, manifest := range s.Tracked {
		dir := path.Dir(manifest)
		isEditable := slices.ContainsFunc(editables, func(source string) bool { return projectOf(e.root, source) == dir })
		if !isProjectFile(manifest) || isEditable || slices.Contains(e.copied, dir) {
			continue
		}
		// A project further down may be a fixture that is named like a real package.
		p, isInstalled := have[projectName(s.Path(dir))]
		if !isInstalled || !slices.Contains(s.Upward(), dir) && installedFrom(p) != s.Path(dir) {
			continue
		}
		e.copied = append(e.copied, dir)
		source := dir
		for _, folder := range []string{"src", "lib", "python"} {
			hasCode := len(files.Glob(s.Root, path.Join(dir, folder), "*/__init__.py"))+len(files.Glob(s.Root, path.Join(dir, folder), "*.py")) > 0
			if source == dir && hasCode && !files.Exists(s.Path(path.Join(dir, folder, "__init__.py"))) {
				source = path.Join(dir, folder)
			}
		}
		e.shadowed = append(e.shadowed, source)
		s.Note("Probes import their own %s, not the copy that you have installed (--no-setup).", projectName(s.Path(dir)))
		if compiledModule.MatchString(text.OfFile(filepath.Join(p.record, "RECORD"))) {
			e.buildModules(s, dir, projectName(s.Path(dir)))
		}
	}
}

func isProjectFile(name string) bool {
	return slices.Contains([]string{"pyproject.toml", "setup.py", "setup.cfg"}, path.Base(name))
}

// installedFrom returns the folder that a package was installed from, or "".
func installedFrom(p installed) string {
	var origin struct{ URL string }
	_ = json.Unmarshal([]byte(text.OfFile(filepath.Join(p.record, "direct_url.json"))), &origin) // Most have none.
	address, err := url.Parse(origin.URL)
	if err != nil || address.Scheme != "file" {
		return ""
	}
	return files.RealPath(filepath.FromSlash(address.Path))
}

var compiledModule = regexp.MustCompile(`(?m)\.(so|pyd)(,|$)`)

// buildCompiled has the compiled modules built that lie among the sources which are imported.
func (e *pythonEnv) buildCompiled(ctx context.Context, s *toolchain.Survey) error {
	ignored, err := s.Repo.Ignored(ctx)
	for _, name := range ignored {
		isModule := compiledModule.MatchString(name) && files.Exists(s.Path(path.Join(path.Dir(name), "__init__.py"))) ||
			strings.Contains(name, ".cpython-") && compiledModule.MatchString(name)
		if isModule && files.WithinAny(name, e.editables()) {
			s.Owned = append(s.Owned, name)
			e.buildModules(s, projectOf(e.root, path.Dir(name)), name)
		}
	}
	return err
}

// buildModules adds the build of the project in dir. It names the user's Python, which becomes
// the twin's in a probe.
func (e *pythonEnv) buildModules(s *toolchain.Survey, dir, output string) {
	if s.WillCall(buildsItself) {
		return
	}
	interpreter := e.python()
	words := append(e.pipWords(interpreter, "install"), "--no-deps", "-e", strings.TrimSuffix("./"+s.FromSubdir(dir), "/."))
	// With its own build tools at hand, the user's environment needs no index.
	var p struct {
		BuildSystem struct{ Requires []requirement } `toml:"build-system"`
	}
	_, _ = toml.Decode(s.Text(path.Join(dir, "pyproject.toml")), &p) // The build will complain of a broken one.
	tools := p.BuildSystem.Requires
	if tools == nil {
		tools = []requirement{"setuptools"}
	}
	command := text.Quote(words...)
	switch hasTools := met(tools, e.packages(), true) == len(tools); {
	case hasTools && s.Text(path.Join(dir, "setup.py")) != "":
		command = s.InFolder(dir, text.Quote(interpreter, "setup.py", "-q", "build_ext", "--inplace", "--force"))
	case hasTools:
		command += " --no-build-isolation"
	}
	if !slices.ContainsFunc(s.Builds, func(b toolchain.Build) bool { return b.Command == command }) {
		s.Builds = append(s.Builds, toolchain.Build{Command: command, Output: output})
	}
}

var buildsItself = regexp.MustCompile(`^(pip[\d.]* install|uv pip install) (\S+ )*\.|^setup\.py .*(build|develop|install)|^maturin develop|^(tox|nox)( |$)`)
