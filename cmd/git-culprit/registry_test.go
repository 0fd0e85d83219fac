package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// A registry is a script's own index for npm and for Python, on loopback.
type registry struct {
	sync.Mutex
	url      string
	releases map[string][]published
	// files holds what is served, by its path.
	files map[string][]byte
}

type registryKey struct{}

// A published release exports a number n: its own value, plus those of the packages that it needs.
type published struct {
	name, version, time, value string
	needs                      map[string]string
	isWithdrawn                bool
}

// publish <npm|python|go|cargo> <name> <version> <day> <value> [<needed>=<range>|withdrawn]... adds a
// release to an index, and points the package manager at that. It has no date if <day> is -.
func scriptPublish(ts *testscript.TestScript, _ bool, args []string) {
	r := published{name: args[1], version: args[2], time: args[3] + "T00:00:00Z", value: args[4], needs: map[string]string{}}
	for _, word := range args[5:] {
		name, spec, isNeed := strings.Cut(word, "=")
		if r.isWithdrawn = r.isWithdrawn || !isNeed; isNeed {
			r.needs[name] = spec
		}
	}
	index := ts.Value(registryKey{}).(*registry)
	index.Lock()
	defer index.Unlock()
	if index.url == "" {
		server := httptest.NewServer(index)
		ts.Defer(server.Close)
		index.url, index.releases, index.files = server.URL, map[string][]published{}, map[string][]byte{}
	}
	index.releases[r.name] = append(index.releases[r.name], r)
	publishers := map[string]func(*testscript.TestScript, published){"npm": index.npm, "python": index.python, "go": publishModule, "cargo": publishCrate}
	publishers[args[0]](ts, r)
}

func (x *registry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x.Lock()
	defer x.Unlock()
	content, exists := x.files[r.URL.Path]
	if !exists {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	if strings.HasPrefix(r.URL.Path, "/simple/") {
		w.Header().Set("Content-Type", "application/vnd.pypi.simple.v1+json")
	}
	w.Write(content) //nolint:errcheck // The client says so.
}

// sum returns the expression for n, given how to refer to a needed package's.
func (r published) sum(format string) string {
	terms := []string{r.value}
	for _, name := range slices.Sorted(maps.Keys(r.needs)) {
		terms = append(terms, fmt.Sprintf(format, name))
	}
	return strings.Join(terms, " + ")
}

func asJSON(value any) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

func tarball(files map[string]string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = archive.Write([]byte(files[name]))
	}
	archive.Close()
	zipped.Close()
	return packed.Bytes()
}

func zipFile(files map[string]string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, _ := archive.Create(name)
		_, _ = file.Write([]byte(files[name]))
	}
	archive.Close()
	return packed.Bytes()
}

func (x *registry) npm(ts *testscript.TestScript, latest published) {
	versions, times := map[string]any{}, map[string]string{}
	for _, r := range x.releases[latest.name] {
		manifest := map[string]any{"name": r.name, "version": r.version, "dependencies": r.needs}
		file := fmt.Sprintf("/%s/-/%[1]s-%s.tgz", r.name, r.version)
		x.files[file] = tarball(map[string]string{
			"package/package.json": string(asJSON(manifest)), "package/index.js": "exports.n = " + r.sum("require(%q).n"),
		})
		manifest["dist"] = map[string]string{"tarball": x.url + file, "shasum": fmt.Sprintf("%x", sha1.Sum(x.files[file]))}
		if r.isWithdrawn {
			manifest["deprecated"] = "do not use"
		}
		if versions[r.version] = manifest; r.time[0] != '-' {
			times[r.version] = r.time
		}
	}
	x.files["/"+latest.name] = asJSON(map[string]any{
		"name": latest.name, "dist-tags": map[string]string{"latest": latest.version}, "versions": versions, "time": times,
	})
	for name, value := range map[string]string{"registry": x.url + "/", "audit": "false", "fund": "false", "update_notifier": "false"} {
		ts.Setenv("npm_config_"+name, value)
	}
	ts.Setenv("YARN_REGISTRY", x.url+"/")
	ts.Setenv("YARN_DISABLE_SELF_UPDATE_CHECK", "true")
}

