package remote

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path"

	"github.com/git-culprit/git-culprit/worktree"
)

// archive writes the files, folders and links in dir.
func archive(w io.Writer, dir string) error {
	out := tar.NewWriter(w)
	if err := out.AddFS(os.DirFS(dir)); err != nil {
		return fmt.Errorf("send carried files: %w", err)
	}
	return out.Close()
}

// extract makes dir and fills it from an archive. No name or link leads outside.
func extract(r io.Reader, dir string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for in := tar.NewReader(r); ; {
		header, err := in.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read carried files: %w", err)
		}
		if err := extractEntry(in, header, root); err != nil {
			return fmt.Errorf("carry %q: %w", header.Name, err)
		}
	}
}

func extractEntry(in io.Reader, header *tar.Header, root *os.Root) error {
	if err := worktree.CheckPath(header.Name); err != nil {
		return err
	}
	name := path.Clean(header.Name)
	switch header.Typeflag {
	case tar.TypeDir:
		return errors.Join(root.Mkdir(name, 0o700), root.Chmod(name, header.FileInfo().Mode().Perm()|0o700))
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeReg:
		out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, in)
		return errors.Join(err, out.Chmod(header.FileInfo().Mode().Perm()), out.Close(), root.Chtimes(name, header.ModTime, header.ModTime))
	}
	return errors.New("it is no file, folder or link")
}
