package testlog

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// ErrNoJUnit is returned for a document in another format.
var ErrNoJUnit = errors.New("it has no <testsuite>, so it is no JUnit file")

// A Case is one test in a JUnit file.
type Case struct {
	// Suites holds the names of the elements around it, outermost first.
	Suites []string `xml:"-"`

	Name      string    `xml:"name,attr"`
	ClassName string    `xml:"classname,attr"`
	File      string    `xml:"file,attr"`
	Line      string    `xml:"line,attr"`
	State     string    `xml:"status,attr"`
	Failures  []Failure `xml:"failure"`
	Errors    []Failure `xml:"error"`
	Skipped   *struct{} `xml:"skipped"`
	Output    Text      `xml:"system-out"`
	ErrOutput Text      `xml:"system-err"`
}

// A Failure is what a JUnit file says of a failing test.
type Failure struct {
	Message Text `xml:"message,attr"`
	Trace   Text `xml:",chardata"`
}

// Text is what a test or a runner printed, as a JUnit file holds it.
type Text string

// Lines yields its lines, each after clean has had it.
func (t Text) Lines(clean func(string) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(strings.TrimSpace(string(t))) {
			line = strings.ReplaceAll(line, escapeStandIn, "\x1b")
			if !yield(strings.TrimRight(clean(line), " \t\r\n")) {
				return
			}
		}
	}
}

// Failure returns the first of a failing test's failures and errors.
func (c *Case) Failure() Failure { return append(slices.Concat(c.Failures, c.Errors), Failure{})[0] }

// Status is what became of the test.
func (c *Case) Status() Status {
	switch {
	case len(c.Failures)+len(c.Errors) > 0:
		return Failed
	case c.Skipped != nil || c.State == "disabled" || c.State == "notrun":
		return Absent
	}
	return Passed
}

// ReadJUnit gives each test of a JUnit file to visit. It takes a file of any size in bounded
// memory, and what came before an error has been visited.
func ReadJUnit(file io.Reader, visit func(*Case) error) error {
	document, err := readableXML(file)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(document)
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var suites []string
	isJUnit := false
	for {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && !isJUnit:
			return ErrNoJUnit
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if end, ok := token.(xml.EndElement); ok && isSuite(end.Name) {
			suites = suites[:len(suites)-1]
		}
		start, ok := token.(xml.StartElement)
		switch {
		case !ok:
		case isSuite(start.Name) && len(suites) == MaxDepth:
			return fmt.Errorf("its suites are nested deeper than the limit of %d", MaxDepth)
		case isSuite(start.Name):
			isJUnit = true
			suites = append(suites, attribute(start, "name"))
		case !isJUnit:
			return ErrNoJUnit
		case start.Name.Local == "testcase":
			c := &Case{Suites: suites}
			if err := decoder.DecodeElement(c, &start); err != nil {
				return err
			}
			if err := visit(c); err != nil {
				return err
			}
		}
	}
}

func isSuite(name xml.Name) bool { return name.Local == "testsuite" || name.Local == "testsuites" }

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
