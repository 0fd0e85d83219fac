package failure

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-culprit/git-culprit/cmd/internal/toolchain"
	"github.com/git-culprit/git-culprit/cmd/internal/toolchain/all"
	"github.com/git-culprit/git-culprit/worktree/private"
)

// switches turn on the runners' own reports for one run. Nobody knows what a check will start,
// so all are set. Each runner gets a folder of its name.
type switches struct {
	temp *private.Temp
	// refused says that a runner would not start with its switch. All are then turned off.
	refused, areOff bool
}

// turnOn returns the entries for the check's environment, to which env is added already.
func (s *switches) turnOn(check string, env []string, files toolchain.Files) (added []string) {
	env = append(os.Environ(), env...)
	getenv := func(name string) string { return toolchain.Getenv(env, name) }
	for _, runner := range switched() {
		dir := s.temp.Path(runner.Name)
		if os.RemoveAll(dir) == nil && !s.areOff && os.Mkdir(dir, 0o700) == nil {
			switching := toolchain.Switching{Dir: filepath.ToSlash(dir), Check: check, Getenv: getenv, Files: files}
			added = append(added, runner.Report.Switch(switching)...)
		}
	}
	return added
}

func switched() []*toolchain.Runner {
	return slices.DeleteFunc(slices.Clone(all.Runners()), func(r *toolchain.Runner) bool { return r.Report == nil || r.Report.Switch == nil })
}

// mark returns the present time as file systems tell it, whose clock lags a little.
func (s *switches) mark() time.Time {
	path := s.temp.Path("mark")
	if os.WriteFile(path, []byte{0}, 0o600) == nil {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime()
		}
	}
	return time.Now()
}

// reports lists what the runners have written.
func (s *switches) reports() (found []reportFile) {
	for _, runner := range switched() {
		entries, _ := os.ReadDir(s.temp.Path(runner.Name)) // A check may empty the temporary folder.
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, cmp.Or(runner.Report.Suffix, junitSuffix)) {
				found = append(found, reportFile{path: filepath.Join(s.temp.Path(runner.Name), name), runner: runner})
			}
		}
	}
	return found
}

// hidingNotices returns a writer that passes on the output as it is without the switches.
func (s *switches) hidingNotices(out io.Writer) io.Writer { return noticeFilter{s, out} }

type noticeFilter struct {
	switches *switches
	out      io.Writer
}

// Write holds nothing back, so a notice that comes in two pieces gets through.
func (f noticeFilter) Write(p []byte) (int, error) {
	folder := []byte(filepath.Base(f.switches.temp.Dir))
	if !bytes.Contains(p, folder) {
		return f.out.Write(p)
	}
	var kept []byte
	for line := range bytes.Lines(p) {
		isNotice := false
		for _, runner := range switched() {
			says := func(words string) bool {
				return words != "" && bytes.Contains(line, folder) && bytes.Contains(line, []byte(words))
			}
			isNotice = isNotice || says(runner.Report.Notice)
			f.switches.refused = f.switches.refused || says(runner.Report.Refusal)
		}
		if !isNotice {
			kept = append(kept, line...)
		}
	}
	_, err := f.out.Write(kept)
	return len(p), err
}
