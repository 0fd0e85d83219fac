package project

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/git-culprit/git-culprit/worktree"
)

// Cargo fetches each commit's crates by itself. But it looks for a workspace in all the
// folders above, and nothing put in between stops it.
var rust = ecosystem{
	manifests: []string{"Cargo.toml", "Cargo.lock"},
	programs:  regexp.MustCompile(`^(cargo|cargo-\w+|rustc|rustup)$`),
	build:     rustBuild,
	survey:    surveyRust,
}

func rustBuild(dir, output string) string {
	switch {
	case !exists(filepath.Join(dir, "Cargo.toml")) || !within(output, "target"):
		return ""
	case within(output, "target/release"):
		return "cargo build --release"
	}
	return "cargo build"
}

// sharedTarget matches the setting that gives all projects one folder for build output.
var sharedTarget = regexp.MustCompile(`(?m)^\s*(build\.)?target-dir\s*=\s*["']([/\\]|\w:)`)

// localSource matches the setting that takes crates from a folder, as `cargo vendor` prints it.
var localSource = regexp.MustCompile(`(?m)^\s*(?:directory|local-registry)\s*=\s*["']([^"']+)["']`)

func surveyRust(_ context.Context, s *survey) error {
	if !slices.ContainsFunc(s.tracked, func(name string) bool { return path.Base(name) == "Cargo.toml" }) {
		return nil
	}
	s.stayClearOf("Cargo.toml")
	home, _ := os.UserHomeDir() // Without one, there is no config in it.
	config := readText(filepath.Join(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "config.toml"))
	for _, dir := range s.upward() {
		s.lendIfUntracked(dir, "Cargo.lock", ".cargo/config.toml", ".cargo/config", "rust-toolchain", "rust-toolchain.toml")
		own := readText(s.path(path.Join(dir, ".cargo/config.toml"))) + "\n" + readText(s.path(path.Join(dir, ".cargo/config")))
		for _, source := range localSource.FindAllStringSubmatch(own, -1) {
			if filepath.IsLocal(source[1]) {
				s.lendIfUntracked(dir, path.Clean(source[1]))
			}
		}
		config += "\n" + own
	}
	fromEnv := cmp.Or(os.Getenv("CARGO_TARGET_DIR"), os.Getenv("CARGO_BUILD_TARGET_DIR"))
	if filepath.IsAbs(fromEnv) || sharedTarget.MatchString(config) {
		s.plan.parts = append(s.plan.parts, ownTarget{})
		s.note("Cargo builds each probe in a target folder of its own, not in yours (--no-setup).")
	}
	return nil
}

// ownTarget keeps probes out of a shared target folder. Cargo tells a crate's builds
// apart by modification time alone, so there they would pass for each other.
type ownTarget struct{}

func (ownTarget) provide(context.Context, *probe) error { return nil }

func (ownTarget) adapt(site worktree.Site, c *worktree.Command) {
	c.Env = append(c.Env, "CARGO_TARGET_DIR="+filepath.Join(site.Seen, "target"))
}
