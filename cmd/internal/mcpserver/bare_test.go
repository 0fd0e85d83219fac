//go:build unix

package mcpserver_test

import "testing"

func TestBareRepositoriesMustBeExplicit(t *testing.T) {
	w := newWorld(t)
	w.repo("repo")
	w.git("", "clone", "-q", "--bare", "repo", "bare.git")
	w.git("", "clone", "-q", "--bare", "repo", "repo/embedded.git")
	w.git("", "config", "--global", "safe.bareRepository", "explicit")
	c := w.serve("")

	for _, path := range []string{"repo", "bare.git"} {
		c.finish(c.start(args{"repo_path": w.path(path), "check_command": check}))
	}

	// One that a clone could have brought stays refused, until the user names it.
	embedded := w.path("repo/embedded.git")
	c.refused("start_bisect", args{"repo_path": embedded, "good_ref": "c0", "check_command": check}, "safe.bareRepository")
	start := w.command("", binary, "start", "c0..", "-x", check)
	start.Env = append([]string{"GIT_DIR=" + embedded}, w.env...)
	w.output(start)
	id := w.output(w.command("repo/embedded.git/culprit/locks", "ls"))
	c.finish(id)
}
