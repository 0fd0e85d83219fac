package project

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/worktree"
	"github.com/git-culprit/git-culprit/worktree/files"
)

// keptLayers is how many layers of one kind a worktree keeps. A bisection soon
// goes back and forth between two lockfiles.
const keptLayers = 4

// A layer is a set of files and folders that were lent or installed.
// It lies in the worktree during a probe, and in the store while git is at work. Moving
// it is one rename for each of its paths.
//
//	<store>/layers/<kind>-<key>/layer.json   this record
//	<store>/layers/<kind>-<key>/<i>          Paths[i], when it is not in the worktree
type layer struct {
	Paths []string
	// Contents holds the names in the layer when it was made, to tell what probes added.
	// It does not go into the packages of a [packageFolders].
	Contents map[string]bool

	dir string
}

// layers are those of one worktree, by the name of their folder.
type layers map[string]*layer

func layersDir(site worktree.Site) string { return filepath.Join(site.Store, "layers") }

// loadLayers reads what an earlier process left. It drops a layer that is half made.
func loadLayers(site worktree.Site) (layers, error) {
	all := layers{}
	entries, _ := os.ReadDir(layersDir(site)) // There may be none yet.
	for _, entry := range entries {
		l := &layer{dir: filepath.Join(layersDir(site), entry.Name())}
		record, err := os.ReadFile(filepath.Join(l.dir, "layer.json"))
		if err == nil && json.Unmarshal(record, l) == nil {
			all[entry.Name()] = l
		} else if err := worktree.RemoveAll(l.dir); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (l *layer) stored(i int) string { return filepath.Join(l.dir, strconv.Itoa(i)) }

// withdraw moves every layer back to the store. One that a probe has broken is dropped.
func (all layers) withdraw(site worktree.Site) error {
	for id, l := range all {
		whole := true
		for i, name := range l.Paths {
			if files.Occupied(l.stored(i)) {
				continue
			}
			moved := files.Reachable(site.Dir, name) && os.Rename(filepath.Join(site.Dir, name), l.stored(i)) == nil
			whole = whole && moved
			removeEmptyAbove(site.Dir, name)
		}
		if !whole {
			if err := all.drop(id); err != nil {
				return err
			}
		}
	}
	return nil
}

func removeEmptyAbove(top, name string) {
	for _, dir := range files.FoldersAbove(name) {
		if dir == "." || !files.Reachable(top, name) || os.Remove(filepath.Join(top, dir)) != nil {
			return
		}
	}
}

func (all layers) drop(id string) error {
	dir := all[id].dir
	delete(all, id)
	return errors.Join(os.RemoveAll(filepath.Join(dir, "layer.json")), worktree.RemoveAll(dir))
}

func (p *probe) Layer(ctx context.Context, id string, create func() ([]string, error)) error {
	if done, err := p.bringIn(ctx, id); done || err != nil {
		return err
	}
	if failure, hasFailed := p.plan.failures.byLayer.Load(id); hasFailed {
		return failure.(error)
	}
	names, err := create()
	if failure, ok := errors.AsType[*toolchain.InstallError](err); ok {
		p.plan.failures.byLayer.Store(id, failure)
	}
	if err != nil {
		return err
	}
	return p.adopt(id, names)
}

// bringIn moves a layer into the worktree, and reports whether there is one that fits.
func (p *probe) bringIn(ctx context.Context, id string) (bool, error) {
	l := p.layers[id]
	if l == nil {
		return false, nil
	}
	for _, name := range l.Paths {
		free, err := p.Vacate(ctx, name)
		if err != nil {
			return false, err
		}
		if !free {
			return false, p.layers.drop(id)
		}
	}
	for i, name := range l.Paths {
		to := filepath.Join(p.site.Dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(l.stored(i), to)); err != nil {
			return false, err
		}
	}
	p.provided = append(p.provided, l.Paths...)
	err := l.walk(p.site.Dir, func(name string) (bool, error) {
		if l.Contents[name] {
			return true, nil
		}
		if p.site.Clean {
			return false, worktree.RemoveAll(filepath.Join(p.site.Dir, name))
		}
		p.provision.Leftovers = true
		return false, nil
	})
	return true, errors.Join(err, os.Chtimes(l.dir, time.Time{}, time.Now()))
}

func (p *probe) Vacate(ctx context.Context, name string) (bool, error) {
	at := filepath.Join(p.site.Dir, name)
	if !files.Reachable(p.site.Dir, name) {
		return false, nil
	}
	if !files.Occupied(at) {
		return true, nil
	}
	tracked, err := p.site.Tracked(ctx, toolchain.Literally(name)...)
	if err != nil || len(tracked) > 0 {
		return false, err
	}
	return true, worktree.RemoveAll(at)
}

// adopt makes a layer of what is now in the worktree at those paths.
func (p *probe) adopt(id string, paths []string) error {
	l := &layer{dir: filepath.Join(layersDir(p.site), id), Contents: map[string]bool{}}
	l.Paths = slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		return !files.Occupied(filepath.Join(p.site.Dir, name))
	})
	err := l.walk(p.site.Dir, func(name string) (bool, error) {
		l.Contents[name] = true
		return true, nil
	})
	if err != nil {
		return err
	}
	record, err := json.Marshal(l)
	if err != nil {
		return err
	}
	if err := errors.Join(p.layers.trim(id), os.MkdirAll(l.dir, 0o777)); err != nil {
		return err
	}
	p.layers[id] = l
	p.provided = append(p.provided, l.Paths...)
	return os.WriteFile(filepath.Join(l.dir, "layer.json"), record, 0o666)
}

// walk visits the names of a layer that is in the worktree. It enters a folder if visit
// returns true.
func (l *layer) walk(top string, visit func(name string) (bool, error)) error {
	for _, start := range l.Paths {
		from := filepath.Join(top, start)
		err := filepath.WalkDir(from, func(abs string, entry fs.DirEntry, err error) error {
			if err != nil {
				return files.UnlessUnreadable(err)
			}
			name := path.Join(start, filepath.ToSlash(abs[len(from):]))
			enter, err := visit(name)
			isPackage := slices.Contains(packageFolders, path.Base(path.Dir(name)))
			if err == nil && entry.IsDir() && (!enter || isPackage) {
				return fs.SkipDir
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// trim makes room for a new layer, by dropping those of its kind that were used longest ago.
// A probe has only one of each kind, so none of them is in the worktree.
func (all layers) trim(newID string) (err error) {
	kind := newID[:strings.LastIndexByte(newID, '-')+1]
	used := map[string]time.Time{}
	var ids []string
	for id, l := range all {
		if info, missing := os.Stat(l.dir); missing == nil && strings.HasPrefix(id, kind) && id != newID {
			used[id] = info.ModTime()
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return used[b].Compare(used[a]) })
	for _, id := range ids[min(len(ids), keptLayers-1):] {
		err = errors.Join(err, all.drop(id))
	}
	return err
}
