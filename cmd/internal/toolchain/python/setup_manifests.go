package python

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

var (
	lockfiles = []string{"uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"}
	manifests = append([]string{"pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*.txt"}, lockfiles...)
)

// A requirement is one line of a manifest, such as "requests[socks]>=2; os_name == 'nt'".
type requirement string

var (
	requirementName = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*([<>=!~(;@].*|--.*|\\)?$`)
	exactVersion    = regexp.MustCompile(`^===?\s*([\w.!+-]+)\s*($|[;\\]|--)`)
	separators      = regexp.MustCompile(`[-_.]+`)
)

// canonical returns the form of a package's name that indexes use.
func canonical(name string) string { return strings.ToLower(separators.ReplaceAllString(name, "-")) }

// parse returns the package, and the version if just one is allowed. A line that is an option,
// a path or an address names no package.
func (r requirement) parse() (name, pin string) {
	match := requirementName.FindStringSubmatch(string(r))
	if match == nil {
		return "", ""
	}
	if exact := exactVersion.FindStringSubmatch(match[2]); exact != nil {
		pin = exact[1]
	}
	return canonical(match[1]), pin
}

// A group is a list of requirements that is installed as one.
type group struct {
	// file is its manifest, and name tells it from the others there. The requirements that a
	// project cannot run without have none.
	file, name string
	wants      []requirement
	// foreign says that they are written in a form that pip does not read.
	foreign bool
}

func (g group) isLock() bool { return slices.Contains(lockfiles, path.Base(g.file)) }

// groupsIn reads a manifest. What does not bear on an install, such as the project's own
// version, is left out. One that cannot be read is a foreign group of all its text.
func groupsIn(file, content string) []group {
	var groups []group
	var err error
	switch path.Base(file) {
	case "uv.lock", "poetry.lock", "pdm.lock":
		groups, err = inLockfile(content)
	case "Pipfile.lock":
		groups, err = inPipfileLock(content)
	case "pyproject.toml":
		groups, err = inPyproject(content)
	case "setup.py":
		groups = inSetupScript(content)
	case "setup.cfg":
		groups = inSetupConfig(content)
	default:
		groups = []group{{name: strings.TrimSuffix(path.Base(file), ".txt"), wants: inLines(content)}}
		if file == "requirements.txt" || strings.HasSuffix(file, "/requirements.txt") {
			groups[0].name = ""
		}
	}
	if err != nil && content != "" {
		groups = []group{{wants: []requirement{requirement(content)}, foreign: true}}
	}
	for i := range groups {
		groups[i].file = file
	}
	return slices.DeleteFunc(groups, func(g group) bool { return len(g.wants) == 0 })
}

var comment = regexp.MustCompile(`(?m)(^|\s)#.*$`)

func inLines(content string) (wants []requirement) {
	for line := range strings.Lines(comment.ReplaceAllString(content, "")) {
		if line = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(line), `\`)); line != "" && !strings.HasPrefix(line, "--hash") {
			wants = append(wants, requirement(line))
		}
	}
	return wants
}

func inLockfile(content string) ([]group, error) {
	var lock struct {
		Package []struct {
			Name, Version string
			// These are where a package comes from, in the words of uv, poetry and pdm.
			Source struct {
				Editable, Virtual, Directory, Git, Type, URL string
				Reference                                    string `toml:"resolved_reference"`
			}
			Git, Revision string
		}
	}
	_, err := toml.Decode(content, &lock)
	var all group
	for _, p := range lock.Package {
		from := p.Source
		switch {
		case from.Editable+from.Virtual+from.Directory != "" || from.Type == "directory":
		case from.Git != "":
			all.wants = append(all.wants, requirement(p.Name+" @ git+"+from.Git))
		case from.Type == "git" || p.Git != "":
			all.wants = append(all.wants, requirement(p.Name+" @ git+"+from.URL+p.Git+"@"+from.Reference+p.Revision))
		default:
			all.wants = append(all.wants, requirement(p.Name+"=="+p.Version))
		}
	}
	return []group{all}, err
}

func inPipfileLock(content string) ([]group, error) {
	type section map[string]struct{ Version, Git, Ref string }
	var lock struct{ Default, Develop section }
	err := json.Unmarshal([]byte(content), &lock)
	var all group
	for _, packages := range []section{lock.Default, lock.Develop} {
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			if p := packages[name]; p.Git != "" {
				all.wants = append(all.wants, requirement(name+" @ git+"+p.Git+"@"+p.Ref))
			} else if p.Version != "" {
				all.wants = append(all.wants, requirement(name+p.Version))
			}
		}
	}
	return []group{all}, err
}

// A pyproject is the part of a pyproject.toml that bears on an install.
type pyproject struct {
	Project struct {
		Name         string
		Dependencies []requirement
		Optional     map[string][]requirement `toml:"optional-dependencies"`
		Scripts      map[string]string
	}
	Groups map[string][]groupEntry `toml:"dependency-groups"`
	Tool   struct {
		UV struct {
			Dev []requirement `toml:"dev-dependencies"`
		}
		Poetry struct {
			Name         string
			Dependencies poetryTable
			Dev          poetryTable `toml:"dev-dependencies"`
			Group        map[string]struct{ Dependencies poetryTable }
			Scripts      map[string]groupEntry
		}
	}
}

// A groupEntry is a line of text, or empty for a table in its place, such as one that includes another group.
type groupEntry string

func (e *groupEntry) UnmarshalTOML(value any) error {
	line, _ := value.(string)
	*e = groupEntry(line)
	return nil
}

// A poetryTable holds requirements in poetry's own form, as text to compare.
type poetryTable []requirement

func (t *poetryTable) UnmarshalTOML(value any) error {
	table, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		if name != "python" {
			*t = append(*t, requirement(fmt.Sprint(name, " (", table[name], ")")))
		}
	}
	return nil
}

func inPyproject(content string) ([]group, error) {
	var p pyproject
	_, err := toml.Decode(content, &p)
	poetry := p.Tool.Poetry
	groups := []group{
		{wants: p.Project.Dependencies},
		{name: "uv dev", wants: p.Tool.UV.Dev},
		{name: "poetry", wants: slices.Concat(poetry.Dependencies, poetry.Dev), foreign: true},
	}
	for name, wants := range p.Project.Optional {
		groups = append(groups, group{name: "extra " + name, wants: wants})
	}
	for name, table := range poetry.Group {
		groups = append(groups, group{name: "poetry " + name, wants: table.Dependencies, foreign: true})
	}
	for name, entries := range p.Groups {
		g := group{name: "group " + name}
		for _, entry := range entries {
			g.wants = append(g.wants, inLines(string(entry))...)
		}
		groups = append(groups, g)
	}
	slices.SortFunc(groups, func(a, b group) int { return strings.Compare(a.name, b.name) })
	return groups, err
}

var (
	installRequires = regexp.MustCompile(`install_requires\s*=\s*\[((?:\s|,|#.*|"[^"]*"|'[^']*')*)\]`)
	listedString    = regexp.MustCompile(`#.*|"([^"\n]*)"|'([^'\n]*)'`)
	hasVersion      = regexp.MustCompile(`^[A-Za-z][\w.\[\],-]*\s*[<>=!~]=?\s*\d`)
)

// inSetupScript cannot run the script. So any other string in it that reads like a package with
// a version is taken for one.
func inSetupScript(content string) []group {
	needed, others := group{}, group{name: "others"}
	if list := installRequires.FindStringSubmatch(content); list != nil {
		for _, match := range listedString.FindAllStringSubmatch(list[1], -1) {
			needed.wants = append(needed.wants, inLines(match[1]+match[2])...)
		}
	}
	for _, match := range listedString.FindAllStringSubmatch(content, -1) {
		if r := match[1] + match[2]; hasVersion.MatchString(r) && !slices.Contains(needed.wants, requirement(r)) {
			others.wants = append(others.wants, requirement(r))
		}
	}
	return []group{needed, others}
}

// configEntry matches a section's heading, or a key with its value and the lines that go on with it.
var configEntry = regexp.MustCompile(`(?m)^\[(.*)\]|^([\w.-]+)\s*[=:](.*(?:\n[ \t]+.*)*)`)

func inSetupConfig(content string) (groups []group) {
	section := ""
	for _, match := range configEntry.FindAllStringSubmatch(content, -1) {
		switch key := match[2]; {
		case key == "":
			section = match[1]
		case key == "install_requires":
			groups = append(groups, group{wants: inLines(match[3])})
		case key == "tests_require" || section == "options.extras_require":
			groups = append(groups, group{name: key, wants: inLines(match[3])})
		}
	}
	return groups
}

var ownName = regexp.MustCompile(`(?m)(?:^|[(,]|^\s+)name\s*=\s*["']?([\w.-]+)`)

// projectName returns the canonical name of the project in a folder, or "".
func projectName(dir string) string {
	var p pyproject
	_, _ = toml.Decode(text.OfFile(filepath.Join(dir, "pyproject.toml")), &p) // A broken one has no name.
	name := cmp.Or(p.Project.Name, p.Tool.Poetry.Name)
	for _, file := range []string{"setup.cfg", "setup.py"} {
		if match := ownName.FindStringSubmatch(text.OfFile(filepath.Join(dir, file))); match != nil {
			name = cmp.Or(name, match[1])
		}
	}
	return canonical(name)
}
