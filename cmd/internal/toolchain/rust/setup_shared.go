package rust

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// A cargoConfig is one of Cargo's configuration files.
type cargoConfig struct {
	Build struct {
		TargetDir string `toml:"target-dir"`
		BuildDir  string `toml:"build-dir"`
	}
	Source map[string]struct {
		Directory     string
		LocalRegistry string `toml:"local-registry"`
	}
}

// readCargoConfig reads the one in a .cargo folder, and reports whether that is all of it.
func readCargoConfig(dir string) (c cargoConfig, whole bool) {
	content := cmp.Or(text.OfFile(filepath.Join(dir, "config")), text.OfFile(filepath.Join(dir, "config.toml")))
	meta, err := toml.Decode(content, &c)
	return c, err == nil && !meta.IsDefined("include")
}

var cargoInstall = regexp.MustCompile(`^cargo (\+\S+ )?install( |$)`)

// sharedFolders keeps probes out of shared folders for build output. Cargo tells a crate's
// builds apart by modification time alone, so there they would pass for each other.
func sharedFolders(s *toolchain.Survey) []toolchain.SharedFolder {
	if !s.Has("Cargo.toml") && s.Root != "" {
		return nil
	}
	target := toolchain.SharedFolder{What: "Cargo build folder", Variable: "CARGO_TARGET_DIR", Name: "target"}
	build := toolchain.SharedFolder{What: target.What, Variable: "CARGO_BUILD_BUILD_DIR", Name: "target"}
	oldTarget := toolchain.SharedFolder{What: target.What, Variable: "CARGO_BUILD_TARGET_DIR", Name: "target"}
	folders := toolchain.IfSetOutside(target, build, oldTarget)
	for _, dir := range cargoConfigFolders(s) {
		config, whole := readCargoConfig(dir)
		// A relative path starts beside the .cargo folder, and that may be the home folder.
		_, inCheckout := files.NameIn(s.Root, dir)
		leadsOut := func(setting string) bool {
			if rest, ok := strings.CutPrefix(setting, "{workspace-root}/"); ok {
				return !filepath.IsLocal(rest)
			}
			return !whole || setting != "" && (!inCheckout || !filepath.IsLocal(setting) || setting[0] == '{')
		}
		if leadsOut(config.Build.TargetDir) {
			folders = append(folders, target)
		}
		if leadsOut(config.Build.BuildDir) {
			folders = append(folders, build)
		}
	}
	programs := toolchain.SharedFolder{Variable: "CARGO_INSTALL_ROOT", Name: toolchain.OwnDir, Bin: toolchain.OwnDir + "/bin"}
	if s.MayCall(cargoInstall) {
		programs.What = "folder for cargo install"
	}
	if s.Has("Cargo.toml") {
		folders = append(folders, programs)
	}
	return folders
}

// cargoConfigFolders lists all that a command may read: those from each crate up to the
// top of the disk, and Cargo's home.
func cargoConfigFolders(s *toolchain.Survey) []string {
	home, _ := os.UserHomeDir() // Without one, there is no config in it.
	dirs := []string{cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), filepath.Join(home, ".cargo")}
	seen := map[string]bool{}
	for _, name := range s.Tracked {
		if filepath.Base(name) != "Cargo.toml" {
			continue
		}
		for dir := filepath.Dir(s.Path(name)); !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			dirs = append(dirs, filepath.Join(dir, ".cargo"))
		}
	}
	return dirs
}
