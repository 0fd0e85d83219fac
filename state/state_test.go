package state

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T) (*Store, *Session) {
	t.Helper()
	st, s := NewStore(t.TempDir()), NewSession()
	s.New, s.Settings.Jobs, s.Standing.Status = End{Name: "HEAD", Commit: strings.Repeat("a", 40)}, 1, Open
	s.Probes = append(s.Probes, Probe{Trial: Trial{Commit: strings.Repeat("b", 40)}, Verdict: "good", Purpose: "search", Output: "b.log"})
	must(t, st.Save(s))
	return st, s
}

func TestSaveThenLoad(t *testing.T) {
	st, s := saved(t)
	got, err := st.Load(s.ID)
	must(t, err)
	if diff := cmp.Diff(s, got); diff != "" {
		t.Error(diff)
	}
	must(t, st.Delete(s.ID))
	for _, id := range []string{s.ID, "../sessions/" + s.ID, ""} {
		if _, err := st.Load(id); !errors.Is(err, ErrNotFound) {
			t.Errorf("Load(%q): %v", id, err)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	for old, damage := range map[string]string{
		`"good"`: `"god"`, `"b.log"`: `"../../b.log"`, `"open"`: `"found"`, `aaaaaaaa"`: `--all"`, `"jobs": 1`: `"jobs": 0`, "\n}": "",
	} {
		st, s := saved(t)
		data, err := os.ReadFile(st.path(s.ID))
		must(t, err)
		must(t, os.WriteFile(st.path(s.ID), bytes.Replace(data, []byte(old), []byte(damage), 1), 0o666))
		if _, err := st.Load(s.ID); err == nil || !strings.Contains(err.Error(), s.ID+".json is damaged") {
			t.Errorf("%q for %q: %v", damage, old, err)
		}
	}
}

func TestOneDriverAtATime(t *testing.T) {
	st, s := saved(t)
	lock, err := st.Lock(s.ID)
	must(t, err)
	if _, err := st.Lock(s.ID); !errors.Is(err, ErrBusy) || !st.Busy(s.ID) || lock.StopRequested() {
		t.Errorf("a second lock gives %v", err)
	}
	if must(t, st.RequestStop(s.ID)); !lock.StopRequested() {
		t.Error("the driver misses the request to stop")
	}
	if must(t, lock.Unlock()); st.Busy(s.ID) {
		t.Error("still busy")
	}
	lock, err = st.Lock(s.ID)
	if must(t, err); lock.StopRequested() {
		t.Error("the next driver gets the old request")
	}
	must(t, lock.Unlock())
}

func TestOutputKeepsHeadAndTail(t *testing.T) {
	st, s := saved(t)
	source := rand.NewChaCha8([32]byte{})
	all := make([]byte, 17<<20)
	_, _ = source.Read(all)
	for _, size := range []int{0, headSize, headSize + 1, headSize + tailSize, headSize + tailSize + 1, len(all)} {
		out, err := st.CreateOutput(s.ID, s.New.Commit)
		must(t, err)
		for rest := all[:size]; len(rest) > 0; {
			n, err := out.Write(rest[:min(len(rest), 1+rand.New(source).IntN(6<<20))])
			must(t, err)
			rest = rest[n:]
		}
		must(t, out.Close())
		want := all[:size]
		if gap := size - headSize - tailSize; gap > 0 {
			want = fmt.Appendf(nil, "%s\n[git-culprit left out %d bytes here]\n%s", all[:headSize], gap, all[size-tailSize:size])
		}
		got, err := os.ReadFile(filepath.Join(st.OutputDir(s.ID), out.Name()))
		if must(t, err); !bytes.Equal(got, want) || len(got) > 8<<20 {
			t.Errorf("of %d bytes, the wrong %d are kept", size, len(got))
		}
	}
}
