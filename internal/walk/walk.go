// Package walk visits a tree as git sees it. Search and undo share it, so they agree on what is ignored.
package walk

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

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
	return (&walker{visit: visit, list: listByName}).walk(dir, path, inherited(path, project))
}

func listByName(dir *os.File) ([]fs.DirEntry, error) {
	children, err := dir.ReadDir(-1)
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, err
}

// A Repeater walks a tree again and again. It remembers what each folder held, and lists again only those that changed.
type Repeater struct{ listings sync.Map }

type listing struct {
	inode    uint64
	changed  unix.Timespec
	children []fs.DirEntry
}

func (r *Repeater) list(dir *os.File) ([]fs.DirEntry, error) {
	var stat unix.Stat_t
	if unix.Fstat(int(dir.Fd()), &stat) != nil {
		return dir.ReadDir(-1)
	}
	if known, ok := r.listings.Load(dir.Name()); ok && known.(*listing).inode == stat.Ino && known.(*listing).changed == stat.Ctim {
		return known.(*listing).children, nil
	}
	// A folder that has just changed could change again and keep its time.
	settled := time.Since(time.Unix(stat.Ctim.Unix())) > 2*time.Second
	children, err := dir.ReadDir(-1)
	if err == nil && settled {
		r.listings.Store(dir.Name(), &listing{stat.Ino, stat.Ctim, children})
	}
	return children, err
}

// Walk is [Walk] on every core. Visits overlap, and only a folder's coming before its content is certain.
func (r *Repeater) Walk(dir *os.File, path, project string, visit func(Entry) error) error {
	w := &walker{visit: visit, list: r.list, spare: make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))}
	w.fail(w.walk(dir, path, inherited(path, project)))
	w.others.Wait()
	return w.err
}

type walker struct {
	visit func(Entry) error
	list  func(*os.File) ([]fs.DirEntry, error)
	// spare holds a token for each other goroutine at work. It is nil in a walk that keeps order.
	spare  chan struct{}
	others sync.WaitGroup
	first  sync.Once
	err    error
}

func (w *walker) fail(err error) {
	if err != nil {
		w.first.Do(func() { w.err = err })
	}
}

func (w *walker) walk(dir *os.File, path string, rs rules) error {
	children, err := w.list(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	prefix, fd := strings.TrimSuffix(path, "/")+"/", int(dir.Fd())
	if slices.ContainsFunc(children, func(c fs.DirEntry) bool { return c.Name() == ".gitignore" }) {
		rs = rs.with(prefix+".gitignore", path)
	}
	for _, child := range children {
		e := Entry{Path: prefix + child.Name(), Type: child.Type(), parent: fd, name: child.Name()}
		e.Ignored = e.name == ".git" || rs.ignore(e.Path, e.name, child.IsDir())
		if err := w.enter(e, rs); err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

func (w *walker) enter(e Entry, rs rules) error {
	if e.Ignored || !e.Type.IsDir() {
		return w.visit(e)
	}
	fd, err := unix.Openat(e.parent, e.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		e.Ignored = true
		return w.visit(e)
	}
	path := e.Path
	dir := os.NewFile(uintptr(fd), path)
	if err := w.visit(e); err != nil {
		_ = dir.Close()
		return err
	}
	select {
	case w.spare <- struct{}{}:
		w.others.Go(func() {
			defer func() { <-w.spare }()
			defer dir.Close()
			w.fail(w.walk(dir, path, rs))
		})
		return nil
	default:
		defer dir.Close()
		return w.walk(dir, path, rs)
	}
}