func (x *registry) python(ts *testscript.TestScript, latest published) {
	var files []map[string]any
	for _, r := range x.releases[latest.name] {
		metadata := fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", r.name, r.version)
		for name, spec := range r.needs {
			metadata += "Requires-Dist: " + name + spec + "\n"
		}
		info, wheel := r.name+"-"+r.version+".dist-info/", r.name+"-"+r.version+"-py3-none-any.whl"
		x.files["/"+wheel] = zipFile(map[string]string{
			r.name + ".py": "n = " + r.sum("__import__(%q).n"), info + "METADATA": metadata, info + "RECORD": "",
			info + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		})
		hashes := map[string]string{"sha256": fmt.Sprintf("%x", sha256.Sum256(x.files["/"+wheel]))}
		file := map[string]any{"filename": wheel, "url": x.url + "/" + wheel, "hashes": hashes, "yanked": r.isWithdrawn}
		if r.time[0] != '-' {
			file["upload-time"] = r.time
		}
		files = append(files, file)
	}
	x.files["/simple/"+latest.name+"/"] = asJSON(map[string]any{"meta": map[string]string{"api-version": "1.0"}, "name": latest.name, "files": files})
	ts.Setenv("PIP_INDEX_URL", x.url+"/simple/")
	ts.Setenv("PIP_CONFIG_FILE", os.DevNull)
	ts.Setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
	ts.Setenv("UV_DEFAULT_INDEX", x.url+"/simple/")
}

// appendTo adds to a file below the script's folder.
func appendTo(ts *testscript.TestScript, name string, content []byte) {
	file := filepath.Join(ts.Getenv("WORK"), name)
	old, _ := os.ReadFile(file)
	ts.Check(os.MkdirAll(filepath.Dir(file), 0o777))
	ts.Check(os.WriteFile(file, append(old, content...), 0o666))
}

func publishModule(ts *testscript.TestScript, r published) {
	module := "example.com/" + r.name
	goMod, code := "module "+module+"\ngo 1.21\n", "package "+r.name+"\n"
	for name, version := range r.needs {
		goMod += "require example.com/" + name + " " + version + "\n"
		code += fmt.Sprintf("import %q\n", "example.com/"+name)
	}
	at, inside := "proxy/"+module+"/@v/", module+"@"+r.version+"/"
	appendTo(ts, at+"list", []byte(r.version+"\n"))
	appendTo(ts, at+r.version+".mod", []byte(goMod))
	appendTo(ts, at+r.version+".info", asJSON(map[string]string{"Version": r.version, "Time": r.time}))
	appendTo(ts, at+r.version+".zip", zipFile(map[string]string{inside + "go.mod": goMod, inside + "n.go": code + "const N = " + r.sum("%s.N")}))
	ts.Setenv("GOPROXY", "file:///"+strings.TrimPrefix(filepath.ToSlash(ts.Getenv("WORK")), "/")+"/proxy")
	ts.Setenv("GOMODCACHE", filepath.Join(ts.Getenv("WORK"), "modules"))
	ts.Setenv("GOSUMDB", "off")
	ts.Setenv("GOFLAGS", "-buildvcs=false -modcacherw")
}

// publishCrate takes a name of four letters or more, and no needs.
func publishCrate(ts *testscript.TestScript, r published) {
	inside := r.name + "-" + r.version
	crate := tarball(map[string]string{
		inside + "/Cargo.toml": fmt.Sprintf("[package]\nname = %q\nversion = %q\n", r.name, r.version),
		inside + "/src/lib.rs": "pub const N: i32 = " + r.value + ";",
	})
	appendTo(ts, "crates/"+inside+".crate", crate)
	appendTo(ts, filepath.Join("crates/index", r.name[:2], r.name[2:4], r.name), append(asJSON(map[string]any{
		"name": r.name, "vers": r.version, "deps": []string{}, "features": struct{}{}, "yanked": r.isWithdrawn, "pubtime": r.time,
		"cksum": fmt.Sprintf("%x", sha256.Sum256(crate)),
	}), '\n'))
	home := filepath.Join(ts.Getenv("HOME"), ".cargo")
	config := fmt.Sprintf("source.crates-io.replace-with = 'ours'\nsource.ours.local-registry = %q\n", filepath.Join(ts.Getenv("WORK"), "crates"))
	ts.Check(os.MkdirAll(home, 0o777))
	ts.Check(os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o666))
}
