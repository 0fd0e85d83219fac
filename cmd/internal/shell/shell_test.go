//go:build unix

package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func lines(root string, calls []Call) (got []string) {
	for _, c := range calls {
		line := strings.TrimPrefix(c.Resolve(root, "."), root+"/") + ": " + c.Line()
		if c.Idle {
			line += " (idle)"
		}
		got = append(got, strings.Replace(line, root+":", ".:", 1))
	}
	return got
}

func TestCallsOfAScript(t *testing.T) {
	t.Setenv("HOME", "/home/dev")
	for script, want := range map[string][]string{
		`A=1 timeout -s KILL 5 ./t.sh x`:         {".: t.sh x"},
		`cd web && get ci; (cd ..; make) && ls`:  {".: cd web", "web: get ci", "web: cd ..", ".: make", "web: ls"},
		`env -u CI B=2 bash -ec 'get it -e .'`:   {".: get it -e ."},
		`env -C web flock -w 5 lock nice -n 5 t`: {"web: t"},
		`bash -euo pipefail -c 'sh -c "t x"'`:    {".: t x"},
		`cat ~/a "$HOME/b c" $OTHER/d`:           {".: cat /home/dev/a /home/dev/b c "},
		`test "$(cd a; t 1)" = 1 || /opt/x/mend`: {".: test  = 1", ".: cd a", "a: t 1", ".: mend"},
		`t="get -q"; $t it; ${T:-other} a\ b`:    {".: :", ".: get -q it", ".: other a b"},
		`if (`:                                   {".: "},
	} {
		if got := lines("/r", InScript(script, ".")); !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", script, got, want)
		}
	}
}

func TestFollowsWrappersScriptsAndMakefiles(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"check":    "\ufeff#!/usr/bin/env bash\r\nmake -j 2 test TOOL=other\r\n",
		"rules.mk": "RUN := $(TOOL) run\n",
		"Makefile": "TOOL ?= tool\ninclude rules.mk\nclean:\n\trm -rf out\ntest: gen\n\t@$(RUN) --in sub \\\n\t\tsuite $$X $(NONE)\n" +
			"gen: ; sh gen\nloop:\n\t$(MAKE) loop\n",
		"gen":   "./inner\n",
		"inner": "#!/usr/bin/env lang\nnot shell\n",
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	r := Reader{Root: root, Wrappers: []Wrapper{{Program: Named("other"), Verb: "run", Chdir: "--in"}}}
	got := lines(root, r.Follow(r.Unwrap(InWords([]string{"./check"}, "."))))
	want := []string{
		".: make -j 2 test TOOL=other", ".: rm -rf out (idle)", ".: other run --in sub suite  ", "sub: suite  ",
		".: sh gen", ".: gen", ".: make loop (idle)", ".: inner", ".: lang",
	}
	if !slices.Equal(got, want) {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func TestReplacedWordsStayText(t *testing.T) {
	replace := func(_, word string) string { return strings.Replace(word, "/old", "/it's $new", 1) }
	got := Replace([]string{"sh", "-c", `P=/old "/old/bin/x" $keep --at=/old && sh -c '/old/y'`, "/old"}, replace)
	calls := InWords(got, ".")
	if len(calls) != 2 || got[3] != "/it's $new" || !strings.Contains(got[2], " $keep ") {
		t.Fatalf("got %q", got)
	}
	words := slices.Concat(calls[0].Before, calls[0].Words, calls[1].Words)
	want := []string{"P=/it's $new", "/it's $new/bin/x", "", "--at=/it's $new", "/it's $new/y"}
	if !slices.Equal(words, want) {
		t.Errorf("got %q, want %q", words, want)
	}
}

func TestEditKeepsWhatWasWritten(t *testing.T) {
	got := Edit(`A=1 run "$DIR"/* 'a b' >log; echo $(run)`, "W", func(words []string) []string {
		if words[0] != "run" {
			return nil
		}
		return append(words, "$(new)")
	})
	if got.Script != `A=1 run "$DIR"/* 'a b' "$W1" >log; echo $(run)` || got.Changed != 1 || !slices.Equal(got.Env, []string{"W1=$(new)"}) {
		t.Errorf("got %+v", got)
	}
}

func FuzzScripts(f *testing.F) {
	f.Add(`A=$(x a) sh -c 'cd a; ~/a' <a | (a=a b) && export B=a ${C:-a}`)
	f.Add("A = $(A)$(A)\nB := $(A) $$\na: $(B)\n\t$(A) ${B}\ninclude Makefile\n")
	f.Fuzz(func(t *testing.T, script string) {
		root := t.TempDir()
		if err := os.WriteFile(filepath.Join(root, "Makefile"), []byte(script), 0o666); err != nil {
			t.Fatal(err)
		}
		for _, c := range (Reader{}).Unwrap(slices.Concat(InScript(script, "."), inMakefile(root, Call{Words: []string{"make"}}))) {
			c.Paths(root)
		}
		if got := ReplaceInScript(script, func(_, word string) string { return word }); got != script {
			t.Errorf("replacing nothing gives %q", got)
		}
		ReplaceInScript(script, func(_, word string) string { return strings.ReplaceAll(word, "a", "b c") })
		Edit(script, "W", func(words []string) []string { return append(words, "a") })
	})
}
