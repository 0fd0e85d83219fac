//go:build unix

package python

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
)

func TestRequirementsOfEachManifest(t *testing.T) {
	for name, content := range map[string]string{
		"requirements.txt": "# pins\na==1 \\\n  --hash=sha256:00  # why\n\nb[x]>=2\n",
		"setup.py":         "setup(version='3', install_requires=[\n 'a==1', # 'old'\n \"b[x]>=2\"], tests_require=['c'])",
		"setup.cfg":        "[options]\ninstall_requires =\n    a==1\n    b[x]>=2\nzip_safe = no\n",
		"pyproject.toml":   "[tool.x]\ndependencies = ['c']\n[project] # ours\ndependencies = [\n  'a==1',\n  \"b[x]>=2\",\n]\n",
	} {
		if got := groupsIn(name, content); len(got) != 1 || !slices.Equal(got[0].wants, []requirement{"a==1", "b[x]>=2"}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatACommitNeeds(t *testing.T) {
	have := map[string]installed{"dep": {version: "2"}, "pytest": {version: "8"}}
	for _, c := range []struct {
		file, today, from, to string
		want                  []requirement
	}{
		{"pyproject.toml", "[project]\nversion = '2'\ndependencies = ['dep']", "'2'", "'1'", nil},
		{"pyproject.toml", "dependency-groups.dev = ['dep==2', {include-group = 'x'}]", "2", "1", []requirement{"dep==1"}},
		{"pyproject.toml", "project.optional-dependencies.test = ['pytest>=8']", ">=", "<", []requirement{"pytest<8"}},
		{"pyproject.toml", "project.optional-dependencies.gui = ['qt==2']", "2", "1", nil},
		{"requirements-docker.txt", "Dep==2", "2", "1", []requirement{"Dep==1"}},
		{"requirements-docs.txt", "sphinx==2\ntheme==2\ndep==2", "2", "1", []requirement{"dep==1"}},
		{"requirements/tests-min.txt", "dep==0.2\npytest==0.2", "2", "1", nil},
		{"setup.py", "setup(extras_require={'t': ['dep==2']})", "2", "1", []requirement{"dep==1"}},
		{"setup.cfg", "[options.extras_require]\nt =\n  dep==2", "2", "1", []requirement{"dep==1"}},
		{"pdm.lock", "package = [{name = 'dep', version = '2'}, {name = 'qt', version = '2'}]", "2", "1", []requirement{"dep==1"}},
		{"Pipfile.lock", `{"default": {"dep": {"version": "==2"}}}`, "2", "1", []requirement{"dep==1"}},
	} {
		user := toolchain.Tree{Dir: t.TempDir()}
		file := filepath.Join(user.Dir, c.file)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(c.today, "\n", "\r\n")), 0o666); err != nil {
			t.Fatal(err)
		}
		var got []requirement
		for _, n := range needs(groupsIn(c.file, strings.ReplaceAll(c.today, c.from, c.to)), user, have) {
			got = append(got, n.only...)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s, %s: got %q, want %q", c.file, c.today, got, c.want)
		}
	}
}

func TestWhichCallsInstall(t *testing.T) {
	for line, want := range map[string]bool{
		"pip3 install -e .": true, "python -m pip -q install x": true, "uv sync": true, "python setup.py develop": true,
		"make install": false, "pytest -k install": false, "go install": false,
	} {
		if got := pythonInstaller.MatchString(line); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestReleasesKeepToTheProjectsRange(t *testing.T) {
	const releases = "1.1 1.2 1.2.5 1.3.0 2.0"
	for specifiers, want := range map[string]string{
		",":                      releases,
		",>=1.2,<2":              "1.2 1.2.5 1.3.0",
		",(>= 1.2),!=1.2.*":      "1.3.0 2.0",
		",~=1.2":                 "1.2 1.2.5 1.3.0",
		",~=1.2.1":               "1.2.5",
		",==1.3":                 "1.3.0",
		",>1.2,<=2.0.0":          "1.2.5 1.3.0 2.0",
		",(~1.2)":                "1.2 1.2.5",
		",(map[version:^1.2.1])": "1.2.5 1.3.0",
	} {
		got := slices.DeleteFunc(strings.Fields(releases), func(version string) bool { return !allows(specifiers, version) })
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", specifiers, got, want)
		}
	}
}
