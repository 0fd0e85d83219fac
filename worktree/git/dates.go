package git

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ErrUnknownDate is returned for text that git cannot read as a date.
var ErrUnknownDate = errors.New("unknown date")

var dayPattern = regexp.MustCompile(`^\d{4}-\d{1,2}-\d{1,2}$`)

// ParseDate reads a date as `git log --since` does, such as "2 weeks ago". Unlike git, it
// takes 2024-01-31 for the start of that day, and refuses text with no date in it.
func (db Database) ParseDate(ctx context.Context, date string) (time.Time, error) {
	date = strings.TrimSpace(date)
	unknown := fmt.Errorf("%w %q", ErrUnknownDate, date)
	if dayPattern.MatchString(date) {
		day, err := time.ParseInLocation("2006-1-2", date, time.Local)
		if err != nil {
			return time.Time{}, unknown
		}
		return day, nil
	}
	// Only as the value of a setting does git tell a bad date from the present moment.
	git := db.git.setting("culprit.date=" + date)
	seconds, err := git.text(ctx, "config", "--type=expiry-date", "culprit.date")
	if errors.As(err, new(*Error)) {
		return time.Time{}, unknown
	}
	if err != nil {
		return time.Time{}, err
	}
	// "never" is 0, and "now" is past every int64.
	unix, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil || unix == 0 {
		return time.Time{}, unknown
	}
	return time.Unix(unix, 0), nil
}

// LastBefore returns the newest commit on the mainline of tip that was committed before a
// time, or "" if there is none.
func (db Database) LastBefore(ctx context.Context, tip string, t time.Time) (string, error) {
	if t.Unix() <= 1 {
		return "", nil
	}
	return db.git.text(ctx, "rev-list", "-1", "--first-parent", fmt.Sprint("--min-age=", t.Unix()-1), tip, "--")
}
