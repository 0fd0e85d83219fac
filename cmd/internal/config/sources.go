package config

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const timeoutVariable = "CULPRIT_CHECK_TIMEOUT_SECONDS"

// Sources is all the configuration there is, flags aside.
type Sources struct {
	// Warnings name what was ignored, and why.
	Warnings []string
	// Refused holds what the repository asked for and did not get.
	Refused []Assignment

	at        Place
	commonDir string
	layers    []Layer          // strongest first
	checks    map[string]Layer // by name in lower case
}

// Load reads the environment, git config and the TOML files. Paths in them start
// at the top of the checkout.
func Load(ctx context.Context, repo *git.Repo, at Place) (*Sources, error) {
	at.Prefix = ""
	s := &Sources{at: at, commonDir: repo.CommonDir, checks: map[string]Layer{}}
	if v := os.Getenv(timeoutVariable); v != "" {
		if a, err := Assign(Find("timeout"), []string{v}, at, timeoutVariable); err != nil {
			s.Warnings = append(s.Warnings, err.Error()+"; it is ignored")
		} else {
			s.layers = append(s.layers, Layer{a})
		}
	}
	entries, err := repo.Config(ctx, "culprit")
	if err == nil {
		err = s.addGitConfig(entries)
	}
	if err == nil && !at.Bare {
		err = s.addTOML(filepath.Join(at.Root, ".culprit.toml"), true)
	}
	for _, dir := range userConfigDirs() {
		if err == nil {
			err = s.addTOML(filepath.Join(dir, "git-culprit", "config.toml"), false)
		}
	}
	var defaults Layer
	for _, o := range Options {
		if o.Default != "" {
			defaults = append(defaults, Assignment{Option: o, Values: []string{o.Default}, Source: "default"})
		}
	}
	s.layers = append(s.layers, defaults)
	return s, err
}

// userConfigDirs has ~/.config on macOS too, where git's own users expect it.
func userConfigDirs() []string {
	var dirs []string
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		dirs = append(dirs, dir)
	} else if home, err := os.UserHomeDir(); err == nil && runtime.GOOS == "darwin" {
		dirs = append(dirs, filepath.Join(home, ".config"))
	}
	if dir, err := os.UserConfigDir(); err == nil {
		dirs = append(dirs, dir)
	}
	return slices.Compact(dirs)
}

// sections holds one source's layers by the name of their check, or by "".
type sections map[string]Layer

func (s *Sources) add(found sections) {
	s.layers = append(s.layers, found[""])
	for name, layer := range found {
		if name != "" {
			s.checks[name] = s.checks[name].over(layer)
		}
	}
}

func (s *Sources) addGitConfig(entries []git.ConfigEntry) error {
	found := sections{}
	for _, e := range entries {
		dot := strings.LastIndexByte(e.Key, '.')
		check := strings.ToLower(strings.TrimPrefix(e.Key[len("culprit"):dot], "."))
		o, err := findKey(e.Key[dot+1:], e.Key[:dot+1], (*Option).gitKey, check)
		if err != nil {
			return fmt.Errorf("%s: %w", e.Origin, err)
		}
		values := []string{e.Value}
		if earlier, ok := found[check].Get(o.Name); ok && o.Kind == List && e.Value != "" {
			values = append(earlier.Values, e.Value)
		}
		a, err := Assign(o, values, s.at, e.Origin+": "+e.Key[:dot+1]+o.gitKey())
		if err != nil {
			return err
		}
		found[check] = Layer{a}.over(found[check])
	}
	s.add(found)
	return nil
}

// findKey returns the option for a key in the section of a check, or in none. Its
// error spells keys with the given prefix and function.
func findKey(key, prefix string, spell func(*Option) string, check string) (*Option, error) {
	o := Find(key)
	switch {
	case o == nil:
		var keys []string
		for _, o := range Options {
			keys = append(keys, spell(o))
		}
		return nil, advice.With(fmt.Errorf("unknown key %q", prefix+key), fmt.Sprintf("did you mean %q?", prefix+text.Nearest(key, keys)))
	case o.Name == "check" && check != "":
		return nil, advice.With(fmt.Errorf("key %q: a check cannot name another", prefix+key), "to set the default check, put the key before the first [table]")
	}
	return o, nil
}
