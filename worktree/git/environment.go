package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Git lists these among the variables that belong to one repository. They name no
// checkout, so they reach our calls and the check, as they do under `git bisect run`.
var (
	// settingVariables hold `git -c`, and the mirrors and credentials of CI jobs.
	settingVariables = []string{"GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"}
	// historyVariables change which parents a commit has.
	historyVariables = []string{"GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE", graftVariable}
)

const graftVariable = "GIT_GRAFT_FILE"

// detachedEnviron returns our environment without what ties git to one checkout.
func detachedEnviron(ctx context.Context, git runner) ([]string, error) {
	local, err := git.split(ctx, "\n", "rev-parse", "--local-env-vars")
	if err != nil {
		return nil, err
	}
	local = slices.DeleteFunc(local, func(name string) bool {
		return slices.Contains(settingVariables, name) || slices.Contains(historyVariables, name)
	})
	env := without(os.Environ(), local...)
	env = without(env, "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
	return env, nil
}

// anchorGrafts makes the name of a graft file mean the same in every folder.
func (r *Repo) anchorGrafts() {
	if name := os.Getenv(graftVariable); name != "" && !filepath.IsAbs(name) {
		entry := graftVariable + "=" + filepath.Join(r.git.dir, name)
		r.userEnv = append(without(r.userEnv, graftVariable), entry)
		r.git = r.git.withEnv(entry)
	}
}

func without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// getenv returns a variable as git gets it.
func (r runner) getenv(name string) (value string, isSet bool) {
	for _, entry := range slices.Backward(r.env) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value, true
		}
	}
	return "", false
}

// A version is git's, as 100*major + minor.
type version int

const (
	// oldestVersion added `worktree add --reason`, by which probe worktrees are told
	// from the user's.
	oldestVersion version = 233
	// configHooksVersion added hooks in the configuration.
	configHooksVersion version = 254
)

func readVersion(ctx context.Context, git runner) (version, error) {
	text, err := git.text(ctx, "version")
	if err != nil {
		return 0, err
	}
	var major, minor version
	if _, err := fmt.Sscanf(text, "git version %d.%d", &major, &minor); err != nil {
		return 0, fmt.Errorf("read git's version from %q: %w", text, err)
	}
	v := 100*major + minor
	if v < oldestVersion {
		return 0, fmt.Errorf("%s is too old: %d.%d or newer is needed", text, oldestVersion/100, oldestVersion%100)
	}
	return v, nil
}

// muteHooks turns the hooks in the configuration off, each by its name. The first git
// that has them cannot turn off a whole event, as the safeguards do.
func (r runner) muteHooks(ctx context.Context) (runner, error) {
	if r.version < configHooksVersion {
		return r, nil
	}
	entries, err := readConfig(ctx, r, "hook")
	for _, e := range entries {
		if hook, ok := strings.CutSuffix(e.Key, ".event"); ok {
			// Unlike -c, this takes a name with = in it.
			r.muted = append(slices.Clip(r.muted), "--config-env="+hook+".enabled="+falseVariable)
		}
	}
	return r, err
}

// falseVariable is "false" in each of our calls.
const falseVariable = "CULPRIT_FALSE"
