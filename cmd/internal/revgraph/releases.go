package revgraph

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/git-culprit/git-culprit/cmd/internal/advice"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// shownTags is how many candidates an error lists.
const shownTags = 10

var (
	// versionInName finds the numbers and what follows them, as in v2.3.0, app@2.3.0-rc1 and curl-8_5_0.
	versionInName = regexp.MustCompile(`(?i)(?:^|[^\d._]|\D[._])(\d+(?:[._]\d+)+)(\D.*)?$|^(?:v|r|release-?)(\d+)$`)
	// typedVersion is how people write one.
	typedVersion = regexp.MustCompile(`(?i)^v?\d+(\.\d+)+[-+.\w]*$`)
	prerelease   = regexp.MustCompile(`(?i)^[-._]?(a|b|rc|alpha|beta|pre|preview|dev|next|canary|nightly|snapshot|m)([-._\d]|$)`)
)

// A release is the version that a tag's name holds.
type release struct {
	// numbers has dots, and no zeros at its end, so that 2.3 is 2.3.0.
	numbers, suffix string
}

func releaseIn(name string) (release, bool) {
	m := versionInName.FindStringSubmatch(name)
	if m == nil {
		return release{}, false
	}
	numbers := strings.ReplaceAll(m[1]+m[3], "_", ".")
	for strings.HasSuffix(numbers, ".0") {
		numbers = strings.TrimSuffix(numbers, ".0")
	}
	return release{numbers: numbers, suffix: strings.ToLower(strings.TrimLeft(m[2], "-._"))}, true
}

// IsVersion reports whether a word looks like the number of a release.
func IsVersion(word string) bool { return typedVersion.MatchString(word) }

// tagOf returns the tag that a version stands for, as a bug report has 2.3.0 where the tag is
// v2.3.0. Its name is "" if none fits.
func tagOf(ctx context.Context, repo *git.Repo, version string) (git.Tag, error) {
	wanted, _ := releaseIn(version)
	tags, err := repo.Tags(ctx, "")
	tags = slices.DeleteFunc(tags, func(tag git.Tag) bool {
		have, ok := releaseIn(tag.Name)
		return !ok || have != wanted
	})
	if len(tags) == 0 {
		return git.Tag{}, err
	}
	if !slices.ContainsFunc(tags, func(tag git.Tag) bool { return tag.Commit != tags[0].Commit }) {
		return tags[0], nil
	}
	var names []string
	for _, tag := range tags[:min(len(tags), shownTags)] {
		names = append(names, tag.Name)
	}
	return git.Tag{}, advice.With(fmt.Errorf("%s fits several tags: %s", version, strings.Join(names, ", ")), "give the one that you mean")
}

// ReleasedIn returns the tag of the first release that has a commit, or "". A release candidate
// counts only as long as no final release has it.
func ReleasedIn(ctx context.Context, repo *git.Repo, commit string) (string, error) {
	tags, err := repo.Tags(ctx, commit)
	candidate := ""
	for _, tag := range tags {
		switch r, ok := releaseIn(tag.Name); {
		case !ok:
		case !prerelease.MatchString(r.suffix):
			return tag.Name, nil
		case candidate == "":
			candidate = tag.Name
		}
	}
	return candidate, err
}
