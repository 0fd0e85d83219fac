package python

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

var (
	// toolRequirements matches the files that no test needs, and that may clash with those it does.
	toolRequirements = regexp.MustCompile(`(?i)doc|lint|typing|mypy|build|release|min|constraint`)
	comment          = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	// lockedPackage matches one in the lockfiles of uv, poetry and pdm.
	lockedPackage = regexp.MustCompile(`(?m)^name = "(.*)"\nversion = "(.*)"\n(?:source = (.*))?`)
	// The lists of what a project needs to run, in pyproject.toml or setup.py, and in setup.cfg.
	listedDependencies = regexp.MustCompile(`(?m)(?:^dependencies|install_requires)\s*=\s*\[((?:\s|,|#.*|"[^"]*"|'[^']*')*)\]`)
	listedString       = regexp.MustCompile(`#.*|"([^"]*)"|'([^']*)'`)
	configDependencies = regexp.MustCompile(`(?m)^install_requires\s*=(.*(?:\n[ \t]+.*)*)`)
	projectTable       = regexp.MustCompile(`(?ms)^\[project\]\s*$(.*?)(?:^\[|\z)`)
)

var pythonLockfiles = []string{"uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"}

var pythonManifests = append(
	[]string{"pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*.txt"}, pythonLockfiles...)

func isPythonManifest(name string) bool {
	return slices.ContainsFunc(pythonManifests, func(glob string) bool {
		byName, _ := path.Match(glob, path.Base(name)) // The globs are valid.
		byPath, _ := path.Match(glob, name)
		return byName || byPath
	})
}

// A requirement is a file that says what a Python project needs.
type requirement struct {
	name string
	// packages are what it asks for, without comments and the project's own version.
	packages []string
}

// readRequirements returns the files that say what the projects need. A project's
// lockfile stands for all of its others.
func readRequirements(ctx context.Context, t toolchain.Tree, projects []string) (all []requirement, err error) {
	var pathspecs []string
	for _, dir := range projects {
		for _, name := range pythonManifests {
			pathspecs = append(pathspecs, ":(glob)"+path.Join(dir, name))
		}
	}
	listed, err := t.Tracked(ctx, pathspecs...)
	for _, name := range listed {
		isLock := slices.Contains(pythonLockfiles, path.Base(name))
		hasLock := slices.ContainsFunc(listed, func(other string) bool {
			return slices.Contains(pythonLockfiles, path.Base(other)) && files.Within(name, path.Dir(other))
		})
		forTools := path.Ext(name) == ".txt" && toolRequirements.MatchString(path.Base(name))
		if packages := packagesIn(filepath.Join(t.Dir, name)); len(packages) > 0 && !forTools && (isLock || !hasLock) {
			all = append(all, requirement{name, packages})
		}
	}
	return all, err
}

func packagesIn(file string) (packages []string) {
	content := text.OfFile(file)
	lines := ""
	switch name := filepath.Base(file); name {
	case "uv.lock", "poetry.lock", "pdm.lock":
		for _, match := range lockedPackage.FindAllStringSubmatch(content, -1) {
			if !strings.Contains(match[3], "editable =") && !strings.Contains(match[3], "virtual =") {
				packages = append(packages, match[1]+"=="+match[2]+" "+match[3])
			}
		}
	case "pyproject.toml", "setup.py":
		if name == "pyproject.toml" {
			content = projectTable.FindString(content)
		}
		if list := listedDependencies.FindStringSubmatch(content); list != nil {
			for _, match := range listedString.FindAllStringSubmatch(list[1], -1) {
				lines += match[1] + match[2] + "\n"
			}
		}
	case "setup.cfg":
		if list := configDependencies.FindStringSubmatch(content); list != nil {
			lines = list[1]
		}
	default:
		lines = content
	}
	for line := range strings.Lines(comment.ReplaceAllString(lines, "")) {
		if line = strings.TrimSpace(line); line != "" {
			packages = append(packages, line)
		}
	}
	return packages
}

