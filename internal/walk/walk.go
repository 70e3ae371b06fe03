// Package walk visits a tree as git sees it. Search and undo share it, so they agree on what is ignored.
package walk

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// An Entry is something in a folder. It is valid only during the visit.
type Entry struct {
	// Path is absolute.
	Path string
	Type fs.FileMode
	// Ignored entries are visited, but not entered. They are .git, what a
	// .gitignore names, and folders that cannot be opened.
	Ignored bool

	parent int
	name   string
}

// Open returns a descriptor for the entry itself: it goes through no link, whatever has been swapped in since.
func (e Entry) Open() (int, error) {
	return unix.Openat(e.parent, e.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
}

// Lstat describes the entry without looking up its whole path.
func (e Entry) Lstat(stat *unix.Stat_t) error {
	return unix.Fstatat(e.parent, e.name, stat, unix.AT_SYMLINK_NOFOLLOW)
}

// Walk visits everything below dir, whose path is given, depth first and by
// name. visit may return fs.SkipDir; any other error ends the walk. The
// .gitignore files above dir count up to its repository's root, else up to project.
func Walk(dir *os.File, path, project string, visit func(Entry) error) error {
	return walk(dir, path, inherited(path, project), visit)
}

func walk(dir *os.File, path string, rs rules, visit func(Entry) error) error {
	children, err := dir.ReadDir(-1)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	prefix, fd := strings.TrimSuffix(path, "/")+"/", int(dir.Fd())
	if slices.ContainsFunc(children, func(c fs.DirEntry) bool { return c.Name() == ".gitignore" }) {
		rs = rs.with(prefix+".gitignore", path)
	}
	for _, child := range children {
		e := Entry{Path: prefix + child.Name(), Type: child.Type(), parent: fd, name: child.Name()}
		e.Ignored = e.name == ".git" || rs.ignore(e.Path, e.name, child.IsDir())
		if err := enter(e, rs, visit); err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

func enter(e Entry, rs rules, visit func(Entry) error) error {
	if e.Ignored || !e.Type.IsDir() {
		return visit(e)
	}
	fd, err := unix.Openat(e.parent, e.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		e.Ignored = true
		return visit(e)
	}
	dir := os.NewFile(uintptr(fd), e.Path)
	defer dir.Close()
	if err := visit(e); err != nil {
		return err
	}
	return walk(dir, e.Path, rs, visit)
}
