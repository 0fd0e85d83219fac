// Package revgraph reads a history from git for package bisect, and translates between
// hashes and the numbers that it uses. It also works out where verdicts by hand have
// moved a session's ends, and whether a new one contradicts the others.
package revgraph

import (
	"context"
	"encoding/hex"
	"fmt"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A History is a graph with the hashes of its commits. They are packed, and indexed by
// a table of their own, so that a million take some 40 MB.
type History struct {
	Graph bisect.Graph

	span   git.Range
	size   int             // of a hash, in bytes
	hashes []byte          // of commits 1, 2, ...
	table  []bisect.Commit // open addressing, at most half full
	seed   maphash.Seed
}

// NewHistory returns an empty history, for hashes of so many digits.
func NewHistory(digits int) *History {
	return &History{size: digits / 2, table: make([]bisect.Commit, 1024), seed: maphash.MakeSeed()}
}

// Add appends a commit whose parents are there already.
func (h *History) Add(hash string, parents ...string) {
	raw, _ := hex.DecodeString(hash)
	h.index(raw, h.Graph.Add(h.Commits(parents)...))
}

// Read reads a range with one call of git. The parents of its oldest commits become
// boundary commits.
func Read(ctx context.Context, repo *git.Repo, span git.Range) (*History, error) {
	h := NewHistory(len(span.Tips[0]))
	h.span = span
	var parents []bisect.Commit
	var raw []byte
	err := repo.Walk(ctx, span, func(hashes [][]byte) {
		parents = parents[:0]
		for _, parent := range hashes[1:] {
			raw, _ = hex.AppendDecode(raw[:0], parent)
			c := *h.cell(raw)
			if c == bisect.None {
				c = h.index(raw, h.Graph.AddBoundary())
			}
			if !slices.Contains(parents, c) {
				parents = append(parents, c)
			}
		}
		raw, _ = hex.AppendDecode(raw[:0], hashes[0])
		h.index(raw, h.Graph.Add(parents...))
	})
	if err != nil {
		return nil, fmt.Errorf("read history: %w", err)
	}
	return h, nil
}

// A Cache holds one history between checking a session's ends and starting its search,
// which spares git a second walk. The zero value is empty.
type Cache struct{ kept atomic.Pointer[History] }

// Keep leaves a history for the next call of Take.
func (c *Cache) Keep(h *History) { c.kept.Store(h) }

// Take is [Read], unless that very range was kept. The caller may add to the result.
func (c *Cache) Take(ctx context.Context, repo *git.Repo, span git.Range) (*History, error) {
	h := c.kept.Swap(nil)
	if h != nil && slices.Equal(h.span.Tips, span.Tips) && slices.Equal(h.span.Hidden, span.Hidden) {
		return h, nil
	}
	return Read(ctx, repo, span)
}

func (h *History) raw(c bisect.Commit) []byte { return h.hashes[int(c-1)*h.size:][:h.size] }

// cell returns the place in the table that holds, or would hold, a hash's commit.
func (h *History) cell(raw []byte) *bisect.Commit {
	for i := maphash.Bytes(h.seed, raw); ; i++ {
		cell := &h.table[i%uint64(len(h.table))]
		if *cell == bisect.None || slices.Equal(h.raw(*cell), raw) {
			return cell
		}
	}
}

func (h *History) index(raw []byte, c bisect.Commit) bisect.Commit {
	h.hashes = append(h.hashes, raw...)
	if 2*int(c) > len(h.table) {
		h.table = make([]bisect.Commit, 2*len(h.table))
		for old := bisect.Commit(1); old < c; old++ {
			*h.cell(h.raw(old)) = old
		}
	}
	*h.cell(raw) = c
	return c
}

// Commit returns None for a hash that is not in the graph.
func (h *History) Commit(hash string) bisect.Commit {
	raw, _ := hex.DecodeString(hash)
	return *h.cell(raw)
}

// Commits leaves out the hashes that are not in the graph.
func (h *History) Commits(hashes []string) []bisect.Commit {
	var list []bisect.Commit
	for _, hash := range hashes {
		if c := h.Commit(hash); c != bisect.None {
			list = append(list, c)
		}
	}
	return list
}

// Target returns a commit merged onto another, or onto none if that is "". It reports
// false if the graph lacks one of them.
func (h *History) Target(commit, onto string) (bisect.Target, bool) {
	t := bisect.Target{Commit: h.Commit(commit), Onto: h.Commit(onto)}
	return t, t.Commit != bisect.None && (onto == "" || t.Onto != bisect.None)
}

// Hash returns "" for None.
func (h *History) Hash(c bisect.Commit) string {
	if c == bisect.None {
		return ""
	}
	return hex.EncodeToString(h.raw(c))
}

// Hashes returns the hash of each commit.
func (h *History) Hashes(commits []bisect.Commit) []string {
	var list []string
	for _, c := range commits {
		list = append(list, h.Hash(c))
	}
	return list
}

// Boundary returns a commit that may be older than the range, adding it if need be.
func (h *History) Boundary(hash string) bisect.Commit {
	if c := h.Commit(hash); c != bisect.None {
		return c
	}
	raw, _ := hex.DecodeString(hash)
	return h.index(raw, h.Graph.AddBoundary())
}
