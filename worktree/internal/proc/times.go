package proc

import (
	"path/filepath"
	"runtime"
	"sync"
)

// FileTimes are in nanoseconds. They are all 0 for a file that the system cannot tell about.
type FileTimes struct {
	// Changed is the last change of any kind. Unlike the other two, no program can set it.
	Read, Written, Changed int64
}

// TimesOf returns the times of files in a folder, in their order. It follows no links.
func TimesOf(dir string, paths []string) []FileTimes {
	times := make([]FileTimes, len(paths))
	workers := runtime.GOMAXPROCS(0)
	var all sync.WaitGroup
	for worker := range workers {
		all.Go(func() {
			for i := worker * len(paths) / workers; i < (worker+1)*len(paths)/workers; i++ {
				times[i] = timesOf(filepath.Join(dir, paths[i]))
			}
		})
	}
	all.Wait()
	return times
}
