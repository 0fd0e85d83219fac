package testlog

import (
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestHugeTextsAreCutShort(t *testing.T) {
	flood := func(text string) io.Reader { return strings.NewReader(strings.Repeat(text, maxText)) }
	document := io.MultiReader(
		strings.NewReader(`<!-- it's > here --><testsuite><testcase name="a"><failure message="`), flood("é&lt;"),
		strings.NewReader(`"/><system-out><![CDATA[`), flood("<a>]"), strings.NewReader(`]]></system-out><system-err>`), flood("&#27;x"),
		strings.NewReader(`</system-err></testcase><testcase name="b > 'c'"/></testsuite>`))
	var got []string
	err := ReadJUnit(document, func(c *Case) error {
		if size := max(len(c.Failure().Message), len(c.Output), len(c.ErrOutput)); size > maxText+10 {
			t.Errorf("%d bytes of one text are kept", size)
		}
		got = append(got, c.Name+" "+string(c.Status()))
		return nil
	})
	if want := []string{"a failed", "b > 'c' passed"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func FuzzReadJUnit(f *testing.F) {
	f.Add(`<?xml version="1.0" encoding="latin1"?><testsuite><testcase name="a"><error><![CDATA[&#1;]]></error></testcase></testsuite>`)
	f.Fuzz(func(t *testing.T, document string) {
		_ = ReadJUnit(strings.NewReader(document), func(c *Case) error { // Any error will do, but no panic.
			if !utf8.ValidString(c.Name) {
				t.Errorf("%q is no text", c.Name)
			}
			return nil
		})
	})
}
