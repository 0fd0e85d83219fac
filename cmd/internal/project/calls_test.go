//go:build unix

package project

import (
	"slices"
	"strings"
	"testing"
)

func TestCallsOfAScript(t *testing.T) {
	t.Setenv("HOME", "/home/dev")
	for script, want := range map[string][]string{
		`A=1 timeout 5 ./t.sh x`:                 {".: t.sh x"},
		`cd web && npm ci; (cd ..; make) && ls`:  {".: cd web", "web: npm ci", "web: cd ..", ".: make", "web: ls"},
		`env B=2 bash -ec 'pip install -e .'`:    {".: pip install -e ."},
		`cat ~/a "$HOME/b c" $OTHER/d`:           {".: cat /home/dev/a /home/dev/b c "},
		`test "$(node -p 1)" = 1 || /opt/x/mend`: {".: test  = 1", ".: node -p 1", ".: mend"},
	} {
		var got []string
		for _, c := range scriptCalls(script, ".") {
			got = append(got, c.dir+": "+c.line())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", script, got, want)
		}
	}
}

func TestWhichCallsInstall(t *testing.T) {
	for line, want := range map[string]bool{
		"npm ci": true, "npm --prefix web install": true, "yarn": true, "yarn --frozen-lockfile": true, "pnpm i": true,
		"pip3 install -e .": true, "python -m pip -q install x": true, "uv sync": true, "python setup.py develop": true,
		"npm test": false, "yarn jest": false, "make install": false, "pytest -k install": false, "go install": false,
	} {
		if got := nodeInstaller.MatchString(line) || pythonInstaller.MatchString(line); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestReplacedWordsStayText(t *testing.T) {
	replace := func(_, word string) string { return strings.Replace(word, "/old", "/it's $new", 1) }
	got := replaceWords([]string{"sh", "-c", `P=/old "/old/bin/x" $keep --at=/old && sh -c '/old/y'`, "/old"}, replace)
	calls := wordCalls(got, ".")
	if len(calls) != 2 || got[3] != "/it's $new" || !strings.Contains(got[2], " $keep ") {
		t.Fatalf("got %q", got)
	}
	words := slices.Concat(calls[0].before, calls[0].words, calls[1].words)
	want := []string{"P=/it's $new", "/it's $new/bin/x", "", "--at=/it's $new", "/it's $new/y"}
	if !slices.Equal(words, want) {
		t.Errorf("got %q, want %q", words, want)
	}
}

func FuzzScripts(f *testing.F) {
	f.Add(`A=$(x a) sh -c 'cd a; ~/a' <a | (a=a b) && export B=a`)
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range scriptCalls(script, ".") {
			c.paths("/root")
			c.file("/root")
		}
		if got := replaceInScript(script, func(_, word string) string { return word }); got != script {
			t.Errorf("replacing nothing gives %q", got)
		}
		replaceInScript(script, func(_, word string) string { return strings.ReplaceAll(word, "a", "b c") })
	})
}
