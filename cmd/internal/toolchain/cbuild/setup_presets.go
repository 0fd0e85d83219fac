package cbuild

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// maxPresetDepth bounds how far includes and inheritance are followed.
const maxPresetDepth = 10

// presets are those of CMakePresets.json and CMakeUserPresets.json.
type presets struct {
	Include                                                      []string
	ConfigurePresets, BuildPresets, TestPresets, WorkflowPresets []preset
}

type preset struct {
	Name, ConfigurePreset, BinaryDir string
	Inherits                         parents
	Steps                            []struct{ Name string }
}

// parents are written as one name or as a list.
type parents []string

func (p *parents) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*p = parents{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(p))
}

func (all *presets) read(file string, depth int) {
	var own presets
	if depth > maxPresetDepth || json.Unmarshal([]byte(text.OfFile(file)), &own) != nil {
		return
	}
	all.ConfigurePresets = append(all.ConfigurePresets, own.ConfigurePresets...)
	all.BuildPresets = append(all.BuildPresets, own.BuildPresets...)
	all.TestPresets = append(all.TestPresets, own.TestPresets...)
	all.WorkflowPresets = append(all.WorkflowPresets, own.WorkflowPresets...)
	for _, name := range own.Include {
		all.read(shell.Call{Dir: filepath.Dir(file)}.Resolve("", name), depth+1)
	}
}

// inherited returns a field of the preset with that name, or else of the first parent that has it.
func inherited(among []preset, name string, field func(preset) string, depth int) string {
	i := slices.IndexFunc(among, func(p preset) bool { return p.Name == name })
	if i < 0 || depth > maxPresetDepth {
		return ""
	}
	value := field(among[i])
	for _, parent := range among[i].Inherits {
		if value == "" {
			value = inherited(among, parent, field, depth+1)
		}
	}
	return value
}

var presetMacro = regexp.MustCompile(`\$(p?env)?\{(\w+)\}`)

// presetFolder returns the build folder of the preset that a call names, or "".
func presetFolder(root string, c shell.Call) string {
	name, named := c.Option("--preset")
	if !named || !buildTools.MatchString(c.Name()) {
		return ""
	}
	sourceOption, _ := c.Option("-S")
	source := c.Resolve(root, sourceOption)
	var all presets
	all.read(filepath.Join(source, "CMakeUserPresets.json"), 0)
	all.read(filepath.Join(source, "CMakePresets.json"), 0)

	configures := func(p preset) string {
		if len(p.Steps) > 0 {
			return p.Steps[0].Name
		}
		return p.ConfigurePreset
	}
	switch {
	case c.Name() == "ctest":
		name = inherited(all.TestPresets, name, configures, 0)
	case slices.Contains(c.Words, "--build"):
		name = inherited(all.BuildPresets, name, configures, 0)
	case slices.Contains(c.Words, "--workflow"):
		name = inherited(all.WorkflowPresets, name, configures, 0)
	}
	values := map[string]string{
		"sourceDir": source, "sourceParentDir": filepath.Dir(source), "sourceDirName": filepath.Base(source), "presetName": name,
		"hostSystemName": strings.ToUpper(runtime.GOOS[:1]) + runtime.GOOS[1:],
	}
	folder := inherited(all.ConfigurePresets, name, func(p preset) string { return p.BinaryDir }, 0)
	if folder == "" {
		return ""
	}
	return shell.Call{Dir: source}.Resolve("", presetMacro.ReplaceAllStringFunc(folder, func(macro string) string {
		match := presetMacro.FindStringSubmatch(macro)
		if match[1] != "" {
			return os.Getenv(match[2])
		}
		return values[match[2]]
	}))
}
