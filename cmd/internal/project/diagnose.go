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
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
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
	s        *Plan
	output   string
	surveyed bool
}

// Diagnose returns the diagnosis of what a probe of the check printed.
func Diagnose(r Request, output string) *Diagnosis {
	d := &Diagnosis{s: newPlan(r), output: output}
	d.s.Preview = true
	return d
}

// inOwnPlace reports that there is a checkout, and that probes ran at another path.
func (d *Diagnosis) inOwnPlace(ctx context.Context) bool {
	if !d.surveyed {
		d.surveyed = true
		_ = d.s.complete(ctx) // Without it, a hint may be less apt.
	}
	return d.s.Root != "" && !d.s.Check.SamePath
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
	if s.Root == "" || s.Check.SamePath {
		return nil
	}
	var given, names []string
	for _, c := range s.Calls {
		given = append(given, c.AbsolutePaths()...)
	}
	inCheckout := regexp.MustCompile(regexp.QuoteMeta(s.Root+string(filepath.Separator)) + pathWord.String())
	for _, abs := range inCheckout.FindAllString(d.output, maxWords) {
		name, inside := files.NameIn(s.Root, strings.TrimRight(abs, "."))
		// Today's script may be just what the user asked to run.
		asked := slices.Contains(given, abs) || strings.Contains(s.Check.Script, "CULPRIT_ROOT")
		if inside && !asked && !s.Carries(name) && files.Exists(s.Path(name)) && !files.IsFolder(s.Path(name)) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	tracked, _ := s.Repo.Tracked(ctx, toolchain.Literally(names...)...) // Without them there is one hint fewer.
	if len(tracked) == 0 || !d.inOwnPlace(ctx) {
		return nil
	}
	seen := fmt.Sprintf("a probe's output names %s, which is your checkout's file and not the commit's", s.Path(tracked[0]))
	if !s.Auto && slices.ContainsFunc(all.Toolchains, func(t toolchain.Toolchain) bool {
		return t.Setup.Guarded != nil && s.Names(t.Setup.Programs)
	}) {
		return &Cure{Text: seen + "; have what you installed pointed at each probe", Auto: true}
	}
	return samePathCure(ctx, seen)
}

// entersCheckout returns a cure if a command, or a script that it runs, names a folder
// of the checkout by its full path.
func (d *Diagnosis) entersCheckout(ctx context.Context) *Cure {
	s := d.s
	for _, c := range s.AllCalls() {
		for _, abs := range c.AbsolutePaths() {
			name, inside := files.NameIn(s.Root, abs)
			if !inside || !files.IsFolder(abs) && slices.ContainsFunc(s.AllCalls(), func(c shell.Call) bool { return c.Words[0] == abs }) || s.Carries(name) {
				continue
			}
			if tracked, _ := s.Tracks(ctx, name); tracked {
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
	listed, _ := s.Repo.Ignored(ctx) // Without them there is one hint fewer.
	var ignored []string
	for _, entry := range listed {
		ignored = append(ignored, path.Clean(entry))
	}
	if s.Subdir != "." && files.WithinAny(s.Subdir, ignored) && strings.Contains(d.output, "has no folder") {
		return []Cure{*samePathCure(ctx, fmt.Sprintf("you started in %s, which is in no commit", s.Subdir))}
	}
	var bring Cure
	var shown []string
	for _, name := range d.missed(ignored) {
		abs := s.Path(name)
		isPackages := isEnvironment(abs) || isInstalled(name)
		switch {
		case s.Carries(name) || files.Within(s.Subdir, name):
		case isPackages && !s.Auto:
			cures = append(cures, Cure{Text: "with no set-up, probes lack your " + name + "; turn it on", Auto: true})
		case isPackages && (isEnvironment(abs) || s.options.Setup == ""):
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
				wanted = append(wanted, s.Path(tail), s.Path(path.Join(s.Subdir, tail)))
			}
		}
	}
	for _, c := range s.AllCalls() {
		// A Makefile also names all that it makes, and some programs only write.
		if !slices.Contains([]string{"rm", "mkdir", "touch", "tee"}, c.Name()) && !c.Idle {
			wanted = append(wanted, c.Paths(s.Root)...)
		}
	}
	for _, abs := range wanted {
		name, inside := files.NameIn(s.Root, abs)
		// A workspace package is found through a link among the installed ones.
		if target, ours := files.NameIn(s.Root, files.RealPath(abs)); ours {
			name = target
		}
		i := slices.IndexFunc(ignored, func(entry string) bool { return files.Within(name, entry) })
		if inside && i >= 0 && !isCache(name) && !slices.Contains(names, ignored[i]) {
			names = append(names, ignored[i])
		}
	}
	slices.Sort(names)
	return names[:min(len(names), maxMissed)]
}

func (d *Diagnosis) buildCure(name string) Cure {
	seen := name + " is build output, and yours is of today's code"
	build := d.s.buildFor(name)
	if build == "" || d.s.Check.Build != "" {
		return Cure{Text: seen + "; give --build a command that makes it"}
	}
	return Cure{Text: seen + "; have each probe build its own", Build: build}
}
