package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteStandIn makes dir a repository of its own with the tree's HEAD and index, and
// the refs and remotes of the real one. It reads objects from the real git folder, which
// it expects at seenCommonDir. What is done to its config, hooks and refs stays in dir.
func (t *Tree) WriteStandIn(ctx context.Context, dir, commonDir, seenCommonDir string) error {
	head, err := t.git.text(ctx, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return err
	}
	refs, err := t.git.bytes(ctx, "for-each-ref", "--format=%(objectname) %(refname)",
		"refs/heads", "refs/remotes", "refs/replace", "refs/tags")
	if err != nil {
		return err
	}
	config := "[core]\n\trepositoryformatversion = 0\n"
	if len(head) == 64 {
		config = "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
	}
	// Remotes say where the project is from, and where a partial clone gets the rest.
	remotes, err := readConfig(ctx, t.git, "remote")
	if err != nil {
		return err
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, e := range remotes {
		key := strings.TrimPrefix(e.Key, "remote.")
		if dot := strings.LastIndexByte(key, '.'); dot > 0 {
			config += fmt.Sprintf("[remote \"%s\"]\n\t%s = \"%s\"\n", quote(key[:dot]), key[dot+1:], quote(e.Value))
		}
	}
	files := map[string][]byte{
		"HEAD":                    []byte(head + "\n"),
		"config":                  []byte(config),
		"packed-refs":             refs,
		"objects/info/alternates": []byte(filepath.ToSlash(filepath.Join(seenCommonDir, "objects")) + "\n"),
	}
	for name, from := range map[string]string{"index": t.GitDir, "shallow": commonDir, "info/exclude": commonDir} {
		content, err := os.ReadFile(filepath.Join(from, name))
		if err == nil {
			files[name] = content
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, folder := range []string{"hooks", "info", "objects/info", "refs"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, folder), 0o777))
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o666))
	}
	return err
}
