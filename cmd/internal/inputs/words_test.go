package inputs

import (
	"path"
	"slices"
	"testing"
)

func TestScriptThatACommandRuns(t *testing.T) {
	for script, want := range map[string]string{
		`./t.sh data`:                          "t.sh",
		`(cd a && true) && (cd b && ./t.sh)`:   "b/t.sh",
		`cd a; sh -ec 'cd b; ./t.sh data'`:     "a/b/t.sh",
		`bash -lc 'sh -c "sh t.sh data"'`:      "t.sh",
		`bash -euo pipefail t.sh data`:         "t.sh",
		`timeout -s KILL 5 ./t.sh data`:        "t.sh",
		`env -u HOME A=1 python3 -B t.py data`: "t.py",
		`flock -w 5 data ./t.sh`:               "t.sh",
	} {
		for _, words := range [][]word{scriptWords(script), commandWords([]string{"sh", "-c", script})} {
			var run []string
			for _, w := range words {
				if w.runs {
					run = append(run, path.Join(w.dir, w.text))
				}
			}
			if !slices.Contains(run, want) || slices.ContainsFunc(run, func(name string) bool { return path.Base(name) == "data" }) {
				t.Errorf("%s runs %q, want %s and not data", script, run, want)
			}
		}
	}
}
