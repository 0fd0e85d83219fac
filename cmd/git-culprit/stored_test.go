package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/result"
	"github.com/git-culprit/git-culprit/state"
)

// TestStoredSessionsOpen keeps the promise that every release opens the sessions of
// those before it. Each folder in testdata/sessions is a .git/culprit as a release
// left it, in the history of lineOf(64) with SHA-1. A script of the same name adds to
// that history. They must never be edited.
func TestStoredSessionsOpen(t *testing.T) {
	// Each kind's status as it is stored, and what running it on gives.
	want := map[string]string{
		"v1-open": "open c41", "v1-found": "found c41", "v1-explained": "found c41", "v1-fix": "found c41",
		"v1-stale": "found c41", "v1-carried": "open c41", "v1-by-hand": "open c41", "v1-flaky": "found c41",
		"v1-metric": "found c41", "v1-ambiguous": "ambiguous ambiguous", "v1-failed": "failed good-is-bad",

		"v2-several": "found c41", "v2-suspect": "open c41", "v2-setup": "open c41", "v2-output": "found c41",
		"v2-adjusted": "found c41", "v2-explained": "found c41", "v2-carried": "open c41",
		"v2-uncommitted": "failed bad-is-good", "v2-rebased": "open c41", "v2-repaired": "found c41",
		"v2-narrowed": "found c41", "v2-added": "found c41", "v2-submodule": "found move lib", "v2-options": "open c41",

		"v3-likely": "open c41", "v3-fixed": "found bug", "v3-submodule": "found move lib",
		"v3-drift": "failed good-is-bad dep 2", "v3-bump": "found bump dep 2", "v3-clock": "failed good-is-bad 2024-02-29",
		"v3-order": "failed good-is-bad TestUnit TestImport", "v3-trimmed": "found bug", "v3-part": "found option",
		"v3-changed": "failed bad-is-good c41",
	}
	for kind, want := range want {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			u := storedHistory(t, kind)
			repo := u.repo
			must(t, os.CopyFS(filepath.Join(repo, ".git", "culprit"), os.DirFS(filepath.Join("testdata", "sessions", kind))))

			store := state.NewStore(filepath.Join(repo, ".git"))
			ids, err := store.IDs("")
			must(t, err)
			s, err := store.Load(ids[0])
			must(t, err)
			stored, err := os.ReadFile(filepath.Join(repo, ".git", "culprit", "sessions", s.ID+".json"))
			must(t, err)
			loaded, err := json.Marshal(s)
			must(t, err)
			var before, after any
			must(t, json.Unmarshal(stored, &before))
			must(t, json.Unmarshal(loaded, &after))
			for _, lost := range lostFields("", before, after) {
				t.Errorf("it opens without its %s", lost)
			}

			call := func(args ...string) (r result.Result) {
				out, _ := u.command("git-culprit", append(args, "--json", "--session", s.ID)...).Output()
				if must(t, json.Unmarshal(out, &r)); len(r.Probes) < len(s.Probes) {
					t.Fatalf("%s has %d of %d probes: %s", args[0], len(r.Probes), len(s.Probes), out)
				}
				return r
			}
			run := []string{"run"}
			if !s.Settings.HasCheck() {
				run = append(run, "-x", "test $(cat n) -lt 41")
			}
			status, end := call("status"), call(run...)
			got := []string{string(status.Status), string(end.Status)}
			if end.Culprit != nil {
				got[1] = end.Culprit.Subject
			} else if end.Reason != "" {
				got[1] = end.Reason
			}
			// The first release never ran the bad end, so its sessions have that and a pass to make up for.
			if status.Explanation != nil && kind != "v1-explained" && len(end.Probes) != len(status.Probes) {
				t.Errorf("its explanation took more runs: %+v", end.Probes[len(status.Probes):])
			}
			if end.OutputChanged != nil {
				got = append(got, end.OutputChanged.Subject)
			}
			for _, cause := range end.Causes {
				got = append(got, strings.Fields(cause.Name+" "+cause.Bad+" "+cause.Since+" "+cause.Test)...)
				got = append(got, cause.After...)
			}
			wasExplained := strings.HasSuffix(kind, "-explained") || strings.HasSuffix(kind, "-submodule") || kind == "v3-fixed" || kind == "v3-bump"
			if strings.Join(got, " ") != want || wasExplained != (status.Explanation != nil) {
				t.Errorf("got %v and the explanation %v, want %s", got, status.Explanation, want)
			}
		})
	}
}

// migrated lists the fields that the current format says in another way.
var migrated = []string{
	".version", ".rules", ".snapshot", ".left_out", ".probes[].variant", ".standing.variant",
	".explanation", ".probes[].hunks", ".probes[].revert", ".probes[].inside", ".probes[].purpose", ".probes[].outside",
}

// lostFields lists the paths at which a stored JSON value has something that a loaded one lacks.
func lostFields(path string, stored, loaded any) (lost []string) {
	if slices.Contains(migrated, path) {
		return nil
	}
	switch stored := stored.(type) {
	case map[string]any:
		fields, _ := loaded.(map[string]any)
		for name, field := range stored {
			lost = append(lost, lostFields(path+"."+name, field, fields[name])...)
		}
	case []any:
		items, _ := loaded.([]any)
		if len(items) != len(stored) {
			return []string{path}
		}
		for i, item := range stored {
			lost = append(lost, lostFields(path+"[]", item, items[i])...)
		}
	default:
		if stored != loaded {
			return []string{path}
		}
	}
	return lost
}

// storedHistory makes the repository that a stored session was made in, hash for hash.
func storedHistory(t *testing.T, kind string) user {
	t.Helper()
	u := newUser(t, lineOf(64))
	u.env = append(u.env, "GIT_AUTHOR_DATE=1700000000 +0000", "GIT_COMMITTER_DATE=1700000000 +0000")
	if script, err := os.ReadFile(filepath.Join("testdata", "sessions", kind+".sh")); err == nil {
		u.shell(string(script))
	}
	return u
}
