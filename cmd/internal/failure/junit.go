package failure

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/git-culprit/git-culprit/cmd/internal/text"
)

// maxJUnit is the size of the largest JUnit file that is read.
const maxJUnit = 64 << 20

// CheckGlob returns an error for a glob that cannot name JUnit files.
func CheckGlob(glob string) error {
	switch {
	case glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)):
		return fmt.Errorf("%q is no valid glob", glob)
	case filepath.IsAbs(glob):
		return fmt.Errorf("%s must be relative, as each probe writes its own results in its own worktree", glob)
	}
	return nil
}

// junitFiles returns the files that match the globs, by their paths from dir.
func junitFiles(dir string, globs []string) map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	for _, glob := range globs {
		base, pattern := doublestar.SplitPattern(filepath.ToSlash(glob))
		// A bad pattern matches nothing, which is reported.
		names, _ := doublestar.Glob(os.DirFS(filepath.Join(dir, base)), pattern, doublestar.WithNoFollow())
		for _, name := range names {
			name = filepath.Join(base, name)
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
				files[name] = info
			}
		}
	}
	return files
}

// readJUnit reads the files that were written since before was listed. Its results
// are nil if there are none, and may be partial beside an error.
func (r *Reader) readJUnit(dir string, globs []string, before map[string]fs.FileInfo) (*results, error) {
	files := junitFiles(dir, globs)
	maps.DeleteFunc(files, func(name string, now fs.FileInfo) bool {
		old := before[name]
		return old != nil && old.ModTime().Equal(now.ModTime()) && old.Size() == now.Size()
	})
	if len(files) == 0 {
		return nil, fmt.Errorf("the check wrote no file that matches %s", strings.Join(globs, " or "))
	}
	all := &results{}
	record := all.recorder(junitRunner)
	var problem error
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err := r.readJUnitFile(record, filepath.Join(dir, name), files[name].Size())
		if err != nil && problem == nil {
			problem = fmt.Errorf("read %s: %w", filepath.ToSlash(name), err)
		}
	}
	if record.current == nil && problem != nil {
		return nil, problem
	}
	// The files do not say whether the run stopped at a failure.
	record.endRun(afterList(problem != nil || len(all.failed) > 0 || all.unbuilt))
	return all, problem
}

var (
	declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*encoding=["']([^"']+)`)
	controlReference = regexp.MustCompile(`(?i)&#(0*([0-8]|1[124-9]|2\d|3[01])|x0*([0-8bcef]|1[\da-f]));(\[[\d;]*m)?`)
)

// decodeXML returns a document as UTF-8, without the control characters that XML
// forbids and that tests print all the same.
func decodeXML(data []byte) (string, error) {
	document := text.Decode(data)
	if match := declaredEncoding.FindStringSubmatch(document); match != nil && !utf8.ValidString(document) {
		encoding, err := htmlindex.Get(match[1])
		if err != nil {
			return "", fmt.Errorf("unknown encoding %q", match[1])
		}
		document, err = encoding.NewDecoder().String(document)
		if err != nil {
			return "", err
		}
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' {
			return -1
		}
		return r
	}, withoutEscapes(controlReference.ReplaceAllString(document, ""))), nil
}

type junitCase struct {
	Name      string         `xml:"name,attr"`
	ClassName string         `xml:"classname,attr"`
	File      string         `xml:"file,attr"`
	Line      string         `xml:"line,attr"`
	Status    string         `xml:"status,attr"`
	Failures  []junitFailure `xml:"failure"`
	Errors    []junitFailure `xml:"error"`
	Skipped   *struct{}      `xml:"skipped"`
	Output    string         `xml:"system-out"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (r *Reader) readJUnitFile(record *recorder, path string, size int64) error {
	if size > maxJUnit {
		return fmt.Errorf("it is larger than the limit of %d MiB", maxJUnit>>20)
	}
	data, err := text.ReadFile(path, maxJUnit)
	if err != nil {
		return err
	}
	document, err := decodeXML(data)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(strings.NewReader(document))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var suites []string
	isJUnit := false
	for {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && !isJUnit:
			return errors.New("it has no <testsuite>, so it is no JUnit file")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "testsuite" {
			suites = suites[:len(suites)-1]
		}
		start, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		isJUnit = isJUnit || strings.HasPrefix(start.Name.Local, "testsuite")
		switch start.Name.Local {
		case "testsuite":
			if len(suites) == maxDepth {
				return fmt.Errorf("its suites are nested deeper than the limit of %d", maxDepth)
			}
			suites = append(suites, attribute(start, "name"))
		case "testcase":
			var c junitCase
			if err := decoder.DecodeElement(&c, &start); err != nil {
				return err
			}
			r.noteJUnitCase(record, suites, c)
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (r *Reader) noteJUnitCase(record *recorder, suites []string, c junitCase) {
	name := r.clean(c.Name)
	suite := r.clean(c.ClassName)
	switch suite {
	case name:
		suite = ""
	case "", "test": // The latter is what node --test calls every class.
		suite = r.clean(strings.Join(suites, nested))
	}
	failures := slices.Concat(c.Failures, c.Errors)
	switch {
	case len(failures) > 0 && failures[0].Message == "collection failure":
		record.run()
		record.all.unbuilt = true
	case len(failures) > 0:
		record.failWith(suite, name, r.junitDetails(c, failures[0]))
	case c.Skipped != nil || c.Status == "disabled" || c.Status == "notrun":
		record.note(suite, name, Absent)
	default:
		record.note(suite, name, Passed)
	}
}

func (r *Reader) junitDetails(c junitCase, f junitFailure) *details {
	d := &details{}
	for line := range strings.Lines(cmp.Or(strings.TrimSpace(f.Message), strings.TrimSpace(f.Text), c.Output)) {
		d.addJS(r.clean(strings.TrimRight(line, " \t\r\n")))
	}
	for line := range strings.Lines(f.Text) {
		d.locate(r.clean(line))
	}
	d.locate(r.clean(c.File) + ":" + c.Line)
	return d
}
