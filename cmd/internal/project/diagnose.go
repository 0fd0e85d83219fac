package project

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A Cure is something that a probe was seen to get wrong, and the options that put it right.
type Cure struct {
	Text string
	// SamePath, Auto and Build are settings to turn on.
	SamePath, Auto bool
	Build          string
	// Copy and Link are paths to add, from the top of the checkout.
	Copy, Link []string
}

// A Diagnosis reads a probe's output in the light of the checkout.
type Diagnosis struct {
	s        *survey
	output   string
	surveyed bool
}

// Diagnose returns the diagnosis of what a probe of the check printed.
func Diagnose(r Request, output string) *Diagnosis {
	d := &Diagnosis{s: newSurvey(r), output: output}
	d.s.preview = true
	return d
}

// inOwnPlace reports that there is a checkout, and that probes ran at another path.
func (d *Diagnosis) inOwnPlace(ctx context.Context) bool {
	if !d.surveyed {
		d.surveyed = true
		_ = d.s.complete(ctx) // Without it, a hint may be less apt.
	}
	return d.s.root != "" && !d.s.plan.Check.SamePath
}

// Cures returns those for a check that gives the same verdict on every commit.
func (d *Diagnosis) Cures(ctx context.Context) (cures []Cure) {
	if !d.inOwnPlace(ctx) {
		return nil
	}
	cure := d.ReadsCheckout(ctx)
	if cure == nil {
		cure = d.entersCheckout(ctx)
	}
	if cure != nil {
		return []Cure{*cure}
	}
	return d.lacks(ctx)
}

var (
	wantsTerminal = regexp.MustCompile(`(?i)(not a|no|requires a) (tty|terminal)\b|/dev/tty|inappropriate ioctl for device|` +
		`EOF when reading a line|raw mode is not supported|error opening terminal|not (to|from) a terminal`)
	missingLine = regexp.MustCompile(`(?im)^.*(no such file|not found|cannot (find|open|stat|load)|can't (find|open|cd)|` +
		`ENOENT|does not exist|no rule to make|could not (find|load|open)|no module named|is missing|has no folder).*$`)
	pathWord = regexp.MustCompile(`[\w.@+/\\-]+`)
	// cacheName matches what no check needs to find in place.
	cacheName = regexp.MustCompile(`(^|/)(__pycache__|\.\w*_?cache|\.(tox|nox|idea|vscode|DS_Store|coverage)|[^/]*\.(pyc|log|swp))(/|$)`)
	// outputName matches the usual names of build output.
	outputName = regexp.MustCompile(`(^|/)(_?build|dist|out|target|bin|lib|\.next)(/|$)|\.(o|a|so|dylib|pyd|node|jar|class)$`)
)

// maxWords bounds how many words of an output are looked up in the checkout.
const maxWords = 500

// WantsTerminal reports that the check tried to talk to a person.
func (d *Diagnosis) WantsTerminal() bool { return wantsTerminal.MatchString(d.output) }

