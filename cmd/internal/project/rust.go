package project

import (
	"context"
	"path"
	"path/filepath"
	"regexp"

	"github.com/git-culprit/git-culprit/worktree/files"
)

// Cargo fetches each commit's crates by itself. But it looks for a workspace in all the
// folders above, and nothing put in between stops it.
var rust = ecosystem{
	manifests: []string{"Cargo.toml", "Cargo.lock"},
	programs:  regexp.MustCompile(`^(cargo|cargo-\w+|rustc|rustup)$`),
	build:     rustBuild,
	shared:    rustShared,
	survey:    surveyRust,
}

func rustBuild(dir, output string) string {
	switch {
	case !files.Exists(filepath.Join(dir, "Cargo.toml")) || !files.Within(output, "target"):
		return ""
	case files.Within(output, "target/release"):
		return "cargo build --release"
	}
	return "cargo build"
}

func surveyRust(_ context.Context, s *survey) error {
	if !s.has("Cargo.toml") {
		return nil
	}
	s.stayClearOf("Cargo.toml")
	for _, dir := range s.upward() {
		s.lendIfUntracked(dir, "Cargo.lock", ".cargo/config.toml", ".cargo/config", "rust-toolchain", "rust-toolchain.toml")
		config, _ := readCargoConfig(s.path(path.Join(dir, ".cargo")))
		for _, source := range config.Source {
			if folder := source.Directory + source.LocalRegistry; filepath.IsLocal(folder) {
				s.lendIfUntracked(dir, path.Clean(folder))
			}
		}
	}
	return nil
}
