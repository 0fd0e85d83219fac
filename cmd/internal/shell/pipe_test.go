package shell

import "testing"

func TestUnpiped(t *testing.T) {
	for script, want := range map[string]string{
		"make test 2>&1 | tail -30":              "make test 2>&1",
		"cd app && pytest |& tee log | head # x": "cd app && pytest # x",
		"ls | head -1; make check | cat >log":    "ls | head -1; make check",
		"run | grep FAIL | head":                 "run | grep FAIL",
		"run | tail; echo done":                  "",
		"run | grep FAIL":                        "",
		"! run | tail":                           "",
		"run | tail || true":                     "",
		"run || cat log":                         "",
		"run | tail '":                           "",
		"":                                       "",
	} {
		if want == "" {
			want = script
		}
		if got := Unpiped(script); got != want {
			t.Errorf("%q gives %q, want %q", script, got, want)
		}
	}
}