// ReadsCheckout returns a cure if the output names tracked files of the checkout itself,
// which are today's on every commit.
func (d *Diagnosis) ReadsCheckout(ctx context.Context) *Cure {
	s := d.s
	if s.root == "" || s.plan.Check.SamePath {
		return nil
	}
	var given, names []string
	for _, c := range s.calls {
		given = append(given, c.AbsolutePaths()...)
	}
	inCheckout := regexp.MustCompile(regexp.QuoteMeta(s.root+string(filepath.Separator)) + pathWord.String())
	for _, abs := range inCheckout.FindAllString(d.output, maxWords) {
		name, inside := files.NameIn(s.root, strings.TrimRight(abs, "."))
		// Today's script may be just what the user asked to run.
		asked := slices.Contains(given, abs) || strings.Contains(s.plan.Check.Script, "CULPRIT_ROOT")
		if inside && !asked && !s.carries(name) && files.Exists(s.path(name)) && !files.IsFolder(s.path(name)) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	tracked, _ := s.repo.Tracked(ctx, literally(names...)...) // Without them there is one hint fewer.
	if len(tracked) == 0 || !d.inOwnPlace(ctx) {
		return nil
	}
	seen := fmt.Sprintf("a probe's output names %s, which is your checkout's file and not the commit's", s.path(tracked[0]))
	if !s.plan.options.Auto && (s.names(pythonTools) || s.names(nodeTools)) {
		return &Cure{Text: seen + "; have what you installed pointed at each probe", Auto: true}
	}
	return samePathCure(ctx, seen)
}

// entersCheckout returns a cure if a command, or a script that it runs, names a folder
// of the checkout by its full path.
func (d *Diagnosis) entersCheckout(ctx context.Context) *Cure {
	s := d.s
	for _, c := range s.allCalls() {
		for _, abs := range c.AbsolutePaths() {
			name, inside := files.NameIn(s.root, abs)
			if !inside || !files.IsFolder(abs) && slices.ContainsFunc(s.allCalls(), func(c shell.Call) bool { return c.Words[0] == abs }) || s.carries(name) {
				continue
			}
			if tracked, _ := s.tracks(ctx, name); tracked {
				return samePathCure(ctx, fmt.Sprintf("the check names %s, where every probe finds today's code", abs))
			}
		}
	}
	return nil
}

func samePathCure(ctx context.Context, seen string) *Cure {
	if err := worktree.SamePathError(ctx); err != nil {
		return &Cure{Text: fmt.Sprintf("%s; have it use relative paths, as --same-path cannot work here: %v", seen, err)}
	}
	return &Cure{Text: seen + "; show each probe at that path", SamePath: true}
}

// lacks returns cures for what the checkout has and probes lack, as far as the output
// misses it or the commands name it.
func (d *Diagnosis) lacks(ctx context.Context) (cures []Cure) {
	s := d.s
	listed, _ := s.repo.Ignored(ctx) // Without them there is one hint fewer.
	var ignored []string
	for _, entry := range listed {
		ignored = append(ignored, path.Clean(entry))
	}
	if s.subdir != "." && files.WithinAny(s.subdir, ignored) && strings.Contains(d.output, "has no folder") {
		return []Cure{*samePathCure(ctx, fmt.Sprintf("you started in %s, which is in no commit", s.subdir))}
	}
	if cure := d.installedCopy(ctx); cure != nil {
		cures = append(cures, *cure)
	}
	var bring Cure
	var shown []string
	for _, name := range d.missed(ignored) {
		abs := s.path(name)
		isPackages := isVenv(abs) || isNodeModules(name) && files.Exists(filepath.Join(abs, "..", "package.json"))
		switch {
		case s.carries(name) || files.Within(s.subdir, name):
		case isPackages && !s.plan.options.Auto:
			cures = append(cures, Cure{Text: "with no set-up, probes lack your " + name + "; turn it on", Auto: true})
		case isPackages && (isVenv(abs) || s.plan.options.Setup == ""):
			// Probes have that.
		case !isPackages && (files.IsCompiled(abs) || outputName.MatchString(name) && d.s.buildFor(name) != ""):
			cures = append(cures, d.buildCure(name))
		case files.IsFolder(abs) && (isPackages || !isSmall(abs)):
			bring.Link = append(bring.Link, name)
			shown = append(shown, name+"/")
		case files.IsFolder(abs):
			bring.Copy = append(bring.Copy, name)
			shown = append(shown, name+"/")
		default:
			bring.Copy = append(bring.Copy, name)
			shown = append(shown, name)
		}
	}
	if len(shown) > 0 {
		bring.Text = "probes lack what git ignores in your checkout: " + strings.Join(shown, ", ") +
			"; bring in what the check needs with --copy or --link"
		cures = append(cures, bring)
	}
	return cures
}

// maxMissed bounds how many ignored paths get a cure.
const maxMissed = 5

// missed returns those of the ignored paths that the output misses or the commands read.
func (d *Diagnosis) missed(ignored []string) (names []string) {
	s := d.s
	var wanted []string
	lines := strings.Join(missingLine.FindAllString(d.output, maxWords), "\n")
	for _, word := range pathWord.FindAllString(lines, maxWords) {
		// A full path leads into a worktree, wherever that was.
		steps := strings.Split(filepath.ToSlash(strings.TrimRight(word, ".")), "/")
		for i := range steps {
			if i == 0 || filepath.IsAbs(word) || steps[i-1] == ".." || steps[i-1] == "." {
				tail := path.Join(steps[i:]...)
				wanted = append(wanted, s.path(tail), s.path(path.Join(s.subdir, tail)))
			}
		}
	}
	for _, c := range s.allCalls() {
		// A Makefile also names all that it makes, and some programs only write.
		if !slices.Contains([]string{"rm", "mkdir", "touch", "tee"}, c.Name()) && !s.runs(builds) {
			wanted = append(wanted, c.Paths(s.root)...)
		}
	}
	for _, match := range missingModule.FindAllStringSubmatch(d.output, maxMissed) {
		module := "/" + strings.ReplaceAll(match[1], ".", "/") + "."
		for _, name := range ignored {
			if strings.Contains("/"+name, module) {
				wanted = append(wanted, s.path(name))
			}
		}
	}
	for _, abs := range wanted {
		name, inside := files.NameIn(s.root, abs)
		// A workspace package is found through a link in node_modules.
		if target, ours := files.NameIn(s.root, files.RealPath(abs)); ours {
			name = target
		}
		i := slices.IndexFunc(ignored, func(entry string) bool { return files.Within(name, entry) })
		if inside && i >= 0 && !cacheName.MatchString(name) && !slices.Contains(names, ignored[i]) {
			names = append(names, ignored[i])
		}
	}
	slices.Sort(names)
	return names[:min(len(names), maxMissed)]
}

var missingModule = regexp.MustCompile(`No module named '([\w.]+)'`)

func (d *Diagnosis) buildCure(name string) Cure {
	seen := name + " is build output, and yours is of today's code"
	build := d.s.buildFor(name)
	if build == "" || d.s.plan.Check.Build != "" {
		return Cure{Text: seen + "; give --build a command that makes it"}
	}
	return Cure{Text: seen + "; have each probe build its own", Build: build}
}

// installedCopy returns a cure if the user's environment holds a copy of the project,
// made by an install that was not editable.
func (d *Diagnosis) installedCopy(ctx context.Context) *Cure {
	s := d.s
	if !s.mayUse(python) || s.runs(pythonInstaller) {
		return nil
	}
	envs, _ := s.virtualEnvs(ctx)
	for _, e := range envs {
		if dir, found := e.installedFrom(); found {
			interpreter := filepath.Join(e.binDirs[0], "python")
			return &Cure{
				Text:  e.prefix + " holds a copy of today's code, which every probe imports; install each probe's own",
				Build: text.Quote(interpreter, "-m", "pip", "install", strings.TrimSuffix("./"+s.fromSubdir(dir), "/.")), Auto: true,
			}
		}
	}
	return nil
}
