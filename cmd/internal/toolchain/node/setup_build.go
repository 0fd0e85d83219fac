package node

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

var (
	// usualOutput matches the folders and files that builds write unless told otherwise.
	usualOutput = regexp.MustCompile(`(^|/)(dist|build|lib|out|es|esm|cjs|umd|_*generated_*|gen|\.next|\.nuxt|\.svelte-kit|\.output)(/|$)|\.node$`)
	// buildScripts are the usual names of the script that builds a package, the likeliest first.
	buildScripts = []string{"build", "compile", "generate", "codegen", "prepare", "prepack", "prepublish", "prepublishOnly"}
	// doesNotBuild matches the scripts that never end, or that only use what is built.
	doesNotBuild = regexp.MustCompile(`(?i)test|lint|clean|watch|dev|serve|start|release|deploy|bench|cover|^(publish|version)$`)
	typeScript   = regexp.MustCompile(`^(tsc|tsgo)( |$)`)
)

// buildFor returns the package's script that names the output as its own, or else its build
// script if the output looks like a build's.
func buildFor(s *toolchain.Survey, dir, output string) string {
	content := s.Text(path.Join(dir, "package.json"))
	isProgram := files.IsCompiled(s.Path(path.Join(dir, output))) && !slices.Contains([]string{".node", ".wasm"}, path.Ext(output))
	if content == "" || isProgram {
		return ""
	}
	scripts := scriptsIn(content)
	writers := slices.DeleteFunc(slices.Sorted(maps.Keys(scripts)), func(name string) bool {
		return doesNotBuild.MatchString(name) || !writes(scripts[name], output)
	})
	usual := slices.DeleteFunc(slices.Clone(buildScripts), func(name string) bool { return scripts[name] == "" || onlySetsHooks(scripts[name]) })
	isNamed := strings.Contains(content, `"`+output) || strings.Contains(content, `"./`+output)
	isCompiledFromBeside := slices.ContainsFunc([]string{".ts", ".tsx", ".coffee"}, func(extension string) bool {
		return files.Exists(s.Path(path.Join(dir, strings.TrimSuffix(output, ".js")+extension)))
	})
	looksBuilt := usualOutput.MatchString(output) || isNamed || isCompiledFromBeside
	var script string
	switch {
	case len(usual) > 0 && (slices.Contains(writers, usual[0]) || looksBuilt && (len(writers) == 0 || usual[0] == "build")):
		script = usual[0]
	case len(writers) > 0:
		script = writers[0]
	case looksBuilt && s.Text(path.Join(dir, "tsconfig.json")) != "" && !isWorkspace(s.Path(dir)) && !s.WillCall(typeScript):
		return "npx --no-install tsc"
	default:
		return ""
	}
	if runsScript(s, dir, script) {
		return ""
	}
	// A commit from before that script has nothing to build. Yarn has no word for that.
	if manager := managerIn(s, dir).name; manager != "yarn" {
		return text.Quote(manager, "run", "--if-present", script)
	}
	return text.Quote("yarn", "run", script)
}

// writes reports that a script seems to write that file or folder, or a folder above it.
func writes(script, output string) bool {
	return slices.ContainsFunc(shell.InScript(script, "."), func(c shell.Call) bool {
		return slices.ContainsFunc(c.Outputs(), func(word string) bool {
			name := filepath.ToSlash(c.Resolve("", word))
			return name != "." && (files.Within(output, name) || files.Within(name, output))
		})
	})
}

// runsScript reports that the commands run that script of the package in dir, or all that it does.
func runsScript(s *toolchain.Survey, dir, script string) bool {
	steps := shell.InScript(scriptsIn(s.Text(path.Join(dir, "package.json")))[script], dir)
	return !slices.ContainsFunc(steps, func(step shell.Call) bool {
		return !slices.ContainsFunc(s.AllCalls(), func(c shell.Call) bool { return !c.Idle && c.Dir == step.Dir && c.Line() == step.Line() })
	})
}

// managerIn returns the package manager that the user has for the package in dir.
func managerIn(s *toolchain.Survey, dir string) manager {
	top := s.Path(workspaceOf(s, dir))
	has := func(lockfile string) bool { return files.Exists(filepath.Join(top, lockfile)) }
	return pickManager(has, readManifest(filepath.Join(top, "package.json")), top)
}

// leavesCode matches the calls in install scripts that make nothing from the project's sources.
var leavesCode = regexp.MustCompile(`husky|lefthook|simple-git-hooks|patch-package|opencollective|only-allow|is-ci|playwright install|^(git|echo|exit|true|:)( |$)`)

func onlySetsHooks(script string) bool {
	return !slices.ContainsFunc(shell.InScript(script, "."), func(c shell.Call) bool { return !leavesCode.MatchString(c.Line()) })
}

// findGenerators looks for the install scripts that may make code from the project's sources, as
// a database's client is made from its schema. What they write into node_modules is of one commit.
func (n *nodeProject) findGenerators(s *toolchain.Survey) {
	for _, dir := range packageDirs(s) {
		script := scriptsIn(s.Text(path.Join(dir, "package.json")))["postinstall"]
		isInstalled := dir == n.dir || workspaceOf(s, dir) == n.dir && !strings.Contains(dir, "fixture")
		if isInstalled && !onlySetsHooks(script) && !installsMore(script) && !runsScript(s, dir, "postinstall") {
			n.manager = managerIn(s, dir).name
			n.generating = append(n.generating, dir)
			s.WillRun("the postinstall script of " + path.Join(dir, "package.json"))
			s.Note("Each probe runs the postinstall script of %s, as it may generate code (--no-setup).", path.Join(dir, "package.json"))
		}
	}
}

func installsMore(script string) bool {
	return slices.ContainsFunc(shell.InScript(script, "."), func(c shell.Call) bool { return nodeInstaller.MatchString(c.Line()) })
}

func (n *nodeProject) generate(ctx context.Context, p toolchain.Probe) error {
	for _, dir := range n.generating {
		manifest := path.Join(dir, "package.json")
		if scriptsIn(toolchain.TreeOf(p).Text(manifest))["postinstall"] == "" {
			continue
		}
		c := worktree.Command{Args: []string{n.manager, "run", "postinstall"}, Env: nodeInstallEnv, Subdir: dir}
		err := p.Install(ctx, c)
		if failure, failed := errors.AsType[*toolchain.InstallError](err); failed {
			p.Borrow(failure.Error(), manifest)
		} else if err != nil {
			return err
		}
	}
	return nil
}
