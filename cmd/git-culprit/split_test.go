package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func isV1(word string) bool { return word == "v1" }

func TestSplitRun(t *testing.T) {
	for words, want := range map[string]string{
		"a..b -j4 -- make -j2":      "[--jobs=4] [a..b] [make -j2]",
		"-qvj 010 a.. sh -c x -- y": "[--quiet=true --verbose=true --jobs=010] [a..] [sh -c x -- y]",
		"typo -j4 -- help":          "[--jobs=4] [typo] [help]",
		"v1 git status":             "[] [v1] [git status]",
		"v1 --check unit":           "[--check=unit] [v1] []",
		"git -q test -- x":          "[] [] [git -q test -- x]",
		"../t.sh -- x":              "[] [] [../t.sh -- x]",
		"go test ./...":             "[] [] [go test ./...]",
		"--no-flaky -x -q --copy=,": "[--flaky=false --exec=-q --copy=,] [] []",
	} {
		line, err := split(runCommand(), strings.Fields(words), isV1)
		if got := fmt.Sprint(line.flags, line.args, line.rest); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", words, got, err, want)
		}
	}
}

// FuzzSplit checks that a check's words reach it as they were typed, and that no
// range is read as anything but its two ends.
func FuzzSplit(f *testing.F) {
	f.Add("-qj4 v1..HEAD --copy=a -- make -j2")
	f.Add("--json run .. -x")
	f.Add("")
	f.Fuzz(func(t *testing.T, typed string) {
		_, words := commandName(strings.Split(typed, " "))
		line, err := split(runCommand(), words, isV1)
		if err != nil {
			return
		}
		if len(line.args) > 1 || !slices.Equal(line.rest, words[len(words)-len(line.rest):]) {
			t.Fatalf("%q became %+v", words, line)
		}
		for _, arg := range line.args {
			c := &call{values: map[string][]string{}}
			if c.addEnds("good", arg) == nil && !slices.Contains([]string{c.value("good"), c.value("good") + ".." + c.value("bad"), c.value("good") + ".."}, arg) {
				t.Fatalf("%q became %v", arg, c.values)
			}
		}
	})
}
