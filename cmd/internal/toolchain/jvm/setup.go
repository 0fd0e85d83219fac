// Package jvm holds all that we know of Maven, Gradle and their like.
package jvm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/shell"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// Setup has little to do, as these tools fetch each commit's dependencies by themselves.
var Setup = toolchain.Setup{
	Programs:  shell.Named("java", "javac", "mvnw?", "mvnd", "gradlew?", "sbt", "bazel(isk)?"),
	Daemons:   shell.Named("gradlew?", "mvnd", "sbtn", "bazel(isk)?"),
	Manifests: []string{"pom.xml", "*.gradle", "*.gradle.kts", "gradle.lockfile", "MODULE.bazel.lock"},
	Caches:    []string{".gradle", "bazel-*"},
	Compiled:  []string{"*.jar"},
	Survey:    survey,
	Guarded:   mavenInstalls,
	Build:     buildFor,
}

var buildTools = regexp.MustCompile(`^(mvn[wd]?|gradlew?|javac|sbt)( |$)`)

func buildFor(s *toolchain.Survey, dir, output string) string {
	has := func(name string) bool { return files.Exists(s.Path(path.Join(dir, name))) }
	tool := func(name string) string {
		if has(name + "w") {
			return "./" + name + "w"
		}
		return name
	}
	folders := strings.Split(output, "/")
	switch {
	case s.WillCall(buildTools):
	case has("pom.xml") && slices.Contains(folders, "target") && path.Ext(output) == ".jar":
		return tool("mvn") + " -q -DskipTests package"
	case has("pom.xml") && slices.Contains(folders, "target"):
		return tool("mvn") + " -q test-compile"
	case (has("build.gradle") || has("build.gradle.kts")) && slices.Contains(folders, "build"):
		return tool("gradle") + " -q --no-daemon assemble"
	}
	return ""
}
