package suspects

import (
	"path"
	"regexp"
	"strings"
)

// A fileKind says how likely a change to a file is to break a test.
type fileKind int

const (
	sourceFile fileKind = iota
	testFile
	proseFile
	fileKinds
)

var (
	testPath = regexp.MustCompile(
		`(^|/)_*(t|tests?|testing|testdata|specs?)_*/|(^|/)test_[^/]*$|([._-](test|spec)|Tests?)\.\w+$`)
	prosePath = regexp.MustCompile(
		`(?i)(^|/)(docs?|documentation|changelog|\.github)/|\.(md|rst|adoc|pot?)$|` +
			`(^|/)(readme|news|changes|changelog|authors|license|\.mailmap)(\.txt)?$`)
)

func kindOf(file string) fileKind {
	switch {
	case prosePath.MatchString(file):
		return proseFile
	case testPath.MatchString(file):
		return testFile
	}
	return sourceFile
}

// fileName matches what may be a file's name or path in a message or a stack trace.
var fileName = regexp.MustCompile(`[\pL\pN_@+./\\-]*[\pL\pN_]\.[A-Za-z]\w*`)

// absoluteFolder matches the folders of an absolute path, after the character before it.
var absoluteFolder = regexp.MustCompile(`(^|[\s"'(=]|file://)(?:[A-Za-z]:)?(?:[/\\][^\s/\\"':]+)+[/\\]`)

// withoutPlaces cuts absolute paths down to their last part. The rest tells where the
// probe ran or where a library is installed, and nothing about the failure.
func withoutPlaces(text string) string { return absoluteFolder.ReplaceAllString(text, "$1") }

// mentions holds the paths in a failure's lines, by their last part.
type mentions map[string][]string

func findMentions(text string) mentions {
	found := mentions{}
	for _, name := range fileName.FindAllString(text, -1) {
		name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
		for strings.HasPrefix(name, "../") {
			name = name[len("../"):]
		}
		found[path.Base(name)] = append(found[path.Base(name)], name)
	}
	return found
}

// has reports whether a file of the repository is mentioned. Tools print a path in
// full or from some folder on, so either may be the end of the other.
func (m mentions) has(file string) bool {
	for _, name := range m[path.Base(file)] {
		if strings.HasSuffix("/"+name, "/"+file) || strings.HasSuffix(file, "/"+name) {
			return true
		}
	}
	return false
}
