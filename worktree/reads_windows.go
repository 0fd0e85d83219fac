package worktree

// wasRead cannot tell on Windows, which updates access times up to an hour late.
func wasRead(string) bool { return false }
