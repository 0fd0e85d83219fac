package state_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/git-culprit/git-culprit/state"
)

func TestTrimOutputKeepsToItsLimit(t *testing.T) {
	store := state.NewStore(t.TempDir())
	id := state.NewSession().ID
	var names []string
	for range 10 {
		out, err := store.CreateOutput(id, "abc")
		if err != nil {
			t.Fatal(err)
		}
		_, err = out.Write(append(bytes.Repeat([]byte("x"), 100_000), "end"...))
		if err != nil || out.Close() != nil {
			t.Fatal(err)
		}
		names = append(names, out.Name())
	}
	for _, limit := range []int64{2_000_000, 900_000, 100_000, 3000} {
		total, err := store.TrimOutput(id, names, limit)
		if err != nil || total > limit || total != store.Size(id) {
			t.Fatalf("limit %d: reported %d, stored %d, %v", limit, total, store.Size(id), err)
		}
		first, _ := os.ReadFile(filepath.Join(store.OutputDir(id), names[0]))
		last, _ := os.ReadFile(filepath.Join(store.OutputDir(id), names[9]))
		if !bytes.HasSuffix(first, []byte("end")) || limit >= 900_000 && len(last) != 100_003 {
			t.Fatalf("limit %d: the first file has %d bytes and the last %d", limit, len(first), len(last))
		}
	}
}
