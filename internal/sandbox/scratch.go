package sandbox

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/helve/helve/internal/files"
)

// A scratch is the run's folder on the host: the commands' /tmp, and the masks that cover secrets.
type scratch struct {
	dir  string
	lock *os.File
	// root holds on to the tmp folder itself, whatever a command puts at its path.
	root *os.Root
}

func newScratch() (*scratch, error) {
	prefix := fmt.Sprintf("helve-run-%d-", os.Getuid())
	go sweep(filepath.Join(os.TempDir(), prefix+"*"))
	dir, err := os.MkdirTemp("", prefix)
	if err != nil {
		return nil, err
	}
	s := &scratch{dir: files.Real(dir)}
	if s.lock, err = lockFolder(dir); err != nil {
		return nil, err
	}
	if err = os.Mkdir(s.tmp(), 0o700); err == nil {
		s.root, err = os.OpenRoot(s.tmp())
	}
	return s, cmp.Or(err, os.Mkdir(s.mask(""), 0o700),
		os.Mkdir(s.mask("empty.d"), 0o500), os.WriteFile(s.mask("empty"), nil, 0o400),
		os.Mkdir(s.mask("denied.d"), 0), os.WriteFile(s.mask("denied"), nil, 0))
}

func (s *scratch) tmp() string             { return filepath.Join(s.dir, "tmp") }
func (s *scratch) mask(name string) string { return filepath.Join(s.dir, "masks", name) }

func lockFolder(dir string) (*os.File, error) {
	return files.OpenLocked(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW)
}

// sweep removes the folders of runs that were killed. A young one may not be locked yet.
func sweep(pattern string) {
	dirs, _ := filepath.Glob(pattern)
	for _, dir := range dirs {
		info, err := os.Lstat(dir)
		if err != nil || time.Since(info.ModTime()) < 5*time.Second || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
			continue
		}
		if lock, err := lockFolder(dir); err == nil {
			(&scratch{dir: dir, lock: lock}).remove()
		}
	}
}

func (s *scratch) remove() {
	defer s.lock.Close()
	if os.RemoveAll(s.dir) == nil {
		return
	}
	// Go's module cache, for one, makes its folders read-only.
	_ = filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(s.dir)
}
