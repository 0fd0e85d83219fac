package engine

import (
	"context"
	"encoding/hex"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/git-culprit/git-culprit/bisect"
	"github.com/git-culprit/git-culprit/worktree/git"
)

// A history is a graph with the hashes of its commits. They are packed, and indexed
// by a table of their own, so that a million take some 40 MB.
type history struct {
	span   git.Range
	graph  bisect.Graph
	size   int             // of a hash, in bytes
	hashes []byte          // of commits 1, 2, ...
	table  []bisect.Commit // open addressing, at most half full
	seed   maphash.Seed
}

// readHistory reads a range with one call of git. The parents of its oldest commits
// become boundary commits.
func readHistory(ctx context.Context, repo *git.Repo, span git.Range) (*history, error) {
	h := &history{span: span, size: len(span.Tips[0]) / 2, table: make([]bisect.Commit, 1024), seed: maphash.MakeSeed()}
	var parents []bisect.Commit
	var raw []byte
	err := repo.Walk(ctx, span, func(hashes [][]byte) {
		parents = parents[:0]
		for _, parent := range hashes[1:] {
			raw, _ = hex.AppendDecode(raw[:0], parent)
			c := *h.cell(raw)
			if c == bisect.None {
				c = h.index(raw, h.graph.AddBoundary())
			}
			if !slices.Contains(parents, c) {
				parents = append(parents, c)
			}
		}
		raw, _ = hex.AppendDecode(raw[:0], hashes[0])
		h.index(raw, h.graph.Add(parents...))
	})
	if err != nil {
		return nil, fmt.Errorf("read history: %w", err)
	}
	return h, nil
}

// takeHistory is readHistory, unless that range was read for a draft. The caller may
// add to the result.
func (e *Engine) takeHistory(ctx context.Context, span git.Range) (*history, error) {
	if h := e.walked.Swap(nil); h != nil && slices.Equal(h.span.Tips, span.Tips) && slices.Equal(h.span.Hidden, span.Hidden) {
		return h, nil
	}
	return readHistory(ctx, e.repo, span)
}

func (h *history) raw(c bisect.Commit) []byte { return h.hashes[int(c-1)*h.size:][:h.size] }

// cell returns the place in the table that holds, or would hold, a hash's commit.
func (h *history) cell(raw []byte) *bisect.Commit {
	for i := maphash.Bytes(h.seed, raw); ; i++ {
		if cell := &h.table[i%uint64(len(h.table))]; *cell == bisect.None || slices.Equal(h.raw(*cell), raw) {
			return cell
		}
	}
}

func (h *history) index(raw []byte, c bisect.Commit) bisect.Commit {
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

// commit returns None for a hash that is not in the graph.
func (h *history) commit(hash string) bisect.Commit {
	raw, _ := hex.DecodeString(hash)
	return *h.cell(raw)
}

// commits leaves out the hashes that are not in the graph.
func (h *history) commits(hashes []string) []bisect.Commit {
	var list []bisect.Commit
	for _, hash := range hashes {
		if c := h.commit(hash); c != bisect.None {
			list = append(list, c)
		}
	}
	return list
}

// hash returns "" for None.
func (h *history) hash(c bisect.Commit) string {
	if c == bisect.None {
		return ""
	}
	return hex.EncodeToString(h.raw(c))
}

func (h *history) hashList(commits []bisect.Commit) []string {
	var list []string
	for _, c := range commits {
		list = append(list, h.hash(c))
	}
	return list
}

// boundary returns a commit that is older than the range, adding it if need be.
func (h *history) boundary(hash string) bisect.Commit {
	if c := h.commit(hash); c != bisect.None {
		return c
	}
	raw, _ := hex.DecodeString(hash)
	return h.index(raw, h.graph.AddBoundary())
}
