package state

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// ErrNotFound is returned for an id that no session has.
var ErrNotFound = errors.New("no such session")

// ErrNewer is returned for a session that a later version of the program wrote.
var ErrNewer = errors.New("it is from a newer version of git-culprit")

var (
	idPattern   = regexp.MustCompile(`^[0-9a-f]{8}$`)
	hashPattern = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

// A Store is the sessions of one repository.
type Store struct{ dir string }

// NewStore returns the store in a repository's common git folder. It creates
// nothing until something is written.
func NewStore(commonDir string) *Store { return &Store{dir: filepath.Join(commonDir, "culprit")} }

// NewSession returns an empty session with a new id.
func NewSession() *Session {
	id := make([]byte, 4)
	rand.Read(id)
	return &Session{Version: currentFormat, ID: hex.EncodeToString(id), Created: time.Now().UTC(), Old: []End{}, Probes: []Probe{}}
}

// WorktreeDir is the usual place for probe worktrees.
func (st *Store) WorktreeDir() string { return filepath.Join(st.dir, "wt") }

// OutputDir holds what a session's probes printed.
func (st *Store) OutputDir(id string) string { return filepath.Join(st.dir, "output", id) }

// WorkFile holds a session's snapshot of the user's uncommitted changes, as a patch.
func (st *Store) WorkFile(id string) string { return filepath.Join(st.OutputDir(id), workFile) }

const workFile = "uncommitted.patch"

// ObjectsDir holds the git objects that whoever drives a session makes meanwhile.
func (st *Store) ObjectsDir(id string) string { return filepath.Join(st.OutputDir(id), "objects") }

// FilesDir holds the files and patches that a session carries into its probes.
func (st *Store) FilesDir(id string) string { return filepath.Join(st.dir, "files", id) }

func (st *Store) path(id string) string { return filepath.Join(st.dir, "sessions", id+".json") }

// IDs lists the sessions whose id starts with prefix, damaged ones too.
func (st *Store) IDs(prefix string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(st.dir, "sessions"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list sessions: %w", err)
	}
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok && idPattern.MatchString(id) && strings.HasPrefix(id, strings.ToLower(prefix)) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Load reads a session. A file that cannot be read is left as it is.
func (st *Store) Load(id string) (*Session, error) {
	if !idPattern.MatchString(id) {
		return nil, fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	data, err := os.ReadFile(st.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, id)
	} else if err != nil {
		return nil, fmt.Errorf("read session: %w", err)
	}
	// The version is read first, as a later format may give other fields another type.
	var file struct{ Version int }
	if err := json.Unmarshal(data, &file); err != nil || file.Version < 1 {
		return nil, fmt.Errorf("session file %s is damaged: %w", st.path(id), cmp.Or(err, errors.New("it has no version")))
	}
	if file.Version > currentFormat {
		return nil, fmt.Errorf("session file %s has format %d: %w", st.path(id), file.Version, ErrNewer)
	}
	s, err := decode(data, file.Version)
	if err != nil && strings.HasPrefix(err.Error(), "json: unknown field") && s.check(id) == nil {
		return nil, fmt.Errorf("session file %s: %w: %w", st.path(id), err, ErrNewer)
	}
	if err := cmp.Or(err, s.check(id)); err != nil {
		return nil, fmt.Errorf("session file %s is damaged: %w", st.path(id), err)
	}
	return s, nil
}

// check finds damage that still is valid JSON.
func (s *Session) check(id string) error {
	if s.ID != id || s.Settings.Jobs < 1 {
		return errors.New("its id or settings are wrong")
	}
	if !slices.Contains([]Status{Open, Found, Ambiguous, Failed}, s.Standing.Status) || (s.Standing.Status == Found) != (s.Standing.Culprit != nil) {
		return fmt.Errorf("its status %q is wrong", s.Standing.Status)
	}
	for _, x := range s.Standing.Explanations {
		if x == nil || !filepath.IsLocal("./"+x.Patch) || !filepath.IsLocal("./"+x.Undo) {
			return errors.New("its explanation names a file outside its output")
		}
	}
	commits := []string{s.New.Commit}
	for _, end := range s.Old {
		commits = append(commits, end.Commit)
	}
	for _, p := range s.Probes {
		if !slices.Contains([]string{"good", "bad", "skip"}, p.Verdict) {
			return fmt.Errorf("%q is no verdict", p.Verdict)
		}
		if p.Output != "" && !filepath.IsLocal(p.Output) {
			return fmt.Errorf("%q is no output file", p.Output)
		}
		commits = append(commits, p.Commit)
	}
	if i := slices.IndexFunc(commits, func(c string) bool { return !hashPattern.MatchString(c) }); i >= 0 {
		return fmt.Errorf("%q is no commit", commits[i])
	}
	return nil
}

// Save replaces a session's file, all at once and durably. The caller holds the
// session's lock.
func (st *Store) Save(s *Session) error {
	s.Updated = time.Now().UTC()
	s.Version = currentFormat
	data, err := json.MarshalIndent(s, "", " ")
	if err == nil {
		err = st.makeDir("sessions")
	}
	if err == nil {
		err = replace(st.path(s.ID), append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("save session: %w", err)
	}
	return nil
}

// Delete removes a session's files. The caller holds its lock. The session's own
// file goes last, so that a delete that was cut short can be repeated.
func (st *Store) Delete(id string) error {
	if !idPattern.MatchString(id) {
		return fmt.Errorf("%w: %q", ErrNotFound, id)
	}
	for _, path := range []string{st.OutputDir(id), st.FilesDir(id), st.stopPath(id), st.path(id) + ".new", st.path(id)} {
		if err := os.RemoveAll(path); err != nil {
			return fmt.Errorf("delete session: %w", err)
		}
	}
	_ = os.Remove(st.lockPath(id)) // Windows keeps a file that is open.
	return nil
}

// Recall returns a small value that Remember stored, or "".
func (st *Store) Recall(key string) string {
	data, _ := os.ReadFile(filepath.Join(st.dir, "memory", url.QueryEscape(key)))
	return string(data)
}

// Remember stores a small value that belongs to no session. It is not durable.
func (st *Store) Remember(key, value string) error {
	if st.Recall(key) == value {
		return nil
	}
	path := filepath.Join(st.dir, "memory", url.QueryEscape(key))
	temp := path + "." + rand.Text()
	if err := errors.Join(st.makeDir("memory"), os.WriteFile(temp, []byte(value), 0o666)); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// makeDir makes folders in the store but none above it, where the repository may
// have been moved away.
func (st *Store) makeDir(names ...string) error {
	dir := filepath.Dir(st.dir)
	for _, name := range append([]string{filepath.Base(st.dir)}, names...) {
		dir = filepath.Join(dir, name)
		if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func replace(path string, data []byte) error {
	temp, err := os.Create(path + ".new")
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	// Windows refuses for as long as a reader has the file open.
	if err := robustio.Rename(temp.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	_ = dir.Sync() // Windows and some network file systems cannot.
	return dir.Close()
}

// Has reports whether a session has its file. If that cannot be told, it has.
func (st *Store) Has(id string) bool {
	_, err := os.Lstat(st.path(id))
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// Strays lists the ids that have files in the store but no session. Such a one is just being
// set up if it is [Store.Busy]; otherwise it was killed then, or its file was deleted by hand.
func (st *Store) Strays() []string {
	var ids []string
	for _, folder := range []string{"files", "output", "locks", "sessions"} {
		entries, _ := os.ReadDir(filepath.Join(st.dir, folder)) // Each is made when it is first needed.
		for _, entry := range entries {
			id, _, _ := strings.Cut(entry.Name(), ".")
			if idPattern.MatchString(id) && !st.Has(id) && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// currentFormat is the one that sessions are saved in. A file with a higher one is refused,
// and one with a lower one is migrated as it is read.
const currentFormat = 3

// decode reads a session's file of any format up to the current one.
func decode(data []byte, format int) (*Session, error) {
	if format == currentFormat {
		s := &Session{}
		return s, decodeWhole(data, s)
	}
	var old oldSession
	data, err := withoutGuesses(data)
	if err != nil {
		return nil, err
	}
	err = decodeWhole(data, &old)
	return old.migrate(), err
}

// decodeWhole fails on a field that saving the session again would erase.
func decodeWhole[T Session | oldSession](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
