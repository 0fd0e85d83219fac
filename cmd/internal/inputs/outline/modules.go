package outline

import (
	"path"
	"strings"
)

// ModuleFiles lists the paths at which a module may be that the file at from imports.
// A path that ends in a slash stands for the Go files in that folder.
func ModuleFiles(from, module string) []string {
	dir := path.Dir(from)
	var paths []string
	switch LanguageOf(from) {
	case Go:
		// Some end of the import path is the folder, and go.mod has the rest.
		for rest, more := module, true; more; _, rest, more = strings.Cut(rest, "/") {
			for _, root := range foldersAbove(from) {
				paths = append(paths, path.Join(root, rest)+"/")
			}
		}
	case Python:
		name := strings.TrimLeft(module, ".")
		roots := foldersAbove(from)
		if dots := len(module) - len(name); dots > 0 {
			roots = []string{path.Join(dir, strings.Repeat("../", dots-1))}
		}
		for _, root := range roots {
			stem := path.Join(root, strings.ReplaceAll(name, ".", "/"))
			paths = append(paths, stem+".py", stem+"/__init__.py")
		}
	case JavaScript:
		if !strings.HasPrefix(module, ".") {
			return nil
		}
		stem := path.Join(dir, module)
		paths = []string{stem, stem + ".json", strings.TrimSuffix(stem, ".js") + ".ts"}
		for _, extension := range scriptExtensions {
			paths = append(paths, stem+extension, stem+"/index"+extension)
		}
	case Rust:
		for _, root := range []string{dir, strings.TrimSuffix(from, ".rs")} {
			paths = append(paths, path.Join(root, module+".rs"), path.Join(root, module, "mod.rs"))
		}
	case None:
	}
	return paths
}

// Surroundings lists the paths of files that a test file depends on without importing
// them, as [ModuleFiles] does, and the names by which those files refer to it.
func Surroundings(name string) (paths, knownAs []string) {
	switch LanguageOf(name) {
	case Go:
		paths = []string{path.Dir(name) + "/"}
	case Python:
		for _, dir := range foldersAbove(name) {
			paths = append(paths, path.Join(dir, "conftest.py"), path.Join(dir, "__init__.py"))
		}
	case Rust:
		// A file is only compiled if a chain of mod declarations leads to it.
		knownAs = []string{strings.TrimSuffix(path.Base(name), ".rs")}
		for _, dir := range foldersAbove(name) {
			knownAs = append(knownAs, path.Base(dir))
			paths = append(paths, dir+".rs", path.Join(dir, "mod.rs"), path.Join(dir, "lib.rs"), path.Join(dir, "main.rs"))
		}
	case JavaScript, None:
	}
	return paths, knownAs
}

// foldersAbove lists the folders that hold a file, from its own to ".".
func foldersAbove(name string) []string {
	var folders []string
	for name != "." && name != "/" {
		name = path.Dir(name)
		folders = append(folders, name)
	}
	return folders
}
