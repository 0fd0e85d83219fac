package jvm

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// ownRepository is where a probe has its own of Maven's local repository.
const ownRepository = toolchain.OwnDir + "/m2"

var mavenInstalls = regexp.MustCompile(`^mvn[wd]? (\S+ )*(install|deploy)( |$)`)

// A repository keeps `mvn install` from replacing the user's artifacts with an old commit's. A
// probe gets a folder of links to all that theirs has, but to the project's own artifacts.
type repository struct {
	users string
	// own holds the folders of those, such as org/example/app.
	own []string
}

func survey(_ context.Context, s *toolchain.Survey) error {
	if s.Root == "" || !s.MayCall(mavenInstalls) {
		return nil
	}
	home, _ := os.UserHomeDir() // Without one, there is nothing of the user's to link to.
	var settings struct {
		LocalRepository string `xml:"localRepository"`
	}
	_ = xml.Unmarshal([]byte(text.OfFile(filepath.Join(home, ".m2", "settings.xml"))), &settings) // There may be none.
	r := repository{users: cmp.Or(strings.ReplaceAll(settings.LocalRepository, "${user.home}", home), filepath.Join(home, ".m2", "repository"))}
	for _, name := range s.Tracked {
		var pom struct {
			Group       string `xml:"groupId"`
			ParentGroup string `xml:"parent>groupId"`
			Artifact    string `xml:"artifactId"`
		}
		// The declaration may name an encoding, and the text is decoded already.
		_, content, _ := strings.Cut(s.Text(name), "<project")
		if path.Base(name) == "pom.xml" && xml.Unmarshal([]byte("<project"+content), &pom) == nil {
			r.own = append(r.own, path.Join(strings.ReplaceAll(cmp.Or(pom.Group, pom.ParentGroup), ".", "/"), pom.Artifact))
		}
	}
	s.Parts = append(s.Parts, r)
	s.Note("Probes get their own folder for mvn install, so that yours stays as it is.")
	return nil
}

func (r repository) Provide(ctx context.Context, p toolchain.Probe) error {
	if free, err := p.Vacate(ctx, ownRepository); !free || err != nil {
		return err
	}
	return r.link(filepath.Join(p.Site().Dir, ownRepository), ".")
}

// link makes the folder dir of the probe's repository, which is at top.
func (r repository) link(top, dir string) error {
	err := os.MkdirAll(filepath.Join(top, dir), 0o777)
	entries, _ := os.ReadDir(filepath.Join(r.users, dir)) // The user may have none.
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case slices.Contains(r.own, name) || !entry.IsDir():
		case slices.ContainsFunc(r.own, func(own string) bool { return files.Within(own, name) }):
			err = errors.Join(err, r.link(top, name))
		default:
			err = errors.Join(err, os.Symlink(filepath.Join(r.users, name), filepath.Join(top, name)))
		}
	}
	return err
}

// Adapt uses a variable, which also reaches a call in a script. Maven splits that at spaces, so a
// probe with one in its path installs nothing.
func (repository) Adapt(site worktree.Site, c *worktree.Command) {
	option := "-Dmaven.repo.local=" + filepath.Join(site.Seen, ownRepository)
	if strings.ContainsAny(option, " \t") {
		option = "-Dmaven.install.skip=true"
	}
	c.Env = append(c.Env, "MAVEN_OPTS="+strings.TrimSpace(toolchain.Getenv(c.Env, "MAVEN_OPTS")+" "+option))
}
