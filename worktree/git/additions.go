package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/git-culprit/git-culprit/worktree/private"
)

// markerSize is the length of conflict markers. It is one that no file's own lines have.
const markerSize = 47

// MergeText makes the change from base to theirs in ours. Where git sees a conflict
// but theirs only adds lines, as when a test is appended to a file whose last test
// is another one in ours, those lines are added. Any other conflict is [ErrConflict].
func (db Database) MergeText(ctx context.Context, base, ours, theirs []byte) ([]byte, error) {
	return db.mergeFile(ctx, "--diff3", base, ours, theirs)
}

// OverwriteFile makes the change from base to theirs in ours, and takes theirs where they
// conflict. What is no text file is [ErrConflict].
func (db Database) OverwriteFile(ctx context.Context, base, ours, theirs Entry) (hash string, err error) {
	return db.mergeEntries(ctx, "--theirs", base, ours, theirs)
}

func (db Database) mergeEntries(ctx context.Context, onConflict string, base, ours, theirs Entry) (hash string, err error) {
	var contents [][]byte
	for _, entry := range []Entry{base, ours, theirs} {
		if !entry.IsFile() {
			return "", ErrConflict
		}
		content, err := db.ReadBlob(ctx, entry.Hash)
		if err != nil {
			return "", err
		}
		contents = append(contents, content)
	}
	merged, err := db.mergeFile(ctx, onConflict, contents[0], contents[1], contents[2])
	if err != nil {
		return "", err
	}
	return db.WriteBlob(ctx, merged)
}

func (db Database) mergeFile(ctx context.Context, onConflict string, base, ours, theirs []byte) ([]byte, error) {
	temp, err := private.NewTemp("merge")
	if err != nil {
		return nil, err
	}
	defer temp.Remove() //nolint:errcheck // A sweep finds what stays.
	args := []string{"merge-file", "-p", onConflict, "--marker-size=" + strconv.Itoa(markerSize)}
	for i, content := range [][]byte{ours, base, theirs} {
		if bytes.IndexByte(content, 0) >= 0 {
			return nil, ErrConflict
		}
		file := temp.Path(strconv.Itoa(i))
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return nil, err
		}
		args = append(args, file)
	}
	merged, err := db.git.bytes(ctx, args...)
	// Exit codes up to 127 count the conflicts.
	if failed, ok := errors.AsType[*Error](err); ok && failed.ExitCode <= 127 {
		return resolveAdditions(string(merged))
	}
	return merged, err
}

// resolveAdditions takes a text with conflicts in the diff3 style.
func resolveAdditions(merged string) ([]byte, error) {
	var resolved, ours, base, theirs []string
	section := &resolved
	for line := range strings.Lines(merged) {
		marks := func(sign string) bool { return strings.HasPrefix(line, strings.Repeat(sign, markerSize)) }
		switch {
		case section == &resolved && marks("<"):
			ours = nil
			base = nil
			theirs = nil
			section = &ours
		case section == &ours && marks("|"):
			section = &base
		case section == &base && strings.TrimSpace(line) == strings.Repeat("=", markerSize):
			section = &theirs
		case section == &theirs && marks(">"):
			joined, ok := joinAddition(base, ours, theirs)
			if !ok {
				return nil, ErrConflict
			}
			resolved = append(resolved, joined...)
			section = &resolved
		default:
			*section = append(*section, line)
		}
	}
	return []byte(strings.Join(resolved, "")), nil
}

// joinAddition resolves one conflict, if theirs is base with one block of lines added.
func joinAddition(base, ours, theirs []string) ([]string, bool) {
	extra := len(theirs) - len(base)
	if extra <= 0 {
		return nil, false
	}
	// If the block's last lines equal those before it, it can be seen at several places.
	var places []int
	for at := range len(base) + 1 {
		if slices.Equal(base[:at], theirs[:at]) && slices.Equal(base[at:], theirs[at+extra:]) {
			places = append(places, at)
		}
	}
	for _, at := range slices.Backward(places) {
		added := theirs[at : at+extra]
		switch {
		case !standsAlone(added, base):
		case holds(ours, added):
			return ours, true
		case at == len(base):
			return slices.Concat(ours, added), true
		case at == 0 || len(ours) == 0:
			return slices.Concat(added, ours), true
		}
	}
	return nil, false
}

// standsAlone reports that added lines are not part of a block that starts or ends in
// base. Such lines would make no sense in a file that lacks the block.
func standsAlone(added, base []string) bool {
	outermost := func(lines []string) int {
		least := -1
		for _, line := range lines {
			indent := len(line) - len(strings.TrimLeft(line, " \t"))
			if strings.TrimSpace(line) != "" && (least < 0 || indent < least) {
				least = indent
			}
		}
		return least
	}
	return outermost(base) < 0 || outermost(added) <= outermost(base)
}

func holds(lines, block []string) bool {
	return strings.Contains("\n"+strings.Join(lines, ""), "\n"+strings.Join(block, ""))
}

// settleAdditions takes the outcome of a merge, and resolves any conflicts in the index with
// [Database.MergeText].
func (t *Tree) settleAdditions(ctx context.Context, outcome error) error {
	if !errors.Is(outcome, ErrConflict) {
		return outcome
	}
	records, err := t.git.split(ctx, "\x00", "ls-files", "-z", "--unmerged")
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return ErrConflict
	}
	// The stages are the base, ours and theirs, from 1.
	stages := map[string]map[string]Entry{}
	for _, record := range records {
		info, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(info)
		if stages[path] == nil {
			stages[path] = map[string]Entry{}
		}
		stages[path][fields[2]] = Entry{Mode: fields[0], Hash: fields[1]}
	}
	for path, stage := range stages {
		if err := t.settleFile(ctx, path, stage["1"], stage["2"], stage["3"]); err != nil {
			return err
		}
	}
	return t.reconvert(ctx, false)
}

func (t *Tree) settleFile(ctx context.Context, path string, base, ours, theirs Entry) error {
	hash, err := Database{git: t.git}.mergeEntries(ctx, "--diff3", base, ours, theirs)
	if err != nil {
		return err
	}
	if err := t.git.run(ctx, "update-index", "--cacheinfo", ours.Mode+","+hash+","+path); err != nil {
		return err
	}
	return t.git.run(ctx, "checkout-index", "--force", "--index", "--", path)
}
