// Package rust holds all that we know of Rust and Cargo.
package rust

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// Setup has little to do, as Cargo fetches each commit's crates by itself. But it looks for a
// workspace in all the folders above, and nothing put in between stops it.
var Setup = toolchain.Setup{
	Programs:     shell.Named("cargo", `cargo-\w+`, "rustc", "rustup"),
	Manifests:    []string{"Cargo.toml", "Cargo.lock"},
	Survey:       survey,
	Shared:       sharedFolders,
	Build:        buildFor,
	VersionFiles: []string{"rust-toolchain", "rust-toolchain.toml"},
	Version:      func(*toolchain.Survey) []string { return []string{"rustc", "--version"} },
	Packages:     &packages,
}

var cargoBuilds = regexp.MustCompile(`^cargo (\+\S+ )?(b|build|r|run|t|test|bench|nextest|install)( |$)`)

// buildFor goes by the output's place: target/[<triple>/]<profile>/[examples/]<name>.
func buildFor(s *toolchain.Survey, dir, output string) string {
	if s.Text(path.Join(dir, "Cargo.toml")) == "" || !files.Within(output, "target") || s.WillCall(cargoBuilds) {
		return ""
	}
	words := []string{"cargo", "build"}
	steps := strings.Split(output, "/")[1:]
	if len(steps) > 2 && strings.Count(steps[0], "-") >= 2 {
		words = append(words, "--target", steps[0])
		steps = steps[1:]
	}
	switch {
	case len(steps) == 0 || steps[0] == "debug" || !files.IsFolder(s.Path(path.Join(dir, "target"))):
	case steps[0] == "release":
		words = append(words, "--release")
	case len(steps) > 1:
		words = append(words, "--profile", steps[0])
	default:
		return ""
	}
	if len(steps) > 2 && steps[1] == "examples" {
		words = append(words, "--example", steps[2])
	}
	return text.Quote(words...)
}

func survey(_ context.Context, s *toolchain.Survey) error {
	if !s.Has("Cargo.toml") {
		return nil
	}
	s.StayClearOf("Cargo.toml")
	for _, dir := range s.Folders() {
		s.LendIfUntracked(dir, "Cargo.lock", ".cargo/config.toml", ".cargo/config", "rust-toolchain", "rust-toolchain.toml")
		config, _ := readCargoConfig(s.Path(path.Join(dir, ".cargo")))
		for _, source := range config.Source {
			if folder := source.Directory + source.LocalRegistry; filepath.IsLocal(folder) {
				s.LendIfUntracked(dir, path.Clean(folder))
			}
		}
		if slices.Contains(s.Tracked, path.Join(dir, "Cargo.toml")) {
			s.Parts = append(s.Parts, workspace{dir})
			s.Owned = append(s.Owned, path.Join(dir, "target"))
		}
	}
	return nil
}
