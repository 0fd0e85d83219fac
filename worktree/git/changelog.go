package git

import (
	"context"
	"strconv"
	"strings"
)

// A LogEntry is what a commit says about itself, and the files that it changes.
type LogEntry struct {
	Hash, Message string
	// Paths lists all changed files, and Deleted those of them that are gone.
	Paths, Deleted []string
}

// Changelog calls visit for the newest commits of a range that are no merges, at
// most limit of them, newest first. It fetches nothing: where a partial clone
// lacks the trees, the entries have no paths.
func (db Database) Changelog(ctx context.Context, span Range, limit int, visit func(LogEntry)) error {
	git := db.git.offline()
	list := []string{"rev-list", "--no-merges", "--max-count=" + strconv.Itoa(limit), "--stdin"}
	hashes, err := git.reading(lines(span.args())).split(ctx, "\n", list...)
	if err != nil || len(hashes) == 0 {
		return err
	}

	const format = "--format=%H %B%x00"
	parser := &entryParser{visit: visit}
	err = git.reading(lines(hashes)).stream(ctx, &recordWriter{emit: parser.field}, "diff-tree", "--stdin", "-r", "-z", "--raw", "--root",
		"--always", "--no-renames", "--encoding=UTF-8", format)
	if err != nil && ctx.Err() == nil {
		rest := hashes[parser.visited:]
		parser = &entryParser{visit: visit}
		err = git.reading(lines(rest)).stream(ctx, &recordWriter{emit: parser.field}, "rev-list", "--stdin", "--no-walk=unsorted",
			"--no-commit-header", "--encoding=UTF-8", format)
	}
	if err == nil {
		parser.flush()
	}
	return err
}

// An entryParser reads fields that end with NUL. A commit is its hash and message
// in one field, and then two fields a file: ":<modes> <hashes> <status>" and the path.
type entryParser struct {
	visit   func(LogEntry)
	visited int

	entry LogEntry
	// status is that of the file whose path comes next, if one does.
	status byte
}

func (p *entryParser) field(field []byte) {
	text := string(field)
	if p.status != 0 {
		p.entry.Paths = append(p.entry.Paths, text)
		if p.status == 'D' {
			p.entry.Deleted = append(p.entry.Deleted, text)
		}
		p.status = 0
		return
	}
	text = strings.TrimLeft(text, "\n")
	switch {
	case text == "":
	case text[0] == ':':
		p.status = text[len(text)-1]
	default:
		p.flush()
		hash, message, _ := strings.Cut(text, " ")
		p.entry = LogEntry{Hash: strings.Clone(hash), Message: message}
	}
}

func (p *entryParser) flush() {
	if p.entry.Hash != "" {
		p.visit(p.entry)
		p.visited++
	}
}