func (e *pythonEnv) Provide(ctx context.Context, p toolchain.Probe) error {
	kind := "python-" + toolchain.Digest(e.prefix, e.interpreter, e.twin, p.Site().Seen) + "-"
	changed, err := e.changedRequirements(ctx, p)
	if err != nil {
		return err
	}
	if len(changed) > 0 {
		err := e.provideTwin(ctx, p, kind+toolchain.Digest(fmt.Sprint(changed)), changed)
		failure, failed := errors.AsType[*toolchain.InstallError](err)
		if !failed {
			return err
		}
		for _, need := range changed {
			p.Borrow(failure.Error(), need.name)
		}
	}
	return e.provideTwin(ctx, p, kind+"lent", nil)
}

// changedRequirements returns those of the probe's that are not as in the checkout.
func (e *pythonEnv) changedRequirements(ctx context.Context, p toolchain.Probe) ([]requirement, error) {
	if len(e.projects) == 0 {
		return nil, nil
	}
	probes, err := readRequirements(ctx, toolchain.TreeOf(p), e.projects)
	return slices.DeleteFunc(probes, func(r requirement) bool {
		return slices.Equal(r.packages, packagesIn(filepath.Join(e.root, r.name)))
	}), err
}

// provideTwin brings in or makes a twin with those requirements.
func (e *pythonEnv) provideTwin(ctx context.Context, p toolchain.Probe, id string, needs []requirement) error {
	return p.Layer(ctx, id, func() ([]string, error) {
		if free, err := p.Vacate(ctx, e.twin); !free || err != nil {
			return nil, err
		}
		if err := e.writeTwin(ctx, p.Site()); err != nil {
			return nil, fmt.Errorf("make a twin of %s: %w", e.prefix+e.interpreter, err)
		}
		for _, need := range needs {
			c, known := e.installer(p.Site(), need)
			if !known {
				return nil, &toolchain.InstallError{Reason: "no way is known to install from " + need.name}
			}
			if err := p.Install(ctx, c); err != nil {
				return nil, err
			}
		}
		return []string{e.twin}, nil
	})
}

// installer returns the command that installs a requirement into the twin. Pip adds only
// what the user's packages do not satisfy.
func (e *pythonEnv) installer(site worktree.Site, need requirement) (c worktree.Command, known bool) {
	twin := filepath.Join(site.Seen, e.twin)
	interpreter := filepath.Join(twin, binName(), "python")
	c.Env = []string{
		"VIRTUAL_ENV=" + twin, "UV_PROJECT_ENVIRONMENT=" + twin, "PIP_USER=0", "PIP_TARGET=", "PIP_PREFIX=",
		"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1", "PIP_RETRIES=1",
	}
	c.Args = []string{interpreter, "-m", "pip", "install"}
	config := text.OfFile(filepath.Join(site.Dir, e.twin, "pyvenv.cfg"))
	hasPip := strings.Contains(config, "include-system-site-packages = true") ||
		slices.ContainsFunc(e.siteDirs, func(dir string) bool { return files.IsFolder(filepath.Join(dir, "pip")) })
	if strings.Contains(config, "\nuv = ") {
		c.Args = []string{"uv", "pip", "install"}
	} else if !hasPip {
		c.Args = []string{"pip", "--python", interpreter, "install"}
	}
	c.Subdir = path.Dir(need.name)
	switch name := path.Base(need.name); {
	case name == "uv.lock":
		c.Args = []string{"uv", "sync", "--frozen", "--inexact", "--no-install-workspace"}
	case name == "poetry.lock":
		c.Args = []string{"poetry", "install", "--no-root", "--no-interaction"}
	case slices.Contains(pythonLockfiles, name):
		return c, false
	case path.Ext(name) == ".txt":
		// Paths in such a file start at the project, also if it lies in a requirements folder.
		c.Subdir = path.Clean(strings.TrimSuffix(c.Subdir, "requirements"))
		c.Args = append(c.Args, "-r", strings.TrimPrefix(need.name, c.Subdir+"/"))
	default:
		c.Args = slices.Concat(c.Args, []string{"--"}, need.packages)
	}
	return c, true
}
